# A fit's likelihood and one-step errors. Both follow the user's edits of its model.

#' The log-likelihood of a fit
#'
#' @param fit A result of `with_cache()`.
#' @param count Numeric vector: for each channel, the number of values to give it for. Values whose
#'   equations the fit left out count with the average of the rest.
#' @return An object of class `logLik`.
#' @noRd
log_likelihood <- function(fit, count) {
  estimate <- as_estimated(fit)
  channels <- estimate$channels
  noise <- independent_noise(fit$cache[["error_cor"]] %||% estimate$cor, estimate$sigma > 0)
  kept <- noise$channels
  found <- core_criterion(
    (channels$rss / channels$equations)[kept], as.double(count[kept]), channels$parameters[kept],
    2 * sum(log(diag(noise$root)))
  )
  if (is_edited(fit)) found$value <- -sum(count[kept] * edited_deviances(fit, kept)) / 2
  structure(found$value, df = found$df, nobs = max(count), class = "logLik")
}

#' Minus twice the mean log-density of an edited model's errors, by channel
#'
#' With the errors over `sigma` as z, and `cor` as R, that is log(2 pi sigma^2) + log det(R) / m
#' plus the diagonal of R^-1 mean(z z'), for m channels. With sensor noise, the errors do not have
#' the covariance of the system's noise, so their sample covariance is used.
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
  errors <- do.call(rbind, equation_errors(fit))[, kept, drop = FALSE]
  noisy <- any(fit$sensor_sd > 0)
  sigma <- if (noisy) sqrt(colMeans(errors^2, na.rm = TRUE)) else fit$sigma[kept]
  cor <- if (noisy) stats::cor(errors, use = "pairwise") else fit$cor[kept, kept, drop = FALSE]
  root <- value_or_null(chol(cor))
  if (is.null(root) || any(sigma == 0)) {
    return(rep(Inf, length(kept)))
  }
  weights <- forgetting_roots(fit, nrow(errors))
  known <- !is.na(errors)
  scaled <- replace(errors, !known, 0) * weights / rep(sigma, each = nrow(errors))
  pairs <- crossprod(known * weights)
  # For two channels that are never observed in the same row, take the model's own correlation.
  products <- ifelse(pairs > 0, crossprod(scaled) / pairs, crossprod(root))
  log(2 * pi * sigma^2) + 2 * mean(log(diag(root))) + rowSums(chol2inv(root) * products)
}

#' The errors that should be white if a fit is right
#'
#' @param fit A result of `with_cache()` with data.
#' @return A list of `errors`, a matrix for each trial with `NA` where an equation was not used;
#'   their greatest `count` in a channel; and two vectors with a value for each channel: `varying`,
#'   whether it has noise, and `parameters`, how many were fitted to its autocorrelations.
#' @noRd
tested_errors <- function(fit) {
  if (!is_edited(fit) && !is_refined(fit) && fit$shrink > 0 && !needs_shrinkage(fit)) {
    fit <- refit_least_squares(fit)
  }
  channels <- fit$channels
  # The portmanteau test loses degrees of freedom only for dynamic parameters, not for these.
  others <- fit$control$include_mean + input_term_count(fit) + channels$start_up +
    channels$first_dropped + has_offsets(fit) * (length(fit$rows) - 1) +
    level_parameters(fit, length(fit$rows))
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
  if (is_refined(fit) || has_noise_terms(fit)) {
    first <- max(equation_rule(fit)$first_equation, 1 + dropped)
    return(lapply(one_step(fit), function(errors) replace(errors, row(errors) <= first, NA)))
  }
  threads <- check_threads(fit$control$threads)
  over_trials(data$data, "x", function(series, trial) {
    own <- trial_system(fit, data, trial)
    core_equation_errors(own$model, fit$cache$moments, dropped, own$values, own$inputs, threads)
  })
}

#' The square roots of the rows' weights under a fit's forgetting factor
#'
#' @param fit A checked fit.
#' @param rows Whole number.
#' @return A numeric vector, which ends in 1.
#' @noRd
forgetting_roots <- function(fit, rows) sqrt(fit$control$forget^(rows - seq_len(rows)))
