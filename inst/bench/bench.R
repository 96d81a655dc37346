# Times fogs against its peers, and stores the results in inst/bench/. From the root of a checkout:
#   OPENBLAS_NUM_THREADS=2 Rscript inst/bench/bench.R [group ...]
# With groups, it runs and replaces only those. vignette("method") says what it needs.
library(fogs)
source("inst/bench/clock.R")
source("inst/bench/peers.R")
source("inst/bench/functions.R")

#' Rows of the result
#'
#' @param case String.
#' @param ... Named numbers.
#' @return A data frame.
measured <- function(case, ...) data.frame(case, measure = names(c(...)), value = c(...))

#' The name of a case
#'
#' @param n,rows Whole numbers.
#' @return A string.
shape_name <- function(n, rows) paste(n, "x", formatC(rows, format = "d", big.mark = " "))

#' Measure data of several shapes
#'
#' @param n,rows Numeric vectors of the channels and rows of each case.
#' @param measure Function from a simulated matrix and its model to a list of named numbers.
#' @return A data frame.
over_shapes <- function(n, rows, measure) {
  do.call(rbind, Map(function(n, rows) {
    model <- bench_model(n)
    do.call(measured, c(shape_name(n, rows), measure(folti_simulate(model, rows - 1), model)))
  }, n, rows))
}

#' A minute of EEG in 19 channels
#'
#' @return A series.
eeg <- function() eegmat_read(2, dir = file.path(Sys.getenv("FOGS_DATA", "."), "eegmat"))

