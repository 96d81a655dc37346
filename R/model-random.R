#' A random model, as in the paper's synthetic study
#'
#' The orders and the eigenvalues of `A` are uniform on their ranges, and its eigenvectors are
#' random. The draw obeys [set.seed()]. The paper's experiments have `stable = FALSE` and
#' `symmetric = FALSE`.
#'
#' A positive eigenvalue makes a system with positive orders unstable, so the paper's literal draw
#' (`stable = FALSE`) is stable a quarter of the time at two channels, and almost never at ten.
#'
#' @param n Whole number of channels.
#' @param orders,eigenvalues Two numbers each: the ranges.
#' @param stable Flag: keep to the negative part of `eigenvalues`, and draw until the system is
#'   stable?
#' @param ... Other arguments of [folti()], such as `sigma`.
#' @param symmetric Flag: are the eigenvectors orthogonal, and uniformly so? Otherwise they are the
#'   columns of a standard normal matrix, drawn until its condition number is below 20. Such
#'   matrices become rare as they grow, so `n` may then be at most 30.
#' @return A model.
#' @examples
#' set.seed(1)
#' folti_random(3)
#' folti_random(2, stable = FALSE, symmetric = FALSE)
#' @export
folti_random <- function(n, orders = c(0.1, 0.5), eigenvalues = c(-0.5, 0.5), stable = TRUE, ...,
                         symmetric = TRUE) {
  n <- check_count(n, "n", 1, limits$channels)
  if (!check_flag(symmetric, "symmetric") && n > 30) {
    abort(
      "limit", "`symmetric = FALSE` takes at most 30 channels, not ", n, ": larger random ",
      "eigenvectors are hardly ever well conditioned. Lower `n`, or set `symmetric = TRUE`."
    )
  }
  orders <- check_ends(check_numbers(orders, "orders", -2, 2, 2), "orders")
  spectrum <- check_ends(check_numbers(eigenvalues, "eigenvalues", -1e6, 1e6, 2), "eigenvalues")
  if (check_flag(stable, "stable") && spectrum[1] < 0) spectrum[2] <- min(spectrum[2], 0)
  for (attempt in 1:50) {
    alpha <- stats::runif(n, orders[1], orders[2])
    values <- stats::runif(n, spectrum[1], spectrum[2])
    vectors <- if (symmetric) qr.Q(qr(standard_noise(n, n))) else well_conditioned_normal(n)
    inverse <- if (symmetric) t(vectors) else solve(vectors)
    model <- folti(alpha, vectors %*% (values * inverse), ...)
    # With orders in [0, 1] and a symmetric A whose eigenvalues lie in (-1, 0), the real part of
    # (1 - z)^alpha / z - A is positive definite on the unit circle, so no roots need counting.
    plainly <- all(alpha >= 0 & alpha <= 1 & values < 0 & values > -1) && symmetric &&
      is.null(model$A_lags)
    if (!stable || plainly || folti_stability(model)$stable) {
      return(model)
    }
  }
  abort(
    "unstable", "No stable system was found in 50 draws. Move `eigenvalues` into -1 to 0, or set ",
    "`stable = FALSE`."
  )
}

#' A standard normal matrix, given that its condition number is below 20
#'
#' @param n Whole number of rows and columns.
#' @return A matrix.
#' @noRd
well_conditioned_normal <- function(n) {
  repeat {
    vectors <- standard_noise(n, n)
    sizes <- svd(vectors, 0, 0)$d
    if (sizes[1] < 20 * sizes[n]) {
      return(vectors)
    }
  }
}
