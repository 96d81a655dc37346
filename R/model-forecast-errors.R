# The law of a forecast's errors: their variance, their covariance between channels, and draws.

#' The standard errors of forecasts
#'
#' @param model A checked model or fit.
#' @param from A result of `forecast_trial()`.
#' @param threads Whole number.
#' @return A list of `se` (`steps x n`) and each channel's `degrees` of freedom.
#' @noRd
forecast_errors <- function(model, from, threads) {
  steps <- nrow(from$pred)
  fit <- inherits(model, "folti_fit")
  count <- if (fit) model$channels$equations else Inf
  parameters <- if (fit) model$channels$parameters else 0
  share <- drift_share(model)
  measured <- from$variance + rep(unname(model$sensor_sd)^2, each = steps)
  noise <- unless_failed(core_forecast_variance(model, noise_root(model), share, steps, threads))
  variance <- (noise + measured) * rep(1 + (parameters - (share > 0)) / count, each = steps)
  if (!all(is.finite(variance))) {
    abort("overflow", "The forecasts' variance overflows. Check the model with folti_stability().")
  }
  weight <- pmin(pmax((seq_len(steps) - 1) / (constants$drawn_horizon * mean(count)) - 1, 0), 1)
  if (weight[steps] > 0 && can_draw_forecasts(model)) {
    drawn <- drawn_variance(model, from$future, variance, threads) + measured
    variance <- variance + weight * pmax(drawn - variance, 0)
  }
  list(se = sqrt(variance), degrees = pmax(count - parameters, 1))
}

#' The variance of the error in a fit's drift, as a share of its noise's
#'
#' A mean of `N` equations has `1 / N`, and the end of a line through them `4 / N`. The trend of a
#' short record is the mean of its steps.
#'
#' @param model A checked model or fit.
#' @return A number; 0 if the drift is known.
#' @noRd
drift_share <- function(model) {
  if (!inherits(model, "folti_fit") || !model$control$include_mean) {
    return(0)
  }
  (if (any(model$trend != 0) && !is_short_record(model)) 4 else 1) / mean(model$channels$equations)
}

#' Do drawn models describe the error of this fit?
#'
#' @param fit A checked fit.
#' @return A flag: it has `refine = TRUE` and data, and the user has not edited it.
#' @noRd
can_draw_forecasts <- function(fit) {
  fit$control$refine && !is.null(fit_data(fit)) && !is_edited(with_cache(fit))
}

#' The mean squared error of a fit's forecasts, if the truth is a model drawn from its likelihood
#'
#' Each drawn model takes the drift that suits it, and continues the fit's smoothed states. Its
#' error is its own noise, plus its distance from the fit's continuation of them.
#'
#' @param fit A checked fit with data.
#' @param future A result of `future_inputs()`.
#' @param variance Numeric `steps x n` matrix, the variance under the fit itself.
#' @param threads Whole number.
#' @return A matrix like `variance`.
#' @noRd
drawn_variance <- function(fit, future, variance, threads) {
  last <- length(fit$data)
  own <- trial_system(fit, model_data(fit), last)
  inputs <- fit$inputs[[last]]
  covariance <- noise_covariance(fit)
  states <- own$values
  if (any(fit$sensor_sd > 0)) {
    states <- unless_failed(core_smooth(own$model, covariance, states, inputs))$mean
  }
  plain <- function(model) {
    model[c("mean", "drift")] <- own$model[c("mean", "drift")]
    replace(model, c("sensor_sd", "ar", "ma"), list(0 * fit$sensor_sd, NULL, NULL))
  }
  mean_error <- function(model) {
    errors <- unless_failed(core_one_step(model, covariance, states, inputs, TRUE, FALSE, threads))
    colMeans(errors[-seq_len(fit$lags + 1), , drop = FALSE], na.rm = TRUE)
  }
  share <- drift_share(fit)
  usual <- mean_error(plain(bare_model(fit)))
  continued <- function(model) {
    model <- plain(model)
    if (share > 0 && last == 1) model$drift <- model$drift + mean_error(model) - usual
    unless_failed(core_forecast(model, covariance, states, inputs, future, TRUE, threads))$mean
  }
  centre <- unless_refused(continued(bare_model(fit)))
  root <- noise_root(fit)
  most <- constants$most_drawn_variance * variance
  generator <- c("Mersenne-Twister", "Inversion", "Rejection")
  models <- with_seed(1, draw_models(fit, constants$forecast_draws), generator)
  total <- 0
  bias <- diag(first_lag_bias(fit), length(fit$alpha))
  for (model in models) {
    model$A <- model$A - bias
    squares <- unless_refused(
      unless_failed(core_forecast_variance(model, root, share, nrow(future), threads)) +
        (continued(model) - centre)^2
    )
    total <- total + pmin(most, squares %||% Inf, na.rm = TRUE)
  }
  total / length(models)
}

