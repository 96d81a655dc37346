# Free runs of five measured plants, beside peers, and what a regulator loses by a short memory:
#   FOGS_DATA=folder Rscript inst/studies/plants.R
library(fogs)
source("inst/studies/common.R")
source("inst/studies/plant-records.R")

#' The fit of a free run in percent, on some rows
#'
#' @param y,run Numeric vectors.
#' @param rows Numeric vector.
percent <- function(y, run, rows) {
  100 * (1 - sqrt(sum((y - run)[rows]^2) / sum((y[rows] - mean(y[rows]))^2)))
}

#' A fit of a plant's early rows
#'
#' @param plant An element of `plant_records()`.
#' @param ... Settings of `fogs_fit()`.
early_fit <- function(plant, ...) {
  fogs_fit(plant$y[seq_len(plant$train)], xreg = plant$u[seq_len(plant$train), ], ...)
}

#' Such a fit, judged on the later rows
#'
#' @param fit,plant A result of `early_fit()`, and its plant.
#' @return A data frame of one row. The parameters are those of the free run, without constants.
own_run <- function(fit, plant) {
  early <- seq_len(plant$train)
  runs <- vapply(as.list(fit$input_lag), function(d) paste(unique(range(d)), collapse = ":"), "")
  data.frame(
    fit = unname(fogs_validate(fit, plant$y, plant$u, seq_along(plant$y)[-early])$fit),
    parameters = length(coef(fit)) - (fit$alpha %% 1 == 0), order = unname(fit$alpha),
    lags = fit$lags, delays = paste(runs, collapse = " and ")
  )
}

#' The same for an estimator of sysid, which takes one input and has no constant
#'
#' It has two poles and two input coefficients. The delay, and whether the record is measured from
#' its mean or its first row, are those whose run fits the early rows best.
#'
#' @param estimator `sysid::arx` or `sysid::oe`.
#' @param plant As in `own_run()`.
peer_run <- function(estimator, plant) {
  early <- seq_len(plant$train)
  tried <- expand.grid(delay = 0:2, rows = c(1, plant$train))
  runs <- Map(function(delay, rows) {
    level <- mean(plant$y[1:rows])
    y <- plant$y - level
    u <- plant$u[, 1] - mean(plant$u[1:rows, 1])
    record <- sysid::idframe(y[early], u[early])
    # Some of its searches stop on a singular matrix.
    found <- tryCatch(estimator(record, c(2, 2, delay))$sys, error = function(error) NULL)
    if (is.null(found)) {
      return(y * NA)
    }
    poles <- if (length(found$A) > 1) found$A else found$F1
    pushes <- stats::filter(c(rep(u[1], delay + 1), u), found$B, sides = 1)[1 + seq_along(u)]
    level + c(stats::filter(pushes, -poles[-1], "recursive", init = rep(y[1], 2)))
  }, tried$delay, tried$rows)
  best <- order(-vapply(runs, percent, 0, y = plant$y, rows = early))[1]
  data.frame(
    fit = percent(plant$y, runs[[best]], -early), parameters = 4, order = NA, lags = 2,
    delays = paste0(tried$delay[best], ":", tried$delay[best] + 1)
  )
}

set.seed(1)
records <- plant_records(file.path(Sys.getenv("FOGS_DATA"), "plants"))
store("plants", Map(function(plant, name) {
  whole <- lapply(1:4, function(lags) early_fit(plant, alpha = 1, lags = lags))
  # At order 0, the one-pass fit is an ARX model by least squares.
  arx <- lapply(list(0:1, 1:2), function(delays) {
    early_fit(plant, alpha = 0, lags = 2, input_lag = delays, refine = FALSE)
  })
  best <- function(fits) fits[[which.min(vapply(fits, BIC, 0))]]
  runs <- lapply(list(
    default = early_fit(plant), whole = best(whole), one_delay = early_fit(plant, refine = FALSE),
    arx = best(arx)
  ), own_run, plant)
  if (ncol(plant$u) == 1) {
    runs[c("sysid_arx", "sysid_oe")] <- lapply(list(sysid::arx, sysid::oe), peer_run, plant)
  }
  cbind(plant = name, method = names(runs), do.call(rbind, runs))
}, records, names(records)))

# A regulator made for the model with its memory cut at 20 lags, on the whole plant. The cost of
# noise is that of one shock, summed over time. The set point is 1.
cases <- expand.grid(order = c(0.3, 0.6, 0.9), R = c(0.1, 10))
store("plants_memory", Map(function(order, R) {
  plant <- folti(order, -0.02, B = 0.2)
  cut <- folti(0, plant$A + order, A_lags = -gl_coef(order, 20)[-(1:2)], B = plant$B)
  loop <- function(design, target) {
    regulator <- folti_lqr(design, 1, R, target)
    y <- folti_simulate(plant, 5000, x0 = 1 - target, noise = FALSE, controller = regulator)
    c(cost = sum(y^2) + R * sum(attr(y, "xreg")^2), last = y[5001])
  }
  data.frame(
    order, R,
    excess_cost = 100 * (loop(cut, 0)[["cost"]] / loop(plant, 0)[["cost"]] - 1),
    full_offset = 100 * (loop(plant, 1)[["last"]] - 1),
    cut_offset = 100 * (loop(cut, 1)[["last"]] - 1)
  )
}, cases$order, cases$R))
