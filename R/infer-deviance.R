# In a regression with d residual degrees of freedom, a restriction with the statistic F (a squared
# t) has the deviance d log(1 + F / d). For infinite d the two are equal.

#' The deviance of an F statistic
#'
#' @param f Numeric vector or matrix.
#' @param degrees Numeric vector, recycled.
#' @return Numbers shaped like `f`.
#' @noRd
deviance_from_f <- function(f, degrees) {
  degrees <- pmin(degrees, 1e100)
  degrees * log1p(f / degrees)
}

#' The F statistic of a deviance
#'
#' @param deviance Numeric vector or matrix.
#' @param degrees Numeric vector, recycled.
#' @return Numbers shaped like `deviance`.
#' @noRd
f_from_deviance <- function(deviance, degrees) {
  degrees <- pmin(degrees, 1e100)
  degrees * expm1(deviance / degrees)
}

#' The deviance at the ends of each channel's confidence set
#'
#' @param evidence A result of `evidence_of()`.
#' @param level Number between 0 and 1.
#' @return A numeric vector. Channels with a common order share one value.
#' @noRd
deviance_cutoff <- function(evidence, level) {
  cutoff <- deviance_from_f(stats::qf(level, 1, evidence$degrees), evidence$degrees)
  replace(cutoff, evidence$pooled, mean(cutoff[evidence$pooled]))
}

#' How much correlated noise inflates the variance of a common order
#'
#' The deviances of m channels are added as if independent. Noise with the correlations r[i, j]
#' makes the variance of their common order sum(r^2) / m times as large as that implies.
#'
#' @param cor Numeric correlation matrix of the noise.
#' @param pooled Logical vector, the channels that share the order.
#' @return A number.
#' @noRd
pooled_inflation <- function(cor, pooled) sum(cor[pooled, pooled]^2) / sum(pooled)
