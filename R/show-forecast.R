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
  parts <- forecast_parts(x)
  shown <- shown_channels(channels, parts$labels)
  past <- utils::tail(seq_along(x$history$time), check_count(history, "history"))
  with_panels(length(shown), for (i in shown) {
    values <- x$history$values[past, i]
    # The forecast sets out from the last value.
    time <- c(x$history$time[max(past)], x$time)
    joined <- lapply(
      parts[c("pred", "lower", "upper")], function(part) c(values[length(past)], part[, i])
    )
    open_panel(
      c(x$history$time[past], x$time), c(values, unlist(joined, use.names = FALSE)),
      xlab = "Time", ylab = "", main = short_labels(parts$labels[i], 30)
    )
    shade(time, joined$lower, joined$upper, line_colours(1))
    rows <- thinned(values)
    graphics::lines(x$history$time[past[rows]], values[rows], col = "grey30")
    rows <- thinned(joined$pred)
    graphics::lines(time[rows], joined$pred[rows], col = line_colours(1), lwd = 2)
  })
  invisible(x)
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
