# A model's noise: its covariance, the roots of that, and its use as a unit.

#' Does a model have sensor noise or ARMA terms?
#'
#' @param model A checked model or fit.
#' @return A flag.
#' @noRd
has_noise_terms <- function(model) any(c(model$sensor_sd, model$ar, model$ma) != 0)

#' The covariance matrix of a model's noise
#'
#' @param model A model.
#' @return A numeric `n x n` matrix.
#' @noRd
noise_covariance <- function(model) {
  outer(model$sigma, model$sigma) * (model$cor %||% diag(length(model$sigma)))
}

#' A square root of a model's noise covariance, which may be singular
#'
#' @param model A model.
#' @return An `n x n` matrix `root` with `tcrossprod(root)` equal to the covariance.
#' @noRd
noise_root <- function(model) {
  model$sigma * if (is.null(model$cor)) diag(length(model$sigma)) else covariance_root(model$cor)
}

#' The Cholesky factor of a model's noise covariance, which may be singular
#'
#' @param model A model.
#' @return A lower triangular `n x n` matrix.
#' @noRd
noise_cholesky <- function(model) {
  n <- length(model$sigma)
  model$sigma * if (is.null(model$cor)) diag(n) else t(chol(model$cor + diag(1e-13 * n, n)))
}

#' A square root of a covariance matrix, which may be singular
#'
#' @param covariance Numeric square matrix.
#' @return A matrix `root` with `tcrossprod(root)` equal to it: the symmetric root of the
#'   correlations, times the standard deviations.
#' @noRd
covariance_root <- function(covariance) {
  scale <- sqrt(diag(covariance))
  parts <- eigen(covariance / tcrossprod(replace(scale, scale == 0, 1)), symmetric = TRUE)
  scale * core_product(parts$vectors, sqrt(pmax(parts$values, 0)) * t(parts$vectors))
}

#' The channels whose noise no others determine
#'
#' @param cor Numeric correlation matrix.
#' @param varying Logical vector: does the channel have noise?
#' @return A list of their positions `channels`, and the Cholesky `root` of their correlation.
#' @noRd
independent_noise <- function(cor, varying) {
  if (!any(varying)) {
    return(list(channels = integer(), root = matrix(0, 0, 0)))
  }
  root <- suppressWarnings(
    chol(cor[varying, varying, drop = FALSE], pivot = TRUE, tol = constants$noise_rank)
  )
  kept <- seq_len(attr(root, "rank"))
  list(channels = which(varying)[attr(root, "pivot")[kept]], root = root[kept, kept, drop = FALSE])
}

#' A model's coupling with each channel in units of its noise
#'
#' @param model A checked model. A channel without noise keeps its unit.
#' @return `model`, with `A`, `A_lags` and `sensor_sd` rescaled.
#' @noRd
in_noise_units <- function(model) {
  unit <- ifelse(model$sigma > 0, model$sigma, 1)
  ratios <- as.vector(outer(1 / unit, unit))
  model$A <- model$A * ratios
  model$sensor_sd <- model$sensor_sd / unit
  if (!is.null(model$A_lags)) model$A_lags <- model$A_lags * ratios
  model
}
