#' Fit a stream
#'
#' @param stream The user's stream.
#' @param ... Changes to the settings.
#' @param xreg The user's value, which must be `NULL`.
#' @param control The settings to change: the stream's, or those of an earlier fit.
#' @return A fit.
#' @noRd
fit_stream <- function(stream, ..., xreg = NULL, control = stream$control) {
  stream <- check_stream(stream, "x")
  if (!is.null(xreg)) abort("inputs", "A stream takes its `xreg` in update(), with each chunk.")
  if (stream$rows == 0) abort("rows", "The stream has no rows. Give it some with update().")
  control <- change_control(control, ...)
  names <- stream[["names"]]
  settings <- core_settings(control, stream$channels, names, stream$settings$inputs, Inf)
  fixed <- c("include_mean", "lags", "own_lags", "input_lag", "forget")
  changed <- fixed[!mapply(identical, settings[fixed], stream$settings[fixed])]
  if (control$gaps != stream$control$gaps) changed <- c(changed, "gaps")
  covered <- range(stream$settings$range)
  if (any(settings$range < covered[1] | settings$range > covered[2])) changed <- c(changed, "range")
  if (length(changed) > 0) {
    abort(
      "argument", "The stream's moments do not allow this ",
      enumerate(sub("own_lags", "lag_type", changed)), ". Set it in fogs_stream()."
    )
  }
  result <- core_stream_fit(stream, settings, check_threads(control$threads))
  result <- unless_failed(result, list(stream))
  result$missing <- stream$missing
  source <- list(rows = stream$rows, data = NULL, inputs = NULL, stream = stream)
  new_fit(result, control, settings, names, stream[["input_names"]], source)
}

#' The expected continuation of a stream
#'
#' @param fit A checked fit of a stream.
#' @param steps,threads Whole numbers.
#' @param newxreg The user's value.
#' @return A list of `pred` (`steps x n`) and a `series` of the stream's latest rows.
#' @noRd
forecast_stream <- function(fit, steps, newxreg, threads) {
  stream <- check_stream(fit$stream, "object$stream")
  rows <- seq_len(stream$filled)
  series <- list(
    values = stream$values[rows, , drop = FALSE], names = stream[["names"]],
    time = if (!is.null(stream[["clock"]])) like_time(stream$time[rows], stream$clock),
    frame = c(stream$frame, list(offset = stream$offset + stream$skipped))
  )
  result <- core_stream_forecast(fit, stream, future_inputs(newxreg, fit, steps), threads)
  list(pred = unless_forecast_failed(result, series), series = series)
}
