#' Test whether the residuals are white
#'
#' Hosking's multivariate portmanteau test, on all the auto- and cross-correlations of the one-step
#' errors up to a lag. If it rejects, the errors can still be predicted, and the fit's intervals and
#' tests may be too sure. More `lags` often mend that, and `plot(fit, "spectrum")` shows at which
#' frequencies the model misses. A one-pass fit is tested without its shrinkage.
#'
#' @param fit A fit with data.
#' @param lag.max Whole number above the fit's lags. `NULL` means 10 more, or fewer for short data.
#' @return An object of class `htest`.
#' @examples
#' fit <- fogs_fit(log(lynx))
#' fogs_test_whiteness(fit)
#' fogs_test_whiteness(update(fit, lags = 11))
#' @export
fogs_test_whiteness <- function(fit, lag.max = NULL) {
  name <- deparse1(substitute(fit), nlines = 1)
  whiteness_test(with_cache(check_fit(fit)), lag.max, name)
}

#' The test of a checked fit
#'
#' @param fit A result of `with_cache()`.
#' @param lag.max The user's value.
#' @param name String that names the fit.
#' @return As `fogs_test_whiteness()`.
#' @noRd
whiteness_test <- function(fit, lag.max, name) {
  tested <- tested_errors(fit)
  n <- length(fit$alpha)
  further <- min(constants$whiteness_lags, tested$count %/% constants$rows_per_whiteness_lag)
  last <- lag.max %||% (fit$lags + length(c(fit$ar, fit$ma)) / n + max(1, further))
  last <- check_count(last, "lag.max", fit$lags + 1, limits$covariance_lag)
  check_limit(n^2 * (last + 1), "values", "values", "Lower `lag.max`.")
  errors <- tested$errors
  # Fitting m more means to N errors lowers each autocorrelation by about m / N, which is put back.
  means <- if (has_offsets(fit)) length(errors) - 1 else 0
  if (means > 0) errors <- lapply(errors, scale, scale = FALSE)
  covariance <- sample_autocovariance(errors, last)
  scale <- sqrt(covariance[seq(1, n^2, n + 1), 1])
  correlation <- array(covariance / as.vector(tcrossprod(scale)), c(n, n, last + 1))
  noise <- independent_noise(matrix(correlation[, , 1], n), tested$varying & scale > 0)
  kept <- noise$channels
  inverse <- if (length(kept) > 0) t(backsolve(noise$root, diag(length(kept))))
  whiten <- function(values) core_product(inverse, values)
  counts <- known_pairs(errors, last)
  pairs <- function(lag) counts[lag + 1]
  lags <- Filter(function(lag) pairs(lag) > 0.5 && length(kept) > 0, seq_len(last))
  statistic <- sum(vapply(lags, function(lag) {
    white <- whiten(t(whiten(matrix(correlation[kept, kept, lag + 1], length(kept)))))
    sum((white + diag(means * pairs(lag) / pairs(0)^2, length(kept)))^2) / pairs(lag)
  }, 0)) * pairs(0)^2
  degrees <- max(length(kept)^2 * length(lags) - sum(tested$parameters[kept]), 1)
  structure(list(
    statistic = c("X-squared" = statistic), parameter = c(df = round(degrees, 1)),
    p.value = stats::pchisq(statistic, degrees, lower.tail = FALSE),
    method = paste("Portmanteau test of the residuals up to lag", last),
    alternative = "the residuals are correlated", data.name = name
  ), class = "htest")
}

#' How many known errors lie each lag apart in the same trial
#'
#' @param errors List of matrices with missing values.
#' @param last Whole number, the last lag.
#' @return A numeric vector from lag 0: the mean over all pairs of channels, and at lag 0 over all
#'   channels.
#' @noRd
known_pairs <- function(errors, last) {
  Reduce(`+`, lapply(errors, function(values) {
    known <- matrix(1 - rowMeans(is.na(values)))
    c(sum(known), core_lagged_products(known, last, check_threads())[-1])
  }))
}