#' The bias of each channel's own first lag
#'
#' Least squares underestimates a first lag `r` by `(1 + 3 r) / N` beside a mean, and by
#' `(2 + 4 r) / N` beside a trend. So a random walk seems to return to its mean.
#'
#' @param fit A checked fit.
#' @return A numeric vector; 0 where `A[i, i]` was not estimated.
#' @noRd
first_lag_bias <- function(fit) {
  r <- pmin(fit$alpha + diag(fit$A), 1)
  terms <- fit$control$include_mean + (fit$trend != 0)
  unname(-(diag(fit$A) != 0) * (2 * r + terms * (1 + r)) / fit$channels$equations)
}

#' The parts of the forecasts' errors, scaled so that together they have the standard errors
#'
#' @param law A result of `forecast_law()`.
#' @return A list of the `root` of the noise's covariance; the drift's `share`; `state`, a root of
#'   the covariance that the last state adds, with a row for each step within each channel; and the
#'   `steps x n` factor `scale`, which allows for the error of the other parameters.
#' @noRd
error_parts <- function(law) {
  model <- law$model
  shape <- dim(law$se)
  state <- matrix(0, prod(shape), 0)
  if (any(law$variance > 0)) {
    # A channel has about 30 states.
    check_limit(30 * prod(shape) * shape[2], "values", "values", "Lower `n.ahead`.")
    state <- unless_failed(core_forecast_root(model, noise_covariance(model), law$values, shape[1]))
  }
  root <- noise_root(model)
  share <- drift_share(model)
  variance <- unless_failed(core_forecast_variance(model, root, share, shape[1], 1)) +
    rowSums(state^2) + rep(unname(model$sensor_sd)^2, each = shape[1])
  scale <- ifelse(variance > 0, law$se / sqrt(variance), 1)
  list(root = root, share = share, state = state, scale = scale)
}

#' The covariance between the channels' errors at each step
#'
#' With the response `g[s]` to the noise and its running sum `G[s]`, step `h` has
#' `sum(g[s] g[s]', s <= h) + share G[h] G[h]'`, plus the parts of the state and the sensors.
#'
#' @param law A result of `forecast_law()`.
#' @return An `n x n x steps` array.
#' @noRd
forecast_covariance <- function(law) {
  steps <- nrow(law$se)
  n <- ncol(law$se)
  check_limit(3 * steps * n^2, "values", "values", "Lower `n.ahead`.")
  parts <- error_parts(law)
  response <- shock_response(law$model, steps - 1, parts$root)
  sums <- running_sums(response)
  result <- array(0, c(n, n, steps), list(law$series$names, law$series$names, NULL))
  noise <- diag(unname(law$model$sensor_sd)^2, n)
  for (s in seq_len(steps)) {
    noise <- noise + tcrossprod(matrix(response[, , s], n))
    state <- parts$state[s + steps * (seq_len(n) - 1), , drop = FALSE]
    total <- noise + parts$share * tcrossprod(matrix(sums[, , s], n)) + tcrossprod(state)
    result[, , s] <- total * tcrossprod(parts$scale[s, ])
  }
  result
}

#' Simulated futures
#'
#' @param law A result of `forecast_law()`.
#' @param count Whole number of paths.
#' @param noise Numeric matrix of the system's noise, with a column for each channel and a row for
#'   each step within each path; or `NULL` to draw it.
#' @return A `steps x n x count` array.
#' @noRd
forecast_paths <- function(law, count, noise = NULL) {
  steps <- nrow(law$se)
  n <- ncol(law$se)
  check_limit(4 * steps * n * as.double(count), "values", "values", "Lower `n.ahead` or `paths`.")
  parts <- error_parts(law)
  drawn <- function(rows) standard_noise(rows, n) %*% t(parts$root)
  drifts <- sqrt(parts$share) * drawn(count)[rep(seq_len(count), each = steps), , drop = FALSE]
  pushes <- array((noise %||% drawn(steps * count)) + drifts, c(steps, count, n))
  errors <- unless_failed(core_noise_paths(law$model, aperm(pushes, c(1, 3, 2))))
  errors <- as.vector(errors) +
    as.vector(parts$state %*% standard_noise(ncol(parts$state), count)) +
    stats::rnorm(length(errors)) * rep(unname(law$model$sensor_sd), each = steps)
  # The error of `sigma` makes the law a t law. A path takes one quantile for all its channels.
  degrees <- rep_len(pmin(law$degrees, 1e12), n)
  spread <- sqrt(degrees / stats::qchisq(rep(stats::runif(count), each = n), degrees))
  paths <- as.vector(law$pred) + errors * as.vector(parts$scale) * rep(spread, each = steps)
  array(paths, c(steps, n, count), list(NULL, law$series$names, NULL))
}
