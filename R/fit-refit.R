#' Fit again by plain least squares
#'
#' @param fit A checked fit with data.
#' @param ... Changes to its settings.
#' @param like As in `fit_trials()`.
#' @return A FO-GS fit without prior, grid, or shrinkage that it can do without.
#' @noRd
plain_refit <- function(fit, ..., like = fit$settings) {
  data <- model_data(fit)
  control <- change_control(
    fit$control,
    shrink = if (needs_shrinkage(fit)) fit$shrink else 0, lags = fit$lags, grid = NULL,
    estimate = "min", prior = FALSE
  )
  control$baseline <- NULL
  fit_trials(data$data, data$inputs, change_control(control, ...), like)
}

#' Fit again on the equations whose regressors were all observed
#'
#' A held value is a regressor with an error. The bias from that does not fall with the length, so
#' tests would find couplings that are not there.
#'
#' @param fit A checked fit.
#' @return A fit without shrinkage; or `fit`, if it holds no values or cannot do without them.
#' @noRd
complete_fit <- function(fit) {
  ample <- function(some) all(some$channels$equations >= 5 * (colSums(free_coefficients(fit)) + 1))
  if (!holds_values(fit) || is.null(fit_data(fit)) || !ample(fit)) {
    return(fit)
  }
  control <- change_control(fit$control, gaps = "drop", shrink = 0, lags = fit$lags)
  none <- function(error) NULL
  refit <- tryCatch(fit_trials(fit$data, fit$inputs, control, fit$settings),
    fogs_error_rows = none, fogs_error_empty = none, fogs_error_inputs = none
  )
  if (!is.null(refit) && ample(refit)) refit else fit
}

#' May a fit's couplings rest on held values?
#'
#' @param fit A checked fit.
#' @return A flag.
#' @noRd
holds_values <- function(fit) {
  fit$settings$complete == 0 && length(fit$alpha) > 1 && any(fit$channels$missing > 0) &&
    !identical(fit$control$shrink, Inf)
}