groups <- list(
  fit = function() {
    n <- c(2, 2, 3, 5, 11, 19, 37, 64, 101, 128)
    rows <- c(50021, 1e6, 33343, 400009, 10007, 3e4, 27011, 2e4, 70001, 1e4)
    over_shapes(n, rows, function(x, model) {
      times <- least_times(list(
        paper = function() fogs_fit(x, "paper"), var = function() var_peer(x),
        one_pass = function() fogs_fit(x, refine = FALSE), default = function() fogs_fit(x)
      ), budget = 0.3)
      numpy <- numpy_peer(x)
      stopifnot(max(abs(numpy$alpha - fogs_fit(x, "paper")$alpha)) < 1e-9)
      plain <- if (length(x) < 6e5) system.time(plain_r_peer(x))[["elapsed"]] else NA
      paper <- times[["paper"]]
      list(
        "ns a value" = 1e9 * paper / length(x), "NumPy / paper" = numpy$time / paper,
        ".lm.fit / paper" = times[["var"]] / paper, "plain R / paper" = plain / paper,
        "one-pass / paper" = times[["one_pass"]] / paper,
        "default / paper" = times[["default"]] / paper
      )
    })
  },
  windows = function() {
    x <- eeg()
    do.call(rbind, lapply(c(150, 250, 400, 1000), function(width) {
      run <- function(...) function() fogs_windows(x, width, train = 0.7, ...)
      runs <- list(paper = run(preset = "paper"), one_pass = run(refine = FALSE), default = run())
      times <- least_times(runs, repeats = 1)
      numpy <- numpy_peer(x, c(width, 0.7 * width))
      measured(
        paste("width", width),
        "NumPy / paper" = numpy$time / times[["paper"]],
        "one-pass / paper" = times[["one_pass"]] / times[["paper"]],
        "default / paper" = times[["default"]] / times[["paper"]]
      )
    }))
  },
  rivals = function() {
    against <- function(case, peer, ours) {
      times <- 1e3 * least_times(list(peer, ours))
      measured(case, "peer, ms" = times[1], "fogs, ms" = times[2], ratio = times[1] / times[2])
    }
    recording <- eeg()
    colnames(recording) <- make.names(colnames(recording))
    arfima <- as.vector(folti_simulate(folti(0.3, 0, ar = 0.5), 19999))
    noisy <- replace(bench_model(2), "sensor_sd", list(c(0.5, 1)))
    gappy <- with_gaps(folti_simulate(noisy, 4999))
    kfas <- kfas_peer(noisy, gappy)
    stopifnot(max(abs(kfas()$muhat - folti_smooth(noisy, gappy)$state)) < 0.01)
    small <- folti_simulate(bench_model(2), 199)
    var_1 <- function() stats::ar.ols(small, FALSE, 1)
    model <- bench_model(7)
    rbind(
      against(
        "Default fit of EEG, 19 x 30 000; vars::VAR",
        function() vars::VAR(recording), function() fogs_fit(recording)
      ),
      against(
        "Default fit of ARFIMA, 1 x 20 000; forecast::arfima",
        function() forecast::arfima(arfima), function() fogs_fit(arfima)
      ),
      against(
        "folti_smooth() with gaps, 2 x 5 000; KFAS", kfas, function() folti_smooth(noisy, gappy)
      ),
      against(
        "gl_diff(), 1 x 20 000; fracdiff::diffseries",
        function() fracdiff::diffseries(arfima, 0.4), function() gl_diff(arfima, 0.4)
      ),
      against("Paper preset, 2 x 200; ar.ols", var_1, function() fogs_fit(small, "paper")),
      against("Default fit, 2 x 200; ar.ols", var_1, function() fogs_fit(small)),
      against(
        "folti_simulate(), 7 x 30 000; rnorm alone",
        function() stats::rnorm(7 * 3e4), function() folti_simulate(model, 29999)
      )
    )
  },
  length = function() {
    over_shapes(c(3, 19), c(1e6, 3e5), function(x, model) {
      tenth <- x[seq_len(nrow(x) / 10), ]
      lapply(c(paper = "paper", default = "default"), function(preset) {
        time_ratio(function() fogs_fit(x, preset), function() fogs_fit(tenth, preset))
      })
    })
  },
  functions = function() over_shapes(c(3, 19), c(501, 5000), function_times),
  processor = function() {
    over_shapes(c(2, 19, 64), c(1e6, 3e4, 2e4), function(x, model) {
      on_set <- function(set) {
        function() {
          before <- fogs:::core_use_instruction_set(set)
          on.exit(fogs:::core_use_instruction_set(before))
          fogs_fit(x, "paper")
        }
      }
      runs <- sapply(fogs:::core_instruction_sets(), on_set)
      runs[["one thread"]] <- function() fogs_fit(x, "paper", threads = 1)
      as.list(1e9 * least_times(runs, budget = 0.2) / length(x))
    })
  },
  large = function() {
    n <- c(256, 256, 256, 512, 10, 10, 10)
    rows <- c(2e4, 2e4, 2e4, 1e4, 2e6, 2e6, 1e8)
    fits <- c("one-pass", "one-pass with gaps", "default", "paper", "paper", "default")
    do.call(rbind, Map(function(n, rows, fit) {
      command <- paste("ulimit -v 4000000; Rscript inst/bench/large.R", n, rows, shQuote(fit))
      found <- scan(text = system(command, intern = TRUE), quiet = TRUE)
      measured(
        paste0(shape_name(n, rows), ", ", fit),
        seconds = found[1], "data, MB" = 8 * n * rows / 2^20, "working, MB" = found[2],
        "process, MB" = found[3]
      )
    }, n, rows, c(fits, "one-pass stream")))
  }
)

options(scipen = 10, width = 140)
set <- use_common_set()
chosen <- if (length(commandArgs(TRUE)) > 0) commandArgs(TRUE) else names(groups)
for (group in match.arg(chosen, names(groups), several.ok = TRUE)) {
  set.seed(1)
  seconds <- system.time(table <- data.frame(group, groups[[group]](), row.names = NULL))
  table$value <- signif(table$value, 3)
  keys <- lapply(table[c("case", "measure")], function(key) factor(key, unique(key)))
  wide <- tapply(table$value, unname(keys), identity)
  cat("\n", group, ", ", round(seconds[["elapsed"]]), " s\n", sep = "")
  print(if (ncol(wide) > 6) t(wide) else wide, na.print = "")
  results <- utils::read.csv("inst/bench/results.csv")
  results <- rbind(results[results$group != group, ], table)
  results <- results[order(match(results$group, names(groups)), na.last = NA), ]
  utils::write.csv(results, "inst/bench/results.csv", row.names = FALSE)
}
processor <- grep("^model name", readLines("/proc/cpuinfo"), value = TRUE)
machine <- data.frame(
  processor = sub(".*: ", "", processor[1]), cores = length(processor), set,
  system = utils::osVersion, r = format(getRversion()),
  openblas = grepl("openblas", extSoftVersion()[["BLAS"]])
)
utils::write.csv(machine, "inst/bench/machine.csv", row.names = FALSE)
