# The distribution of a forecast's errors: their variance, their covariance between channels, and
# draws.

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
  weight <- pmin(pmax((seq_len(steps) - 1) / (constants$nearby_horizon * mean(count)) - 1, 0), 1)
  if (weight[steps] > 0 && has_nearby_models(model)) {
    wider <- nearby_variance(model, from$future, variance, threads) + measured
    variance <- variance + weight * pmax(wider - variance, 0)
  }
  list(se = sqrt(variance), degrees = pmax(count - parameters, 1))
}

#' The variance of the error in a fit's drift, as a share of its noise's
#'
#' The mean of `N` values has the variance `1 / N`, and the end of a line fitted to them has
#' `4 / N`. A short record's trend is the mean of its steps, but its error is larger than `1 / N`,
#' since the trend was kept only because it looked large.
#'
#' @param model A checked model or fit.
#' @return A number; 0 if the drift is known.
#' @noRd
drift_share <- function(model) {
  if (!inherits(model, "folti_fit") || !model$control$include_mean) {
    return(0)
  }
  factor <- if (is_short_record(model)) constants$chosen_trend else 1 + 3 * any(model$trend != 0)
  factor / mean(model$channels$equations)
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
  forcing <- array((noise %||% drawn(steps * count)) + drifts, c(steps, count, n))
  errors <- unless_failed(core_noise_paths(law$model, aperm(forcing, c(1, 3, 2))))
  errors <- as.vector(errors) +
    as.vector(parts$state %*% standard_noise(ncol(parts$state), count)) +
    stats::rnorm(length(errors)) * rep(unname(law$model$sensor_sd), each = steps)
  # The error of `sigma` gives a t distribution. All channels of a path share one chi-squared draw.
  degrees <- rep_len(pmin(law$degrees, 1e12), n)
  stretch <- sqrt(degrees / stats::qchisq(rep(stats::runif(count), each = n), degrees))
  paths <- as.vector(law$pred) + errors * as.vector(parts$scale) * rep(stretch, each = steps)
  array(paths, c(steps, n, count), list(NULL, law$series$names, NULL))
}
