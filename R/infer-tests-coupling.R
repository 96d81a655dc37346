#' Test each directed coupling
#'
#' For each ordered pair of channels, tests whether the past of one helps to predict the other,
#' beyond the memory and all other channels. It is an F test on all the lags of the sender, with the
#' receiver's order free to move under the null hypothesis. Like [confint.folti_fit()] it uses the
#' regression without shrinkage. As in any Granger test, an unrecorded channel that drives both can
#' also make it significant.
#'
#' @param fit A fit.
#' @param adjust String, a method of [p.adjust()]. `"BH"` controls the false-discovery rate.
#' @param robust As in [confint.folti_fit()].
#' @return A data frame with a row for each pair, strongest first: `from`, `to`, the unshrunk
#'   `estimate` of `A[to, from]`, the F `statistic`, its `p.value` and `p.adjusted`, and the fit's
#'   `probability` that the coupling is real. A pair that the model holds at zero, or whose channels
#'   are constant or dependent, has `NA`.
#' @examples
#' fogs_test_coupling(fogs_fit(log(EuStockMarkets)))
#' @export
fogs_test_coupling <- function(fit, adjust = "BH", robust = NULL) {
  fit <- check_fit(fit)
  adjust <- check_choice(adjust, "adjust", stats::p.adjust.methods)
  coupling_tests(fit, evidence_of(fit, robust), adjust)
}

#' The tests of a checked fit
#'
#' @param fit,adjust As in `fogs_test_coupling()`.
#' @param evidence A result of `evidence_of()`.
#' @return As `fogs_test_coupling()`.
#' @noRd
coupling_tests <- function(fit, evidence, adjust) {
  n <- length(fit$alpha)
  lags <- if (fit$control$lag_type == "own") 1 else fit$lags
  found <- uncertainty(evidence, constants$plausible_level, full = lags > 1)
  statistic <- vapply(seq_len(n), function(to) {
    # Wald's statistic for each sender (row) at each order (column).
    wald <- if (lags == 1) {
      found$coefficients[seq_len(n), , to]^2 / found$variances[seq_len(n), to]
    } else {
      t(vapply(seq_len(n), block_wald, found$scale[, to], found, to, n * (seq_len(lags) - 1)))
    }
    # Under the null hypothesis, the order moves to where its deviance and the sender's sum least.
    degrees <- found$degrees[to]
    wald <- t(matrix(wald, n)) / found$scale[, to]
    deviance <- found$deviance[, to] + deviance_from_f(wald, degrees)
    pmax(f_from_deviance(apply(deviance, 2, min), degrees), 0) / lags
  }, numeric(n))
  from <- rep(seq_len(n), n)
  to <- rep(seq_len(n), each = n)
  unusable <- fit$channels$constant | fit$channels$dependent
  statistic[unusable[from] | fit$channels$constant[to] | !is.finite(statistic)] <- NA
  labels <- channel_labels(fit)
  table <- data.frame(
    from = labels[from], to = labels[to], estimate = as.vector(found$coefficients[seq_len(n), 1, ]),
    statistic = as.vector(statistic),
    p.value = stats::pf(as.vector(statistic), lags, found$degrees[to], lower.tail = FALSE)
  )[from != to, ]
  table$p.adjusted <- stats::p.adjust(table$p.value, adjust)
  chance <- evidence$estimate[["probability"]] %||% matrix(NA_real_, n, n)
  table$probability <- t(chance)[from != to]
  data.frame(table[order(table$p.value, -table$statistic), ], row.names = NULL)
}

#' Wald's statistic b' V^-1 b for all the lags of one sender
#'
#' @param from,to Whole numbers, the channels.
#' @param found A result of `uncertainty()` with full covariances.
#' @param starts Numeric vector: the number of coefficients before those of each lag.
#' @return A numeric vector with a value for each order.
#' @noRd
block_wald <- function(from, found, to, starts) {
  rows <- from + starts
  values <- found$coefficients[rows, , to]
  solved <- qr.coef(qr(found$covariance[rows, rows, to], tol = constants$covariance_rank), values)
  colSums(values * solved) / mean(found$inflation[rows, to])
}
