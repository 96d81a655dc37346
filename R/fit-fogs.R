#' Learn a fractional-order linear system from one trajectory
#'
#' Estimates a memory order for each channel and the coupling matrix of [folti()], in two stages.
#' The first is FO-GS, the one-pass fit: for each channel and candidate order it regresses the
#' fractional difference on the previous state, and keeps the order with the least loss. The second
#' refines it by a likelihood, so that the orders describe the system and not the instrument.
#' `vignette("order")` shows why that is needed. Both use the full memory, in linear time.
#'
#' @section The refinement:
#' It chooses among the terms below, and `print` says what it chose. Where the data calls for none,
#' the fit is the first stage's. So it is below 40 rows, and for data that explodes.
#' `refine = FALSE` always gives the first stage. If the search fails, the fit is the first stage's
#' too, with a warning.
#'
#' * **Sensor noise, ARMA noise and negative orders** are chosen for each channel by Whittle's
#'   likelihood. Each must gain a deviance of 5 to 8, since each can also mimic a change of order.
#'   Once there is such a term, `A[i, i]` is kept only if it gains 2.
#' * **A trend, one level shift in each channel, and cycles** are taken out of the levels. Cycles
#'   are lines in the periodogram, or harmonics of a period that the data's time suggests. Unless
#'   asked for, a trend is sought only in a single trial, and none of these with inputs.
#' * **Spikes** are up to 3 successive values, 6 deviations from what their neighbours imply. They
#'   count as missing. A shock that the system carries on is no spike.
#' * **A band.** Where the spectrum falls faster than any order allows, a filter has cut it off, and
#'   only the frequencies within are used. A long autoregression of the errors then serves to
#'   predict. With over 6 channels, or a spectrum that the model fits poorly, each order comes from
#'   its channel's own spectrum, without further terms, and the couplings are fitted given those.
#' * **Correlated noise** makes all channels inform each order, by their joint likelihood. That
#'   serves up to 40 channels with one lag, and needs 8 rows for each regressor. Otherwise, and
#'   where it has no maximum, each channel keeps its own fit.
#' * **Missing values, inputs and trials** are met by the Kalman filter, whose errors take the place
#'   of the first stage's until the model returns to itself. Trials are weighted by their scale.
#'
#' @section The first stage:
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
#'   near -1. From 8 channels on, the orders also get a Student prior whose centre and scale are
#'   learned from all of them, wherever that would move one to its other minimum.
#' * **Sparse coupling.** `n^2` couplings overfit. So each is taken to be either absent or normal,
#'   and the share and size of the real ones are learned from all channels, by variational Bayes.
#'   `A` holds the posterior means, with 0 below a `probability` of 0.1, or throughout if none
#'   reaches 0.5. This works with more channels than rows. `vignette("networks")` has its accuracy.
#' * **Dense coupling.** One ridge on all couplings takes that prior's place if it is more likely,
#'   or predicts clearly better. Its amount is the one with the highest marginal likelihood on the
#'   first 60% of the equations, unless more predicts the rest (at most the last 2,048 rows) clearly
#'   better. From 400 equations for each regressor it is 0.
#'
#' @section Awkward data:
#' * **Missing values in the first stage.** A channel loses an equation where its own value or one
#'   of its `lags` previous values is missing; a missing input costs all channels the equation.
#'   In its own memory, a gap is filled once it has ended, and other channels see its last known
#'   value. That weakens its couplings, and channels like it take them over, in tests too. The
#'   refinement has no such bias, nor has `gaps = "drop"`, which uses only the equations whose
#'   regressors were all observed.
#' * **Trials with their own offsets**, such as EEG epochs. Under one mean the offsets would pass
#'   for memory. So where some channel gains more from it than chance explains, each trial gets a
#'   mean of its own, `mean + offsets[trial, ]`. The fit allows for the error of those means, by
#'   iterating: centring each trial yourself does not, and biases the orders of short trials. A
#'   trial in `newdata` then gets its offset from all its rows.
#' * **Short records with a season or a trend**, such as sales or yearly economic series, get a
#'   model with `A = 0` and a prior that draws the orders towards 1: see `vignette("forecasts")`.
#'   Intervals and tests assume neither, and `prior = FALSE` turns it off.
#' * **Constant channels** get zero coefficients and zero noise. Their order means nothing.
#' * **Dependent channels**, such as copies, an average reference or EEG cleaned by ICA, have many
#'   equivalent couplings. The fit takes the smallest, selects none, and `print` names the channels.
#' * **Explosive data** is fitted as accurately as by QR. Growth so large that doubles cannot hold
#'   the noise, about 1e13, is refused.
#'
#' @param x A series with time in rows (see [fogs_data]), a list or 3-D array of trials in each of
#'   which the memory restarts, or a [fogs_stream()].
#' @param preset `"default"` or `"paper"`.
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
#' @return A fit, which is also a model: it has the fields of [folti()], with `alpha`, `A` and
#'   `sigma` foremost, and these.
#'
#'   | Field | Meaning |
#'   |---|---|
#'   | `shrink`, `lags` | The amount of shrinkage and the number of lags in use |
#'   | `band` | The two frequencies between which `alpha` and `A` were learned |
#'   | `spikes` | A data frame of each spike's `trial`, `row` and `channel`, or `NULL` |
#'   | `refinement` | Flags: `likelihood` replaced the first stage; `joint`; `scaled`; `failed` |
#'   | `probability` | Like `A`: that each coupling is real, at its likeliest lag; or `NULL` |
#'   | `nobs`, `rows` | The number of equations, and the rows of each trial |
#'   | `offsets` | Each trial's mean less `mean`, a row for each; `NULL` if they share one |
#'   | `offset_prior` | With `offsets`, a root of the prior covariance of a new trial's mean |
#'   | `channels` | A list of vectors with a value for each channel |
#'   | `arguments` | The `method`, the `preset` and the settings that you gave |
#'   | `control` | All settings in use, as [fogs_control()] derives them from those |
#'
#'   Those vectors are `equations`, `missing` values, `rss`, effective `parameters`, the flags
#'   `start_up`, `first_dropped`, `constant` and `dependent`, and the next local minimum `rival`
#'   with its `rival_deviance`. A refined fit also has `dispersion`, the variance of the spectrum
#'   around the model over what chance gives. The other fields hold your data, so a saved fit does
#'   too, and a `cache` that is rebuilt from the data if need be.
#'
#'   Under the sparse prior, `shrink` is the ridge with the same prior variance. `probability` is
#'   `NA` on the diagonal, and throughout if the couplings that it favoured spoiled predictions.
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
