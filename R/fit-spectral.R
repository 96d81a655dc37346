# The evidence of the default estimator, which allows for its choice of terms.
#
# Each channel's deviance at an order is the least over all the sets of terms that its search found
# plausible, plus a small penalty for each term. Where the one-pass fit was kept, or nearly so, its
# own deviance is one of them. Coefficients come from the joint likelihood, or else from the
# one-pass regression.

#' The evidence of a fit with `refine = TRUE`
#'
#' @param fit A result of `with_cache()`.
#' @param robust A result of `robust_parts()`.
#' @param as_fitted,common,orders_only,shrunk Flags, as in `evidence_of()`.
#' @return As `evidence_of()`, with these further fields.
#'
#'   * `rowwise`: the evidence of the one-pass fit.
#'   * `profiles`: for each channel, the `deviance` at the orders `alpha`, and there the estimate
#'     `own` of `A[i, i]` with its `own_variance`.
#'   * `joint`: the `estimates` and `covariance` of the joint likelihood, or `NULL`.
#'   * `beyond_least_squares`: flag, whether noise terms or a band make the one-pass orders differ.
#'   * `rowwise_counts`: flag, whether the one-pass deviance is one of those that are minimised.
#' @noRd
spectral_evidence <- function(fit, robust, as_fitted, common, orders_only, shrunk) {
  estimate <- as_estimated(fit)
  plain <- !any(is_refined(estimate), has_levels(estimate), !is.null(estimate$spikes))
  if (plain && as_fitted) {
    return(rowwise_evidence(fit, robust, shrunk, common))
  }
  result <- run_again(estimate, if (orders_only) "orders" else "all")
  first <- if (plain) fit else first_stage(estimate, result)
  # The joint likelihood has its own allowance for changing variance and autocorrelation. In a band
  # it does not see the lowest frequencies, where random walks mislead.
  if (length(result[["evidence"]]$estimates) > 0) {
    robust[c("variance", "correlated")] <- c(robust[["orders"]], FALSE)
    if (has_band(estimate)) robust[["wandering"]] <- FALSE
  }
  rowwise <- rowwise_evidence(first, robust, shrunk, common)
  rowwise$estimate <- estimate
  found <- result[["evidence"]]
  refined <- !is.null(result[["refined"]])
  if (is.null(found) || (as_fitted && !refined)) {
    return(rowwise)
  }
  joint <- if (length(found$estimates) > 0) found[c("estimates", "covariance")]
  evidence <- c(unclass(rowwise)[c("estimate", "pooled", "degrees", "shrunk", "notes")], list(
    rowwise = rowwise, profiles = found$profiles, joint = joint, refined = refined,
    range = order_range(estimate), as_fitted = as_fitted,
    beyond_least_squares = has_noise_terms(estimate) || has_band(estimate),
    rowwise_counts = !refined || is_nearly_one_pass(estimate)
  ))
  if (!is.null(joint)) {
    evidence$shrunk <- identical(estimate$control$shrink, Inf)
    coupled <- length(fit$alpha) > 1 && !evidence$shrunk
    evidence["notes"] <- list(if (estimate$shrink > 0 && coupled) unshrunk_note)
  } else if (evidence$beyond_least_squares && length(fit$alpha) > 1 && !orders_only) {
    evidence$notes <- c(evidence$notes, paste(
      "The joint likelihood does not serve this data (see ?fogs_rules), so the couplings below are",
      "those of the one-pass fit."
    ))
  }
  class(evidence) <- "spectral"
  with_nodes(evidence)
}

#' Does a refined fit differ from the one-pass fit only by a modest correlation of its noise?
#'
#' The one-pass profile is then as valid, and keeps the shape that the joint one only approximates.
#'
#' @param fit A result of `as_estimated()`.
#' @return A flag.
#' @noRd
is_nearly_one_pass <- function(fit) {
  n <- length(fit$alpha)
  isTRUE(fit$refinement["joint"]) && !any(
    has_noise_terms(fit), has_band(fit), has_offsets(fit), fit$channels$missing > 0,
    fit$refinement[["scaled"]], !all(fit$control$mask), fit$alpha < 0
  ) && mean(1 / diag(solve(fit$cor + diag(constants$noise_rank, n)))) > constants$unshared_noise
}

#' The one-pass fit on which a refinement was built
#'
#' @param fit A result of `as_estimated()`.
#' @param result What `run_again()` returned for it.
#' @return A fit of the data without its spikes and levels.
#' @noRd
first_stage <- function(fit, result) {
  source <- unclass(fit)[c("rows", "data", "inputs", "stream")]
  if (is_short_record(fit)) {
    # The evidence rests on the general model, whose levels differ.
    fit <- new_fit(result, fit$arguments, fit$control, fit$channels$missing, NULL, source)
  }
  result$refined <- NULL
  result$spikes <- matrix(0, 0, 3)
  result$levels <- lapply(result$levels, function(levels) {
    lapply(levels, function(part) if (is.matrix(part)) part[0, , drop = FALSE] else 0 * part)
  })
  result$levels[[length(result$levels)]]$frequencies <- numeric()
  if (!is.null(source$data)) source$data <- cleaned_trials(fit)
  arguments <- one_pass_arguments(fit)
  new_fit(result, arguments, control_of(arguments), fit$channels$missing, colnames(fit$B), source)
}

