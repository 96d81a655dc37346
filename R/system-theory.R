#' The Gramian and the terms of the paper's theorems
#'
#' `folti_gramian()` gives \eqn{\Gamma_t = \sum_{m<t} G_m G_m'}{Gamma_t = sum_{m < t} G_m G_m'}, the
#' covariance after `t` steps of unit noise from rest. `folti_bounds()` gives what can be computed
#' of Theorems 1 and 2, which hold with probability `1 - delta`:
#'
#' * For `t >= c1 * length_term`, the largest squared error in an order is at most
#'   `c2 * (grid_term + noise_term)`.
#' * For `t / k >= c * xi`, the error in `A` has an operator norm of at most
#'   `C * (oracle_term + C_G * propagation_term * e)`, where `e` is the largest error in an order.
#'
#' The paper does not give the constants `c`, `C`, `c1`, `c2` and `C_G`; `c2` is polynomial in `n`
#' and `1 / delta`. So the terms show how errors scale, not their size: for that, use
#' [folti_sample_size()]. The theorems take a stable system with one lag, equal and independent
#' noise, and orders between 0 and 1.
#'
#' @param model A model from [folti()], or a fit.
#' @param steps Whole number `t` of steps, up to 1,000,000. For a fit, `NULL` means its length.
#' @param delta Number between 0 and 0.5.
#' @param k Whole number from 2 to `steps`, the block length of Theorem 2.
#' @param range,grid Two positive numbers and a whole number: the search, the same for all channels.
#' @param x A result of either function.
#' @param ... Not used.
#' @return `folti_gramian()`: a list of the `n x n` `gramian`, its `eigenvalues`, and `steps`.
#'
#'   `folti_bounds()`: a list whose data frame `terms` has the terms above, at lengths that double
#'   up to `steps`. It also has the paper's `S1`; `mu`, its Lemma 16's lower bound on each order's
#'   curvature for unit noise; and `stable`, for Assumption 1.
#' @examples
#' model <- folti(c(0.3, 0.7), matrix(c(-0.3, 0.1, 0, -0.2), 2))
#' folti_gramian(model, 100)
#' folti_bounds(model, 10000)
#' @export
folti_gramian <- function(model, steps = NULL) {
  model <- check_object(model, "model")
  steps <- check_count(steps %||% model$rows[1], "steps", 1, limits$horizon)
  gramian <- gramians(model, steps)[[1]]
  dimnames(gramian) <- list(channel_labels(model), channel_labels(model))
  values <- eigen(gramian, symmetric = TRUE, only.values = TRUE)$values
  structure(list(gramian = gramian, eigenvalues = values, steps = steps), class = "folti_gramian")
}

#' Gramians at several lengths
#'
#' @param model A checked model.
#' @param steps Numeric vector of lengths.
#' @return A list of `n x n` matrices.
#' @noRd
gramians <- function(model, steps) {
  n <- length(model$alpha)
  check_limit(n^2 * max(steps), "values", "values", "Lower `steps`.")
  ends <- sort(unique(steps))
  sums <- unless_failed(core_gramians(model, ends, check_threads()))
  result <- lapply(match(steps, ends), function(k) matrix(sums[, k], n))
  if (!all(is.finite(unlist(result)))) {
    abort("overflow", "The Gramian overflows. Check the model with folti_stability().")
  }
  result
}

