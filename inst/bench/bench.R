# Times fogs against its peers, and prints ratios. From the root of a checkout:
#   OPENBLAS_NUM_THREADS=2 Rscript inst/bench/bench.R [group ...]
# With no group it runs all of them and stores inst/bench/results.csv.
library(fogs)
source("inst/bench/peers.R")
source("inst/bench/functions.R")
source("inst/bench/machine.R")

#' Rows of the result
#'
#' @param case String.
#' @param ... Named numbers.
#' @return A data frame.
measured <- function(case, ...) data.frame(case, measure = ...names(), value = c(...))

#' Measure data of several shapes
#'
#' @param shapes Numeric matrix with a row of channels and rows for each case.
#' @param measure Function from a simulated matrix and its model to a list of named numbers.
#' @return A data frame.
over_shapes <- function(shapes, measure) {
  do.call(rbind, apply(shapes, 1, function(shape) {
    model <- bench_model(shape[1])
    case <- paste(shape[1], "x", formatC(shape[2], format = "d", big.mark = " "))
    do.call(measured, c(case, measure(folti_simulate(model, shape[2] - 1), model)))
  }))
}

groups <- list(
  fit = function() {
    n <- c(2, 2, 3, 5, 11, 19, 37, 64, 101, 128)
    rows <- c(50021, 1e6, 33343, 400009, 10007, 3e4, 27011, 2e4, 70001, 1e4)
    over_shapes(cbind(n, rows), function(x, model) {
      ours <- function() fogs_fit(x, "paper")
      before <- best_time(ours)
      numpy <- numpy_peer(x)
      paper <- min(before, best_time(ours))
      stopifnot(max(abs(numpy$alpha - ours()$alpha)) < 1e-9)
      list(
        "ns a value" = 1e9 * paper / length(x), "NumPy / ours" = numpy$time / paper,
        ".lm.fit / ours" = time_ratio(function() var_peer(x), ours),
        "plain R / ours" = system.time(plain_r_peer(x))[["elapsed"]] / paper,
        "default / paper" = time_ratio(function() fogs_fit(x), ours)
      )
    })
  },
  windows = function() {
    x <- eegmat_read(2, dir = file.path(Sys.getenv("FOGS_DATA", "."), "eegmat"))
    do.call(rbind, lapply(c(150, 250, 400, 1000), function(width) {
      ours <- function() fogs_windows(x, width, train = 0.7, preset = "paper")
      measured(
        paste("width", width),
        "NumPy / ours" = numpy_peer(x, c(width, 0.7 * width))$time / best_time(ours),
        "default / paper" = time_ratio(function() fogs_windows(x, width, train = 0.7), ours)
      )
    }))
  },
  small = function() {
    over_shapes(cbind(2, 200), function(x, model) {
      peer <- function() stats::ar.ols(x, FALSE, 1)
      list(
        "paper / ar.ols" = time_ratio(function() fogs_fit(x, "paper"), peer),
        "default / ar.ols" = time_ratio(function() fogs_fit(x), peer)
      )
    })
  },
  simulate = function() {
    over_shapes(cbind(c(1, 2, 7, 20), c(1e6, 1e6, 30011, 1e6)), function(x, model) {
      ours <- function() folti_simulate(model, nrow(x) - 1)
      list("ours / rnorm" = time_ratio(ours, function() stats::rnorm(length(x))))
    })
  },
  operator = function() {
    over_shapes(cbind(1, c(1e4, 100003, 1e6)), function(x, model) {
      x <- as.vector(x)
      peer <- function() fracdiff::diffseries(x, 0.4)
      list("diffseries / ours" = time_ratio(peer, function() gl_diff(x, 0.4)))
    })
  },
  length = function() {
    over_shapes(cbind(c(3, 19), c(3e6, 5e5)), function(x, model) {
      tenth <- x[seq_len(nrow(x) / 10), ]
      lapply(c("paper, 10 x rows" = "paper", "default, 10 x rows" = "default"), function(preset) {
        time_ratio(function() fogs_fit(x, preset), function() fogs_fit(tenth, preset))
      })
    })
  },
  functions = function() {
    over_shapes(cbind(c(3, 2, 19), c(501, 1e6, 1e6)), function_times)
  },
  processor = function() {
    rbind(kernel_rates(), over_shapes(cbind(c(2, 19, 64), c(1e6, 3e4, 2e4)), restricted_times))
  }
)

chosen <- if (length(commandArgs(TRUE)) > 0) commandArgs(TRUE) else names(groups)
results <- do.call(rbind, lapply(match.arg(chosen, names(groups), TRUE), function(group) {
  set.seed(1)
  table <- data.frame(group, groups[[group]](), row.names = NULL)
  table$value <- signif(table$value, 3)
  keys <- lapply(table[c("case", "measure")], function(key) factor(key, unique(key)))
  wide <- tapply(table$value, unname(keys), identity)
  cat("\n", group, "\n", sep = "")
  print(if (ncol(wide) > 6) t(wide) else wide, na.print = "")
  table
}))
if (length(commandArgs(TRUE)) == 0) {
  utils::write.csv(results, "inst/bench/results.csv", row.names = FALSE)
}
