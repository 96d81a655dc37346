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
  chosen <- list(lags = fit$lags, offsets = has_offsets(fit))
  if (!is.null(fit$B)) chosen$input_lag <- fit$input_lag
  replace(fit$arguments, names(chosen), chosen)
}

#' A fit without the shrinkage that it chose
#'
#' @param fit A checked fit.
#' @return A fit. It is `fit` itself if the user set the amount or edited the model, or if there are
#'   too few rows to do without.
#' @noRd
without_chosen_shrinkage <- function(fit) {
  chosen <- identical(fit$control$shrink, "auto") && length(fit$alpha) > 1
  if (!chosen || needs_shrinkage(fit) || is_edited(with_cache(fit))) {
    return(fit)
  }
  refit(fit, replace(arguments_as_chosen(fit), c("shrink", "prior"), list(0, fit$control$prior)))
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

#' Fit again without penalties, for a likelihood ratio
#'
#' @param fit A result of `as_estimated()` with data.
#' @param changes Named list of settings of `fogs_control()` that state the hypothesis.
#' @param rule A result of `equation_rule()`.
#' @return A FO-GS fit with the same settings, but without prior, grid or avoidable shrinkage.
#' @noRd
refit_unpenalised <- function(fit, changes, rule = equation_rule(fit)) {
  data <- model_data(fit)
  plain <- list(
    method = "gs", lags = fit$lags, offsets = has_offsets(fit), grid = NULL, estimate = "min",
    prior = FALSE, shrink = if (needs_shrinkage(fit)) fit$shrink else 0
  )
  arguments <- replace(control_as_chosen(fit), names(plain), plain)
  arguments[names(changes)] <- changes
  fit_trials(data$data, data$inputs, arguments, rule)
}

#' The one-pass least-squares fit of the data without its levels and spikes
#'
#' @param fit,changes,rule As in `refit_unpenalised()`.
#' @param data List of series, in place of the fit's own.
#' @return A fit.
#' @noRd
refit_least_squares <- function(fit, changes = list(), rule = equation_rule(fit),
                                data = cleaned_trials(fit)) {
  fit$data <- data
  fit$control <- one_pass_arguments(fit)
  refit_unpenalised(fit, changes, rule)
}

#' Fit nested models again without penalties, on the equations that they all have
#'
#' @param fits List of checked fits of the same data.
#' @return A list of fits. Each gets every term that one of them chose, unless its user stated it.
#' @noRd
refit_nested <- function(fits) {
  fits <- lapply(fits, function(fit) as_estimated(with_cache(fit)))
  in_any <- function(has) any(vapply(fits, has, NA))
  rule <- Reduce(function(one, other) Map(max, one, other), lapply(fits, equation_rule))
  one_pass <- in_any(has_band) || !in_any(function(fit) is_refined(fit) || has_levels(fit))
  most <- function(part) max(vapply(fits, function(fit) ncol(fit[[part]]) %||% 0L, 0L))
  chosen <- list(
    sensor_noise = in_any(function(fit) any(fit$sensor_sd > 0)), arma = c(most("ar"), most("ma")),
    band = NULL
  )
  if (!in_any(function(fit) !is.null(fit[["shift"]]))) {
    chosen$trend <- in_any(function(fit) any(fit$trend != 0))
  }
  lapply(fits, function(fit) {
    allowed <- fit$control$include_mean && !isFALSE(fit$control$offsets)
    changes <- list(offsets = allowed && in_any(has_offsets))
    if (one_pass) {
      return(refit_least_squares(fit, changes, rule, cleaned_trials(fits[[1]])))
    }
    open <- vapply(fit$control[names(chosen)], is.character, NA)
    refit_unpenalised(fit, c(changes, chosen[open]), rule)
  })
}

#' A function that fits simulated trials with a fit's arguments, terms and equations
#'
#' @param fit A checked fit with data.
#' @return A function from a list of series to a fit. It holds the fit's inputs, but not its data.
#' @noRd
replicate_fitter <- function(fit) {
  arguments <- arguments_as_chosen(fit)
  # Only `lags = "auto"` is replaced by the fit's own. FO-BS with `lifted = "free"` has `memory`
  # lags in its model, which are no setting.
  if (fit$control$lags != "auto") arguments$lags <- control_as_chosen(fit)$lags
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
