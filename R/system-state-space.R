#' A finite state-space form
#'
#' The memory's tail is a sum of exponentials, each of which is one more state. This gives an
#' ordinary linear system for Kalman-filter and control packages:
#'
#'     state[s + 1] = F state[s] + G u[s + 1 - input_lag] + H (drift + noise[s])
#'     x[s] = mean + C state[s]
#'
#' The first `n` states are `x - mean`. From rest, all the others start at zero.
#'
#' @param model A model from [folti()], or a fit, with orders above -1.
#' @param horizon Number of steps, up to 1e10, over which the form must be accurate.
#' @param tolerance Number from 1e-12 to 0.01. The states grow with its logarithm and the horizon's.
#' @param x A result of `folti_state_space()`.
#' @param ... Not used.
#' @return A list of class `folti_state_space`: the matrices `F`, `G` (or `NULL`), `H` and `C`; the
#'   noise covariance `Q`; `mean`, `drift` and `input_lag`; and `error`. That is, for each channel,
#'   the sum of the kernel's absolute errors up to the horizon. So the form's one-step prediction is
#'   within `error` times the largest `abs(x - mean)` of the model's. Past lag 2,000 the sum is
#'   taken over bins 1% wide, each at its larger end.
#' @examples
#' form <- folti_state_space(folti(0.4, -0.2), horizon = 1000)
#' form
#' max(Mod(eigen(form$F)$values))
#' @export
folti_state_space <- function(model, horizon = 10000, tolerance = 1e-6) {
  model <- check_model(model)
  horizon <- check_numbers(horizon, "horizon", 1, limits$stream_rows)
  tolerance <- check_numbers(tolerance, "tolerance", 1e-12, 0.01)
  check_numbers(model$alpha, "model$alpha", -0.999, 2, NULL)
  n <- length(model$alpha)
  kernels <- lapply(model$alpha, core_memory_modes, horizon, tolerance)
  exact <- length(kernels[[1]]$exact) - 1
  rates <- if (any(model$alpha %% 1 != 0)) kernels[[1]]$rates else numeric()
  lags <- max(lag_count(model), if (length(rates) > 0) exact else model$alpha)
  size <- n * (lags + length(rates))
  check_limit(size^2, "values", "values", "Raise `tolerance`, or take fewer channels.")

  # Block k holds z[s + 1 - k]; then, for each rate, the sum of exp(-rate j) z[s - exact - j].
  block <- function(k) n * (k - 1) + seq_len(n)
  transition <- matrix(0, size, size)
  transition[block(1), seq_len(n * lag_count(model))] <- c(model$A, model$A_lags)
  add <- function(to, from, values) {
    cells <- cbind(block(to), block(from))
    transition[cells] <<- transition[cells] + values
  }
  terms <- function(part, k) vapply(kernels, function(kernel) kernel[[part]][k], 0)
  for (k in seq_len(min(lags, exact))) add(1, k, -terms("exact", k + 1))
  for (k in seq_len(lags - 1)) add(k + 1, k, 1)
  for (r in seq_along(rates)) {
    add(1, lags + r, -exp(-rates[r] * (exact + 1)) * terms("weights", r))
    add(lags + r, lags + r, exp(-rates[r]))
    add(lags + r, exact, 1)
  }
  entry <- diag(1, size, n)
  error <- mapply(kernel_error, model$alpha, kernels, horizon)
  structure(list(
    F = transition, G = if (!is.null(model$B)) entry %*% model$B, H = entry, C = t(entry),
    Q = noise_covariance(model), mean = model$mean, drift = model$drift,
    input_lag = model$input_lag,
    error = stats::setNames(error, channel_labels(model)), horizon = horizon
  ), class = "folti_state_space")
}

#' The sum of a kernel's absolute errors
#'
#' @param alpha Number, the order.
#' @param kernel A result of `core_memory_modes()`.
#' @param horizon Number, the last lag.
#' @return A number.
#' @noRd
kernel_error <- function(alpha, kernel, horizon) {
  near <- 2000
  lags <- c(
    length(kernel$exact):near, if (horizon > near) near * 1.01^(1:log(1.03 * horizon / near, 1.01))
  )
  psi <- core_coefficients(alpha, near + 1)
  # Gamma(j - alpha) / Gamma(j + 1), to order j^-4.
  shape <- function(j) {
    centre <- j - alpha / 2
    centre^(-1 - alpha) * (1 + alpha * (alpha + 1) * (alpha + 2) / (24 * centre^2))
  }
  truth <- c(psi[lags[lags <= near] + 1], psi[near + 1] * shape(lags[lags > near]) / shape(near))
  error <- abs(exp(-outer(lags, kernel$rates)) %*% kernel$weights - truth)
  previous <- c(lags[1] - 1, lags[-length(lags)])
  bins <- ifelse(lags > near, pmax(error, c(0, error[-length(error)])), error)
  sum((bins * (lags - previous))[previous < horizon])
}

#' @rdname folti_state_space
#' @export
print.folti_state_space <- function(x, ...) {
  say(
    "A state-space form with ", counted(nrow(x$F), "state"), " for ", counted(ncol(x$H), "channel"),
    ". Kernel error at most ", format_value(max(x$error), 2), " up to ", counted(x$horizon, "step"),
    "."
  )
  invisible(x)
}

#' @rdname folti_state_space
#' @export
plot.folti_state_space <- function(x, ...) {
  poles <- as.complex(eigen(x$F, only.values = TRUE)$values)
  circle <- exp(2i * pi * seq(0, 1, length.out = 200))
  with_panels(1, {
    plot(c(circle, poles), type = "n", asp = 1, xlab = "Real", ylab = "Imaginary", main = "Poles")
    graphics::lines(circle, col = "grey60")
    graphics::points(poles, pch = 4, col = line_colours(1))
  })
  invisible(x)
}
