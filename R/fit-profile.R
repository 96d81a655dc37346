#' A fit's moments and penalty, for the core
#'
#' Intervals and tests use the regression without shrinkage or prior, where the data allows it.
#'
#' @param fit A checked fit.
#' @param shrunk Flag: keep the fit's shrinkage? Otherwise only dependent channels are held.
#' @return A list that also has `threads` and the residual `degrees` of freedom.
#' @noRd
profile_problem <- function(fit, shrunk = needs_shrinkage(fit)) {
  channels <- fit$channels
  unshrunk <- colSums(free_coefficients(fit)) + fit$settings$include_mean + is_estimated(fit) +
    channels$start_up + channels$first_dropped
  list(
    moments = fit$moments, lags = fit$lags, ridge = fit$settings$ridge,
    shrinkage = if (shrunk) fit$shrinkage else if (fit$settings$ridge == 0) fit$least_shrinkage,
    degrees = pmax(channels$equations - if (shrunk) channels$parameters else unshrunk, 1),
    threads = check_threads(fit$control$threads)
  )
}

#' Must inference keep the fit's shrinkage?
#'
#' @param fit A checked fit.
#' @return A flag: the user removed the coupling, or there are under 1.5 rows for each regressor.
#' @noRd
needs_shrinkage <- function(fit) {
  crowded <- any(fit$channels$equations < 1.5 * colSums(free_coefficients(fit)) + 6)
  identical(fit$control$shrink, Inf) || (fit$shrink > 0 && crowded)
}

#' The confidence sets of the orders
#'
#' The loss is the residual sum of squares with all coefficients at their best. A set holds the
#' orders whose loss is within the F test's ratio of the least. A common order pools the deviances,
#' which correlated noise inflates by about the mean squared correlation times the channels.
#'
#' @param fit A checked fit.
#' @param problem A result of `profile_problem()`.
#' @param level Number between 0 and 1.
#' @param inflation Numeric vector: each order's variance over what the model says.
#' @return A list with a value for each channel in `best`, the order with the least loss; `pieces`,
#'   a matrix whose columns are lower and upper ends; `cutoff`, the deviance at those ends; and
#'   `inflation`.
#' @noRd
confidence_sets <- function(fit, problem, level, inflation = 1) {
  degrees <- problem$degrees
  inflation <- rep_len(inflation, length(degrees))
  cutoff <- degrees * log1p(stats::qf(level, 1, degrees) / degrees)
  exponent <- inflation * cutoff / degrees
  pool <- pooled_channels(fit)
  if (any(pool)) {
    inflation[pool] <- mean(inflation[pool]) * sum(fit$cor[pool, pool]^2) / sum(pool)
    cutoff[pool] <- mean(cutoff[pool])
    exponent[] <- (inflation * cutoff)[pool][1] / sum(degrees[pool])
  }
  sets <- unless_failed(core_level_sets(problem, fit$settings, exp(exponent), problem$threads))
  list(
    best = vapply(sets, `[`, 0, 1), pieces = lapply(sets, function(set) matrix(set[-1], 2)),
    cutoff = cutoff, inflation = inflation
  )
}

#' Which channels share one estimated order?
#'
#' @param fit A checked fit.
#' @return A logical vector.
#' @noRd
pooled_channels <- function(fit) fit$settings$commensurate & is_estimated(fit)

#' Losses as deviances from the first
#'
#' @param loss Numeric `G x n` matrix.
#' @param fit,problem As in `confidence_sets()`.
#' @param inflation Numeric vector, as that returns it.
#' @return A `G x n` matrix. Channels that share an order, and so their rows' orders, share its
#'   deviance.
#' @noRd
as_deviance <- function(loss, fit, problem, inflation = 1) {
  logs <- t(log(pmax(loss, .Machine$double.xmin)))
  deviance <- t((logs - logs[, 1]) * problem$degrees / inflation)
  pool <- pooled_channels(fit)
  deviance[, pool] <- rowSums(deviance[, pool, drop = FALSE])
  deviance
}

#' Orders that cover each confidence set
#'
#' @param sets A result of `confidence_sets()`.
#' @param count Whole number of orders for each piece of a set of two.
#' @return A matrix with a column for each channel, whose first row is the best order. The rest
#'   are in order, and crowd towards the ends of the pieces.
#' @noRd
covering_orders <- function(sets, count = 16) {
  pieces <- max(2, lengths(sets$pieces) / 2)
  rbind(sets$best, vapply(sets$pieces, function(ends) {
    sizes <- tabulate(rep_len(seq_len(ncol(ends)), pieces * count))
    shares <- (1 - cos(pi * (sequence(sizes) - 1) / rep(sizes - 1, sizes))) / 2
    rep(ends[1, ], sizes) + shares * rep(ends[2, ] - ends[1, ], sizes)
  }, numeric(pieces * count)))
}

#' The profiled loss at any orders, from the moments alone
#'
#' @param problem A result of `profile_problem()`.
#' @param alpha Numeric `G x n` matrix of orders within the fit's ranges.
#' @return A `G x n` matrix.
#' @noRd
profile_loss <- function(problem, alpha) {
  unless_failed(core_profile(problem, alpha, problem$threads))
}

#' Each channel's regression at any orders
#'
#' A channel's `k = n * lags + inputs` coefficients are its row of `A`, of each `A_lags` and of `B`.
#' Those that the model holds at zero have zero variance. Under shrinkage the covariance is the
#' posterior one.
#'
#' @param problem,alpha As in `profile_loss()`.
#' @param full Flag: whole covariance matrices, or only their diagonals?
#' @return A list of `coefficients` (`k x G x n`), `loss` (`G x n`) and `covariance` (`k x n`, or
#'   `k x k x n`), which is for unit noise variance, given the order in `alpha[1, ]`.
#' @noRd
profile_coefficients <- function(problem, alpha, full = FALSE) {
  size <- ncol(alpha) * problem$lags + problem$moments$inputs
  needed <- size * ncol(alpha) * max(nrow(alpha), if (full) size)
  check_limit(needed, "values", "values", "Take fewer channels, lags or draws.")
  result <- unless_failed(core_regressions(problem, alpha, full, problem$threads))
  dim(result$coefficients) <- c(size, dim(alpha))
  if (full) dim(result$covariance) <- c(size, size, ncol(alpha))
  result
}
