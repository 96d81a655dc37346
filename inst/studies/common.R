# What a whole run of any study needs: two workers, and a place for its results.
backend <- if (future::supportsMulticore()) future::multicore else future::multisession
future::plan(backend, workers = 2)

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
