# The likelihood and the errors of the row-wise estimator.

# At the estimate, an equation of m channels adds -(log det(2 pi S) + m) / 2, where S is the errors'
# covariance. Each channel takes 1 / m of the correlations' log-determinant, whatever their sequence.
#' @export
log_likelihood.rowwise_evidence <- function(evidence, count) {
  fit <- evidence$estimate
  noise <- independent_noise(fit$cor, fit$sigma > 0)
  kept <- noise$channels
  variance <- (fit$channels$rss / fit$channels$equations)[kept]
  logs <- log(2 * pi * variance) + 2 * mean(log(diag(noise$root))) + 1
  structure(
    -sum(count[kept] * logs) / 2,
    df = sum(fit$channels$parameters[kept]) + length(kept) * (length(kept) + 1) / 2,
    nobs = max(count), class = "logLik"
  )
}

#' @export
tested_errors.rowwise_evidence <- function(evidence) {
  fit <- evidence$tested
  if (fit$shrink > 0 && !needs_shrinkage(fit)) fit <- refit_least_squares(fit)
  channels <- fit$channels
  # Means, inputs and terms for the start take nothing from the autocorrelations.
  others <- fit$control$include_mean + (ncol(fit$B) %||% 0) + channels$start_up +
    channels$first_dropped + has_offsets(fit) * (length(fit$rows) - 1)
  list(
    errors = equation_errors(fit), count = fit$nobs, varying = fit$sigma > 0,
    parameters = channels$parameters - others
  )
}

#' A fit's errors in the equations that it used
#'
#' @param fit A result of `with_cache()` with data.
#' @return As `one_step()`, with `NA` for every other equation.
#' @noRd
equation_errors <- function(fit) {
  rule <- equation_rule(fit)
  Map(function(errors, series) {
    rows <- nrow(errors)
    lost <- seq_len(min(rule$first_equation, rows))
    if (rule$complete > 0) {
      gaps <- which(is.na(rowSums(series$values)))
      lost <- c(lost, outer(gaps, seq_len(rule$complete), "+"))
    }
    errors[lost[lost <= rows], ] <- NA
    errors[min(2, rows), fit$channels$first_dropped] <- NA
    errors
  }, one_step(fit), fit$data)
}
