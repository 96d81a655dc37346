#' Confidence intervals and covariances
#'
#' Intervals come from the profile likelihood, since the loss is far from quadratic in the order and
#' often has two minima.
#'
#' * **An order's** interval is the hull of its confidence set and the estimate. [profile()] and
#'   [summary()] show the set's pieces. A known order has an interval of no width.
#' * **A coefficient's** interval is the union, over the whole confidence set of its channel's
#'   order, of its intervals at each order. This matters for `A[i, i]`, which moves with the order.
#'
#' `vcov()` is the Gaussian summary of the same: an order's standard error is the width of its 95%
#' interval over 3.92, and it carries the coefficients along. Between channels it is approximate.
#' Prefer `confint()` where an order is weakly identified.
#'
#' @section After shrinkage:
#' Shrinkage buys better predictions with a bias, so intervals and tests come from the regression
#' without it. They keep their coverage, but need not be centred on a shrunk coupling, or even hold
#' it. There are two exceptions. With fewer than about 1.5 rows for each regressor they are the
#' posterior intervals under the shrinkage. And a `shrink = Inf` that you set yourself is taken to
#' mean that there is no coupling. Under a forgetting factor, intervals are conservative.
#'
#' In the same way they leave out the equations in which a missing value was held: see "Awkward
#' data" in [fogs_fit()]. Where trials have their own offsets, the orders' intervals are too narrow,
#' most of all for many short trials that begin mid-process.
#'
#' @param object A fit. For a baseline, the intervals are those of least squares on its moments.
#' @param parm `"alpha"`, `"A"`, `"A_lags"` or `"B"` for all of these; or names or positions in
#'   [coef.folti()]. The default is all.
#' @param level Number between 0 and 1.
#' @param robust Flag: allow for noise whose variance changes, as in White's covariance? This needs
#'   the fit's data.
#' @param ... Must be empty.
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
confint.folti_fit <- function(object, parm = NULL, level = 0.95, robust = FALSE, ...) {
  check_dots_empty(...)
  fit <- check_fit(object, "object")
  level <- check_level(level)
  wanted <- select_coefficients(fit, parm)
  orders_only <- all(wanted <= length(fit$alpha))
  ends <- interval_ends(uncertainty(fit, level, inference(fit, robust), orders_only))
  dimnames(ends) <- list(coefficient_names(fit)[seq_len(nrow(ends))], percent_labels(level))
  ends[wanted, , drop = FALSE]
}

#' @rdname confint.folti_fit
#' @importFrom stats vcov
#' @export
vcov.folti_fit <- function(object, robust = FALSE, ...) {
  check_dots_empty(...)
  fit <- check_fit(object, "object")
  names <- coefficient_names(fit)
  check_limit(length(names)^2, "values", "values", "Use confint() or tidy().")
  found <- uncertainty(fit, 0.95, inference(fit, robust), full = TRUE)
  n <- length(fit$alpha)
  size <- nrow(found$coefficients)
  channel <- rep(seq_len(n), size + 1)
  along <- order_loadings(found)
  pool <- pooled_channels(fit)
  orders <- replace(fit$cor^2, outer(pool, pool, "&"), 1)
  roots <- matrix(0, n * (size + 1), size)
  for (i in seq_len(n)) {
    root <- covariance_root(matrix(found$covariance[, , i], size))
    roots[i + n * seq_len(size), ] <- sqrt(found$noise[i] * found$ratios[, i]) * root
  }
  covariance <- tcrossprod(along) * orders[channel, channel] +
    tcrossprod(roots) * fit$cor[channel, channel]
  matrix(covariance, length(names), dimnames = list(names, names))
}

#' What a fit's intervals and tests rest on
#'
#' @param fit A checked fit.
#' @param robust The user's flag.
#' @return A list of the `tested` fit, from `complete_fit()`, with its `problem` and `ratios`, from
#'   `profile_problem()` and `variance_ratios()`.
#' @noRd
inference <- function(fit, robust) {
  tested <- complete_fit(fit)
  list(tested = tested, problem = profile_problem(tested), ratios = variance_ratios(tested, robust))
}

#' The regressions over each order's confidence set
#'
#' @param fit A checked fit.
#' @param level Number between 0 and 1.
#' @param basis A result of `inference()`.
#' @param orders_only Flag: stop at the sets?
#' @param full Flag, as in `profile_coefficients()`.
#' @return The result of `confidence_sets()`, with the `hull` of each set and its estimate.
#'   Unless `orders_only`, also that of `profile_coefficients()` at the orders `alpha`; their
#'   `deviance`; each channel's `degrees` and `noise` variance; and the coefficients' `variances`
#'   for unit noise, which include their robust `ratios` (both `k x n`).
#' @noRd
uncertainty <- function(fit, level, basis, orders_only = FALSE, full = FALSE) {
  problem <- basis$problem
  ratios <- basis$ratios
  sets <- confidence_sets(fit, problem, level, ratios[1, ])
  sets$hull <- t(mapply(range, sets$pieces, unname(fit$alpha)))
  if (orders_only) {
    return(sets)
  }
  alpha <- covering_orders(sets)
  found <- profile_coefficients(problem, alpha, full)
  variances <- if (full) apply(found$covariance, 3, diag) else found$covariance
  ratios <- ratios[-1, , drop = FALSE]
  c(sets, found, list(
    alpha = alpha, deviance = as_deviance(found$loss, fit, problem, sets$inflation),
    degrees = problem$degrees, noise = found$loss[1, ] / problem$degrees, ratios = ratios,
    variances = matrix(variances, nrow(ratios)) * ratios, level = level
  ))
}

#' The intervals, in the sequence of `coef()`
#'
#' @param found A result of `uncertainty()`.
#' @return A matrix with two columns.
#' @noRd
interval_ends <- function(found) {
  if (is.null(found$coefficients)) {
    return(found$hull)
  }
  lower <- upper <- matrix(found$coefficients[, 1, ], nrow(found$variances))
  for (g in seq_len(nrow(found$alpha))) {
    # The loss that the order leaves to spend on moving one coefficient.
    spare <- found$loss[g, ] * expm1(pmax(found$cutoff - found$deviance[g, ], 0) / found$degrees)
    reach <- sqrt(found$variances * rep(spare, each = nrow(lower)))
    lower <- pmin(lower, found$coefficients[, g, ] - reach)
    upper <- pmax(upper, found$coefficients[, g, ] + reach)
  }
  rbind(found$hull, cbind(as.vector(t(lower)), as.vector(t(upper))))
}

#' What one standard error of its channel's order does to each parameter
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
  fields <- c("alpha", "A", "A_lags", "B")
  group <- rep(fields, lengths(unclass(model)[fields]))
  if (is.character(parm) && length(parm) > 0 && all(parm %in% group)) {
    return(unlist(lapply(parm, function(field) which(group == field))))
  }
  names <- coefficient_names(model)
  if (is.character(parm) && !all(parm %in% names)) {
    abort(
      "argument", "`parm` must be among ", enumerate(unique(group)),
      " or the names of coef(), not ",
      describe(parm), "."
    )
  }
  check_channels(parm, names, "parm")
}

#' Column names for an interval
#'
#' @param level Number between 0 and 1.
#' @return Two strings, as [stats::confint()] writes them.
#' @noRd
percent_labels <- function(level) paste(signif(50 + c(-50, 50) * level, 8), "%")
