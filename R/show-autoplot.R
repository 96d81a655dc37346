#' Plots for ggplot2
#'
#' Methods for `ggplot2::autoplot()`. They show what [plot.folti()], [plot.folti_forecast()] and
#' the plot of [folti_response()] show, and return plots that you can add to.
#'
#' @param object A model or fit, a result of [predict.folti()], or one of [folti_response()].
#' @param which One panel of [plot.folti()], or `NULL`: `"fitted"` if there is data, and otherwise
#'   `"orders"`.
#' @param channels,shocks Character or numeric vectors, or `NULL` for the first few.
#' @param history Whole number of past rows to show.
#' @param ... Not used.
#' @return A ggplot.
#' @examplesIf requireNamespace("ggplot2", quietly = TRUE)
#' ggplot2::autoplot(predict(fogs_fit(nottem), 24))
#' @exportS3Method ggplot2::autoplot
autoplot.folti <- function(object, which = NULL, channels = NULL, ...) {
  model <- check_object(object)
  fit <- inherits(model, "folti_fit")
  allowed <- c(if (!is.null(fit_data(model))) "fitted", "orders", "coupling", if (fit) "profile")
  labels <- channel_labels(model)
  switch(check_choice(which %||% allowed[1], "which", allowed),
    fitted = autoplot_fitted(model, shown_channels(channels, labels)),
    orders = autoplot_orders(model, if (fit) stats::profile(model)$sets),
    coupling = autoplot_coupling(in_noise_units(model)$A, labels),
    profile = autoplot_profile(stats::profile(model), labels[check_channels(channels, labels)])
  )
}

#' @rdname autoplot.folti
#' @exportS3Method ggplot2::autoplot
autoplot.folti_forecast <- function(object, channels = NULL,
                                    history = max(100, 10 * length(object$time)), ...) {
  labels <- forecast_parts(object)$labels
  shown <- shown_channels(channels, labels)
  past <- utils::tail(seq_along(object$history$time), check_count(history, "history"))
  table <- as.data.frame(object)
  table$channel <- factor(table$channel, labels[shown])
  before <- data.frame(
    channel = factor(rep(labels[shown], each = length(past)), labels[shown]),
    time = object$history$time[past], value = as.vector(object$history$values[past, shown])
  )
  band_plot(table[!is.na(table$channel), ], "time", "pred") +
    ggplot2::geom_line(mapping(y = "value"), before, colour = "grey30", na.rm = TRUE) +
    ggplot2::facet_wrap("channel", scales = "free_y") +
    ggplot2::labs(x = "Time", y = NULL)
}

#' @rdname autoplot.folti
#' @exportS3Method ggplot2::autoplot
autoplot.folti_response <- function(object, channels = NULL, shocks = NULL, ...) {
  to <- shown_channels(channels, rownames(object$response), 2)
  from <- shown_channels(shocks, colnames(object$response), 2)
  table <- expand.grid(
    channel = rownames(object$response)[to],
    shock = paste("Shock in", colnames(object$response)[from]),
    step = seq_len(dim(object$response)[3]) - 1
  )
  for (part in c("response", "lower", "upper")) {
    table[[part]] <- as.vector(object[[part]][to, from, ])
  }
  band_plot(table, "step", "response") +
    ggplot2::geom_hline(yintercept = 0, linetype = 3) +
    ggplot2::facet_grid(channel ~ shock, scales = "free_y") +
    ggplot2::labs(x = "Step", y = NULL)
}

#' Aesthetics from the names of columns
#'
#' @param ... Strings, named by their aesthetics.
#' @return A result of `ggplot2::aes()`.
#' @noRd
mapping <- function(...) do.call(ggplot2::aes, lapply(list(...), as.name))

