# Checks the layout under a root (the argument, or here): a folder of src/core/ includes only itself
# and the folders before it, and each file in R/ has a prefix.
layers <- c("base", "memory", "data", "model", "moments", "profile", "likelihood", "estimate")
prefixes <- c("data", "model", "fit", "infer", "system", "show", "store", "base")
setwd(c(commandArgs(TRUE), ".")[1])

layer_faults <- function(file) {
  rank <- match(dirname(file), layers)
  if (is.na(rank)) {
    return(paste0("src/core/", file, " is in none of the folders ", toString(layers)))
  }
  lines <- grep("^\\s*#\\s*include", readLines(file.path("src/core", file)), value = TRUE)
  headers <- sub("[^\"<]*[\"<]([^\">]*).*", "\\1", lines)
  ours <- grepl("\"", lines) | dirname(headers) %in% layers
  upward <- ours & !dirname(headers) %in% layers[seq_len(rank)]
  sprintf("src/core/%s may not include %s", file, headers[upward])
}

files <- setdiff(list.files("R"), c("RcppExports.R", "fogs-package.R"))
bare <- files[!sub("-.*", "", files) %in% prefixes]
faults <- c(
  unlist(lapply(list.files("src/core", "[.](h|cpp)$", recursive = TRUE), layer_faults)),
  sprintf("R/%s needs one of the prefixes %s", bare, toString(paste0(prefixes, "-")))
)
writeLines(faults)
quit(status = length(faults) > 0)
