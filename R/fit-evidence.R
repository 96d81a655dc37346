#' What the data of a fit says about its parameters
#'
#' Intervals, tests and draws use only the fields below and the generics in this file. So they
#' serve any estimator that has a deviance curve over each channel's order and, at given orders,
#' Gaussian estimates of each channel's coefficients. Sets, deviances and coefficients describe the
#' data, so they do not change if the user edits the fit's model.
#'
#' @param fit A checked fit.
#' @param robust The user's flag or `NULL`, as in `confint.folti_fit()`.
#' @param as_fitted,shrunk Flags: keep the fit's terms, and its shrinkage? Otherwise the estimator
#'   leaves out what would bias intervals and tests.
#' @param common Flag: do the estimated orders share one value?
#' @param orders_only Flag: will only the orders be asked about?
#' @return A list whose class names the estimator. Every estimator gives these fields.
#'
#'   * `estimate`: the fit as it was estimated, from `as_estimated()`.
#'   * `pooled`: logical vector, the channels that share one order.
#'   * `degrees`: numeric vector, each channel's residual degrees of freedom for t and F
#'     distributions. `Inf` gives the Gaussian and chi-squared distributions.
#'   * `shrunk`: flag, whether the coefficients are posterior ones under shrinkage.
#'   * `notes`: character vector of sentences for `summary()`.
#' @noRd
evidence_of <- function(fit, robust = FALSE, as_fitted = FALSE, common = fit$control$commensurate,
                        orders_only = FALSE, shrunk = as_fitted) {
  fit <- with_cache(fit)
  robust <- robust_parts(fit, robust, orders_only)
  if (fit$control$refine) {
    spectral_evidence(fit, robust, as_fitted, common, orders_only, shrunk)
  } else {
    rowwise_evidence(fit, robust, shrunk, common)
  }
}

#' The confidence sets of the orders
#'
#' @param evidence A result of `evidence_of()`.
#' @param level Number between 0 and 1.
#' @return A list with a value for each channel in `best`, the order of least deviance; `pieces`, a
#'   matrix with the lower and upper end of a piece in each column; and `cutoff`, the deviance at
#'   those ends.
#' @noRd
order_sets <- function(evidence, level) UseMethod("order_sets")

#' The deviance of orders, with all other parameters at their best
#'
#' @param evidence A result of `evidence_of()`.
#' @param alpha Numeric `G x n` matrix of orders within the fit's ranges. Pooled channels have equal
#'   columns.
#' @return A `G x n` matrix: twice the log-likelihood of `alpha[1, ]` less that of each row, in the
#'   units of `cutoff` in `order_sets()`. Pooled channels all have their joint deviance.
#' @noRd
order_deviance <- function(evidence, alpha) UseMethod("order_deviance")

#' Each channel's coefficients, given its order
#'
#' A channel's `k = n * lags + inputs` coefficients are its row of `A`, of each `A_lags` and of `B`.
#' Those that the model holds at zero have zero variance.
#'
#' @param evidence,alpha As in `order_deviance()`.
#' @param full Flag: whole covariance matrices, or only their diagonals?
#' @return A list of these fields.
#'
#'   * `coefficients`: `k x G x n`, the estimates at each order.
#'   * `covariance`: `k x k x n` or `k x n`, their covariance at `alpha[1, ]`.
#'   * `scale`: `G x n`, the factor by which the covariance at each order exceeds that.
#'   * `inflation`: `k x n`, each robust variance over the one in `covariance`, or 1.
#'   * `deviance`: as from `order_deviance()`.
#' @noRd
coefficients_at <- function(evidence, alpha, full = FALSE) UseMethod("coefficients_at")
