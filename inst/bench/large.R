# One case of very wide or very long data, which bench.R runs in a fresh process. On Linux:
#   Rscript inst/bench/large.R CHANNELS ROWS FIT
# It prints the seconds, the megabytes that the fit adds to the process, and the process's peak.
library(fogs)
source("inst/bench/clock.R")

#' A field of the process's status, in megabytes
#'
#' @param field String.
#' @return A number.
megabytes <- function(field) {
  line <- grep(paste0("^", field), readLines("/proc/self/status"), value = TRUE)
  as.numeric(gsub("[^0-9]", "", line)) / 1024
}

arguments <- commandArgs(TRUE)
n <- as.numeric(arguments[1])
rows <- as.numeric(arguments[2])
fit <- arguments[3]
invisible(use_common_set())
set.seed(1)
x <- folti_simulate(bench_model(n), if (fit == "one-pass stream") 1e6 / n - 1 else rows - 1)
if (fit == "one-pass with gaps") x <- with_gaps(x)
invisible(gc())
cat("5", file = "/proc/self/clear_refs") # Starts the peak anew.
before <- megabytes("VmRSS")
seconds <- system.time(switch(fit,
  "one-pass stream" = {
    stream <- fogs_stream(refine = FALSE)
    while (stream$rows < rows) stream <- update(stream, x)
    fogs_fit(stream)
  },
  "one-pass" = ,
  "one-pass with gaps" = fogs_fit(x, refine = FALSE),
  fogs_fit(x, fit)
))[["elapsed"]]
cat(seconds, megabytes("VmHWM") - before, megabytes("VmHWM"), "\n")
