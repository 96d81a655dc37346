#' Fit a fractional-order linear system to a time series
#'
#' Estimates a memory order for each channel, and the matrix `A` that couples the channels, in
#' \deqn{\Delta^\alpha x_{s+1} = A x_s + noise.}{D^alpha x[s+1] = A x[s] + noise.}
#' Order 0 gives an ordinary VAR, and order 1 a VAR in differences. Between them a shock fades as a
#' power of time. [folti()] has the full model.
#'
#' Give the data as it was recorded. The fit itself allows for means, trends, cycles, sensor noise,
#' filters, spikes and missing values, and says what it found. [fogs_rules] says how it decides.
#'
#' @section After the fit:
#' | To | Call |
#' |---|---|
#' | See whether the model suits the data | [plot(fit)][plot.folti] |
#' | Get intervals, tests and checks | [summary(fit)][summary.folti_fit], [confint()] |
#' | Forecast | [predict(fit, n.ahead = 20)][predict.folti] |
#' | Ask whether there is long memory | [fogs_test_memory()] |
#' | Ask which channel drives which | [fogs_test_coupling()], [folti_directed()] |
#' | Change a setting | `update(fit, lags = 2)` |
#'
#' @section Common settings:
#' | For | Give |
#' |---|---|
#' | The paper's Algorithm 1, with nothing added | `preset = "paper"` |
#' | More short-memory lags | `lags = 3`, or `lags = "auto"` |
#' | Orders that describe one band of frequencies | `band = c(1, 30)` |
#' | ARFIMA | `mask = FALSE` |
#' | One order for all channels | `commensurate = TRUE` |
#' | The fastest fit, by least squares alone | `refine = FALSE` |
#'
#' [fogs_control()] lists them all.
#'
#' @param x A series with time in rows (see [fogs_data]), a list or 3-D array of trials in each of
#'   which the memory restarts, or a [fogs_stream()].
#' @param preset `"default"` for real data, or `"paper"` for Algorithm 1.
#' @param ... Settings, by name: see [fogs_control()]. `update()` repeats the call with these, or
#'   `x` or `xreg`, changed.
#' @param xreg Known inputs with one row for each row of `x`: a vector, matrix or data frame, or a
#'   list of them for trials. [fogs_plants] says how their delays are chosen.
#' @param time The name of the time column, the names of its parts, or `FALSE` to take the rows as
#'   they are and every numeric column as a channel. `NULL` finds it as [fogs_data] describes.
#' @param step The time between rows, in place of a guess: a number in the time's own unit, a
#'   `difftime`, or text such as `"15 min"`, `"weekday"` or `"month"`. Both `time` and `step` also
#'   hold for `newdata`, `update()` and a stream's later chunks.
#' @param object A fit.
#' @return A fit, which is also a model. So it has the fields of [folti()]: above all the orders
#'   `alpha`, the matrix `A`, whose element `A[i, j]` is the effect of channel `j` on channel `i`,
#'   and the noise's standard deviations `sigma`. It also has these.
#'
#'   | Field | Meaning |
#'   |---|---|
#'   | `shrink`, `lags` | The amount of shrinkage and the number of lags in use |
#'   | `band` | The two frequencies between which `alpha` and `A` were learned |
#'   | `spikes` | A data frame of each spike's `trial`, `row` and `channel`, or `NULL` |
#'   | `refinement` | Flags: `likelihood` replaced the one-pass fit; `joint`; `scaled`; `failed` |
#'   | `probability` | Like `A`: that each coupling is not zero, at its likeliest lag; or `NULL` |
#'   | `nobs`, `rows` | The number of equations, and the rows of each trial |
#'   | `offsets` | Each trial's mean less `mean`, a row for each; `NULL` if they share one |
#'   | `offset_prior` | With `offsets`, a root of the prior covariance of a new trial's mean |
#'   | `channels` | A list of vectors with a value for each channel |
#'   | `arguments` | The `method`, the `preset` and the settings that you gave |
#'   | `control` | All settings in use, as [fogs_control()] derives them from those |
#'
#'   Those vectors are `equations`, `missing` values, `rss`, effective `parameters`, the flags
#'   `start_up`, `first_dropped`, `constant` and `dependent`, and the order at the next local
#'   minimum, `rival`, with its `rival_deviance`. A refined fit also has `dispersion`: the variance
#'   of the periodogram around the model's spectrum, which is about 1 if the model is right.
#'
#'   A fit holds your data, and so does a saved one. You may edit the fields of its model.
#'   Predictions, simulations, `logLik()` and the test of whiteness follow the edit. Intervals,
#'   bands and the other tests describe the data, and stay.
#' @references Zhang X, Zhang Z, Zhao Z, Tu S, Qu G, Nakahira Y, Bogdan P (2026). Learning
#'   fractional-order dynamics from a single trajectory. \doi{10.48550/arXiv.2609.18127}
#' @seealso `vignette("fogs")` to get started; [fogs_windows()] and [fogs_stream()] for sliding
#'   windows and live data.
#' @examples
#' model <- folti(c(0.3, 0.7), matrix(c(-0.3, 0.1, 0.1, -0.2), 2))
#' set.seed(1)
#' x <- folti_simulate(model, 20000)
#' fogs_fit(x)
#' fogs_fit(x, preset = "paper")$alpha
#'
#' fit <- fogs_fit(log(EuStockMarkets))
#' update(fit, commensurate = TRUE)$alpha
#' @export
fogs_fit <- function(x, preset = c("default", "paper"), ..., xreg = NULL, time = NULL,
                     step = NULL) {
  timing <- check_timing(time, step)
  if (inherits(x, "fogs_stream")) {
    stream <- check_stream(x, "x")
    arguments <- change_arguments(stream$arguments, ...)
    if (!missing(preset)) arguments <- change_arguments(arguments, preset = preset)
    return(fit_stream(stream, arguments, xreg, timing))
  }
  fit_series(x, xreg, new_arguments("gs", preset, ...), timing)
}

