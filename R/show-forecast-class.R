#' Forecasts for the forecast package
#'
#' Gives the result of [predict.folti()] in the classes of the forecast package, so that its
#' `accuracy()`, `autoplot()`, `checkresiduals()` and `tsCV()` work. That package needs a `ts`:
#' other data gets the times 1, 2, 3 and so on.
#'
#' @param object A fit, or a model if there is `newdata`.
#' @param h Whole number of rows to forecast. `NULL` means one for each row of `xreg`; or else two
#'   seasons of a seasonal `ts`, and otherwise 10.
#' @param level Numeric vector of coverages, in percent or as shares.
#' @param fan Flag: take the levels 51, 54, ..., 99, for a fan chart?
#' @param xreg,newdata As `newxreg` and `newdata` in [predict.folti()].
#' @param ... Must be empty.
#' @return An object of class `forecast` for one channel, and of class `mforecast` for several.
#' @examplesIf requireNamespace("forecast", quietly = TRUE)
#' fit <- fogs_fit(window(nottem, end = c(1937, 12)))
#' forecast::accuracy(forecast(fit, h = 24), nottem)
#' @export
forecast.folti <- function(object, h = NULL, level = c(80, 95), fan = FALSE, xreg = NULL,
                           newdata = NULL, ...) {
  check_dots_empty(...)
  need_package("forecast", "forecast()")
  model <- as_predictor(check_object(object))
  level <- if (check_flag(fan, "fan")) seq(51, 99, 3) else percent_levels(level)
  frequency <- (stats::tsp(newdata) %||% sample_series(model)$frame$attributes$tsp)[3]
  h <- h %||% if (!is.null(xreg)) NROW(xreg) - NROW(newdata)
  h <- h %||% if (isTRUE(frequency > 1)) round(2 * frequency) else 10
  law <- forecast_law(object, check_count(h, "h", 1, limits$horizon), newdata, xreg)
  series <- law$series
  rows <- nrow(series$values)
  fitted <- if (is.null(newdata) && !is.null(model$stream)) {
    NA * law$series$values
  } else {
    past <- if (!is.null(newdata)) utils::head(xreg, NROW(newdata))
    utils::tail(one_step(model, TRUE, model_data(model, newdata, past)), 1)[[1]]
  }
  timed <- function(values, row) {
    tsp <- series$frame$attributes$tsp %||% c(1, NA, 1)
    start <- tsp[1] + (dropped_rows(series) + row - 1) / tsp[3]
    stats::ts(values, start = start, frequency = tsp[3])
  }
  labels <- names_or_numbers(series$names, ncol(fitted))
  method <- if (inherits(model, "folti_fit")) method_name(model$arguments) else "FO-LTI"
  degrees <- rep_len(law$degrees, length(labels))
  parts <- lapply(seq_along(labels), function(i) {
    margin <- outer(law$se[, i], stats::qt((1 + level / 100) / 2, degrees[i]))
    colnames(margin) <- paste0(level, "%")
    x <- column_of(series$values, i)
    structure(list(
      method = method, model = structure(object, channel = i), level = level,
      mean = timed(law$pred[, i], rows + 1), lower = timed(law$pred[, i] - margin, rows + 1),
      upper = timed(law$pred[, i] + margin, rows + 1), x = timed(x, 1), series = labels[i],
      fitted = timed(fitted[, i], 1), residuals = timed(x - fitted[, i], 1)
    ), class = "forecast")
  })
  if (length(parts) == 1) {
    return(parts[[1]])
  }
  names(parts) <- labels
  methods <- vapply(parts, `[[`, "", "method")
  structure(list(model = object, forecast = parts, method = methods), class = "mforecast")
}

#' Check levels of coverage as the forecast package takes them
#'
#' @param level The user's value.
#' @return A rising numeric vector, in percent.
#' @noRd
percent_levels <- function(level) {
  level <- check_numbers(level, "level", 0.01, 99.99, NULL)
  sort(if (all(level < 1)) 100 * level else level)
}

#' The degrees of freedom that `forecast::checkresiduals()` subtracts in its test
#'
#' These are the channel's order, its own lags, and its terms of noise.
#'
#' @param object A model or fit, with the attribute `channel`.
#' @param ... Not used.
#' @return A whole number.
#' @exportS3Method forecast::modeldf
#' @noRd
modeldf.folti <- function(object, ...) {
  if (!inherits(object, "folti_fit")) {
    return(0)
  }
  i <- attr(object, "channel") %||% 1
  fit <- check_fit(object, "object")
  terms <- c(fit$A[i, i], fit$A_lags[i, i, ], fit$ar[i, ], fit$ma[i, ], fit$sensor_sd[i])
  sum(terms != 0) + is_estimated(fit)[[i]]
}

#' @importFrom generics forecast
#' @export
generics::forecast
