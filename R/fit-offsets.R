#' The offsets of new trials
#'
#' @param model A checked model or fit.
#' @param trials List of series.
#' @param inputs List of a matrix for each trial, or `NULL`.
#' @return A matrix with a row for each trial, or `NULL` if the model has one mean for all.
#' @noRd
new_offsets <- function(model, trials, inputs) {
  if (has_offsets(model)) {
    model$settings <- equation_rule(with_cache(model))
    threads <- check_threads(model$control$threads)
    do.call(rbind, over_trials(trials, "newdata", function(series, trial) {
      core_offset(model, series$values, core_inputs(model, inputs[[trial]]), threads)
    }))
  }
}

#' The model of one trial
#'
#' @param model A checked model or fit.
#' @param offsets Matrix with a row for each trial, or `NULL`.
#' @param trial Whole number.
#' @return `model`, with the trial's own mean.
#' @noRd
trial_model <- function(model, offsets, trial) {
  if (!is.null(offsets)) model$mean <- model$mean + offsets[trial, ]
  model
}

#' A fit's trials, less their offsets, trend, shift, cycles and spikes
#'
#' @param fit A checked fit with data.
#' @return A list of double matrices.
#' @noRd
aligned_values <- function(fit) {
  Map(function(series, trial) {
    values <- series$values
    if (!has_offsets(fit)) {
      return(values)
    }
    unclass(values) - rep(fit$offsets[trial, ], each = nrow(values))
  }, cleaned_trials(fit), seq_along(fit$data))
}
