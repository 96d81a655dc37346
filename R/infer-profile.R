#' The profile likelihood of the orders
#'
#' How well each order fits its channel, with all other parameters at their best. The measure is the
#' deviance: twice the log-likelihood of the best order, less twice that of this one. The orders
#' whose deviance is below a limit, about 3.84 at 95%, form the confidence set. That set may have
#' several pieces, since orders 0 and 1 describe the same autoregression.
#'
#' For least squares the deviance is `df * log(RSS / min(RSS))`, with the residual degrees of
#' freedom `df`. For the default fit it is also minimised over the terms that the fit might have
#' chosen, as [confint.folti_fit()] describes. It leaves out the fit's prior and, where the rows
#' allow, its shrinkage, so its minimum may differ from the estimate.
#'
#' The plot has a curve for each of up to four channels, with a point at the estimate and a dashed
#' line at the limit. More channels get a map. `print()` shows the table of [summary.folti_fit()].
#'
#' @param fitted A fit.
#' @param level Number between 0 and 1, the coverage of the sets.
#' @param x A result of `profile()`.
#' @param which,channels Character or numeric vector of channels, or `NULL` for all.
#' @param ... Must be empty.
#' @return A list of class `folti_profile`. `alpha` and `deviance` have a column for each channel.
#'   `sets` is a data frame with the `channel`, `lower` and `upper` end of each piece.
#' @examples
#' profile <- profile(fogs_fit(Nile))
#' profile
#' plot(profile)
#' @importFrom stats profile
#' @export
profile.folti_fit <- function(fitted, level = 0.95, ..., which = NULL) {
  check_dots_empty(...)
  fit <- check_fit(fitted, "fitted")
  level <- check_level(level)
  labels <- channel_labels(fit)
  kept <- unique(check_channels(which, labels, "which"))
  curves <- profile_curves(evidence_of(fit, orders_only = TRUE), level)
  colnames(curves$alpha) <- colnames(curves$deviance) <- labels
  structure(list(
    alpha = curves$alpha[, kept, drop = FALSE], deviance = curves$deviance[, kept, drop = FALSE],
    estimate = unname(fit$alpha)[kept], cutoff = curves$cutoff[kept],
    sets = sets_table(list(pieces = curves$pieces[kept]), labels[kept]), level = level
  ), class = "folti_profile")
}

#' The pieces of confidence sets as a table
#'
#' @param sets A result of `order_sets()`.
#' @param labels Character vector of the channels' names.
#' @return A data frame of `channel` (a factor), `lower` and `upper`.
#' @noRd
sets_table <- function(sets, labels) {
  ends <- do.call(cbind, sets$pieces)
  channel <- factor(rep(labels, lengths(sets$pieces) / 2), labels)
  list2DF(list(channel = channel, lower = ends[1, ], upper = ends[2, ]))
}

#' The deviance over each channel's whole range, with more orders in its confidence set
#'
#' @param evidence A result of `evidence_of()`.
#' @param level Number between 0 and 1.
#' @return As `order_sets()`, with `alpha` and `deviance`: a column for each channel, by order.
#' @noRd
profile_curves <- function(evidence, level) {
  sets <- order_sets(evidence, level)
  range <- order_range(evidence$estimate)
  shares <- 0:constants$curve_steps / constants$curve_steps
  even <- outer(shares, range[, 2] - range[, 1]) + rep(range[, 1], each = length(shares))
  alpha <- rbind(even, covering_orders(sets), unname(evidence$estimate$alpha))
  alpha <- matrix(alpha[order(col(alpha), alpha)], nrow(alpha))
  deviance <- order_deviance(evidence, rbind(sets$best, alpha))[-1, , drop = FALSE]
  c(sets, list(alpha = alpha, deviance = deviance))
}

#' @rdname profile.folti_fit
#' @export
print.folti_profile <- function(x, ...) {
  say("The orders, with intervals from their profile likelihood")
  table <- order_table(x$estimate, x$sets, x$level)
  print_rows(table, colnames(x$alpha), 20)
  if ("except" %in% colnames(table)) say("(", except_meaning, ")")
  invisible(x)
}

#' @rdname profile.folti_fit
#' @export
plot.folti_profile <- function(x, channels = NULL, ...) {
  draw_panels(list(profile_panel(x, channels)))
  invisible(x)
}
