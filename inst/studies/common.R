# What a whole run of any study needs: its workers, and a place for its results. There are two
# workers unless the environment variable MC_CORES says otherwise.
backend <- if (future::supportsMulticore()) future::multicore else future::multisession
future::plan(backend, workers = as.integer(Sys.getenv("MC_CORES", 2)))

# With --default, a study reruns only what depends on the default fit.
only_default <- "--default" %in% commandArgs(TRUE)

#' Store a study's table
#'
#' @param name String.
#' @param parts List of data frames, its rows.
store <- function(name, parts) {
  table <- do.call(rbind, unname(parts))
  table[] <- lapply(table, function(column) if (is.double(column)) signif(column, 5) else column)
  path <- file.path("inst", "studies", "results", paste0(name, ".csv"))
  utils::write.csv(table, path, row.names = FALSE, quote = FALSE)
  message("Wrote ", path)
}
