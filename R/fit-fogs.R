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
#' its orders do not depend on the channels' offsets, units or sequence.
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
#'   marginal likelihood on the first 60% of the rows, unless more predicts the remaining rows (at
#'   most 2,048) clearly better. From 400 rows for each regressor there is none.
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
#'   `prior`, `forget`, `gaps`, `offsets` and `threads`. `update()` fits the same data again with
#'   these changed.
#' @param xreg Known inputs with one row for each row of `x`: a vector, matrix or data frame, or a
#'   list of them for trials.
#' @param object A fit.
#' @return A fit, which is also a model: it has the fields of [folti()], with `alpha`, `A` and
#'   `sigma` foremost, and these.
#'
#'   | Field | Meaning |
#'   |---|---|
#'   | `shrink`, `lags` | The amount of shrinkage and the number of lags in use |
#'   | `nobs`, `rows` | The number of equations, and the rows of each trial |
#'   | `offsets` | Each trial's mean less `mean`, a row for each; `NULL` if they share one |
#'   | `channels` | A list of vectors with a value for each channel |
#'   | `control` | The result of [fogs_control()] |
#'
#'   Those vectors are `equations`, `missing` values, `rss`, effective `parameters`, the flags
#'   `start_up`, `first_dropped`, `constant` and `dependent`, and the next local minimum `rival`
#'   with its `rival_deviance`. The other fields hold the data and its moments, for the methods. So
#'   a saved fit holds your data. Edit only the fields of the model.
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
fogs_fit <- function(x, preset = c("default", "paper"), ..., xreg = NULL) {
  if (inherits(x, "fogs_stream")) {
    if (missing(preset)) {
      return(fit_stream(x, ..., xreg = xreg))
    }
    return(fit_stream(x, preset = preset, ..., xreg = xreg))
  }
  preset <- check_choice(preset, "preset", names(presets))
  fit_series(x, xreg, if (...length() == 0) presets[[preset]] else fogs_control(preset, ...))
}

#' @rdname fogs_fit
#' @importFrom stats update
#' @export
update.folti_fit <- function(object, ...) {
  object <- check_fit(object, "object")
  if (!is.null(object$stream)) {
    return(fit_stream(object$stream, ..., control = object$control))
  }
  fit_trials(object$data, object$inputs, change_control(object$control, ...))
}

#' Fit the user's data
#'
#' @param x,xreg The user's values.
#' @param control A result of `fogs_control()`, perhaps with a baseline's settings in `$baseline`.
#' @return A fit.
#' @noRd
fit_series <- function(x, xreg, control) {
  trials <- as_trials(x)
  fit_trials(trials, as_trial_inputs(xreg, trials, "xreg"), control)
}

#' Fit checked trials
#'
#' @param trials List of series.
#' @param inputs List of a matrix for each trial, or `NULL`.
#' @param control As in `fit_series()`.
#' @param like The settings of a fit whose lost equations and choice of offsets this one must
#'   share, or `NULL`.
#' @return A fit.
#' @noRd
fit_trials <- function(trials, inputs, control, like = NULL) {
  values <- lapply(trials, `[[`, "values")
  rows <- vapply(values, nrow, 0L, USE.NAMES = FALSE)
  names <- trials[[1]]$names
  settings <- core_settings(control, ncol(values[[1]]), names, ncol(inputs[[1]]) %||% 0L, rows)
  if (!is.null(like)) {
    settings[row_settings] <- strictest(list(settings, like))
    settings$offsets <- like$offsets
  }
  threads <- check_threads(control$threads)
  result <- core_fit(values, inputs %||% vector("list", length(values)), settings, threads)
  result <- unless_failed(result, trials)
  chosen <- ncol(result$solution$coupling) / settings$channels
  if (settings$choose_lags && chosen < settings$lags && any(result$missing > 0)) {
    # The comparison lost `max_lags` equations to each gap; the chosen lags need not.
    fit <- fit_trials(trials, inputs, replace(control, "lags", chosen))
    fit$control <- control
    return(seal(fit, fit_fields))
  }
  settings$offsets <- !is.null(result[["offsets"]])
  new_fit(
    result, control, settings, names, colnames(inputs[[1]]),
    list(rows = rows, data = trials, inputs = inputs, stream = NULL)
  )
}

