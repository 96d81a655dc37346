#' Confidence intervals and covariances
#'
#' Intervals come from the profile likelihood, since that is far from quadratic in the order and
#' often has two maxima.
#'
#' * **An order's** interval is the shortest that holds its whole confidence set and the estimate.
#'   [profile()] and [summary()] show the gaps in it. A known order has an interval of no width.
#' * **A coefficient's** interval allows for the order: it is the union of its intervals at all the
#'   orders in that set. This matters for `A[i, i]`, which moves with the order.
#'
#' `vcov()` is a Gaussian summary of the same. An order's standard error is the width of its 95%
#' interval over 3.92, and the coefficients covary with it as they change across that interval.
#' Covariances between channels are approximate. Prefer `confint()` where `summary()` marks an order
#' as weakly identified.
#'
#' @section Why the default's intervals are wide:
#' Sensor noise or an AR term that is too weak to be detected can still move an order far. So the
#' default fit's deviance at an order is the least over all plausible sets of such terms, with a
#' penalty of 2.5 to 4 for each term. These intervals are often several times as wide as those of
#' any one model: they say what the data shows without the assumption that the sensor is clean. If
#' you know that it is, say so, with `sensor_noise = FALSE, arma = c(0, 0)`. The default also allows
#' for a changing variance, and for a spectrum that the model fits poorly.
#'
#' @section After shrinkage:
#' Shrinkage buys better predictions with a bias, so intervals and tests come from the regression
#' without it, and keep their coverage. With `refine = TRUE`, and always in [tidy.folti_fit()], they
#' are widened where that is needed to hold the shrunk estimate. There are two exceptions. With
#' fewer than about 1.5 rows for each regressor they are the posterior intervals under the
#' shrinkage. And a `shrink = Inf` that you set yourself is taken to mean that there is no coupling.
#' Under a forgetting factor, intervals are conservative.
#'
#' With `refine = FALSE`, intervals do not allow for the last known values that stand in for
#' missing ones, or for the error of trials' own offsets: see "Awkward data" in [fogs_rules].
#'
#' @param object A fit. For [fobs_fit()] and [fowt_fit()], the intervals are those of least squares.
#' @param parm `"alpha"`, `"A"`, `"A_lags"`, `"B"` or `"B_lags"` for all of these, and names in
#'   [coef.folti()]; or positions in it. The default is all.
#' @param level Number between 0 and 1.
#' @param robust `NULL` or a flag. For a fit with `refine = TRUE`, the coefficients' variances allow
#'   by default for noise whose variance changes, for autocorrelated errors, and for the chance
#'   relations among channels that wander like random walks. `TRUE` gives White's variances to the
#'   orders too, and to any other fit; it needs the fit's data. `FALSE` gives the classical ones. A
#'   stream's fit has no rows, and so by default allows only for the random walks.
#' @param ... Must be empty.
#' @inheritParams coef.folti
#' @return `confint()`: a matrix of lower and upper ends. `vcov()`: a square matrix. Both have the
#'   names and sequence of `coef()`.
#' @seealso `vignette("fogs")` for the coverage in simulations.
#' @examples
#' fit <- fogs_fit(cbind(mdeaths, fdeaths))
#' confint(fit, "alpha")
#' confint(fit, "A", robust = TRUE)
#' sqrt(diag(vcov(fit)))
#' @importFrom stats confint
#' @export
confint.folti_fit <- function(object, parm = NULL, level = 0.95, robust = NULL, ...) {
  check_dots_empty(...)
  fit <- check_fit(object, "object")
  level <- check_level(level)
  wanted <- select_coefficients(fit, parm)
  orders_only <- all(wanted <= length(fit$alpha))
  evidence <- evidence_of(fit, robust, orders_only = orders_only)
  ends <- interval_ends(uncertainty(evidence, level, orders_only), fit$control$refine)
  dimnames(ends) <- list(coefficient_names(fit)[seq_len(nrow(ends))], percent_labels(level))
  ends[wanted, , drop = FALSE]
}

#' @rdname confint.folti_fit
#' @importFrom stats vcov
#' @export
vcov.folti_fit <- function(object, robust = NULL, ..., complete = TRUE) {
  check_dots_empty(...)
  check_flag(complete, "complete")
  fit <- check_fit(object, "object")
  names <- coefficient_names(fit)
  check_memory(5 * length(names)^2, "Use confint() or tidy().")
  evidence <- evidence_of(fit, robust)
  found <- uncertainty(evidence, constants$usual_level, full = TRUE)
  cor <- evidence$estimate$cor
  n <- length(fit$alpha)
  size <- nrow(found$coefficients)
  channel <- rep(seq_len(n), size + 1)
  along <- order_loadings(found)
  # Between channels, orders correlate as the squared noise does, and coefficients as the noise.
  orders <- replace(cor^2, outer(evidence$pooled, evidence$pooled, "&"), 1)
  roots <- matrix(0, n * (size + 1), size)
  for (i in seq_len(n)) {
    root <- covariance_root(matrix(found$covariance[, , i], size))
    roots[i + n * seq_len(size), ] <- sqrt(found$inflation[, i]) * root
  }
  covariance <- tcrossprod(along) * orders[channel, channel] +
    core_product(roots, t(roots)) * cor[channel, channel]
  matrix(covariance, length(names), dimnames = list(names, names))
}

