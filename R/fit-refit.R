#' Fit a fit's data or stream again
#'
#' @param fit A checked fit.
#' @param arguments A result of `new_arguments()`.
#' @return A fit.
#' @noRd
refit <- function(fit, arguments) {
  if (is.null(fit$stream)) {
    fit_trials(fit$data, fit$inputs, arguments)
  } else {
    fit_stream(fit$stream, arguments)
  }
}

#' A fit's arguments, with the terms that it chose from its data stated
#'
#' @param fit A checked fit.
#' @return As `new_arguments()`.
#' @noRd
arguments_as_chosen <- function(fit) {
  replace(fit$arguments, c("lags", "offsets"), list(fit$lags, has_offsets(fit)))
}

#' Which equations a fit leaves out
#'
#' Fits under the same rule have the same equations, so that their likelihoods can be compared.
#'
#' @param fit A result of `with_cache()`.
#' @return A list of three numbers of rows. The `first_equation` rows of a trial have no equation.
#'   A channel has none for `reach` rows after a missing value of its own, nor for `complete` rows
#'   after one in any channel.
#' @noRd
equation_rule <- function(fit) fit$cache$moments[c("first_equation", "reach", "complete")]

#' Fit again by least squares, for a likelihood ratio
#'
#' @param fit A result of `as_estimated()` with data.
#' @param changes Named list of settings of `fogs_control()` that state the hypothesis.
#' @param rule A result of `equation_rule()`.
#' @return A FO-GS fit with the same terms, without prior, grid or avoidable shrinkage.
#' @noRd
refit_least_squares <- function(fit, changes = list(), rule = equation_rule(fit)) {
  data <- model_data(fit)
  plain <- list(
    method = "gs", lags = fit$lags, offsets = has_offsets(fit), grid = NULL, estimate = "min",
    prior = FALSE, shrink = if (needs_shrinkage(fit)) fit$shrink else 0
  )
  arguments <- replace(replace(fit$control, names(plain), plain), names(changes), changes)
  fit_trials(data$data, data$inputs, arguments, rule)
}

#' Fit nested models again by least squares, on the equations that they all have
#'
#' @param fits List of checked fits of the same data.
#' @return A list of fits. Where one gives trials their own means, so do all that may.
#' @noRd
refit_nested <- function(fits) {
  fits <- lapply(fits, function(fit) as_estimated(with_cache(fit)))
  rules <- lapply(fits, function(fit) equation_rule(complete_fit(fit)))
  rule <- Reduce(function(one, other) Map(max, one, other), rules)
  own_means <- any(vapply(fits, has_offsets, NA))
  lapply(fits, function(fit) {
    offsets <- own_means && fit$control$include_mean && !isFALSE(fit$control$offsets)
    refit_least_squares(fit, list(offsets = offsets), rule)
  })
}

#' A function that fits simulated trials with a fit's arguments, terms and equations
#'
#' @param fit A checked fit with data.
#' @return A function from a list of series to a fit. It holds the fit's inputs, but not its data.
#' @noRd
replicate_fitter <- function(fit) {
  arguments <- arguments_as_chosen(fit)
  # Only a choice is held: the lags of a lifted baseline are not those of its search.
  if (fit$control$lags != "auto") arguments$lags <- fit$control$lags
  trial_fitter(fit$inputs, arguments, equation_rule(with_cache(fit)))
}

#' `fit_trials()` with all but its first argument set
#'
#' @param inputs,arguments,rule As in `fit_trials()`.
#' @return A function of `trials`, whose environment holds nothing else.
#' @noRd
trial_fitter <- function(inputs, arguments, rule) {
  force(list(inputs, arguments, rule))
  function(trials) fit_trials(trials, inputs, arguments, rule)
}
