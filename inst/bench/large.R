# Very wide and very long data, each case in a fresh process under a memory cap. On Linux:
#   Rscript inst/bench/large.R
library(fogs)
source("inst/bench/peers.R")

#' A field of the process's status, in megabytes
#'
#' @param field String.
#' @return A number.
megabytes <- function(field) {
  line <- grep(paste0("^", field), readLines("/proc/self/status"), value = TRUE)
  as.numeric(gsub("[^0-9]", "", line)) / 1024
}

#' Fit one case, and print its seconds, the fit's own memory and the process's peak
#'
#' @param n,rows Whole numbers.
#' @param preset `"paper"`, `"default"` or `"stream"`.
run_case <- function(n, rows, preset) {
  set.seed(1)
  x <- folti_simulate(bench_model(n), min(rows, if (preset == "stream") 1e6 / n) - 1)
  gc()
  cat("5", file = "/proc/self/clear_refs") # Starts the peak anew.
  before <- megabytes("VmRSS")
  seconds <- system.time(if (preset == "stream") {
    stream <- fogs_stream()
    while (stream$rows < rows) stream <- update(stream, x)
    fogs_fit(stream)
  } else {
    fogs_fit(x, preset)
  })[["elapsed"]]
  cat(seconds, megabytes("VmHWM") - before, megabytes("VmHWM"), "\n")
}

arguments <- commandArgs(TRUE)
if (length(arguments) > 0) {
  run_case(as.numeric(arguments[1]), as.numeric(arguments[2]), arguments[3])
} else {
  cases <- data.frame(
    channels = c(256, 256, 512, 512, 10, 10, 10), rows = c(rep(2e4, 4), 1e7, 1e7, 1e8),
    fit = c(rep(c("paper", "default"), 3), "stream")
  )
  commands <- paste("ulimit -v 4000000; Rscript inst/bench/large.R", do.call(paste, cases))
  found <- t(vapply(commands, function(command) {
    scan(text = system(command, intern = TRUE), quiet = TRUE)
  }, c(seconds = 0, working_mb = 0, process_mb = 0), USE.NAMES = FALSE))
  cases$data_mb <- round(8 * cases$channels * cases$rows / 2^20)
  cases[c("seconds", "working_mb", "process_mb")] <- signif(found, 3)
  print(cases)
  utils::write.csv(cases, "inst/bench/large.csv", row.names = FALSE)
}
