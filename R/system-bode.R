#' The frequency response to the inputs
#'
#' An input `cos(omega * s)` gives each channel a wave whose size and phase are the modulus and
#' argument of
#' \deqn{G(z) = \Big(\mathrm{diag}((1 - z)^\alpha) - \sum_k A_k z^k\Big)^{-1} \sum_d B_d z^d, \quad
#'   z = e^{-i \omega}.}{G(z) = solve(diag((1 - z)^alpha) - sum_k A_k z^k, sum_d B_d z^d),
#'   z = exp(-i omega).}
#' The steady gain is `G(1)`: how far a unit step in an input moves a stable system in the end. With
#' a fractional order that end can lie far beyond the record, so compare the step response,
#' `folti_response(model, shock = "input", cumulative = TRUE)`.
#'
#' For a fit, the bands come from draws of the model, as in [folti_response()].
#'
#' @param model A model from [folti()], or a fit, with inputs.
#' @param frequency Numeric vector of positive frequencies up to half the sampling rate, or `NULL`
#'   for 200 on a log scale. They are in cycles per unit of a fit's time, and otherwise per row.
#' @inheritParams folti_response
#' @param x A result of `folti_bode()`.
#' @param channels,inputs Character or numeric vectors, or `NULL` for the first four.
#' @return A list of class `folti_bode`, with the `frequency` and its `unit`.
#'
#'   * `response`: the complex array of channel by input by frequency.
#'   * `magnitude`, `phase`: its modulus in decibels, and its argument in degrees, without jumps
#'     of 360.
#'   * `gain`: the steady gains, channel by input. They are infinite if the system integrates.
#'   * `lower`, `upper`: for a fit, lists of the bands of `magnitude`, `phase` and `gain`.
#' @seealso [fogs_plants]
#' @examples
#' bode <- folti_bode(folti(0.6, -0.1, B = 0.5, input_lag = 2))
#' bode
#' plot(bode)
#' @export
folti_bode <- function(model, frequency = NULL, level = 0.95, draws = 200) {
  model <- check_object(model, "model")
  require_inputs(model)
  level <- check_level(level)
  scale <- frequency_scale(sample_series(model))
  lowest <- 1 / max(model[["rows"]] %||% 1000, 20)
  frequency <- frequency %||% (scale$rate / 2 * (2 * lowest)^seq(1, 0, length.out = 200))
  frequency <- check_numbers(frequency, "frequency", 0, scale$rate / 2, NULL)
  size <- length(model$alpha) * term_count(model) * length(frequency)
  check_limit(4 * size, "values", "values", "Give fewer `frequency`.")
  draws <- check_draws(model, draws, level, 2 * size)
  omega <- 2 * pi * frequency / scale$rate
  response <- input_transfer(model, omega)
  decibels <- function(values) 20 * log10(Mod(values))
  result <- list(
    frequency = frequency, unit = scale$unit, response = response, magnitude = decibels(response),
    phase = unwrapped_phase(response, omega, model), gain = steady_gain(model), level = level
  )
  if (draws > 0) {
    systems <- draw_models(model, draws)
    bands <- drawn_bands(systems, function(system) {
      drawn <- input_transfer(system, omega)
      c(decibels(drawn), result$phase + Arg(drawn * Conj(response)) * 180 / pi)
    }, level)
    bands <- cbind(bands$lower, bands$upper)
    ends <- list(
      magnitude = bands[seq_along(response), , drop = FALSE],
      phase = bands[-seq_along(response), , drop = FALSE],
      gain = gain_interval(model, systems, level)
    )
    result[c("lower", "upper")] <- lapply(1:2, function(k) {
      Map(function(shape, values) replace(shape, TRUE, values[, k]), result[names(ends)], ends)
    })
  }
  structure(result, class = "folti_bode")
}

#' Refuse a model without inputs
#'
#' @param model A checked model or fit.
#' @noRd
require_inputs <- function(model) {
  if (is.null(model$B)) {
    abort("inputs", "The model has no inputs. Fit it with `xreg`, or give folti() a `B`.")
  }
}

#' The transfer function from the inputs
#'
#' @param model A checked model or fit with inputs.
#' @param omega Numeric vector of frequencies in radians a row, from 0.
#' @return A complex array of channel by input by frequency.
#' @noRd
input_transfer <- function(model, omega) {
  terms <- model_terms(model)
  n <- length(model$alpha)
  found <- unless_failed(core_input_transfer(model, replace(omega, omega == 0, 1)))
  parts <- matrix(complex(real = found$real, imaginary = -found$imaginary), ncol = length(omega)) *
    exp(-1i * outer(rep(terms$delay, each = n), omega))
  parts <- aperm(array(parts, c(n, length(terms$delay), length(omega))), c(1, 3, 2))
  sums <- sum_by_input(matrix(parts, ncol = length(terms$delay)), terms)
  response <- aperm(array(sums, c(n, length(omega), ncol(sums))), c(1, 3, 2))
  if (any(omega == 0)) response[, , omega == 0] <- steady_gain(model)
  structure(response, dimnames = list(channel_labels(model), input_labels(model), NULL))
}

