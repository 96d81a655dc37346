#' The Grunwald-Letnikov difference
#'
#' `gl_coef()` gives the coefficients \eqn{\psi(\alpha, j)}{psi(alpha, j)} of
#' \eqn{(1 - L)^\alpha}{(1 - L)^alpha}, and `gl_diff()` applies them:
#' \deqn{\Delta^\alpha x_s = \sum_{j=0}^s \psi(\alpha, j) x_{s-j}.}{D^alpha x[s] =
#'   sum_{j = 0..s} psi(alpha, j) x[s - j].}
#'
#' `gl_diff()` uses the full memory in time linear in the length, and agrees with the direct sum to
#' 1e-10 of the largest value. It never subtracts a mean. A negative order is the inverse.
#' A missing value stays missing; later rows see it filled as [fogs_rules] describes.
#'
#' @param alpha Numeric vector of orders. For `gl_diff()`: from -2 to 2, one for all channels or one
#'   for each. Names are matched to the channels.
#' @param lag.max Whole number, the last lag.
#' @param x A series with time in rows: see [fogs_data].
#' @param time,step As in [fogs_fit()].
#' @param threads Whole number, or `NULL` for the option `fogs.threads`, itself 2 by default.
#' @return `gl_coef()`: a vector for lags 0 to `lag.max`, or a matrix with a column for each order.
#'   `gl_diff()`: the differences, in the class and shape of `x`.
#' @examples
#' gl_coef(0.4, 5)
#' y <- gl_diff(Nile - mean(Nile), 0.4)
#' all.equal(gl_diff(y, -0.4), Nile - mean(Nile))
#' @export
gl_coef <- function(alpha, lag.max) {
  orders <- check_numbers(alpha, "alpha", -100, 100, NULL)
  count <- check_count(lag.max, "lag.max", 0, limits$values - 1) + 1
  check_limit(count * length(orders), "values", "values", "Lower `lag.max`.")
  psi <- core_coefficients(orders, count)
  if (!all(is.finite(psi[count, ]))) {
    abort("overflow", "The coefficients overflow. Lower `lag.max`, or raise `alpha`.")
  }
  if (length(orders) == 1) dim(psi) <- NULL else colnames(psi) <- names(alpha)
  psi
}

#' @rdname gl_coef
#' @export
gl_diff <- function(x, alpha, threads = NULL, time = NULL, step = NULL) {
  trials <- as_trials(x, timing = check_timing(time, step), fitting = FALSE)
  n <- ncol(trials[[1]]$values)
  alpha <- in_channel_order(alpha, trials[[1]]$names, "alpha")
  alpha <- rep_len(check_numbers(alpha, "alpha", -2, 2, c(1, n)), n)
  threads <- check_threads(threads)
  restore_trials(over_trials(trials, "x", function(series, trial) {
    core_difference(series$values, alpha, threads)
  }), trials)
}