#' @rdname fogs_fit
#' @importFrom stats update
#' @export
update.folti_fit <- function(object, ..., x, xreg, time, step) {
  fit <- check_fit(object, "object")
  arguments <- change_arguments(fit$arguments, ...)
  retimed <- c(if (!missing(time)) list(time = time), if (!missing(step)) list(step = step))
  if (missing(x) && !is.null(retimed)) {
    x <- fit$stream %||% given_trials(fit$data)
    if (missing(xreg)) xreg <- given_inputs(fit$inputs, fit$data)
  }
  if (missing(x) && missing(xreg)) {
    return(refit(fit, arguments))
  }
  if (missing(x) && is.null(fit$stream)) {
    return(fit_trials(fit$data, as_trial_inputs(xreg, fit$data, "xreg"), arguments))
  }
  if (missing(x)) x <- fit$stream
  if (inherits(x, "fogs_stream")) {
    if (arguments$method != "gs") abort("data", "A baseline cannot fit a stream. Give it the rows.")
    return(fit_stream(check_stream(x, "x"), arguments, if (!missing(xreg)) xreg, retimed))
  }
  if (missing(xreg)) check_input_presence(NULL, fit, "xreg")
  timing <- c(retimed, inherited_timing(sample_series(fit)$frame$timing, x))
  fit_series(x, if (!missing(xreg)) xreg, arguments, check_timing(timing$time, timing$step))
}

#' A series that shows how a fit's data was read
#'
#' @param model A checked model or fit.
#' @return The first trial, a stream's latest rows, or `NULL` for a model without data.
#' @noRd
sample_series <- function(model) {
  if (is.null(model[["stream"]])) fit_data(model)[[1]] else stream_series(model$stream)
}

#' Fit the user's data
#'
#' @param x,xreg The user's values.
#' @param arguments A result of `new_arguments()`.
#' @param timing A result of `check_timing()`.
#' @return A fit.
#' @noRd
fit_series <- function(x, xreg, arguments, timing) {
  trials <- as_trials(x, timing = timing)
  fit <- fit_trials(trials, as_trial_inputs(xreg, trials, "xreg"), arguments)
  if (isTRUE(fit$refinement["failed"])) warn("refine", failed_note)
  fit
}
