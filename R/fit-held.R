# After a missing value, other channels see the last known value in its place. That is a regressor
# with an error, whose bias does not fall with the length, so tests would find couplings that are
# not there. This file keeps such equations out of intervals and tests.

#' Fit again on the equations whose regressors were all observed
#'
#' @param fit A result of `as_estimated()`.
#' @return A fit without shrinkage; or `fit`, if it holds no values or cannot do without them.
#' @noRd
complete_fit <- function(fit) {
  if (!holds_values(fit) || is.null(fit_data(fit))) {
    return(fit)
  }
  needed <- constants$complete_rows_per_regressor * (colSums(free_coefficients(fit)) + 1)
  ample <- function(some) !is.null(some) && all(some$channels$equations >= needed)
  changes <- list(gaps = "drop", shrink = 0, prior = fit$control$prior)
  arguments <- replace(arguments_as_chosen(fit), names(changes), changes)
  none <- function(error) NULL
  complete <- if (ample(fit)) {
    tryCatch(fit_trials(fit$data, fit$inputs, arguments, equation_rule(fit)),
      fogs_error_rows = none, fogs_error_empty = none, fogs_error_inputs = none
    )
  }
  if (ample(complete)) complete else fit
}

#' May a fit's couplings rest on held values?
#'
#' @param fit A result of `with_cache()`.
#' @return A flag.
#' @noRd
holds_values <- function(fit) {
  any(fit$channels$missing > 0) && length(fit$alpha) > 1 && equation_rule(fit)$complete == 0 &&
    !identical(fit$control$shrink, Inf)
}

#' A sentence on the held values behind a fit's intervals and tests
#'
#' @param fit A result of `as_estimated()`.
#' @param tested Its `complete_fit()`.
#' @return A string, or `NULL`.
#' @noRd
held_note <- function(fit, tested) {
  if (holds_values(tested)) {
    paste(
      "Tests below rest on held values, so a missing channel's couplings may go to others.",
      "Leave out the channels with most gaps, or start a stream with `gaps = \"drop\"`."
    )
  } else if (tested$nobs < fit$nobs) {
    paste0(
      "Sets, couplings and tests below use the ", format_count(tested$nobs), " equations with ",
      "no held value. `gaps = \"drop\"` fits only those."
    )
  }
}
