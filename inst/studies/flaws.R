# What ordinary flaws of measured data do to the order, with and without the refinement:
#   Rscript inst/studies/flaws.R
# The refinement's constants were chosen on other values of these flaws.
library(fogs)

#' One channel, from the middle of its process
#'
#' @param rows Whole number.
#' @param ... Passed to `folti()`.
#' @return A numeric vector.
channel <- function(rows, ...) as.numeric(folti_simulate(folti(...), rows - 1, burn_in = 500))

#' Add a flaw whose size is in units of the channel's deviation
#'
#' @param x,flaw Numeric vectors.
#' @return A numeric vector.
plus <- function(x, flaw) x + stats::sd(x) * flaw

#' A low-pass filter: a sinc under Blackman's window, with a little noise after it
#'
#' @param x Numeric vector.
#' @param edge Number, in cycles a row.
#' @return A numeric vector that is 120 rows shorter.
low_pass <- function(x, edge) {
  lag <- -60:60
  taps <- replace(sinpi(2 * edge * lag) / (pi * lag), 61, 2 * edge) *
    (0.42 + 0.5 * cospi(lag / 60) + 0.08 * cospi(lag / 30))
  y <- as.numeric(stats::na.omit(stats::filter(x, taps)))
  plus(y, stats::rnorm(length(y), sd = 1e-3))
}

# The true order, or NA for short memory, and a generator.
flaws <- list(
  "none" = list(0.65, function(t) channel(t, 0.65, -0.08)),
  "sensor noise of 50%" = list(0.9, function(t) {
    plus(channel(t, 0.9, -0.03), stats::rnorm(t, sd = 0.5))
  }),
  "low-pass filter at 0.15" = list(0.8, function(t) low_pass(channel(t + 120, 0.8, -0.04), 0.15)),
  "hum" = list(0.65, function(t) plus(channel(t, 0.65, -0.08), sinpi(seq_len(t) / 4.3))),
  "trend" = list(0.65, function(t) plus(channel(t, 0.65, -0.08), 5 * seq_len(t) / t)),
  "8 spikes" = list(0.65, function(t) {
    plus(channel(t, 0.65, -0.08), replace(numeric(t), sample(t, 8), 12))
  }),
  "30% missing" = list(0.65, function(t) replace(channel(t, 0.65, -0.08), sample(t, 0.3 * t), NA)),
  "negative order" = list(-0.2, function(t) channel(t, -0.2, 0)),
  "AR noise" = list(0.35, function(t) channel(t, 0.35, 0, ar = 0.7)),
  "MA noise" = list(0.35, function(t) channel(t, 0.35, 0, ma = 0.4)),
  "AR(1)" = list(NA, function(t) channel(t, 0, 0.6)),
  "ARMA(1 1)" = list(NA, function(t) channel(t, 0, 0.85, ma = -0.4)),
  "AR(1) with sensor noise" = list(NA, function(t) channel(t, 0, 0.85, sensor_sd = 1)),
  "AR(1) with a level shift" = list(NA, function(t) {
    channel(t, 0, 0.6) + 0.8 * (seq_len(t) > 0.7 * t)
  })
)

#' One replicate, which depends only on its number
#'
#' @param number,rows Whole numbers.
#' @param flaw String, a name in `flaws`.
#' @param refine Flag.
#' @return A named numeric vector. With 19 simulations, the least p-value is exactly 0.05.
flaw_result <- function(number, flaw, rows, refine) {
  set.seed(rows + number, "Mersenne-Twister")
  truth <- flaws[[flaw]][[1]]
  fit <- fogs_fit(flaws[[flaw]][[2]](rows), refine = refine, threads = 1)
  if (is.na(truth)) {
    found <- fogs_test_memory(fit, 19)$p.value <= 0.05
    return(c(error = NA, covered = NA, width = NA, found = found))
  }
  ends <- confint(fit, "alpha")
  c(
    error = abs(fit$alpha[[1]] - truth), covered = ends[1] <= truth && truth <= ends[2],
    width = ends[2] - ends[1], found = NA
  )
}

#' One cell of the study
#'
#' @param flaw,rows,refine As in `flaw_result()`.
#' @return A data frame with one row.
flaw_cell <- function(flaw, rows, refine) {
  results <- vapply(1:60, flaw_result, numeric(4), flaw, rows, refine)
  data.frame(
    flaw, order = flaws[[flaw]][[1]], rows, refine, error = stats::median(results["error", ]),
    covered = 100 * mean(results["covered", ]), width = stats::median(results["width", ]),
    found = 100 * mean(results["found", ])
  )
}

if (sys.nframe() == 0) {
  source("inst/studies/common.R")
  cells <- expand.grid(refine = c(FALSE, TRUE), rows = c(2000, 20000), flaw = names(flaws))
  cells$flaw <- as.character(cells$flaw)
  cells <- cells[cells$rows == 2000 | !is.na(sapply(flaws, `[[`, 1)[cells$flaw]), ]
  store("flaws", future.apply::future_Map(
    flaw_cell, cells$flaw, cells$rows, cells$refine,
    future.seed = NULL, future.scheduling = Inf
  ))
}
