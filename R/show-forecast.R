#' Print, plot and tabulate forecasts
#'
#' @param x A result of [predict.folti()].
#' @param channels Character or numeric vector of at most 8 channels, or `NULL` for the first 4.
#' @param history Whole number of past rows to show.
#' @param row.names Character vector of names for the table's rows, or `NULL`.
#' @param optional,... Not used.
#' @return `as.data.frame()`: a row for each channel and time. The others return `x`.
#' @examples
#' forecast <- predict(fogs_fit(LakeHuron), n.ahead = 10)
#' forecast
#' plot(forecast)
#' @export
plot.folti_forecast <- function(x, channels = NULL, history = max(100, 10 * length(x$time)), ...) {
  draw_panels(forecast_panels(x, channels, history))
  invisible(x)
}

#' The panels of a forecast
#'
#' @param x,channels,history The user's values.
#' @return A list of panels.
#' @noRd
forecast_panels <- function(x, channels, history) {
  parts <- forecast_parts(x)
  past <- utils::tail(seq_along(x$history$time), check_count(history, "history"))
  name <- paste0("Forecast, with ", 100 * x$level, "% interval")
  lapply(shown_channels(channels, parts$labels), function(i) {
    values <- x$history$values[past, i]
    # The forecast sets out from the last value.
    joined <- function(part) c(values[length(past)], parts[[part]][, i])
    forecast <- new_curve(
      c(x$history$time[max(past)], x$time), joined("pred"), name,
      lower = joined("lower"), upper = joined("upper"), width = 2
    )
    data <- new_curve(x$history$time[past], values, "Data", plot_colours$data, width = 1)
    curve_panel(list(data, forecast), channel_titles(parts$labels, "Forecast")[i], "Time")
  })
}

#' @rdname plot.folti_forecast
#' @export
print.folti_forecast <- function(x, ...) {
  parts <- forecast_parts(x)
  n <- length(parts$labels)
  say(
    "Forecasts of ", counted(n, "channel"), " for ", counted(length(x$time), "row"),
    ", with the half-widths of ", 100 * x$level, "% intervals", if (n > 3) " (3 channels shown)"
  )
  shown <- seq_len(min(n, 3))
  half <- (parts$upper - parts$pred)[, shown]
  table <- paste(format_value(parts$pred[, shown], 5), "+-", format_value(half))
  labels <- list(NULL, short_labels(parts$labels[shown]))
  print_rows(matrix(table, ncol = length(shown), dimnames = labels), time_labels(x), 12)
  invisible(x)
}

#' A forecast's times as text
#'
#' @param x A forecast.
#' @return A character vector. Months and quarters of a `ts` are written as R prints them.
#' @noRd
time_labels <- function(x) {
  frequency <- stats::tsp(x$pred)[3]
  ticks <- if (isTRUE(frequency %in% c(4, 12))) x$time * frequency
  if (is.null(ticks) || !are_whole(ticks)) {
    return(format(x$time))
  }
  year <- round(ticks) %/% frequency
  part <- round(ticks) %% frequency + 1
  if (frequency == 12) paste(month.abb[part], year) else paste0(year, " Q", part)
}

#' @rdname plot.folti_forecast
#' @export
as.data.frame.folti_forecast <- function(x, row.names = NULL, optional = FALSE, ...) {
  parts <- forecast_parts(x)
  data.frame(
    channel = rep(parts$labels, each = length(x$time)), time = rep(x$time, length(parts$labels)),
    lapply(parts[c("pred", "se", "lower", "upper")], as.vector), row.names = row.names
  )
}

#' A forecast's tables as bare matrices
#'
#' @param x The user's forecast.
#' @return A list of `pred`, `se`, `lower`, `upper` and the channels' `labels`.
#' @noRd
forecast_parts <- function(x) {
  parts <- c(pred = "pred", se = "se", lower = "lower", upper = "upper")
  shape <- c(length(x[["time"]]), NCOL(x$history$values))
  check_intact("x", vapply(parts, function(part) identical(dim(x[[part]]), shape), NA))
  c(
    lapply(parts, function(part) matrix(as.double(unlist(x[[part]], use.names = FALSE)), shape[1])),
    list(labels = names_or_numbers(colnames(x$history$values), shape[2]))
  )
}
