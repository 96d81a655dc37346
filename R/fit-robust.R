#' What intervals and tests allow for
#'
#' @param fit A checked fit.
#' @param robust The user's flag, or `NULL`.
#' @param orders_only Flag: will only the orders be asked about?
#' @return Named flags: `variance`, for noise whose variance changes; `orders`, for the same in the
#'   orders' intervals; `correlated`, for autocorrelated errors; and `wandering`, for channels like
#'   random walks.
#' @noRd
robust_parts <- function(fit, robust, orders_only) {
  asked <- !is.null(robust) && check_flag(robust, "robust")
  full <- fit$control$refine && !isFALSE(robust) && !orders_only
  rows <- full && !is.null(fit_data(fit))
  c(variance = asked || rows, orders = asked, correlated = rows, wandering = full)
}

#' Each parameter's variance over the classical one
#'
#' Regressions among random walks find relations by chance, as in Dickey and Fuller's test. That
#' doubles the variance of the t statistic between two random walks. So the variance of `A[i, j]` is
#' multiplied by `1 + w[i] * w[j]`, where `wandering`, from 0 to 1, says how like a random walk a
#' channel is.
#'
#' @param fit A result of `as_estimated()`.
#' @param parts A result of `robust_parts()`.
#' @return A `(1 + k) x n` matrix: each channel's order, then its coefficients.
#' @noRd
variance_ratios <- function(fit, parts) {
  free <- free_coefficients(fit, coupled = !needs_shrinkage(fit))
  ratios <- matrix(1, 1 + nrow(free), ncol(free))
  if (parts[["variance"]]) ratios <- sandwich_ratios(fit, free, parts)
  wandering <- fit$cache[["wandering"]]
  if (parts[["wandering"]] && length(wandering) == ncol(free)) {
    first <- 1 + seq_along(wandering)
    ratios[first, ] <- ratios[first, ] * (1 + tcrossprod(wandering) * (1 - diag(ncol(free))))
  }
  ratios
}

#' How much changing variance and autocorrelation of the errors inflate each parameter's variance
#'
#' White's variance (HC2) over the classical one. If an estimate is sum(w[s] y[s]), and row s has
#' the error e[s] and leverage h[s], this is the mean of e^2 / (1 - h) weighted by w^2, over its
#' plain mean. An order's regressor is the slope of the errors in that order.
#'
#' Autocorrelation multiplies that by the sum over all lags of the autocorrelations of w times those
#' of e. The product is noisy, and its low values would give false findings, so it is at least 1.
#'
#' Channels with the same regressors share one w and h, from the rows that any of them has, and each
#' averages over its own rows. Only for the orders, whose slopes are nearly collinear with the
#' regressors, must a decomposition have exactly the channel's rows.
#'
#' @param fit A result of `as_estimated()`.
#' @param free A result of `free_coefficients()`.
#' @param parts A result of `robust_parts()`.
#' @return As `variance_ratios()`.
#' @noRd
sandwich_ratios <- function(fit, free, parts) {
  ratios <- matrix(1, 1 + nrow(free), ncol(free))
  data <- model_data(fit)
  errors <- do.call(rbind, equation_errors(fit))
  nudged <- fit
  nudged$control$refine <- FALSE
  nudged$alpha <- fit$alpha - constants$order_step
  slopes <- errors - do.call(rbind, one_step(nudged))
  regressors <- do.call(rbind, over_trials(data$data, "x", function(series, trial) {
    inputs <- core_inputs(fit, data$inputs[[trial]])
    core_regressors(trial_model(fit, data$offsets, trial), series$values, inputs)
  }))
  root <- forgetting_roots(fit, nrow(errors))
  used <- !is.na(slopes) & !is.na(rowSums(regressors))
  errors[!used] <- NA
  design_of <- function(i) {
    toString(c(which(!free[, i]), 0, if (parts[["orders"]]) which(!used[, i])))
  }
  tested <- which(fit$sigma > 0 & colSums(used) > colSums(free) + 1)
  for (same in split(tested, vapply(tested, design_of, ""))) {
    rows <- which(rowSums(used[, same, drop = FALSE]) > 0)
    kept <- free[, same[1]]
    weighted <- function(values, columns) root[rows] * values[rows, columns, drop = FALSE]
    found <- sandwich(
      cbind(weighted(regressors, kept), if (fit$control$include_mean) root[rows]),
      weighted(errors, same), if (parts[["orders"]]) weighted(slopes, same), root[rows],
      parts[["correlated"]]
    )
    ratios[c(TRUE, kept), same] <- found[seq_len(1 + sum(kept)), ]
  }
  replace(ratios, !is.finite(ratios) | ratios == 0, 1)
}