#' Add the orders at which the deviance is known, and its least value
#'
#' @param evidence The evidence, of class `spectral`.
#' @return `evidence`, with `nodes` (`G x n`, rising) and `least` (the `pooled` channels' joint
#'   one).
#' @noRd
with_nodes <- function(evidence) {
  rowwise <- covering_orders(order_sets(evidence$rowwise, constants$plausible_level))
  evidence$rowwise_best <- rowwise[1, ]
  nodes <- lapply(seq_along(evidence$profiles), function(i) {
    ends <- evidence$range[i, ]
    alpha <- c(evidence$profiles[[i]]$alpha, ends, rowwise[uses_rowwise(i, evidence), i])
    pmin(pmax(alpha, ends[1]), ends[2])
  })
  pool <- unlist(nodes[evidence$pooled])
  if (length(pool) > 0) {
    shares <- 0:constants$pooled_nodes / constants$pooled_nodes
    common <- rowwise[, which(evidence$pooled)[1]]
    nodes[evidence$pooled] <- list(c(stats::quantile(pool, shares, names = FALSE), common))
  }
  size <- max(lengths(nodes))
  evidence$nodes <- vapply(nodes, function(alpha) sort(rep_len(alpha, size)), numeric(size))
  evidence$least <- apply(profile_deviance(evidence, evidence$nodes), 2, min)
  evidence
}

#' Does the one-pass deviance count for a channel?
#'
#' @param i Whole number.
#' @param evidence The evidence.
#' @return A flag: the fit is nearly the one-pass one, or the channel is constant.
#' @noRd
uses_rowwise <- function(i, evidence) {
  evidence$rowwise_counts || length(evidence$profiles[[i]]$alpha) == 0
}

#' A part of each channel's profile, by linear interpolation
#'
#' @param evidence The evidence.
#' @param alpha Numeric `G x n` matrix.
#' @param part `"deviance"`, `"own"` or `"own_variance"`.
#' @return A `G x n` matrix, with zeros for a constant channel.
#' @noRd
along_profiles <- function(evidence, alpha, part) {
  matrix(vapply(seq_along(evidence$profiles), function(i) {
    profile <- evidence$profiles[[i]]
    if (length(profile$alpha) < 2) {
      return(rep(sum(profile[[part]]), nrow(alpha)))
    }
    stats::approx(profile$alpha, profile[[part]], alpha[, i], rule = 2, ties = "ordered")$y
  }, numeric(nrow(alpha))), nrow(alpha))
}

#' The deviance of the core's profiles, pooled where the order is common
#'
#' @param evidence,alpha As in `along_profiles()`.
#' @return A `G x n` matrix.
#' @noRd
profile_deviance <- function(evidence, alpha) {
  deviance <- along_profiles(evidence, alpha, "deviance")
  pooled <- evidence$pooled
  inflation <- pooled_inflation(evidence$estimate$cor, pooled)
  deviance[, pooled] <- rowSums(deviance[, pooled, drop = FALSE]) / inflation
  deviance
}

#' Orders moved into the range of the one-pass fit
#'
#' @param evidence,alpha As in `along_profiles()`.
#' @return A matrix like `alpha`.
#' @noRd
within_one_pass <- function(evidence, alpha) {
  pmax(alpha, rep(one_pass_range(evidence$range)[, 1], each = nrow(alpha)))
}

#' The deviance of orders above its least value
#'
#' @param evidence,alpha As in `along_profiles()`.
#' @return A `G x n` matrix, with the attribute `rowwise`: flags, where the one-pass fit gave it.
#' @noRd
spectral_deviance <- function(evidence, alpha) {
  deviance <- profile_deviance(evidence, alpha) - rep(evidence$least, each = nrow(alpha))
  if (evidence$as_fitted && !is.null(evidence$joint)) {
    # Draws keep the fit's terms, so they follow its own Gaussian distribution.
    size <- nrow(evidence$joint$estimates)
    variance <- pmax(evidence$joint$covariance[1, size * (seq_len(ncol(alpha)) - 1) + 1], 1e-20)
    deviance <- t((t(alpha) - evidence$joint$estimates[1, ])^2 / variance)
  }
  allowed <- within_one_pass(evidence, alpha)
  rowwise <- order_deviance(evidence$rowwise, rbind(evidence$rowwise_best, allowed))
  rowwise <- rowwise[-1, , drop = FALSE]
  counts <- rep(vapply(seq_len(ncol(alpha)), uses_rowwise, NA, evidence), each = nrow(alpha))
  lower <- counts & allowed == alpha & rowwise <= deviance
  structure(ifelse(lower, rowwise, deviance), rowwise = lower)
}

#' @export
order_deviance.spectral <- function(evidence, alpha) {
  less_first_row(spectral_deviance(evidence, alpha))
}

#' Subtract a matrix's first row from all its rows
#'
#' @param values Numeric matrix.
#' @return A matrix without other attributes.
#' @noRd
less_first_row <- function(values) {
  matrix(values - rep(values[1, ], each = nrow(values)), nrow(values))
}