#' A curve with its band
#'
#' @param table Data frame, with `lower` and `upper` if there is a band.
#' @param x,y Strings, the names of its columns.
#' @return A ggplot.
#' @noRd
band_plot <- function(table, x, y) {
  colour <- line_colours(1)
  band <- mapping(ymin = "lower", ymax = "upper")
  single <- length(unique(table[[x]])) == 1
  ggplot2::ggplot(table, mapping(x = x)) + list(
    if (!is.null(table$lower) && single) ggplot2::geom_linerange(band, colour = colour),
    if (!is.null(table$lower) && !single) ggplot2::geom_ribbon(band, fill = colour, alpha = 0.2),
    (if (single) ggplot2::geom_point else ggplot2::geom_line)(mapping(y = y), colour = colour)
  )
}

#' One-step predictions over the data of the last trial
#'
#' @param fit A checked fit with data.
#' @param shown Integer vector of channels.
#' @return A ggplot.
#' @noRd
autoplot_fitted <- function(fit, shown) {
  table <- augment(fit)
  table <- table[table$trial == max(table$trial), ]
  rows <- lapply(split(seq_len(nrow(table)), table$channel)[shown], function(own) {
    own[sort(union(thinned(table$value[own]), thinned(table$.fitted[own])))]
  })
  ggplot2::ggplot(table[unlist(rows), ], mapping(x = "time")) +
    ggplot2::geom_line(ggplot2::aes(y = !!as.name("value"), colour = "observed"), na.rm = TRUE) +
    ggplot2::geom_line(ggplot2::aes(y = !!as.name(".fitted"), colour = "fitted"), na.rm = TRUE) +
    ggplot2::scale_colour_manual(values = c(observed = "grey60", fitted = line_colours(1))) +
    ggplot2::facet_wrap("channel", scales = "free_y") +
    ggplot2::labs(x = "Time", y = NULL, colour = NULL)
}

#' The orders, with their confidence sets
#'
#' @param model,sets As in `draw_orders()`.
#' @return A ggplot.
#' @noRd
autoplot_orders <- function(model, sets) {
  labels <- channel_labels(model)
  table <- data.frame(channel = factor(labels, labels), order = unname(model$alpha))
  pieces <- mapping(ymin = "lower", ymax = "upper")
  ggplot2::ggplot(table, mapping(x = "channel")) + list(
    if (!is.null(sets)) ggplot2::geom_linerange(pieces, sets, colour = "#56B4E9", linewidth = 1.5),
    ggplot2::geom_point(mapping(y = "order")), ggplot2::expand_limits(y = 0:1),
    ggplot2::labs(x = NULL, y = "Order")
  )
}

#' The coupling as a heat map
#'
#' @param coupling Numeric `n x n` matrix.
#' @param labels Character vector of the channels' names.
#' @return A ggplot.
#' @noRd
autoplot_coupling <- function(coupling, labels) {
  table <- expand.grid(to = factor(labels, rev(labels)), from = factor(labels, labels))
  table$A <- as.vector(coupling)
  ggplot2::ggplot(table, mapping(x = "from", y = "to", fill = "A")) +
    ggplot2::geom_tile() +
    ggplot2::scale_fill_gradient2(low = line_colours(1), high = line_colours(2)[2]) +
    ggplot2::labs(x = "From", y = "To")
}

#' The deviance of the orders
#'
#' @param profile A result of `profile()`.
#' @param labels Character vector of the channels to show.
#' @return A ggplot.
#' @noRd
autoplot_profile <- function(profile, labels) {
  table <- data.frame(
    channel = factor(rep(labels, each = nrow(profile$alpha)), labels),
    order = as.vector(profile$alpha[, labels]),
    height = 1 + pmax(as.vector(profile$deviance[, labels]), 0)
  )
  cutoff <- mean(profile$cutoff[match(labels, colnames(profile$alpha))])
  ggplot2::ggplot(table, mapping(x = "order", y = "height", colour = "channel")) +
    ggplot2::geom_line() +
    ggplot2::geom_hline(yintercept = 1 + cutoff, linetype = 3) +
    ggplot2::scale_y_log10() +
    ggplot2::scale_colour_manual(values = line_colours(length(labels))) +
    ggplot2::labs(x = "Order", y = "1 + deviance", colour = NULL)
}
