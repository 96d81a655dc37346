# The evidence of the row-wise estimator: each channel's least-squares regression as a function of
# its order, computed from the moments in the fit's cache. The loss is the residual sum of squares.

#' The evidence of a row-wise fit
#'
#' Shrinkage and the prior bias intervals and tests, so these do without them where the data allows
#' it.
#'
#' @param fit A result of `with_cache()`.
#' @param robust A result of `robust_parts()`.
#' @param common Flag, as in `evidence_of()`.
#' @param as_fitted Flag: keep the fit's shrinkage?
#' @return As `evidence_of()`, with the one-pass fit as `first`, its `problem`, and each robust
#'   variance over the classical one in `order_inflation` (length `n`) and
#'   `coefficient_inflation` (`k x n`).
#' @noRd
rowwise_evidence <- function(fit, robust, as_fitted, common) {
  estimate <- as_estimated(fit)
  shrunk <- needs_shrinkage(estimate)
  problem <- profile_problem(estimate, as_fitted || shrunk)
  if (as_fitted) problem$selected <- estimate$cache[["selected"]]
  ratios <- variance_ratios(estimate, robust)
  inflation <- ratios[1, ]
  pooled <- if (common) is_estimated(fit) else logical(length(inflation))
  inflation[pooled] <- mean(inflation[pooled]) * pooled_inflation(estimate$cor, pooled)
  notes <- c(if (estimate$shrink > 0 && !shrunk) unshrunk_note, held_note(estimate))
  structure(list(
    estimate = estimate, pooled = pooled, degrees = problem$degrees, shrunk = shrunk, notes = notes,
    problem = problem, as_fitted = as_fitted, common = common, first = estimate,
    order_inflation = inflation, coefficient_inflation = ratios[-1, , drop = FALSE]
  ), class = "rowwise")
}

unshrunk_note <- "The couplings and tests below are without shrinkage, so they differ from $A."

#' A sentence on how missing values bias a one-pass fit's intervals and tests
#'
#' The last known value stands in for a missing one. That is a regressor measured with error, whose
#' bias does not fall with the length.
#'
#' @param fit A result of `as_estimated()`.
#' @return A string, or `NULL`.
#' @noRd
held_note <- function(fit) {
  coupled <- length(fit$alpha) > 1 && !identical(fit$control$shrink, Inf)
  if (coupled && any(fit$channels$missing > 0) && equation_rule(fit)$complete == 0) {
    paste(
      "The tests below take the last known value for a missing one, so that channel's couplings",
      "may go to others. `gaps = \"drop\"` avoids that."
    )
  }
}

#' A fit's moments and penalty, for the core
#'
#' @param fit A result of `as_estimated()`.
#' @param shrunk Flag: keep the fit's shrinkage? Otherwise only the little remains that makes the
#'   couplings of dependent channels unique.
#' @return A list that also has `threads` and the residual `degrees` of freedom.
#' @noRd
profile_problem <- function(fit, shrunk) {
  channels <- fit$channels
  cache <- fit$cache
  parameters <- if (shrunk) {
    channels$parameters
  } else {
    coupled <- !identical(fit$control$shrink, Inf)
    core_coefficient_count(cache$moments, fit$lags, coupled) + is_estimated(fit) +
      channels$start_up + channels$first_dropped
  }
  list(
    moments = cache$moments, lags = fit$lags, ridge = fit$control$ridge,
    shrinkage = if (shrunk) cache$shrinkage else if (fit$control$ridge == 0) cache$least_shrinkage,
    degrees = pmax(channels$equations - parameters, 1), threads = check_threads(fit$control$threads)
  )
}

