#' Plot a model or fit
#'
#' | Panel | What it shows |
#' |---|---|
#' | `"profile"` | The profiled loss against the order, as a deviance: see [profile.folti_fit()] |
#' | `"orders"` | Each channel's order, with every piece of its 95% confidence set |
#' | `"coupling"` | `A` as a heat map, with each channel in units of its noise |
#' | `"fitted"` | One-step predictions over the data of the last trial |
#'
#' Long series are thinned, and keep their peaks.
#'
#' @param x A model or fit.
#' @param which Character vector of panels, or `NULL` for all that `x` allows. A model has only
#'   `"orders"` and `"coupling"`, and a stream's fit lacks `"fitted"`.
#' @param channels Character or numeric vector, the channels of the panels `"profile"` and
#'   `"fitted"`. `NULL` means all for the first, and one for the second.
#' @param ... Not used.
#' @return `x`, invisibly.
#' @examples
#' fit <- fogs_fit(log(EuStockMarkets))
#' plot(fit)
#' plot(fit, "fitted", channels = c("DAX", "FTSE"))
#' @export
plot.folti <- function(x, which = NULL, channels = NULL, ...) {
  model <- check_object(x, "x")
  fit <- inherits(model, "folti_fit")
  allowed <- c(if (fit) "profile", "orders", "coupling", if (!is.null(fit_data(model))) "fitted")
  which <- check_choices(which %||% allowed, "which", allowed)
  labels <- channel_labels(model)
  traces <- if ("fitted" %in% which) shown_channels(channels %||% 1, labels)
  profile <- if (fit && any(c("profile", "orders") %in% which)) stats::profile(model)
  with_panels(sum(which != "fitted") + length(traces), {
    if ("profile" %in% which) draw_profile(profile, check_channels(channels, labels))
    if ("orders" %in% which) draw_orders(model, profile$sets)
    if ("coupling" %in% which) {
      coupling <- in_noise_units(model)$A
      heat_map(coupling, labels, labels, "Coupling A", c(-1, 1) * max(abs(coupling)), "From", "To")
    }
    if ("fitted" %in% which) draw_fitted(model, traces)
  })
  invisible(x)
}

#' Draw the orders
#'
#' @param model A checked model or fit.
#' @param sets Data frame of `channel` (a factor), `lower` and `upper`, or `NULL`.
#' @noRd
draw_orders <- function(model, sets) {
  before <- graphics::par(mar = c(4.6, 3.4, 2, 1))
  on.exit(graphics::par(before))
  at <- seq_along(model$alpha)
  open_panel(
    range(at) + c(-0.5, 0.5), c(0, 1, model$alpha, sets$lower, sets$upper),
    xaxt = "n", xlab = "", ylab = "Order", main = "Orders"
  )
  name_axis(1, at, channel_labels(model))
  graphics::abline(h = unique(c(model$settings$range)), lty = 3, col = "grey60")
  if (!is.null(sets)) {
    channel <- as.integer(sets$channel)
    graphics::segments(channel, sets$lower, channel, sets$upper, "#56B4E9", lwd = 3)
  }
  graphics::points(at, model$alpha, pch = 20)
}

#' Draw one-step predictions over the data
#'
#' @param fit A checked fit with data.
#' @param channels Integer vector; each gets a panel.
#' @noRd
draw_fitted <- function(fit, channels) {
  last <- length(fit$data)
  series <- fit$data[[last]]
  fitted <- one_step(fit, TRUE, list(data = fit$data[last], inputs = fit$inputs[last]))[[1]]
  time <- series_time(series, seq_len(nrow(fitted)))
  for (i in channels) {
    plot_curves(
      time, cbind(observed = column_of(series$values, i), fitted = fitted[, i]),
      colours = c("grey60", line_colours(1)), xlab = "Time", ylab = "",
      main = short_labels(channel_labels(fit)[i], 30)
    )
  }
}

#' Print and plot forecasts
#'
#' @param x A result of [predict.folti()].
#' @param channels Character or numeric vector of at most 8 channels, or `NULL` for the first 4.
#' @param history Whole number of past rows to show.
#' @param ... Not used.
#' @return `x`, invisibly.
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
  print_rows(matrix(table, ncol = length(shown), dimnames = labels), format(x$time), 12)
  invisible(x)
}

#' A forecast's tables as bare matrices
#'
#' @param x The user's forecast.
#' @return A list of `pred`, `lower`, `upper` and the channels' `labels`.
#' @noRd
forecast_parts <- function(x) {
  parts <- c(pred = "pred", lower = "lower", upper = "upper")
  shape <- c(length(x[["time"]]), NCOL(x$history$values))
  check_intact("x", vapply(parts, function(part) identical(dim(x[[part]]), shape), NA))
  c(
    lapply(parts, function(part) matrix(as.double(unlist(x[[part]], use.names = FALSE)), shape[1])),
    list(labels = colnames(x$history$values) %||% paste0("x", seq_len(shape[2])))
  )
}
