# The likelihood and the errors of the row-wise estimator.

#' @export
log_likelihood.rowwise <- function(evidence, count) {
  fit <- evidence$estimate
  noise <- independent_noise(fit$cor, fit$sigma > 0)
  kept <- noise$channels
  variance <- (fit$channels$rss / fit$channels$equations)[kept]
  found <- core_criterion(
    variance, as.double(count[kept]), fit$channels$parameters[kept], 2 * sum(log(diag(noise$root)))
  )
  if (!is.null(evidence$edited)) {
    found$value <- -sum(count[kept] * edited_deviances(evidence$edited, kept)) / 2
  }
  structure(found$value, df = found$df, nobs = max(count), class = "logLik")
}

#' Minus twice the mean log-density of an edited model's errors, by channel
#'
#' With the errors over `sigma` as z, and `cor` as R, that is log(2 pi sigma^2) + log det(R) / m
#' plus the diagonal of R^-1 mean(z z'), for m channels.
#'
#' @param fit A result of `with_cache()`.
#' @param kept Integer vector, the channels that have noise of their own.
#' @return A numeric vector with a value for each of them; `Inf` if the model denies that noise.
#' @noRd
edited_deviances <- function(fit, kept) {
  if (is.null(fit_data(fit))) {
    abort(
      "edited", "The model of this fit was edited, and a stream's fit has no rows to judge it on. ",
      "Use the fit as it was made, or a fit of the rows themselves."
    )
  }
  sigma <- fit$sigma[kept]
  root <- value_or_null(chol(fit$cor[kept, kept, drop = FALSE]))
  if (is.null(root) || any(sigma == 0)) {
    return(rep(Inf, length(kept)))
  }
  errors <- do.call(rbind, equation_errors(fit))[, kept, drop = FALSE]
  weights <- sqrt(fit$control$forget^(nrow(errors) - seq_len(nrow(errors))))
  known <- !is.na(errors)
  scaled <- replace(errors, !known, 0) * weights / rep(sigma, each = nrow(errors))
  pairs <- crossprod(known * weights)
  # Channels that are never seen together say nothing against their correlation.
  products <- ifelse(pairs > 0, crossprod(scaled) / pairs, crossprod(root))
  log(2 * pi * sigma^2) + 2 * mean(log(diag(root))) + rowSums(chol2inv(root) * products)
}

#' @export
tested_errors.rowwise <- function(evidence) {
  fit <- evidence$edited %||% evidence$tested
  if (is.null(evidence$edited) && fit$shrink > 0 && !needs_shrinkage(fit)) {
    fit <- refit_least_squares(fit)
  }
  channels <- fit$channels
  # Means, inputs and terms for the start take nothing from the autocorrelations.
  others <- fit$control$include_mean + (ncol(fit$B) %||% 0) + channels$start_up +
    channels$first_dropped + has_offsets(fit) * (length(fit$rows) - 1)
  list(
    errors = equation_errors(fit), count = fit$nobs, varying = fit$sigma > 0,
    parameters = channels$parameters - others
  )
}

#' A fit's errors in the equations that it used
#'
#' @param fit A result of `with_cache()` with data.
#' @return As `one_step()`, with `NA` for every other equation.
#' @noRd
equation_errors <- function(fit) {
  data <- model_data(fit)
  dropped <- as.double(fit$channels$first_dropped)
  threads <- check_threads(fit$control$threads)
  over_trials(data$data, "x", function(series, trial) {
    own <- trial_model(fit, data$offsets, trial)
    core_equation_errors(
      own, fit$cache$moments, dropped, series$values, data$inputs[[trial]], threads
    )
  })
}
