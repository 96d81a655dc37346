# A fit's `cache` holds what inference needs and the data can give again: the `engine` version and
# `arguments` that made it, the `estimate` before any edit by the user, and the estimator's own
# material. Raise the version whenever the layout or meaning of that material changes, or the
# estimates do: intervals rest on a new run of the estimator.
engine_version <- 4L

#' The fields of a fit that its estimator fills in
#'
#' @return A character vector.
#' @noRd
estimate_fields <- function() {
  c(
    model_fields, "shrink", "lags", "nobs", "channels", "offsets", "offset_prior", "band", "spikes",
    "refinement", "probability"
  )
}

#' Give a fit a usable cache
#'
#' One that is absent, damaged, or from another engine or other arguments is rebuilt by fitting the
#' data again. No other field changes.
#'
#' @param fit A checked fit.
#' @return `fit`.
#' @noRd
with_cache <- function(fit) {
  force(fit) # An error in the argument is no sign of a damaged cache.
  if (isTRUE(value_or_null(cache_is_usable(fit)))) {
    return(fit)
  }
  fresh <- refit(fit, fit$arguments)
  streamed <- is.null(fit_data(fit))
  if (!streamed && !isTRUE(all.equal(arguments_as_chosen(fresh), arguments_as_chosen(fit)))) {
    fresh <- refit(fit, arguments_as_chosen(fit))
  }
  fit$cache <- replace(fresh$cache, "arguments", list(fit$arguments))
  # A stream's fit has no rows, so a model that differs from the refit counts as unedited.
  agree <- all.equal(model_values(fresh), model_values(fit), constants$same_estimate)
  if (streamed || isTRUE(agree)) fit$cache$estimate <- unclass(fit)[estimate_fields()]
  fit
}

#' Does a fit's cache belong to it and to this engine, and is it whole?
#'
#' @param fit A checked fit.
#' @return A flag. A damaged cache may give an error instead.
#' @noRd
cache_is_usable <- function(fit) {
  cache <- fit$cache
  if (!identical(cache$engine, engine_version) || !identical(cache$arguments, fit$arguments)) {
    return(FALSE)
  }
  if (!identical(cache$estimate, unclass(fit)[estimate_fields()])) {
    estimate <- as_estimated(fit)
    same_shapes <- identical(coefficient_sizes(estimate), coefficient_sizes(fit))
    if (!same_shapes || !identical(check_fit(estimate), estimate)) {
      return(FALSE)
    }
  }
  errors <- field_shape("finite", "n", "n", optional = TRUE)
  errors(cache[["error_cor"]], c(n = length(fit$alpha))) && rowwise_cache_is_whole(fit)
}

#' A fit as it was estimated, without the user's edits
#'
#' @param fit A result of `with_cache()`.
#' @return A fit.
#' @noRd
as_estimated <- function(fit) replace(fit, estimate_fields(), fit$cache$estimate[estimate_fields()])

#' The numbers that define a model, without their names
#'
#' @param model A checked model or fit.
#' @return A list of vectors.
#' @noRd
model_values <- function(model) lapply(unclass(model)[model_fields], as.vector)

#' Has the user edited the model of a fit?
#'
#' @param fit A result of `with_cache()`.
#' @return A flag.
#' @noRd
is_edited <- function(fit) !identical(model_values(fit), model_values(fit$cache$estimate))
