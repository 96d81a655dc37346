# What the error of a fit's orders and own first lags adds to its forecasts far ahead. Near a unit
# root that is far from linear in the error, so it is averaged over nearby models, which are drawn
# on a grid from the sampling distribution of those estimates.

#' Can nearby models describe the error of this fit?
#'
#' @param fit A checked fit.
#' @return A flag: it has `refine = TRUE` and data, and the user has not edited it.
#' @noRd
has_nearby_models <- function(fit) {
  fit$control$refine && !is.null(fit_data(fit)) && !is_edited(with_cache(fit))
}

#' The mean squared error of a fit's forecasts, if one of the nearby models is true
#'
#' Each nearby model gets its own least-squares drift, and forecasts from the fit's smoothed states.
#' Its mean squared error is its forecast variance, plus the squared distance of its forecast from
#' the fit's.
#'
#' @param fit A checked fit with data.
#' @param future A result of `future_inputs()`.
#' @param variance Numeric `steps x n` matrix, the variance under the fit itself.
#' @param threads Whole number.
#' @return A matrix like `variance`.
#' @noRd
nearby_variance <- function(fit, future, variance, threads) {
  last <- length(fit$data)
  own <- trial_system(fit, model_data(fit), last)
  inputs <- own$inputs
  future <- forecast_inputs(fit, fit$inputs[[last]], future)$future
  covariance <- noise_covariance(fit)
  states <- own$values
  if (any(fit$sensor_sd > 0)) {
    states <- unless_failed(core_smooth(own$model, covariance, states, inputs))$mean
  }
  system <- replace(bare_model(own$model), "sensor_sd", list(0 * fit$sensor_sd))
  white <- function(model) replace(model, c("ar", "ma"), list(NULL))
  errors <- function(model) {
    found <- unless_failed(core_one_step(model, covariance, states, inputs, TRUE, FALSE, threads))
    found[-seq_len(fit$lags + 1), , drop = FALSE]
  }
  share <- drift_share(fit)
  usual <- errors(white(system))
  continued <- function(model) {
    model <- white(model)
    if (share > 0) model$drift <- model$drift + colMeans(errors(model) - usual, na.rm = TRUE)
    unless_failed(core_forecast(model, covariance, states, inputs, future, TRUE, threads))$mean
  }
  centre <- unless_refused(continued(system))
  if (is.null(centre)) {
    return(variance)
  }
  noise <- nearby_noise(system, share, nrow(future), threads)
  models <- nearby_models(fit, system, errors)
  total <- 0
  for (model in models) {
    squares <- unless_refused(noise(model) + (continued(model) - centre)^2)
    total <- total + pmin(constants$most_nearby_variance * variance, squares %||% Inf, na.rm = TRUE)
  }
  total / length(models)
}

#' The variance that the noise gives to forecasts, as a function of a model near this one
#'
#' The exact variance needs one impulse response for each channel's noise. For many channels, the
#' shocks are therefore summed in a few groups, with irregular signs so that cross terms tend to
#' cancel. The relative error of that is about the same in all nearby models, so it is measured in
#' this one and divided out.
#'
#' @param model A model.
#' @param share,steps,threads As in `core_forecast_variance()`.
#' @param groups Whole number.
#' @return A function from a model to a `steps x n` matrix.
#' @noRd
nearby_noise <- function(model, share, steps, threads, groups = constants$nearby_sources) {
  variance <- function(model, root) {
    unless_failed(core_forecast_variance(model, root, share, steps, threads))
  }
  root <- noise_root(model)
  correction <- 1
  if (ncol(root) > 2 * groups) {
    exact <- variance(model, root)
    source <- seq_len(ncol(root))
    root <- t(rowsum(t(root) * sign(sin(source^2)), source %% groups))
    correction <- exact / pmax(variance(model, root), 1e-300)
  }
  function(nearby) correction * variance(nearby, root)
}

#' Equally likely models around a fit
#'
#' They lie on a grid of normal scores of each channel's order and `A[i, i]`. A model grows visibly
#' within `N` rows if `A[i, i]`, or for a coupled channel an eigenvalue of `A`, exceeds `N^-alpha`.
#' So `A[i, i]` is not raised beyond that point.
#'
#' @param fit A checked fit.
#' @param system Its model, without sensor noise.
#' @param errors Function from a model to its one-step errors, with a column for each channel.
#' @return A list of models.
#' @noRd
nearby_models <- function(fit, system, errors) {
  n <- length(fit$alpha)
  own <- diag(fit$A)
  count <- fit$channels$equations
  moved <- function(alpha, lag) {
    replace(system, c("alpha", "A"), list(alpha, system$A + diag(lag - own, n)))
  }
  step <- constants$order_step
  usual <- errors(system)
  slopes <- lapply(list(moved(fit$alpha + step, own), moved(fit$alpha, own + step)), errors)
  free <- cbind(is_estimated(fit), own != 0) & fit$sigma > 0
  # For each channel, a root of (J'J + I / deviation^2)^-1, where J holds the derivatives of its
  # standardised errors in the order and in A[i, i].
  roots <- vapply(seq_len(n), function(i) {
    change <- stats::na.omit(cbind(slopes[[1]][, i], slopes[[2]][, i]) - usual[, i])
    change <- scale(change / (step * fit$sigma[i]), fit$control$include_mean, FALSE)
    change[, !free[i, ]] <- 0
    information <- crossprod(change) * count[i] / max(nrow(change), 1)
    free[i, ] * backsolve(chol(information + diag(constants$nearby_deviation^-2, 2)), diag(2))
  }, diag(2))
  scores <- stats::qnorm((seq_len(constants$nearby_points) - 0.5) / constants$nearby_points)
  scores <- scores / sqrt(mean(scores^2))
  bias <- constants$nearby_bias * first_lag_bias(fit)
  coupled <- rowSums(fit$A != 0) > (own != 0)
  slowest <- ifelse(coupled, max(Re(eigen(fit$A, only.values = TRUE)$values)), own)
  Map(function(first, second) {
    change <- matrix(first * roots[, 1, ] + second * roots[, 2, ], 2)
    alpha <- pmin(pmax(fit$alpha + change[1, ], -0.9), 2)
    room <- pmax(pmax(count, 1)^-pmax(alpha, 0) - slowest, 0)
    moved(alpha, own + pmin(change[2, ] - bias, room))
  }, rep(scores, length(scores)), rep(scores, each = length(scores)))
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