#' @rdname folti_gramian
#' @export
folti_bounds <- function(model, steps = NULL, delta = 0.05, k = 2, range = c(0.05, 0.95),
                         grid = 50) {
  model <- check_object(model, "model")
  steps <- check_count(steps %||% model$rows[1], "steps", 2, limits$horizon)
  delta <- check_numbers(delta, "delta", 1e-12, 0.5)
  k <- check_count(k, "k", 2, steps)
  range <- check_ends(check_numbers(range, "range", 1e-3, 2, 2), "range")
  grid <- check_count(grid, "grid", 2, limits$grid)
  n <- length(model$alpha)
  t <- unique(ceiling(steps / 2^(floor(log2(steps / k)):0)))
  spectra <- lapply(gramians(model, c(k %/% 2, k, t)), function(gramian) {
    pmax(eigen(gramian, symmetric = TRUE, only.values = TRUE)$values, 1)
  })
  xi <- n * log(9 * n / delta) + vapply(spectra[-(1:2)], function(s) sum(log(s / spectra[[2]])), 0)
  s1 <- max(vapply(seq(range[1], range[2], length.out = 20), kernel_slope_sum, 0))
  alpha <- model$alpha
  structure(list(
    terms = data.frame(
      steps = t, length_term = (n + log(n * grid / delta)) / range[1]^4,
      grid_term = (diff(range) / (grid - 1))^2,
      noise_term = (n * log(grid * n / delta) + log(n / delta)) / t,
      xi = xi, oracle_term = sqrt(xi / (t * min(spectra[[2]]))),
      propagation_term = s1 * sqrt(n / (delta * min(spectra[[1]])))
    ),
    S1 = s1,
    mu = ((alpha - 0.5)^2 + ((6 * alpha - 3 * alpha^2 - 2) / 6)^2) /
      (2^max(alpha) + norm(model$A, "2"))^2,
    stable = folti_stability(model)$stable, delta = delta, k = k
  ), class = "folti_bounds")
}

#' The sum over all lags of the size of the kernel's slope in the order
#'
#' The sum of psi(alpha, 0..j) is psi(alpha - 1, j), so this is the total variation of that slope.
#' Far lags follow a power law; for a small order they matter up to exp(1 / alpha).
#'
#' @param alpha Positive number.
#' @return A number.
#' @noRd
kernel_slope_sum <- function(alpha) {
  near <- 2000
  log_lags <- log(near) + seq(0.01, 40, 0.01) / alpha
  sums <- function(order) {
    exact <- core_coefficients(order - 1, near + 1)
    c(exact, exact[near + 1] * exp(-order * (log_lags - log(near + (1 - order) / 2))))
  }
  step <- 1e-5 * alpha
  sum(abs(diff(sums(alpha + step) - sums(alpha - step)))) / (2 * step)
}

#' @rdname folti_gramian
#' @export
print.folti_gramian <- function(x, ...) {
  say(
    "Gramian of ", counted(nrow(x$gramian), "channel"), " after ", counted(x$steps, "step"),
    ": trace ", format_value(sum(x$eigenvalues), 4), ", eigenvalues from ",
    paste(format_value(range(x$eigenvalues), 4), collapse = " to "), "."
  )
  invisible(x)
}

#' @rdname folti_gramian
#' @export
plot.folti_gramian <- function(x, ...) {
  title <- paste("Gramian after", counted(x$steps, "step"))
  panel <- between_panel(x$gramian, title, "Covariance", signed = TRUE, own = FALSE)
  draw_panels(list(replace(panel, c("xlab", "ylab"), "")))
  invisible(x)
}

#' @rdname folti_gramian
#' @export
print.folti_bounds <- function(x, ...) {
  last <- lapply(x$terms[nrow(x$terms), ], format_value)
  say(
    "At t = ", format_count(max(x$terms$steps)), ", with probability ", 1 - x$delta,
    " and unknown constants c, C, c1, c2 and C_G:"
  )
  say("Theorem 1: if t >= c1 * ", last$length_term, ", then")
  cat(
    "  e^2 = max |alpha error|^2 <= c2 * (", last$grid_term, " + ", last$noise_term, ")\n", sep = ""
  )
  say("Theorem 2: if also t / ", x$k, " >= c * ", last$xi, ", then")
  cat(
    "  |A error| <= C * (", last$oracle_term, " + C_G * ", last$propagation_term, " * e)\n",
    sep = ""
  )
  if (!x$stable) say("The system is not stable, so the theorems do not apply.")
  invisible(x)
}

#' @rdname folti_gramian
#' @export
plot.folti_bounds <- function(x, ...) {
  terms <- x$terms
  curves <- cbind(
    "order: grid" = sqrt(terms$grid_term), "order: noise" = sqrt(terms$noise_term),
    "A: oracle" = terms$oracle_term
  )
  draw_panels(list(curve_panel(
    column_curves(terms$steps, curves), "Terms of the theorems", "Steps", "Error, up to a constant",
    "xy"
  )))
  invisible(x)
}
