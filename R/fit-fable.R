#' A model for the fable packages
#'
#' Fits [fogs_fit()] inside `fabletools::model()`. Several responses, as in `FOGS(vars(a, b))`,
#' become the channels of one system, and their forecasts are multivariate normal. Terms on the
#' right of the formula become inputs, which act in their own row unless you give `input_lag`.
#'
#' The model has methods for `forecast()`, `fitted()`, `residuals()`, `generate()`, `tidy()`,
#' `glance()` and `report()`.
#'
#' @param formula The responses, perhaps transformed, and any inputs.
#' @param ... Settings of [fogs_fit()].
#' @return A model definition.
#' @examplesIf requireNamespace("fabletools", quietly = TRUE)
#' deaths <- tsibble::as_tsibble(cbind(mdeaths, fdeaths), pivot_longer = FALSE)
#' fits <- fabletools::model(deaths, FOGS(vars(mdeaths, fdeaths)))
#' forecast(fits, h = 3)
#' @export
FOGS <- function(formula, ...) {
  need_package("fabletools", "FOGS()")
  specials <- fabletools::new_specials(xreg = fabletools::special_xreg(default_intercept = TRUE))
  class <- fabletools::new_model_class("FOGS", train_fable, specials, check_fable_data)
  # fabletools captures the formula unevaluated, and reads the doubled braces as its source.
  fabletools::new_model_definition(class, {{ formula }}, ...) # nolint: brace_linter.
}

#' Refuse a tsibble without even steps
#'
#' @param .data A tsibble.
#' @noRd
check_fable_data <- function(.data) {
  if (!tsibble::is_regular(.data) || any(tsibble::has_gaps(.data)$.gaps)) {
    abort("time", "FOGS() needs a regular tsibble without gaps. Use tsibble::fill_gaps() first.")
  }
}

#' Fit one series of a tsibble
#'
#' @param .data A tsibble of the index and the responses.
#' @param specials List of the formula's evaluated terms.
#' @param ... Settings of `fogs_fit()`.
#' @param input_lag As there, or `NULL`.
#' @return A list of class `fogs_fable`, with the `fit` and the `index` of its rows.
#' @noRd
train_fable <- function(.data, specials, ..., input_lag = NULL) {
  xreg <- fable_inputs(specials)
  index <- tsibble::index_var(.data)
  x <- as.data.frame(.data)[c(index, tsibble::measured_vars(.data))]
  fit <- if (is.null(xreg)) {
    fogs_fit(x, ..., time = index)
  } else {
    fogs_fit(x, ..., input_lag = input_lag %||% 0, xreg = xreg, time = index)
  }
  structure(list(fit = fit, index = x[[index]]), class = "fogs_fable")
}

#' The inputs among a formula's terms
#'
#' @param specials As in `train_fable()`.
#' @return A numeric matrix, or `NULL`. The drift stands for the intercept.
#' @noRd
fable_inputs <- function(specials) {
  xreg <- specials$xreg[[1]]
  kept <- colnames(xreg) != "(Intercept)"
  if (any(kept)) matrix(xreg[, kept], nrow(xreg), dimnames = list(NULL, colnames(xreg)[kept]))
}

#' The distribution of the forecasts for the rows that follow a tsibble
#'
#' A fit drops empty last rows, so its forecasts begin with those.
#'
#' @param object A result of `train_fable()`.
#' @param time Vector, the index of the wanted rows.
#' @param xreg Numeric matrix of their inputs, or `NULL`.
#' @return As `forecast_law()`, with the `wanted` steps.
#' @noRd
fable_law <- function(object, time, xreg) {
  ticks <- as.numeric(c(utils::tail(object$index, 2), time))
  if (any(abs(diff(ticks) / diff(ticks[1:2]) - 1) > 0.25)) {
    abort("time", "`new_data` must begin right after the fitted rows, and have no gaps. Give `h`.")
  }
  series <- object$fit$data[[1]]
  places <- series$frame$rows %||% seq_along(object$index)
  empty <- length(places) - which.max(places)
  if (empty > 0 && !is.null(xreg)) {
    abort("data", "With inputs, the data must not end in missing values. Move them to `new_data`.")
  }
  law <- forecast_law(object$fit, empty + length(time), newxreg = xreg)
  c(law, list(wanted = empty + seq_along(time)))
}

