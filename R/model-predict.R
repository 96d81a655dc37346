#' Forecasts with intervals
#'
#' Forecasts the rows after the last one, with the full memory of the data. A trend and cycles go
#' on. The standard errors come from the noise, with its correlation between channels, from the
#' sensor noise, and from what sensor noise and gaps leave unknown of the last state. For a fit they
#' also allow for its own error: the drift's is carried through the dynamics, and the variance is
#' multiplied by `1 + k / N`, for `k` other parameters and `N` equations. With `refine = FALSE`, a
#' channel whose last values are missing starts from its last known value.
#'
#' @param object A fit, or a model if there is `newdata`. A stream's fit forecasts from its latest
#'   row, and a fit of several trials from the end of the last.
#' @param n.ahead Whole number of rows to forecast.
#' @param newdata A series (see [fogs_data]) to continue, or `NULL` for the fit's own. It is a whole
#'   trajectory, with the memory starting at its first row.
#' @param newxreg The inputs, for a model that has them: one row for each forecast row, after one
#'   for each row of `newdata` if that is given. Delayed inputs reach the first forecasts from the
#'   data's last rows.
#' @param level Number between 0 and 1, the coverage of the intervals.
#' @param ... Must be empty.
#' @param se.fit,type A flag and `"response"`, as in other methods. The result always has `se`.
#' @return A list of class `folti_forecast`. `pred`, `se`, `lower` and `upper` are `n.ahead x n`,
#'   with the data's names and its time index continued. `time` has the forecasts' times, and
#'   `history` the data's last rows, as `values` and `time`.
#' @examples
#' forecast <- predict(fogs_fit(LakeHuron), n.ahead = 10)
#' forecast$pred
#' @importFrom stats predict
#' @export
predict.folti <- function(object, n.ahead = 1, newdata = NULL, newxreg = NULL, level = 0.95, ...,
                          se.fit = TRUE, type = "response") {
  check_dots_empty(...)
  check_flag(se.fit, "se.fit")
  check_choice(type, "type", "response")
  model <- as_predictor(check_object(object))
  steps <- check_count(n.ahead, "n.ahead", 1, limits$horizon)
  check_limit(4 * steps * length(model$alpha), "values", "values", "Lower `n.ahead`.")
  level <- check_level(level)
  threads <- check_threads(model$control$threads)
  from <- if (is.null(newdata) && !is.null(model$stream)) {
    forecast_stream(model, steps, newxreg, threads)
  } else {
    forecast_series(model, steps, newdata, newxreg, threads)
  }
  errors <- forecast_errors(model, steps, from$variance, threads)
  se <- errors$se
  margin <- se * rep(stats::qt((1 + level) / 2, errors$degrees), each = steps)
  series <- from$series
  parts <- list(pred = from$pred, se = se, lower = from$pred - margin, upper = from$pred + margin)
  # Enough history to plot beside the forecasts.
  rows <- nrow(series$values)
  recent <- seq(max(1, rows - max(1000, 4 * steps) + 1), rows)
  history <- list(
    values = .subset(series$values, recent, seq_along(model$alpha), drop = FALSE),
    time = series_time(series, recent)
  )
  colnames(history$values) <- series$names
  time <- future_time(series, steps)
  structure(
    c(
      lapply(parts, future_series, series, time),
      list(level = level, time = time, history = history)
    ),
    class = "folti_forecast"
  )
}

#' The standard errors of forecasts
#'
#' @param model A checked model or fit.
#' @param steps,threads Whole numbers.
#' @param known Numeric `steps x n` matrix, or 0: the variance that the last state's error adds.
#' @return A list of `se` (`steps x n`) and each channel's `degrees` of freedom.
#' @noRd
forecast_errors <- function(model, steps, known, threads) {
  fit <- inherits(model, "folti_fit")
  count <- if (fit) model$channels$equations else Inf
  parameters <- if (fit) model$channels$parameters else 0
  drifts <- fit && model$control$include_mean
  variance <- core_forecast_variance(model, noise_root(model), drifts / mean(count), steps, threads)
  variance <- unless_failed(variance) + known + rep(unname(model$sensor_sd)^2, each = steps)
  variance <- variance * rep(1 + (parameters - drifts) / count, each = steps)
  if (!all(is.finite(variance))) {
    abort("overflow", "The forecasts' variance overflows. Check the model with folti_stability().")
  }
  list(se = sqrt(variance), degrees = pmax(count - parameters, 1))
}

#' The expected continuation of a series
#'
#' @param model A checked model or fit.
#' @param steps,threads Whole numbers.
#' @param newdata,newxreg The user's values.
#' @return As `forecast_trial()`.
#' @noRd
forecast_series <- function(model, steps, newdata, newxreg, threads) {
  past <- NULL
  if (!is.null(newdata) && !is.null(model$B) && !is.null(newxreg)) {
    rows <- NROW(newdata)
    if (NROW(newxreg) != rows + steps) {
      abort(
        "shape", "`newxreg` has ", NROW(newxreg), " rows. With `newdata` it needs ", rows + steps,
        ": one for each row of `newdata`, then one for each forecast."
      )
    }
    past <- utils::head(newxreg, rows)
    newxreg <- utils::tail(newxreg, steps)
  }
  future <- future_inputs(newxreg, model, steps)
  forecast_trial(model, model_data(model, newdata, past), future, threads)
}

#' The expected continuation of the last trial
#'
#' @param model A checked model or fit.
#' @param data A result of `model_data()`.
#' @param future A result of `future_inputs()`.
#' @param threads Whole number.
#' @return A list of `pred` (`steps x n`), the `variance` that the last state's error adds to it,
#'   and the `series`.
#' @noRd
forecast_trial <- function(model, data, future, threads) {
  last <- length(data$data)
  series <- data$data[[last]]
  series$names <- names(model$alpha) %||% series$names
  own <- trial_system(model, data, last)
  result <- unless_forecast_failed(core_forecast(
    own$model, noise_covariance(model), own$values, data$inputs[[last]], future, fills_gaps(model),
    threads
  ), series)
  levels <- levels_at(own$model, own$from + nrow(series$values), nrow(future))
  list(pred = result$mean + levels, variance = result$variance, series = series)
}

#' Check the inputs of the forecast rows
#'
#' @param newxreg The user's value.
#' @param model A checked model.
#' @param steps Whole number.
#' @return A double `steps x m` matrix, where `m` may be 0.
#' @noRd
future_inputs <- function(newxreg, model, steps) {
  check_inputs(newxreg, model, steps, "newxreg") %||% matrix(0, steps, 0)
}

#' Pass on a forecast of the core, or word its failure
#'
#' @param result What the core returned.
#' @param series The series that it continued.
#' @return `result`.
#' @noRd
unless_forecast_failed <- function(result, series) {
  overflowed <- inherits(result, "fogs_failure") && result$kind == "overflow"
  unless_failed(result, if (!overflowed) list(series), "newdata")
}
