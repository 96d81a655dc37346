#' A finite state-space form
#'
#' The far coefficients of the fractional difference are approximated by a sum of decaying
#' exponentials, each of which is one more state. This gives an ordinary linear system for
#' Kalman-filter and control packages:
#'
#'     state[s + 1] = F state[s] + G u[s + 1 - input_lag] + t(C) drift + H eta[s]
#'     y[s] = mean + C state[s] + sensor noise
#'
#' The first `n` states are `x - mean`. ARMA noise has states of its own; without it, `H` is `t(C)`.
#' The form's `input_lag` is 0 if an input acts without delay, and otherwise 1. Longer delays are
#' the last states, which hold each input's past values, newest first. From rest, those start at the
#' model's `input_start`, and the others at zero. A trend, shift or cycles are left out.
#'
#' @param model A model from [folti()], or a fit, with orders above -1.
#' @param horizon Number of steps, up to 1e10, over which the form must be accurate.
#' @param tolerance Number from 1e-12 to 0.01. The number of states grows with `log(1 / tolerance)`
#'   and `log(horizon)`.
#' @param x A result of `folti_state_space()`.
#' @param ... Not used.
#' @return A list of class `folti_state_space`: the matrices `F`, `G` (or `NULL`), `H` and `C`; the
#'   covariances `Q` of `eta` and `R` of the sensor noise; `mean`, `drift` and `input_lag`; the
#'   states at rest, `start`; and `error`. That is, for each channel, the sum of the absolute errors
#'   in those coefficients, up to the horizon. So the form's one-step prediction is within `error`
#'   times the largest `abs(x - mean)` of the model's. Past lag 2,000 the sum is taken over bins 1%
#'   wide, each at its larger end.
#' @examples
#' form <- folti_state_space(folti(0.4, -0.2), horizon = 1000)
#' form
#' max(Mod(eigen(form$F)$values))
#' @export
folti_state_space <- function(model, horizon = 10000, tolerance = 1e-6) {
  model <- check_model(model)
  horizon <- check_numbers(horizon, "horizon", 1, limits$stream_rows)
  tolerance <- check_numbers(tolerance, "tolerance", 1e-12, 0.01)
  state_space(model, horizon, tolerance, min(1L, input_terms_of(model)$delay))
}

#' `folti_state_space()` with checked arguments
#'
#' @param model,horizon,tolerance As there.
#' @param input_lag 0 or 1, and no more than any of the model's delays.
#' @return As there.
#' @noRd
state_space <- function(model, horizon, tolerance, input_lag) {
  check_numbers(model$alpha, "model$alpha", -0.999, 2, NULL)
  n <- length(model$alpha)
  form <- unless_failed(core_state_space(model, horizon, tolerance))
  own <- length(form$loading)
  terms <- input_terms_of(model)
  waits <- vapply(split(terms$delay - input_lag, terms$input), max, 0)
  size <- own + sum(waits)
  copies <- if (is.null(model$B)) 1.2 else 3.2
  values <- size * (copies * size + 4 * n)
  check_memory(values, "Raise `tolerance`, lower `horizon`, or take fewer channels.")
  place <- state_places(form$first)
  transition <- matrix(0, size, size)
  cells <- place[form$elements[, 1]] + size * (place[form$elements[, 2]] - 1)
  transition[sort(unique(cells))] <- rowsum(form$elements[, 3], cells)
  loading <- matrix(0, size, n)
  loading[cbind(place, findInterval(seq_len(own), form$first))] <- form$loading
  entry <- diag(1, size, n)
  gain <- NULL
  if (!is.null(model$B)) {
    # In cbind(F, G), input k moves from its column of G along a shift register of its past values.
    both <- cbind(transition, matrix(0, size, length(waits)))
    for (k in seq_along(waits)) {
      path <- c(size + k, own + sum(waits[seq_len(k - 1)]) + seq_len(waits[k]))
      both[cbind(path[-1], path[-length(path)])] <- 1
      mine <- terms$input == k
      both[seq_len(n), path[1 + terms$delay[mine] - input_lag]] <- terms$gain[, mine]
    }
    transition <- both[, seq_len(size), drop = FALSE]
    gain <- `colnames<-`(both[, -seq_len(size), drop = FALSE], colnames(model$B))
  }
  kernels <- lapply(model$alpha, core_short_kernel, horizon, tolerance)
  error <- mapply(kernel_error, model$alpha, kernels, horizon)
  structure(list(
    F = transition, G = gain, H = loading, C = t(entry),
    Q = noise_covariance(model), R = diag(unname(model$sensor_sd)^2, n), mean = model$mean,
    drift = model$drift, input_lag = input_lag,
    start = c(numeric(own), if (!is.null(gain)) rep(start_inputs(model), waits)),
    error = stats::setNames(error, channel_labels(model)), horizon = horizon
  ), class = "folti_state_space")
}

#' Where the core's states stand in the form
#'
#' The core keeps each channel's states together. The form puts each channel's first state in front.
#'
#' @param first Numeric vector: the core's position of each channel's first state, and of the end.
#' @return An integer vector with a position for each of the core's states.
#' @noRd
state_places <- function(first) {
  values <- first[-length(first)]
  order(c(values, seq_len(max(first) - 1)[-values]))
}

#' The sum of a kernel's absolute errors
#'
#' @param alpha Number, the order.
#' @param kernel A result of `core_short_kernel()`.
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
  powers <- exp(outer(lags - length(kernel$exact), log(kernel$ratios)))
  error <- abs(powers %*% kernel$weights - truth)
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
  check_limit(
    nrow(x$F), "regulated", "states to plot", "Raise `tolerance`, or take fewer channels."
  )
  poles <- as.complex(eigen(x$F, only.values = TRUE)$values)
  circle <- exp(2i * pi * seq(0, 1, length.out = 200))
  panel <- curve_panel(list(
    new_curve(Re(circle), Im(circle), colour = plot_colours$guide),
    new_curve(Re(poles), Im(poles), type = "p")
  ), "Poles, and the unit circle", "Real part", "Imaginary part")
  draw_panels(list(c(panel, square = TRUE)))
  invisible(x)
}