#' The phase of a response, without jumps
#'
#' The first delay turns the phase too fast to follow on a coarse grid, so it is added afterwards.
#'
#' @param response A result of `input_transfer()`.
#' @param omega,model Its arguments.
#' @return An array like `response`, in degrees.
#' @noRd
unwrapped_phase <- function(response, omega, model) {
  first <- model_terms(model)$delay[seq_len(ncol(response))]
  lag <- outer(rep(first, each = nrow(response)), omega)
  rising <- order(omega)
  phase <- Arg(matrix(response, ncol = length(omega)) * exp(1i * lag))
  for (k in seq_len(nrow(phase))) {
    turns <- round(diff(phase[k, rising]) / (2 * pi))
    phase[k, rising] <- phase[k, rising] - 2 * pi * cumsum(c(0, replace(turns, is.na(turns), 0)))
  }
  array((phase - lag) * 180 / pi, dim(response), dimnames(response))
}

#' The matrix M of the steady state, M x = drift + B u
#'
#' @param model A checked model or fit.
#' @return The `n x n` matrix `diag(alpha == 0) - sum_k A_k`. It holds for orders from 0.
#' @noRd
steady_matrix <- function(model) {
  n <- length(model$alpha)
  diag(as.double(model$alpha == 0), n) - matrix(rowSums(matrix(c(model$A, model$A_lags), n^2)), n)
}

#' On which side of z = 1 does a model's nearest real root lie?
#'
#' @param model A checked model or fit.
#' @return -1 if an odd number of real roots makes it unstable, and otherwise 1.
#' @noRd
steady_side <- function(model) {
  moves <- model$alpha >= 0
  determinant(steady_matrix(model)[moves, moves, drop = FALSE])$sign
}

#' The steady gains
#'
#' @param model A checked model or fit with inputs.
#' @return A matrix of channel by input. A channel of negative order returns to its mean. A singular
#'   system has an infinite gain where a slight leak leaves a huge one.
#' @noRd
steady_gain <- function(model) {
  terms <- model_terms(model)
  gain <- sum_by_input(terms$gain, terms)
  moves <- model$alpha >= 0
  gain[!moves, ] <- 0
  if (any(moves)) {
    holding <- steady_matrix(model)[moves, moves, drop = FALSE]
    with_leak <- function(leak) {
      solve(holding + diag(leak, sum(moves)), gain[moves, , drop = FALSE], tol = 0)
    }
    gain[moves, ] <- value_or_null(with_leak(0)) %||% {
      near <- with_leak(constants$steady_leak)
      ifelse(abs(near) > 1.5 * abs(with_leak(2 * constants$steady_leak)), sign(near) * Inf, near)
    }
  }
  structure(gain, dimnames = list(channel_labels(model), input_labels(model)))
}

#' Intervals of the steady gains
#'
#' A draw whose root has passed through z = 1 has gone through an infinite gain, and counts as that.
#'
#' @param fit A checked fit with inputs.
#' @param systems A result of `draw_models()`.
#' @param level Number between 0 and 1.
#' @return A matrix of the lower and upper ends, with a row for each channel and input.
#' @noRd
gain_interval <- function(fit, systems, level) {
  own <- steady_side(fit)
  gains <- do.call(cbind, lapply(systems, function(system) {
    gain <- c(steady_gain(system))
    if (steady_side(system) == own) gain else ifelse(gain == 0, 0, -sign(gain) * Inf)
  }))
  t(apply(gains, 1, stats::quantile, (1 + c(-1, 1) * level) / 2, names = FALSE, type = 1))
}

#' @rdname folti_bode
#' @export
print.folti_bode <- function(x, ...) {
  say("Steady gains, and magnitudes in decibels by frequency in ", x$unit)
  shown <- unique(round(seq(1, length(x$frequency), length.out = 4)))
  table <- matrix(format_value(c(x$gain, x$magnitude[, , shown])), length(x$gain))
  colnames(table) <- c("gain", format_value(x$frequency[shown]))
  print_rows(table, pair_labels(x$gain), 16)
  invisible(x)
}

#' Names for the elements of a matrix of channel by input
#'
#' @param gain Such a matrix, with names.
#' @return A character vector.
#' @noRd
pair_labels <- function(gain) {
  paste(short_labels(colnames(gain), 13)[col(gain)], "->", short_labels(rownames(gain), 13))
}

#' @rdname folti_bode
#' @export
plot.folti_bode <- function(x, channels = NULL, inputs = NULL, ...) {
  to <- shown_channels(channels, rownames(x$gain))
  from <- shown_channels(inputs, colnames(x$gain), "inputs")
  at <- order(x$frequency)[sort(x$frequency) > 0]
  if (length(at) == 0) abort("argument", "A Bode plot needs a `frequency` above 0.")
  labels <- c(magnitude = "Magnitude (dB)", phase = "Phase (degrees)")
  panels <- Map(function(part, j) {
    by_channel <- function(values) {
      names <- list(rownames(x$gain)[to], NULL)
      if (!is.null(values)) t(matrix(values[to, j, at], length(to), dimnames = names))
    }
    curves <- column_curves(
      x$frequency[at], by_channel(x[[part]]), by_channel(x$lower[[part]]),
      by_channel(x$upper[[part]])
    )
    title <- if (part == "magnitude") paste("From", short_labels(colnames(x$gain)[j])) else ""
    curve_panel(curves, title, frequency_label(x$unit), labels[[part]], log = "x")
  }, rep(names(labels), each = length(from)), from)
  draw_panels(laid_out(panels, length(from)))
  invisible(x)
}
