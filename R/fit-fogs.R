#' Learn a fractional-order linear system from one trajectory
#'
#' Estimates a memory order for each channel and the coupling matrix of [folti()] by FO-GS: for each
#' channel and candidate order it regresses the fractional difference on the previous state, and
#' keeps the order with the least loss. It uses the full memory, in one pass whose cost does not
#' depend on the grid.
#'
#' @section The defaults, and why:
#' `preset = "paper"` is Algorithm 1 of the paper. It assumes zero means, a start from rest,
#' independent channels and far more rows than channels. The default drops these assumptions, and
#' its orders do not depend on the channels' means, units or sequence.
#'
#' * **Mean and drift.** Each channel is centred and its equation gets a constant, so that trends
#'   are allowed.
#' * **The start.** Where it lowers a channel's deviance by 6, the fit leaves out the first
#'   equation, or estimates the level that the memory starts from. That level is then the model's
#'   `mean`; otherwise `mean` is the sample mean. Equations that need lags or inputs from before the
#'   first row are left out, and so is the first equation of each of several trials.
#' * **Orders from 0 to 2.** Smooth signals such as EEG need orders above 1.
#' * **Two minima.** Orders 0 and 1 are both a VAR(1), and a high order with a very negative
#'   `A[i, i]` mimics a low one, so the loss often has two minima. The rule: add to the deviance
#'   `8 * log(1 + (A[i, i] / 0.35)^2 / 8)`, a heavy-tailed prior, widened by the standard error
#'   of `A[i, i]`. It decides near ties and yields to clear evidence. `print` shows a rival minimum
#'   that the data does not rule out. Turn it off with `prior = FALSE` if you expect `A[i, i]`
#'   near -1.
#' * **Shrinkage.** `n^2` couplings overfit short recordings. The amount is the one with the highest
#'   marginal likelihood on the first 60% of the equations, unless more predicts the rest (at most
#'   the last 2,048 rows) clearly better. From 400 equations for each regressor there is none.
#'
#' @section Awkward data:
#' * **Missing values.** A channel loses an equation only where its own value or one of its `lags`
#'   previous values is missing; a missing input costs all channels the equation. Other channels
#'   see its last known value. In its own memory, a gap is bridged once it has ended: by a line if
#'   the channel is smooth, and otherwise by way of the channel's mean so far. So no equation looks
#'   ahead. With a fifth of its values missing at random, a rough channel's order is up to about
#'   0.03 too low, and its interval does not allow for that.
#' * **Couplings across gaps.** Held values keep the rows of wide data and suit prediction, but they
#'   weaken the missing channel's couplings, and channels like it take them over. `gaps = "drop"`
#'   has no such bias: it uses only the equations whose regressors were all observed. Intervals and
#'   tests use those equations by themselves, if there are at least five for each regressor and the
#'   fit is not a stream's. [summary()] says which equations it used.
#' * **Trials with their own offsets**, such as EEG epochs. Under one mean the offsets would pass
#'   for memory. So where some channel gains more from it than chance explains, each trial gets a
#'   mean of its own, `mean + offsets[trial, ]`. The fit allows for the error of those means, by
#'   iterating: centring each trial yourself does not, and biases the orders of short trials. A
#'   trial in `newdata` then gets its offset from all its rows.
#' * **Short records with a season or a trend**, such as sales or yearly economic series, get a
#'   model with `A = 0` and a prior that draws the orders towards 1: see `vignette("forecasts")`.
#'   Intervals and tests assume neither, and `prior = FALSE` turns it off.
#' * **Constant channels** get zero coefficients and zero noise. Their order means nothing.
#' * **Dependent channels**, such as copies or an average reference, have many equivalent
#'   couplings. The fit takes the smallest, and `print` names the channels.
#' * **Explosive data** is fitted as accurately as by QR. Growth so large that doubles cannot hold
#'   the noise, about 1e13, is refused.
#'
#' @param x A series with time in rows (see [fogs_data]), a list or 3-D array of trials in each of
#'   which the memory restarts, or a [fogs_stream()].
#' @param preset `"default"` or `"paper"`.
#' @param ... Settings, by name: see [fogs_control()] for `range`, `grid`, `include_mean`, `shrink`,
#'   `ridge`, `alpha`, `commensurate`, `lags`, `lag_type`, `max_lags`, `input_lag`, `estimate`,
#'   `prior`, `forget`, `gaps`, `offsets` and `threads`. `update()` repeats the call with these,
#'   or `x` or `xreg`, changed.
#' @param xreg Known inputs with one row for each row of `x`: a vector, matrix or data frame, or a
#'   list of them for trials.
#' @param time The name of the time column, the names of its parts, or `FALSE` to take the rows as
#'   they are and every numeric column as a channel. `NULL` finds it as [fogs_data] describes.
#' @param step The time between rows, in place of a guess: a number in the time's own unit, a
#'   `difftime`, or text such as `"15 min"`, `"weekday"` or `"month"`. Both `time` and `step` also
#'   hold for `newdata`, `update()` and a stream's later chunks.
#' @param object A fit.
#' @return A fit, which is also a model: it has the fields of [folti()], with `alpha`, `A` and
#'   `sigma` foremost, and these.
#'
#'   | Field | Meaning |
#'   |---|---|
#'   | `shrink`, `lags` | The amount of shrinkage and the number of lags in use |
#'   | `nobs`, `rows` | The number of equations, and the rows of each trial |
#'   | `offsets` | Each trial's mean less `mean`, a row for each; `NULL` if they share one |
#'   | `offset_prior` | With `offsets`, a root of the prior covariance of a new trial's mean |
#'   | `channels` | A list of vectors with a value for each channel |
#'   | `arguments` | The `method`, the `preset` and the settings that you gave |
#'   | `control` | All settings in use, as [fogs_control()] derives them from those |
#'
#'   Those vectors are `equations`, `missing` values, `rss`, effective `parameters`, the flags
#'   `start_up`, `first_dropped`, `constant` and `dependent`, and the next local minimum `rival`
#'   with its `rival_deviance`. The other fields hold your data, so a saved fit does too, and a
#'   `cache` that is rebuilt from the data if need be.
#'
#'   You may edit the fields of the model. Predictions, simulations, `logLik()` and the test of
#'   whiteness follow the edit. Intervals, bands and the other tests describe the data, and stay.
#' @references Zhang X, Zhang Z, Zhao Z, Tu S, Qu G, Nakahira Y, Bogdan P (2026). Learning
#'   fractional-order dynamics from a single trajectory. \doi{10.48550/arXiv.2609.18127}
#' @seealso [predict.folti()], [fitted.folti()], [fogs_windows()], [fogs_stream()]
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