#' @export
order_sets.spectral <- function(evidence, level) {
  nodes <- evidence$nodes
  deviance <- spectral_deviance(evidence, nodes)
  cutoff <- deviance_cutoff(evidence, level)
  best <- nodes[cbind(apply(deviance, 2, which.min), seq_along(cutoff))]
  if (!evidence$refined) best <- evidence$rowwise_best
  pieces <- lapply(seq_along(cutoff), function(i) {
    excess <- deviance[, i] - min(deviance[, i]) - cutoff[i]
    inside <- excess <= 0
    at <- which(diff(inside) != 0)
    crossings <- nodes[at, i] + diff(nodes[, i])[at] * excess[at] / (excess[at] - excess[at + 1])
    matrix(c(nodes[1, i][inside[1]], crossings, nodes[nrow(nodes), i][inside[nrow(nodes)]]), 2)
  })
  list(best = best, pieces = pieces, cutoff = cutoff)
}

#' @export
coefficients_at.spectral <- function(evidence, alpha, full = FALSE) {
  n <- ncol(alpha)
  at <- alpha
  if (evidence$beyond_least_squares) at[] <- rep(evidence$rowwise_best, each = nrow(alpha))
  found <- coefficients_at(evidence$rowwise, within_one_pass(evidence, at), full)
  if (!is.null(evidence$joint)) {
    found[c("coefficients", "covariance")] <- joint_coefficients(evidence, alpha, full)
  }
  deviance <- spectral_deviance(evidence, alpha)
  found$deviance <- less_first_row(deviance)
  if (evidence$as_fitted && (!is.null(evidence$joint) || !evidence$beyond_least_squares)) {
    return(found)
  }
  # A[i, i] moves with the order, and with the terms that go with that order.
  own <- along_profiles(evidence, alpha, "own")
  variance <- along_profiles(evidence, alpha, "own_variance")
  for (i in seq_len(n)) {
    taken <- !attr(deviance, "rowwise")[, i]
    found$coefficients[i, taken, i] <- own[taken, i]
    if (uses_rowwise(i, evidence)) next
    cell <- if (full) cbind(i, i, i) else cbind(i, i)
    given <- if (!is.null(evidence$joint)) found$covariance[cell] else 0
    if (given == 0) {
      if (full) found$covariance[i, , i] <- found$covariance[, i, i] <- 0
      found$covariance[cell] <- stats::median(variance[, i])
    }
  }
  found
}

#' Coefficients at given orders, from the joint likelihood's Gaussian distribution
#'
#' They follow the order along a line, as far as that distribution describes it.
#'
#' @param evidence,alpha,full As in `coefficients_at()`.
#' @return A list of its `coefficients` and `covariance`.
#' @noRd
joint_coefficients <- function(evidence, alpha, full) {
  estimates <- evidence$joint$estimates
  size <- nrow(estimates) - 1
  blocks <- array(evidence$joint$covariance, c(size + 1, size + 1, ncol(alpha)))
  coefficients <- array(0, c(size, dim(alpha)))
  covariance <- array(0, c(size, if (full) size, ncol(alpha)))
  for (i in seq_len(ncol(alpha))) {
    variance <- blocks[1, 1, i]
    slope <- if (variance > 0) blocks[-1, 1, i] / variance else numeric(size)
    reach <- constants$linear_reach * sqrt(variance)
    change <- pmin(pmax(alpha[, i] - estimates[1, i], -reach), reach)
    coefficients[, , i] <- estimates[-1, i] + outer(slope, change)
    given <- matrix(blocks[-1, -1, i], size) - variance * tcrossprod(slope)
    diag(given) <- pmax(diag(given), 0)
    if (full) covariance[, , i] <- given else covariance[, i] <- diag(given)
  }
  list(coefficients, covariance)
}

#' The deviance of orders in each channel's own spectrum, without the joint likelihood
#'
#' @param fit A fit with data.
#' @param arguments A result of `new_arguments()` that refines.
#' @param alpha Numeric vector of `G` orders.
#' @return A `G x n` matrix, above each channel's least; or `NULL` if the data allows no refinement.
#' @noRd
channel_deviance <- function(fit, arguments, alpha) {
  control <- control_of(arguments)
  found <- run_on_trials(fit$data, fit$inputs, arguments, control, wanted = "channels")$evidence
  if (!is.null(found)) {
    along_profiles(found, matrix(alpha, length(alpha), length(fit$alpha)), "deviance")
  }
}

#' The score test of all couplings, for a fit with sensor noise
#'
#' @param fit A checked fit.
#' @return A numeric vector of the `statistic` and its `degrees` of freedom, or `NULL` if the fit
#'   has no sensor noise or no joint likelihood.
#' @noRd
coupling_score <- function(fit) {
  if (!any(fit$sensor_sd > 0)) {
    return(NULL)
  }
  found <- run_again(as_estimated(with_cache(fit)), "all")[["evidence"]]$no_coupling
  if (isTRUE(found[1] >= 0)) c(statistic = found[1], degrees = found[2])
}
