# Models drawn from the sampling distribution of a fit's estimates.

#' Draw models from a fit's likelihood
#'
#' Each order is drawn with the density exp(-deviance / 2), and then its channel's coefficients from
#' their Gaussian distribution at that order.
#'
#' @param fit A checked fit.
#' @param count Whole number.
#' @param shrunk Flag, as in `evidence_of()`.
#' @return A list of models.
#' @noRd
draw_models <- function(fit, count, shrunk = TRUE) {
  if (is_short_record(fit)) {
    if (shrunk) {
      return(draw_orders_alone(fit, count))
    }
    fit <- refit(fit, change_arguments(fit$arguments, prior = FALSE))
  }
  evidence <- evidence_of(fit, robust = if (shrunk) FALSE, as_fitted = TRUE, shrunk = shrunk)
  curves <- profile_curves(evidence, constants$plausible_level)
  nodes <- curves$alpha
  density <- exp(-pmax(curves$deviance, 0) / 2)
  n <- ncol(nodes)
  alpha <- matrix(vapply(seq_len(n), function(i) {
    cells <- diff(nodes[, i])
    weights <- (cells + 1e-300) * (density[-1, i] + density[-nrow(nodes), i])
    cell <- sample.int(length(cells), count, TRUE, weights)
    nodes[cell, i] + stats::runif(count) * cells[cell]
  }, numeric(count)), count)
  pool <- which(evidence$pooled)
  alpha[, pool] <- alpha[, pool[1]]
  # A plant's whole order is one of its chosen terms.
  whole <- evidence$estimate$alpha %% 1 == 0 & is_refined(fit) & !is.null(fit$B)
  alpha[, whole] <- rep(evidence$estimate$alpha[whole], each = count)

  regressions <- coefficients_at(evidence, rbind(curves$best, alpha), full = TRUE)
  size <- nrow(regressions$coefficients)
  noise <- core_product(standard_noise(size * count, n), t(covariance_root(evidence$estimate$cor)))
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

#' Draw models for intervals
#'
#' Shrinkage would bias them, so their coefficients do without it. The noise's covariance is drawn
#' too, as that of as many Gaussian rows as the fit has residual degrees of freedom.
#'
#' @param fit A checked fit.
#' @param count Whole number.
#' @return A list of models.
#' @noRd
plausible_models <- function(fit, count) {
  fit <- with_cache(fit)
  estimate <- as_estimated(fit)
  n <- length(fit$alpha)
  degrees <- max(min(estimate$channels$equations - estimate$channels$parameters), n)
  root <- covariance_root(estimate$cor)
  lapply(draw_models(fit, count, shrunk = FALSE), function(model) {
    drawn <- core_product(
      root, core_product(stats::rWishart(1, degrees, diag(n) / degrees), t(root))
    )
    model$sigma[] <- estimate$sigma * sqrt(diag(drawn))
    model$cor[] <- stats::cov2cor((drawn + t(drawn)) / 2)
    model
  })
}