#' @export
forecast.fogs_fable <- function(object, new_data, specials = NULL, ...) {
  law <- fable_law(object, new_data[[tsibble::index_var(new_data)]], fable_inputs(specials))
  if (ncol(law$pred) == 1) {
    return(distributional::dist_normal(law$pred[law$wanted], law$se[law$wanted]))
  }
  covariance <- forecast_covariance(law)
  distributional::dist_multivariate_normal(
    lapply(law$wanted, function(s) stats::setNames(law$pred[s, ], law$series$names)),
    lapply(law$wanted, function(s) covariance[, , s])
  )
}

#' @importFrom generics generate
#' @export
generate.fogs_fable <- function(x, new_data, specials = NULL, ...) {
  rows <- tsibble::key_rows(new_data)
  time <- new_data[[tsibble::index_var(new_data)]]
  xreg <- fable_inputs(specials)
  # Replicates with the same times and inputs share one distribution.
  cases <- lapply(rows, function(own) list(as.numeric(time[own]), xreg[own, ]))
  n <- length(x$fit$alpha)
  sim <- matrix(NA_real_, nrow(new_data), n)
  for (case in unique(cases)) {
    alike <- rows[vapply(cases, identical, NA, case)]
    law <- fable_law(x, time[alike[[1]]], xreg[alike[[1]], , drop = FALSE])
    innov <- new_data[[".innov"]]
    noise <- if (!is.null(innov)) bootstrap_noise(law, as.matrix(innov), alike)
    paths <- forecast_paths(law, length(alike), noise)[law$wanted, , , drop = FALSE]
    sim[unlist(alike), ] <- aperm(paths, c(1, 3, 2))
  }
  new_data$.sim <- if (n == 1) sim[, 1] else sim
  new_data[c(tsibble::key_vars(new_data), tsibble::index_var(new_data), ".sim")]
}

#' Resampled one-step errors as the system's noise
#'
#' They hold the sensor noise too, so they are scaled to `sigma`.
#'
#' @param law A result of `fable_law()`.
#' @param innov Numeric matrix with a column for each channel.
#' @param rows List of each path's rows in it.
#' @return As `noise` in `forecast_paths()`.
#' @noRd
bootstrap_noise <- function(law, innov, rows) {
  empty <- law$wanted[1] - 1
  rows <- lapply(rows, function(own) c(sample.int(nrow(innov), empty, TRUE), own))
  deviation <- apply(one_step(law$model)[[1]], 2, stats::sd, na.rm = TRUE)
  factors <- ifelse(deviation > 0, law$model$sigma / deviation, 0)
  t(t(innov[unlist(rows), , drop = FALSE]) * factors)
}

#' @export
fitted.fogs_fable <- function(object, ...) drop(as.matrix(stats::fitted(object$fit)[-1]))

#' @export
residuals.fogs_fable <- function(object, ...) drop(as.matrix(stats::residuals(object$fit)[-1]))

#' @export
tidy.fogs_fable <- function(x, ...) tibble::as_tibble(tidy(x$fit, ...))

#' @export
glance.fogs_fable <- function(x, ...) {
  table <- tibble::as_tibble(glance(x$fit))
  names(table)[names(table) == "logLik"] <- "log_lik"
  table
}

#' @exportS3Method fabletools::report
report.fogs_fable <- function(object, ...) {
  cat("\n")
  print(object$fit)
}

#' @exportS3Method fabletools::model_sum
model_sum.fogs_fable <- function(x) {
  alpha <- x$fit$alpha
  sprintf("FOGS(%s)", if (length(alpha) > 3) "..." else toString(sprintf("%.2f", alpha)))
}
