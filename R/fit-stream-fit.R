#' Fit a stream
#'
#' @param stream A checked stream.
#' @param arguments A result of `new_arguments()`: the stream's own, perhaps changed.
#' @param xreg The user's value, which must be `NULL`.
#' @param timing The user's `time` and `step`, which must be `NULL` too.
#' @return A fit.
#' @noRd
fit_stream <- function(stream, arguments, xreg = NULL, timing = NULL) {
  if (!is.null(timing)) abort("time", "A stream takes its `time` and `step` in fogs_stream().")
  if (!is.null(xreg)) abort("inputs", "A stream takes its `xreg` in update(), with each chunk.")
  if (stream$rows == 0) abort("rows", "The stream has no rows. Give it some with update().")
  control <- control_of(arguments)
  names <- stream[["names"]]
  settings <- core_settings(arguments, stream$channels, names, stream_inputs(stream), Inf, control)
  fixed <- c("include_mean", "lags", "own_lags", "input_lag", "forget")
  same <- function(name) isTRUE(all.equal(settings[[name]], stream$state$moments[[name]], 1e-15))
  changed <- fixed[!vapply(fixed, same, NA)]
  own <- control_of(stream$arguments)
  if (control$gaps != own$gaps) changed <- c(changed, "gaps")
  covered <- range(order_search(own, stream$channels, names)$range)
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
  new_fit(result, arguments, control, names, stream[["input_names"]], source)
}

#' The expected continuation of a stream
#'
#' @param fit A checked fit of a stream.
#' @param steps,threads Whole numbers.
#' @param newxreg The user's value.
#' @return A list of `pred` (`steps x n`) and a `series` of the stream's latest rows.
#' @noRd
forecast_stream <- function(fit, steps, newxreg, threads) {
  stream <- fit$stream
  series <- stream_series(stream)
  check_intact("object$stream", c(frame = can_continue(series)))
  result <- core_stream_forecast(fit, stream, future_inputs(newxreg, fit, steps), threads)
  list(pred = unless_forecast_failed(result, series), series = series)
}

#' A stream's latest rows
#'
#' @param stream A checked stream with rows.
#' @return A list like the result of `as_series()`.
#' @noRd
stream_series <- function(stream) {
  rows <- seq_len(stream$filled)
  list(
    values = stream$values[rows, , drop = FALSE], names = stream[["names"]],
    time = if (!is.null(stream[["clock"]])) like_time(stream$time[rows], stream$clock),
    frame = c(stream$frame, list(dropped = stream$dropped + stream$skipped))
  )
}
