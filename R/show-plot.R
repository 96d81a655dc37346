#' Plot a model or fit
#'
#' | Panel | What it shows |
#' |---|---|
#' | `"profile"` | The profiled loss against the order, as a deviance: see [profile.folti_fit()] |
#' | `"orders"` | Each channel's order, with every piece of its 95% confidence set |
#' | `"coupling"` | `A` as a heat map, with each channel in units of its noise |
#' | `"graph"` | [folti_edges()] as arrows: red if positive, blue if negative, wider if stronger |
#' | `"fitted"` | One-step predictions over the data of the last trial |
#' | `"run"` | For a fit with inputs, the free run of [fogs_validate()] over that data |
#' | `"inputs"` | Its first four inputs |
#'
#' Long series are thinned, and keep their peaks.
#'
#' @param x A model or fit.
#' @param which Character vector of panels, or `NULL` for all that `x` allows but the graph. A model
#'   lacks `"profile"` and the last three, and a stream's fit those three. With inputs, `NULL`
#'   leaves out `"fitted"`, which makes any model of a slow plant look perfect.
#' @param channels Character or numeric vector, the channels of the panels `"profile"`, `"fitted"`
#'   and `"run"`. `NULL` means all for the first, and one for the others.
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
  usual <- allowed
  if (!is.null(model[["inputs"]])) {
    allowed <- c(allowed, "run", "inputs")
    usual <- setdiff(allowed, c("fitted", if (length(model$alpha) == 1) "coupling"))
  }
  which <- check_choices(which %||% usual, "which", c(allowed, "graph"))
  traced <- which %in% c("fitted", "run")
  labels <- channel_labels(model)
  traces <- if (any(traced)) shown_channels(channels %||% 1, labels)
  profile <- if (fit && any(c("profile", "orders") %in% which)) stats::profile(model)
  with_panels(sum(!traced) + sum(traced) * length(traces), {
    if ("profile" %in% which) draw_profile(profile, check_channels(channels, labels))
    if ("orders" %in% which) draw_orders(model, profile$sets)
    if ("coupling" %in% which) {
      coupling <- in_noise_units(model)$A
      heat_map(coupling, labels, labels, "Coupling A", c(-1, 1) * max(abs(coupling)), "From", "To")
    }
    if ("graph" %in% which) draw_graph(model)
    if ("fitted" %in% which) draw_fitted(model, traces)
    if (any(c("run", "inputs") %in% which)) {
      data <- model_data(model)
      # The run of an unstable plant overflows, and that of a few rows has nothing to show.
      record <- run_to_draw(model, data, unless_refused(free_run(length(data$data), model, data)))
      if ("run" %in% which) draw_run(record, traces)
      if ("inputs" %in% which) draw_inputs(record)
    }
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
  if (!is.null(sets)) {
    graphics::abline(h = unique(c(order_range(model))), lty = 3, col = "grey60")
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
  fitted <- one_step(fit, TRUE)[[last]]
  time <- series_time(series, seq_len(nrow(fitted)))
  for (i in channels) {
    plot_curves(
      time, cbind(observed = column_of(series$values, i), fitted = fitted[, i]),
      colours = c("grey60", line_colours(1)), xlab = "Time", ylab = "",
      main = short_labels(channel_labels(fit)[i], 30)
    )
  }
}
