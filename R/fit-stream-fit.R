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
  settings <- stream_settings(stream, arguments, control)
  fixed <- c("include_mean", "lags", "own_lags", "input_lag", "forget")
  same <- function(name) isTRUE(all.equal(settings[[name]], stream$state$moments[[name]], 1e-15))
  changed <- fixed[!vapply(fixed, same, NA)]
  own <- control_of(stream$arguments)
  if (control$gaps != own$gaps) changed <- c(changed, "gaps")
  if (control$refine && !own$refine) changed <- c(changed, "refine")
  covered <- range(stream_settings(stream)$range)
  if (any(settings$range < covered[1] | settings$range > covered[2])) changed <- c(changed, "range")
  if (length(changed) > 0) {
    abort(
      "argument", "The sums that the stream keeps do not allow this ",
      enumerate(sub("own_lags", "lag_type", changed)), ". Set it in fogs_stream()."
    )
  }
  result <- run_on_stream(stream, arguments, control, settings = settings)
  source <- list(rows = stream$rows, data = NULL, inputs = NULL, stream = stream)
  new_fit(result, arguments, control, stream$missing, stream[["input_names"]], source)
}

#' Settings for the core, for a stream's rows
#'
#' @param stream A stream with rows.
#' @param arguments,control Results of `new_arguments()` and `control_of()`.
#' @return As `core_settings()`.
#' @noRd
stream_settings <- function(stream, arguments = stream$arguments, control = control_of(arguments)) {
  settings <- core_settings(
    arguments, stream$channels, stream[["names"]], stream_inputs(stream), Inf, control
  )
  replace(settings, "input_lag", one_delay(control))
}

#' Can a stream be refined once rows have left its buffer?
#'
#' @param stream A stream with rows.
#' @return A flag.
#' @noRd
keeps_spectrum <- function(stream) {
  stream_inputs(stream) == 0 && stream$channels <= limits$stream_spectrum
}

#' Run the core on a stream
#'
#' While all its rows are in its buffer, a refinement uses the rows themselves.
#'
#' @param stream A checked stream with rows.
#' @param arguments,control,wanted As in `run_on_trials()`.
#' @param settings A result of `stream_settings()`.
#' @return The core's result.
#' @noRd
run_on_stream <- function(stream, arguments, control, wanted = "estimate",
                          settings = stream_settings(stream, arguments, control)) {
  delays <- list(input_lag = one_delay(control))
  if (control$refine && stream$dropped == 0) {
    data <- stream_data(stream)
    return(run_on_trials(data$data, data$inputs, arguments, control, NULL, wanted, delays))
  }
  asked <- asked_terms(control)
  if (isTRUE(control$trend) || (length(asked) > 0 && !keeps_spectrum(stream))) {
    abort(
      "argument", "A long stream has no `trend`; and with inputs or over ", limits$stream_spectrum,
      " channels it has only the one-pass fit. Leave out ", enumerate(asked), ", or fit the rows."
    )
  }
  if (control$refine && keeps_spectrum(stream)) {
    settings <- with_refining(settings, control, stream_series(stream), stream_step)
  }
  check_gap_memory(settings, 6, sum(stream$missing > 0))
  result <- core_stream_fit(stream, settings, wanted, check_threads(control$threads))
  c(unless_failed(result, list(stream)), list(delays = delays))
}

#' A stream's latest rows, as the data of a method
#'
#' @param stream A checked stream with rows.
#' @param spikes A fit's `spikes`, or `NULL`.
#' @return As `model_data()`.
#' @noRd
stream_data <- function(stream, spikes = NULL) {
  if (!is.null(spikes)) spikes$row <- spikes$row - stream$dropped
  inputs <- stream[["inputs"]][seq_len(stream$filled), , drop = FALSE]
  list(
    data = list(stream_series(stream)), inputs = if (!is.null(inputs)) list(inputs),
    spikes = spikes[spikes$row > 0, ], from = stream$dropped
  )
}

#' The expected continuation of a stream
#'
#' @param fit A checked fit of a stream.
#' @param steps,threads Whole numbers.
#' @param newxreg The user's value.
#' @return As `forecast_trial()`, with a `series` of the stream's latest rows.
#' @noRd
forecast_stream <- function(fit, steps, newxreg, threads) {
  stream <- fit$stream
  series <- stream_series(stream)
  check_intact("object$stream", c(frame = can_continue(series)))
  future <- future_inputs(newxreg, fit, steps)
  whole <- is_refined(fit) || has_noise_terms(fit) || has_levels(fit) || !is.null(fit$spikes)
  if (whole || (fit$control$refine && stream$dropped == 0)) {
    return(forecast_trial(fit, stream_data(stream, fit$spikes), future, threads))
  }
  result <- core_stream_forecast(fit, stream, future, threads)
  list(pred = unless_forecast_failed(result, series), variance = 0, series = series)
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