#' The confidence sets of the orders, and the coefficients throughout them
#'
#' @param evidence A result of `evidence_of()`.
#' @param level Number between 0 and 1.
#' @param orders_only Flag: stop at the sets?
#' @param full Flag, as in `coefficients_at()`.
#' @return The result of `order_sets()`, with the `hull` of each set and its estimate (`n x 2`).
#'   Unless `orders_only`, also that of `coefficients_at()` at the orders `alpha`, the `level`,
#'   the `estimate`, each channel's `degrees`, and the coefficients' inflated `k x n` `variances`.
#' @noRd
uncertainty <- function(evidence, level, orders_only = FALSE, full = FALSE) {
  sets <- order_sets(evidence, level)
  sets$hull <- t(mapply(range, sets$pieces, unname(evidence$estimate$alpha)))
  if (orders_only) {
    return(sets)
  }
  alpha <- covering_orders(sets)
  found <- coefficients_at(evidence, alpha, full)
  variances <- if (full) apply(found$covariance, 3, diag) else found$covariance
  c(sets, found, list(
    alpha = alpha, variances = matrix(variances, nrow(found$inflation)) * found$inflation,
    degrees = evidence$degrees, level = level, estimate = unname(stats::coef(evidence$estimate))
  ))
}

#' Orders that cover each confidence set
#'
#' @param sets A result of `order_sets()`.
#' @return A matrix with a column for each channel, whose first row is the best order. The rest
#'   increase, and are the Chebyshev points of the pieces, so denser towards their ends.
#' @noRd
covering_orders <- function(sets) {
  count <- constants$orders_per_piece
  pieces <- max(2, lengths(sets$pieces) / 2)
  rbind(sets$best, vapply(sets$pieces, function(ends) {
    sizes <- tabulate(rep_len(seq_len(ncol(ends)), pieces * count))
    shares <- (1 - cos(pi * (sequence(sizes) - 1) / rep(sizes - 1, sizes))) / 2
    rep(ends[1, ], sizes) + shares * rep(ends[2, ] - ends[1, ], sizes)
  }, numeric(pieces * count)))
}

#' The intervals, in the sequence of `coef()`
#'
#' @param found A result of `uncertainty()`.
#' @param widened Flag: must the coefficients' intervals hold their shrunk estimates?
#' @return A matrix with two columns.
#' @noRd
interval_ends <- function(found, widened = TRUE) {
  if (is.null(found$coefficients)) {
    return(found$hull)
  }
  lower <- upper <- matrix(found$coefficients[, 1, ], nrow(found$variances))
  for (g in seq_len(nrow(found$alpha))) {
    # A coefficient may move until its deviance and the order's add up to the cutoff.
    squared_t <- f_from_deviance(pmax(found$cutoff - found$deviance[g, ], 0), found$degrees)
    reach <- sqrt(found$variances * rep(found$scale[g, ] * squared_t, each = nrow(lower)))
    lower <- pmin(lower, found$coefficients[, g, ] - reach)
    upper <- pmax(upper, found$coefficients[, g, ] + reach)
  }
  ends <- rbind(found$hull, cbind(as.vector(t(lower)), as.vector(t(upper))))
  if (widened) cbind(pmin(ends[, 1], found$estimate), pmax(ends[, 2], found$estimate)) else ends
}

#' What one standard error of its channel's order does to each parameter
#'
#' This is the parameter's change across the order's interval, over the interval's width in standard
#' errors.
#'
#' @param found A result of `uncertainty()`.
#' @return A numeric vector in the sequence of `coef()`.
#' @noRd
order_loadings <- function(found) {
  last <- nrow(found$alpha)
  change <- matrix(found$coefficients[, last, ] - found$coefficients[, 2, ], nrow(found$variances))
  c(found$hull[, 2] - found$hull[, 1], t(change)) / (2 * stats::qnorm((1 + found$level) / 2))
}

#' The positions in `coef()` that the user asks for
#'
#' @param model A checked model.
#' @param parm The user's value.
#' @return An integer vector.
#' @noRd
select_coefficients <- function(model, parm) {
  sizes <- coefficient_sizes(model)
  group <- rep(names(sizes), sizes)
  names <- coefficient_names(model)
  if (!is.character(parm) || length(parm) == 0) {
    return(check_channels(parm, names, "parm"))
  }
  unknown <- setdiff(parm, c(group, names))
  if (length(unknown) > 0) {
    abort(
      "argument", "`parm` must be among ", enumerate(unique(group)),
      " or the names of coef(), not ", describe(unknown), "."
    )
  }
  unlist(lapply(parm, function(name) which(group == name | names == name)))
}

#' Column names for an interval
#'
#' @param level Number between 0 and 1.
#' @return Two strings, as [stats::confint()] writes them.
#' @noRd
percent_labels <- function(level) paste(signif(50 + c(-50, 50) * level, 8), "%")