#' The first autocorrelations of each column, around zero
#'
#' @param values Numeric matrix.
#' @return A matrix with a row for each lag from 1.
#' @noRd
autocorrelations <- function(values) {
  rows <- nrow(values)
  most <- min(constants$autocorrelation_lags, rows %/% constants$rows_per_whiteness_lag)
  lags <- seq_len(max(most, 1))
  matrix(vapply(seq_len(ncol(values)), function(j) {
    stats::acf(values[, j], max(lags), plot = FALSE, demean = FALSE, na.action = identity)$acf[-1]
  }, 0 * lags), length(lags))
}

#' The ratios of `sandwich_ratios()` for channels with one design
#'
#' @param design Numeric matrix of the weighted regressors.
#' @param errors Numeric matrix, weighted, with a column for each channel and `NA` in the rows that
#'   it lacks.
#' @param slopes A complete matrix like it, or `NULL` to give the orders a ratio of 1.
#' @param root Numeric vector, the rows' weights.
#' @param correlated Flag: allow for autocorrelated errors?
#' @return A matrix with a row for the order and one for each regressor, and a column for each
#'   channel. A dependent regressor has `NaN`.
#' @noRd
sandwich <- function(design, errors, slopes, root, correlated) {
  found <- unless_failed(core_regression_weights(design))
  basis <- found$basis
  known <- 1 - is.na(errors)
  errors[known == 0] <- 0
  squares <- errors^2 / pmax(1 - rowSums(basis^2), constants$least_residual_share)
  plain <- colSums(root^2 * known) / colSums(squares)
  influence <- t(found$weights^2)
  total <- if (all(known == 1)) rowSums(influence) else core_product(influence, known)
  ratios <- rbind(1, core_product(influence, squares) / total * rep(plain, each = ncol(design)))
  if (!is.null(slopes)) {
    slopes <- (slopes - core_product(basis, core_product(t(basis), slopes)))^2
    ratios[1, ] <- colSums(slopes * squares) / colSums(slopes) * plain
  }
  if (!correlated) {
    return(ratios)
  }
  own <- autocorrelations(errors)
  least <- constants$autocorrelation_errors / sqrt(colSums(known))
  own[is.na(own) | abs(own) < rep(least, each = nrow(own))] <- 0
  if (any(own != 0)) {
    ratios[-1, ] <- ratios[-1, ] * (1 + 2 * crossprod(autocorrelations(found$weights), own))
  }
  pmax(ratios, 1)
}

#' The mean variance ratio of the coefficients in which two nested fits differ
#'
#' A likelihood ratio over this has the mean of its chi-squared distribution (Rao and Scott). The
#' errors are those of the larger fit, after its noise terms.
#'
#' @param one,other Fits with data.
#' @return A number.
#' @noRd
mean_inflation <- function(one, other) {
  free <- function(fit) coefficient_names(fit)[-seq_along(fit$alpha)][t(free_coefficients(fit))]
  if (length(free(one)) > length(free(other))) {
    return(mean_inflation(other, one))
  }
  added <- coefficient_names(other)[-seq_along(other$alpha)] %in% setdiff(free(other), free(one))
  if (!any(added)) {
    return(1)
  }
  parts <- c(variance = TRUE, orders = FALSE, correlated = TRUE, wandering = TRUE)
  mean(t(variance_ratios(other, parts)[-1, , drop = FALSE])[added])
}
