#' Forecasts with intervals
#'
#' Forecasts the rows after the last one, with the full memory of the data. A trend and cycles go
#' on.
#'
#' The standard errors come from the noise, with its correlation between channels, from the sensor
#' noise, and from what sensor noise and gaps leave unknown of the last state. With
#' `refine = FALSE`, a channel whose last values are missing starts from its last known value.
#'
#' A fit's forecasts also allow for the error of its estimates, from `N` fitted rows, in three ways.
#'
#' * The error of the drift and trend is carried through the dynamics.
#' * The variance is multiplied by `1 + k / N`, for the `k` other parameters of a channel.
#' * Beyond `N / 50` steps ahead, the error of the orders and of `A` builds up. There the variance
#'   is the mean squared error of the forecast, averaged over the sampling distribution of each
#'   channel's order and `A[i, i]`, with the bias of the latter corrected. This is left out with
#'   `refine = FALSE`, and for a stream.
#'
#' @param object A fit, or a model if there is `newdata`. A stream's fit forecasts from its latest
#'   row, and a fit of several trials from the end of the last.
#' @param n.ahead Whole number of rows to forecast. With `newxreg`, the default is as many as that
#'   has inputs for.
#' @param newdata A series (see [fogs_data]) to continue, or `NULL` for the fit's own. It is a whole
#'   trajectory, with the memory starting at its first row.
#' @param newxreg The inputs, for a model that has them: one row for each forecast row, after one
#'   for each row of `newdata` if that is given. Delayed inputs reach the first forecasts from the
#'   data's last rows.
#' @param level Number between 0 and 1, the coverage of the intervals.
#' @param ... Must be empty.
#' @param se.fit,type A flag and `"response"`, as in other methods. The result always has `se`.
#' @param covariance Flag: add the covariance between the channels' errors at each step?
#' @param paths Whole number of future paths to simulate. They obey [set.seed()], and agree with
#'   the intervals. Use them for sums over steps, and for transformed data.
#' @return A list of class `folti_forecast`. `pred`, `se`, `lower` and `upper` are `n.ahead x n`,
#'   with the data's names and its time index continued. `time` has the forecasts' times, and
#'   `history` the data's last rows, as `values` and `time`. The intervals take a t distribution
#'   with each channel's `df`. If asked for, `covariance` is `n x n x n.ahead`, and `paths` is
#'   `n.ahead x n x paths`.
#' @seealso [fogs_rolling()] to judge forecasts, and [forecast.folti()] and [FOGS()] for the
#'   packages forecast and fable.
#' @examples
#' forecast <- predict(fogs_fit(LakeHuron), n.ahead = 10)
#' forecast$pred
#'
#' # The chance that the lake falls below 577 feet within ten years
#' paths <- predict(fogs_fit(LakeHuron), n.ahead = 10, paths = 1000)$paths
#' mean(apply(paths, 3, min) < 577)
#' @importFrom stats predict
#' @export
predict.folti <- function(object, n.ahead = 1, newdata = NULL, newxreg = NULL, level = 0.95, ...,
                          se.fit = TRUE, type = "response", covariance = FALSE, paths = 0) {
  check_dots_empty(...)
  check_flag(se.fit, "se.fit")
  check_choice(type, "type", "response")
  level <- check_level(level)
  covariance <- check_flag(covariance, "covariance")
  paths <- check_count(paths, "paths", 0, limits$replicates)
  if (missing(n.ahead)) n.ahead <- input_horizon(check_object(object), newdata, newxreg)
  from <- forecast_law(object, n.ahead, newdata, newxreg)
  se <- from$se
  steps <- nrow(se)
  margin <- se * rep(stats::qt((1 + level) / 2, from$degrees), each = steps)
  series <- from$series
  parts <- list(pred = from$pred, se = se, lower = from$pred - margin, upper = from$pred + margin)
  # Enough history to plot beside the forecasts.
  rows <- nrow(series$values)
  recent <- seq(max(1, rows - max(1000, 4 * steps) + 1), rows)
  history <- list(
    values = .subset(series$values, recent, seq_len(ncol(se)), drop = FALSE),
    time = series_time(series, recent)
  )
  colnames(history$values) <- series$names
  time <- future_time(series, steps)
  structure(
    c(
      lapply(parts, future_series, series, time),
      list(level = level, df = unname(from$degrees), time = time, history = history),
      if (covariance) list(covariance = forecast_covariance(from)),
      if (paths > 0) list(paths = forecast_paths(from, paths))
    ),
    class = "folti_forecast"
  )
}

#' The forecasts' distribution: their means and standard errors
#'
#' @param object,n.ahead,newdata,newxreg The user's values.
#' @return The results of `forecast_trial()` and `forecast_errors()`, and the checked `model`.
#' @noRd
forecast_law <- function(object, n.ahead, newdata = NULL, newxreg = NULL) {
  model <- as_predictor(check_object(object))
  steps <- check_count(n.ahead, "n.ahead", 1, limits$horizon)
  check_limit(4 * steps * length(model$alpha), "values", "values", "Lower `n.ahead`.")
  threads <- check_threads(model$control$threads)
  from <- if (is.null(newdata) && !is.null(model$stream)) {
    forecast_stream(model, steps, newxreg, threads)
  } else {
    forecast_series(model, steps, newdata, newxreg, threads)
  }
  c(from, forecast_errors(model, from, threads), list(model = model))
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
#'   the `series`, its `values` without levels and spikes, and the `future` inputs.
#' @noRd
forecast_trial <- function(model, data, future, threads) {
  last <- length(data$data)
  series <- data$data[[last]]
  series$names <- names(model$alpha) %||% series$names
  own <- trial_system(model, data, last)
  inputs <- forecast_inputs(model, data$inputs[[last]], future)
  result <- unless_forecast_failed(core_forecast(
    own$model, noise_covariance(model), own$values, inputs$past, inputs$future, fills_gaps(model),
    threads
  ), series)
  levels <- levels_at(own$model, own$from + nrow(series$values), nrow(future))
  list(
    pred = result$mean + levels, variance = result$variance, series = series, values = own$values,
    future = future
  )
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
