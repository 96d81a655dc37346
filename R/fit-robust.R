#' What intervals and tests allow for
#'
#' @param fit A checked fit.
#' @param robust The user's flag, or `NULL`.
#' @param orders_only Flag: will only the orders be asked about?
#' @return Named flags: a changing `variance`, and the same for the `orders`; the errors' `colour`;
#'   and `wandering` channels.
#' @noRd
robust_parts <- function(fit, robust, orders_only) {
  asked <- !is.null(robust) && check_flag(robust, "robust")
  full <- fit$control$refine && !isFALSE(robust) && !orders_only
  rows <- full && !is.null(fit_data(fit))
  c(variance = asked || rows, orders = asked, colour = rows, wandering = full)
}

#' Each parameter's variance over the classical one
#'
#' Regressions among random walks find relations by chance, as in Dickey and Fuller's test. That
#' doubles the variance of the t statistic between two channels that wander.
#'
#' @param fit A result of `as_estimated()`.
#' @param parts A result of `robust_parts()`.
#' @return A `(1 + k) x n` matrix: each channel's order, then its coefficients.
#' @noRd
variance_ratios <- function(fit, parts) {
  free <- free_coefficients(fit, coupled = !needs_shrinkage(fit))
  ratios <- matrix(1, 1 + nrow(free), ncol(free))
  if (parts[["variance"]]) ratios <- sandwich_ratios(fit, free, parts[["colour"]])
  if (!parts[["orders"]]) ratios[1, ] <- 1
  wandering <- fit$cache[["wandering"]]
  if (parts[["wandering"]] && length(wandering) == ncol(free)) {
    first <- 1 + seq_along(wandering)
    ratios[first, ] <- ratios[first, ] * (1 + tcrossprod(wandering) * (1 - diag(ncol(free))))
  }
  ratios
}

#' How much the errors' changing variance and their colour inflate each parameter's variance
#'
#' White's variance (HC2) over the classical one. If an estimate is sum(w[s] y[s]), and row s has
#' the error e[s] and leverage h[s], this is the mean of e^2 / (1 - h) weighted by w^2, over its
#' plain mean. An order's regressor is the slope of the errors in that order.
#'
#' Colour multiplies that by the sum over all lags of the autocorrelations of w times those of e.
#' The product is noisy, and its low values would give false findings, so it is at least 1.
#'
#' @param fit A result of `as_estimated()`.
#' @param free A result of `free_coefficients()`.
#' @param colour Flag.
#' @return As `variance_ratios()`.
#' @noRd
sandwich_ratios <- function(fit, free, colour) {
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
  root <- sqrt(fit$control$forget^(nrow(errors) - seq_len(nrow(errors))))
  complete <- !is.na(rowSums(regressors))
  design <- NULL
  for (i in which(fit$sigma > 0)) {
    rows <- which(!is.na(slopes[, i]) & complete)
    if (length(rows) <= sum(free[, i]) + 1) next
    if (!identical(design$key, list(rows, free[, i]))) {
      columns <- cbind(regressors[rows, free[, i], drop = FALSE], if (fit$control$include_mean) 1)
      design <- c(row_influences(root[rows] * columns), list(key = list(rows, free[, i])))
    }
    squares <- (root[rows] * errors[rows, i])^2 /
      pmax(1 - design$leverage, constants$least_residual_share)
    slope <- qr.resid(design$factors, root[rows] * slopes[rows, i])^2
    inflation <- c(sum(slope * squares) / sum(slope), crossprod(design$influence, squares)) /
      (sum(squares) / sum(root[rows]^2))
    if (colour) {
      own <- autocorrelations(cbind(root[rows] * errors[rows, i]))
      own[abs(own) < constants$colour_errors / sqrt(length(rows))] <- 0
      if (any(own != 0, na.rm = TRUE)) {
        design$correlations <- design$correlations %||% autocorrelations(design$weights)
        inflation[-1] <- inflation[-1] * (1 + 2 * crossprod(design$correlations, own))
      }
      inflation <- pmax(inflation, 1)
    }
    ratios[c(TRUE, free[, i]), i] <- inflation[seq_len(1 + sum(free[, i]))]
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
  lags <- seq_len(max(min(constants$colour_lags, rows %/% constants$rows_per_whiteness_lag), 1))
  matrix(vapply(seq_len(ncol(values)), function(j) {
    stats::acf(values[, j], max(lags), plot = FALSE, demean = FALSE, na.action = identity)$acf[-1]
  }, 0 * lags), length(lags))
}

#' Each row's weight in each coefficient of a regression
#'
#' @param columns Numeric matrix of regressors.
#' @return A list of the QR `factors`; each row's `leverage`; the `weights`, with a column for each
#'   regressor, `NA` for a dependent one; and `influence`, their squares scaled to sum to 1.
#' @noRd
row_influences <- function(columns) {
  factors <- qr(columns)
  kept <- seq_len(factors$rank)
  basis <- qr.Q(factors)[, kept, drop = FALSE]
  weights <- matrix(NA_real_, nrow(columns), ncol(columns))
  triangle <- qr.R(factors)[kept, kept, drop = FALSE]
  if (length(kept) > 0) weights[, factors$pivot[kept]] <- t(backsolve(triangle, t(basis)))
  influence <- weights^2 / rep(colSums(weights^2), each = nrow(weights))
  list(factors = factors, leverage = rowSums(basis^2), weights = weights, influence = influence)
}

#' The mean variance ratio of the coefficients in which two nested fits differ
#'
#' A likelihood ratio over this has the mean of its chi-squared law (Rao and Scott). The errors are
#' those of the larger fit, after its noise terms.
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
  parts <- c(variance = TRUE, orders = FALSE, colour = TRUE, wandering = TRUE)
  mean(t(variance_ratios(other, parts)[-1, , drop = FALSE])[added])
}