# The settings that decide which equations a fit loses.
row_settings <- c("first_equation", "reach", "complete")

#' The largest of each of `row_settings`
#'
#' @param settings List of results of `core_settings()`.
#' @return A named list of numbers.
#' @noRd
strictest <- function(settings) {
  sapply(row_settings, function(field) max(vapply(settings, `[[`, 0, field)), simplify = FALSE)
}

fit_fields <- c(
  "rows", "data", "inputs", "stream", "method", "control", "settings", "shrink", "lags", "nobs",
  "channels", "moments", "shrinkage", "least_shrinkage", "offsets", "offset_prior"
)

#' Build a fit from the core's result
#'
#' @param result List of `solution`, `cor`, `moments` and `missing`, and perhaps `offsets` and
#'   `offset_prior`.
#' @param control,settings Results of `fogs_control()` and `core_settings()`.
#' @param names,input_names Character vectors, or `NULL`.
#' @param source List of `rows`, `data`, `inputs` and `stream`.
#' @return A fit.
#' @noRd
new_fit <- function(result, control, settings, names, input_names, source) {
  found <- result$solution
  n <- settings$channels
  lags <- ncol(found$coupling) / n
  model <- new_model(list(
    alpha = found$alpha, A = found$coupling[, seq_len(n), drop = FALSE], sigma = found$sigma,
    cor = result$cor, mean = found$mean, drift = found$drift,
    A_lags = if (lags > 1) array(found$coupling[, -seq_len(n)], c(n, n, lags - 1)),
    B = if (settings$inputs > 0) found$gain, input_lag = control$input_lag
  ), names, input_names)
  method <- control$baseline$method %||% "gs"
  fit <- c(model, source, list(
    method = method, control = control, settings = settings, shrink = found$shrink, lags = lags,
    nobs = max(result$moments$count),
    channels = list(
      equations = result$moments$count, missing = result$missing, rss = found$rss,
      parameters = found$parameters, start_up = found$shift != 0, first_dropped = found$first != 0,
      constant = found$constant, dependent = found$dependent, rival = found$rival,
      rival_deviance = found$rival_deviance
    ),
    offsets = if (settings$offsets) structure(t(result$offsets), dimnames = list(NULL, names)),
    offset_prior = result[["offset_prior"]],
    moments = result$moments, shrinkage = found$shrinkage, least_shrinkage = found$least_shrinkage
  ))
  fit <- seal(fit, fit_fields)
  class(fit) <- c(paste0("fo", method, "_fit"), "folti_fit", "folti")
  fit
}

#' Check a fit on entry
#'
#' @param fit The user's value.
#' @param arg String, the argument's name.
#' @return `fit`.
#' @noRd
check_fit <- function(fit, arg = "fit") {
  check_stored(fit, arg, "folti_fit", "a fit from fogs_fit(), fobs_fit() or fowt_fit()")
  check_seal(fit, fit_fields, arg)
  fit <- check_model(fit, arg)
  # The model's own fields may be edited, but not their shapes.
  check_intact(arg, c(
    alpha = length(fit$alpha) == fit$settings$channels, cor = !is.null(fit$cor),
    A_lags = lag_count(fit) == fit$lags, B = (ncol(fit$B) %||% 0) == fit$settings$inputs,
    method = fit$method %in% c("gs", "bs", "wt")
  ))
  fit
}

#' The series that a fit was made from
#'
#' @param fit A model or fit.
#' @return A list of series, or `NULL` for a model or a stream's fit.
#' @noRd
fit_data <- function(fit) fit[["data"]]
