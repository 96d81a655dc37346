# Where constant inputs bring a system in the end.

#' The matrix M of the steady state, M x = drift + B u
#'
#' @param model A checked model or fit.
#' @return The `n x n` matrix `diag(alpha == 0) - sum_k A_k`. It holds for orders from 0.
#' @noRd
steady_matrix <- function(model) {
  n <- length(model$alpha)
  diag(as.double(model$alpha == 0), n) - matrix(rowSums(matrix(c(model$A, model$A_lags), n^2)), n)
}

#' On which side of z = 1 does a model's nearest real root lie?
#'
#' @param model A checked model or fit.
#' @return -1 if an odd number of real roots makes it unstable, and otherwise 1.
#' @noRd
steady_side <- function(model) {
  moves <- model$alpha >= 0
  determinant(steady_matrix(model)[moves, moves, drop = FALSE])$sign
}

#' The steady gains
#'
#' @param model A checked model or fit with inputs.
#' @return A matrix of channel by input. A channel of negative order returns to its mean. A singular
#'   system has an infinite gain where a slight leak leaves a huge one.
#' @noRd
steady_gain <- function(model) {
  terms <- input_terms_of(model)
  gain <- sum_by_input(terms$gain, terms)
  moves <- model$alpha >= 0
  gain[!moves, ] <- 0
  if (any(moves)) {
    holding <- steady_matrix(model)[moves, moves, drop = FALSE]
    with_leak <- function(leak) {
      solve(holding + diag(leak, sum(moves)), gain[moves, , drop = FALSE], tol = 0)
    }
    gain[moves, ] <- value_or_null(with_leak(0)) %||% {
      near <- with_leak(constants$steady_leak)
      ifelse(abs(near) > 1.5 * abs(with_leak(2 * constants$steady_leak)), sign(near) * Inf, near)
    }
  }
  structure(gain, dimnames = list(channel_labels(model), input_labels(model)))
}

#' Intervals of the steady gains
#'
#' A draw whose root has passed through z = 1 has gone through an infinite gain, and counts as that.
#'
#' @param fit A checked fit with inputs.
#' @param systems A result of `draw_models()`.
#' @param level Number between 0 and 1.
#' @return A matrix of the lower and upper ends, with a row for each channel and input.
#' @noRd
gain_interval <- function(fit, systems, level) {
  own <- steady_side(fit)
  gains <- do.call(cbind, lapply(systems, function(system) {
    gain <- c(steady_gain(system))
    if (steady_side(system) == own) gain else ifelse(gain == 0, 0, -sign(gain) * Inf)
  }))
  t(apply(gains, 1, stats::quantile, (1 + c(-1, 1) * level) / 2, names = FALSE, type = 1))
}
