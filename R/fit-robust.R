#' How much a changing noise variance inflates each parameter's variance
#'
#' White's variance (HC2) over the classical one. If an estimate is sum(w[s] y[s]), and row s has
#' the error e[s] and leverage h[s], this is the mean of e^2 / (1 - h) weighted by w^2, over its
#' plain mean. An order's regressor is the slope of the errors in that order.
#'
#' @param fit A result of `as_estimated()`.
#' @param robust Flag. Without it every ratio is 1.
#' @return A `(1 + k) x n` matrix: each channel's order, then its coefficients.
#' @noRd
variance_ratios <- function(fit, robust) {
  free <- free_coefficients(fit, coupled = !needs_shrinkage(fit))
  ratios <- matrix(1, 1 + nrow(free), ncol(free))
  if (!robust) {
    return(ratios)
  }
  data <- model_data(fit)
  errors <- do.call(rbind, equation_errors(fit))
  nudged <- fit
  nudged$control$refine <- FALSE
  nudged$alpha <- fit$alpha - constants$order_step
  slopes <- errors - do.call(rbind, one_step(nudged))
  regressors <- do.call(rbind, over_trials(data$data, "x", function(series, trial) {
    core_regressors(trial_model(fit, data$offsets, trial), series$values, data$inputs[[trial]])
  }))
  root <- sqrt(fit$control$forget^(nrow(errors) - seq_len(nrow(errors))))
  design <- NULL
  for (i in which(fit$sigma > 0)) {
    rows <- which(!is.na(errors[, i]))
    if (!identical(design$key, list(rows, free[, i]))) {
      columns <- cbind(regressors[rows, free[, i], drop = FALSE], if (fit$control$include_mean) 1)
      design <- c(row_influences(root[rows] * columns), list(key = list(rows, free[, i])))
    }
    squares <- (root[rows] * errors[rows, i])^2 /
      pmax(1 - design$leverage, constants$least_residual_share)
    slope <- qr.resid(design$factors, root[rows] * slopes[rows, i])^2
    inflation <- c(sum(slope * squares) / sum(slope), crossprod(design$influence, squares)) /
      (sum(squares) / sum(root[rows]^2))
    ratios[c(TRUE, free[, i]), i] <- inflation[seq_len(1 + sum(free[, i]))]
  }
  replace(ratios, !is.finite(ratios) | ratios == 0, 1)
}

#' Each row's weight in each coefficient of a regression
#'
#' @param columns Numeric matrix of regressors.
#' @return A list of the QR `factors`; each row's `leverage`; and `influence`, the squared weights,
#'   with a column for each regressor that sums to 1, or `NA` for a dependent one.
#' @noRd
row_influences <- function(columns) {
  factors <- qr(columns)
  kept <- seq_len(factors$rank)
  basis <- qr.Q(factors)[, kept, drop = FALSE]
  weights <- t(backsolve(qr.R(factors)[kept, kept, drop = FALSE], t(basis)))^2
  influence <- matrix(NA_real_, nrow(columns), ncol(columns))
  influence[, factors$pivot[kept]] <- weights / rep(colSums(weights), each = nrow(weights))
  list(factors = factors, leverage = rowSums(basis^2), influence = influence)
}
