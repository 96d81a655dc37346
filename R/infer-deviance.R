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
