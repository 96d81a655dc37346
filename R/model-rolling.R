#' Forecasts from many origins, in one pass
#'
#' Forecasts each of the next rows from each origin, as [predict.folti()] would from the rows up to
#' that origin. The Kalman filter passes over the data once, so the time is linear in its length.
#'
#' The model stays fixed. For a fair test, fit the earlier rows and give all rows as `newdata`: the
#' origins then begin where the fit's data ends. Future inputs count as known, and a missing one
#' keeps its last value. The filter handles missing values, also for a fit with `refine = FALSE`.
#'
#' @param object A fit, or a model if there is `newdata`.
#' @param n.ahead Whole number of rows to forecast from each origin.
#' @param newdata One series (see [fogs_data]), or `NULL` for the fit's own.
#' @param newxreg The inputs for `newdata`, with one row for each of its rows.
#' @param origins Numeric vector of rows of the data, each the last that its forecasts know. `NULL`
#'   takes every row from the end of the fit's data, or all rows if none follows that end.
#' @return A data frame with a row for each `channel`, `origin` (a time) and `step` within the data.
#'   It has the target's `time`, its `value`, the forecast `pred`, and the `error`, `value - pred`.
#' @examples
#' fit <- fogs_fit(window(Nile, end = 1940))
#' rolling <- fogs_rolling(fit, n.ahead = 5, newdata = Nile)
#' head(rolling)
#' sqrt(tapply(rolling$error^2, rolling$step, mean))
#' @export
fogs_rolling <- function(object, n.ahead = 1, newdata = NULL, newxreg = NULL, origins = NULL) {
  model <- as_predictor(check_object(object))
  data <- model_data(model, newdata, newxreg)
  if (length(data$data) > 1) {
    abort("data", "A rolling evaluation takes one series. Give each trial as `newdata` in turn.")
  }
  series <- data$data[[1]]
  rows <- nrow(series$values)
  steps <- min(check_count(n.ahead, "n.ahead", 1, limits$horizon), max(rows - 1, 1))
  origins <- rolling_origins(origins, series, model)
  labels <- names(model$alpha) %||% names_or_numbers(series$names, length(model$alpha))
  size <- 7 * as.double(steps) * length(origins) * length(labels)
  check_limit(size, "values", "values", "Lower `n.ahead`, or give fewer `origins`.")
  own <- trial_system(model, data, 1)
  tick <- progress_ticker(rows)
  pred <- unless_forecast_failed(core_rolling(
    own$model, noise_covariance(model), own$values, own$inputs, origins, steps, tick
  ), series)
  origin <- rep(origins, each = steps)
  target <- origin + seq_len(steps)
  pred <- pred[target <= rows, , drop = FALSE]
  origin <- origin[target <= rows]
  target <- target[target <= rows]
  if (is.matrix(own$levels)) pred <- pred + own$levels[target, , drop = FALSE]
  value <- as.vector(.subset(series$values, target, seq_along(labels)))
  by_channel <- function(values) rep(values, length(labels))
  list2DF(list(
    channel = factor(rep(labels, each = length(target)), labels),
    origin = by_channel(series_time(series, origin)), step = by_channel(target - origin),
    time = by_channel(series_time(series, target)), value = value, pred = as.vector(pred),
    error = value - as.vector(pred)
  ))
}

#' The origins of a rolling evaluation
#'
#' @param origins The user's value.
#' @param series A result of `as_series()`.
#' @param model A checked model or fit.
#' @return A rising integer vector of rows of the series' `values`.
#' @noRd
rolling_origins <- function(origins, series, model) {
  rows <- nrow(series$values)
  if (is.null(origins)) {
    end <- if (length(model$rows) == 1) model$rows - rows_since_fit(series, model)
    return(seq(if (isTRUE(end >= 1 && end < rows)) end else 1, rows))
  }
  sort(unique(placed_rows(series, origins, "origins")))
}
