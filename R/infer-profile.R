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
  curves <- profile_curves(evidence(fit, orders_only = TRUE), level)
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
#' @param basis A result of `evidence()`.
#' @param level Number between 0 and 1.
#' @return As `order_sets()`, with `alpha` and `deviance`: a column for each channel, by order.
#' @noRd
profile_curves <- function(basis, level) {
  sets <- order_sets(basis, level)
  range <- order_range(basis$estimate)
  shares <- 0:constants$curve_steps / constants$curve_steps
  even <- outer(shares, range[, 2] - range[, 1]) + rep(range[, 1], each = length(shares))
  alpha <- rbind(even, covering_orders(sets), unname(basis$estimate$alpha))
  alpha <- matrix(alpha[order(col(alpha), alpha)], nrow(alpha))
  deviance <- order_deviance(basis, rbind(sets$best, alpha))[-1, , drop = FALSE]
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

#' Draw models from a fit's likelihood
#'
#' Each order is drawn with the density exp(-deviance / 2), and then its channel's coefficients from
#' their Gaussian law at that order.
#'
#' @param fit A checked fit.
#' @param count Whole number.
#' @param shrunk Flag, as in `evidence()`.
#' @return A list of models.
#' @noRd
draw_models <- function(fit, count, shrunk = TRUE) {
  if (is_short_record(fit)) {
    if (shrunk) {
      return(draw_orders_alone(fit, count))
    }
    fit <- refit(fit, change_arguments(fit$arguments, prior = FALSE))
  }
  basis <- evidence(fit, robust = if (shrunk) FALSE, as_fitted = TRUE, shrunk = shrunk)
  curves <- profile_curves(basis, constants$plausible_level)
  nodes <- curves$alpha
  density <- exp(-pmax(curves$deviance, 0) / 2)
  n <- ncol(nodes)
  alpha <- matrix(vapply(seq_len(n), function(i) {
    cells <- diff(nodes[, i])
    weights <- (cells + 1e-300) * (density[-1, i] + density[-nrow(nodes), i])
    cell <- sample.int(length(cells), count, TRUE, weights)
    nodes[cell, i] + stats::runif(count) * cells[cell]
  }, numeric(count)), count)
  pool <- which(basis$pooled)
  alpha[, pool] <- alpha[, pool[1]]
  # A plant's whole order is one of its chosen terms.
  whole <- basis$estimate$alpha %% 1 == 0 & is_refined(fit) & !is.null(fit$B)
  alpha[, whole] <- rep(basis$estimate$alpha[whole], each = count)

  regressions <- coefficients_at(basis, rbind(curves$best, alpha), full = TRUE)
  size <- nrow(regressions$coefficients)
  noise <- core_product(standard_noise(size * count, n), t(covariance_root(basis$estimate$cor)))
  coefficients <- regressions$coefficients[, -1, , drop = FALSE]
  tick <- progress_ticker(n)
  for (i in seq_len(n)) {
    tick()
    root <- covariance_root(matrix(regressions$covariance[, , i], size))
    root <- sqrt(regressions$inflation[, i]) * root
    coefficients[, , i] <- coefficients[, , i] + core_product(root, matrix(noise[, i], size))
  }
  lapply(seq_len(count), function(k) {
    with_coefficients(bare_model(fit), c(alpha[k, ], t(matrix(coefficients[, k, ], size))))
  })
}

#' Models drawn from the fit of a short record, whose couplings are zero
#'
#' @param fit,count As in `draw_models()`.
#' @return A list of models.
#' @noRd
draw_orders_alone <- function(fit, count) {
  estimate <- as_estimated(with_cache(fit))
  lapply(seq_len(count), function(k) {
    alpha <- stats::rnorm(length(fit$alpha), estimate$alpha, estimate$channels$order_se)
    with_coefficients(bare_model(fit), c(pmin(pmax(alpha, 0), 2), estimate$A))
  })
}