#' Can the core read a fit's moments and shrinkage?
#'
#' @param fit A checked fit whose cache is a list.
#' @return A flag. A damaged cache may give an error instead.
#' @noRd
rowwise_cache_is_whole <- function(fit) {
  cache <- fit$cache
  n <- length(fit$alpha)
  is_penalty <- function(value) is.double(value) && length(value) %in% c(0, n) && all(value >= 0)
  all(vapply(cache[c("shrinkage", "least_shrinkage", "wandering")], is_penalty, NA)) &&
    cache$moments$channels == n && cache$moments$inputs == input_term_count(fit) &&
    is.null(core_check_problem(c(
      cache[c("moments", "shrinkage", "selected")], list(lags = fit$lags, ridge = 0)
    )))
}

#' Must inference keep the fit's shrinkage?
#'
#' @param fit A checked fit.
#' @return A flag: the user removed the coupling, or there are too few rows for least squares.
#' @noRd
needs_shrinkage <- function(fit) {
  identical(fit$control$shrink, Inf) || (fit$shrink > 0 && any(
    fit$channels$equations < constants$unshrunk_spare_rows +
      constants$unshrunk_rows_per_regressor * colSums(free_coefficients(fit))
  ))
}

# With d degrees of freedom, a set holds the orders whose loss is within 1 + F / d times the least,
# where F is the quantile of the F distribution on 1 and d degrees.
#' @export
order_sets.rowwise <- function(evidence, level) {
  degrees <- evidence$degrees
  pooled <- evidence$pooled
  cutoff <- deviance_cutoff(evidence, level)
  log_ratio <- evidence$order_inflation * cutoff / replace(degrees, pooled, sum(degrees[pooled]))
  if (any(pooled)) log_ratio[] <- log_ratio[pooled][1]
  fit <- evidence$first
  n <- length(degrees)
  settings <- core_settings(
    fit$arguments, n, data_names(fit), input_term_count(fit), fit$rows, control_as_chosen(fit)
  )
  settings$commensurate <- evidence$common
  problem <- evidence$problem
  sets <- unless_failed(core_level_sets(problem, settings, exp(log_ratio), problem$threads))
  list(
    best = vapply(sets, `[`, 0, 1), pieces = lapply(sets, function(set) matrix(set[-1], 2)),
    cutoff = cutoff
  )
}

#' @export
order_deviance.rowwise <- function(evidence, alpha) {
  problem <- evidence$problem
  loss_as_deviance(unless_failed(core_profile(problem, alpha, problem$threads)), evidence)
}

#' Losses as deviances: d log(loss / first loss), for d degrees of freedom
#'
#' @param loss Numeric `G x n` matrix.
#' @param evidence A result of `rowwise_evidence()`.
#' @return As `order_deviance()`.
#' @noRd
loss_as_deviance <- function(loss, evidence) {
  logs <- t(log(pmax(loss, .Machine$double.xmin)))
  deviance <- t((logs - logs[, 1]) * evidence$degrees / evidence$order_inflation)
  deviance[, evidence$pooled] <- rowSums(deviance[, evidence$pooled, drop = FALSE])
  deviance
}

# The covariance is the noise variance times the inverse of X'X, to which any shrinkage is added.
#' @export
coefficients_at.rowwise <- function(evidence, alpha, full = FALSE) {
  problem <- evidence$problem
  n <- ncol(alpha)
  size <- nrow(evidence$coefficient_inflation)
  needed <- as.double(size) * n * max(nrow(alpha), if (full) size)
  check_memory(3 * needed, "Fit fewer channels or `lags`, or give `lag_type = \"own\"`.")
  found <- unless_failed(core_regressions(problem, alpha, full, problem$threads))
  least <- found$loss[1, ]
  noise <- if (evidence$as_fitted) unname(evidence$first$sigma^2) else least / evidence$degrees
  covariance <- found$covariance * rep(noise, each = length(found$covariance) / n)
  scale <- found$loss / rep(least, each = nrow(alpha))
  list(
    coefficients = array(found$coefficients, c(size, dim(alpha))),
    covariance = array(covariance, c(size, if (full) size, n)),
    scale = replace(scale, !is.finite(scale), 1), inflation = evidence$coefficient_inflation,
    deviance = loss_as_deviance(found$loss, evidence)
  )
}
