#' The frequency response to the inputs
#'
#' An input `cos(omega * s)` gives each channel a wave whose size and phase are the modulus and
#' argument of
#' \deqn{G(z) = \Big(\mathrm{diag}((1 - z)^\alpha) - \sum_k A_k z^k\Big)^{-1} \sum_d B_d z^d, \quad
#'   z = e^{-i \omega}.}{G(z) = solve(diag((1 - z)^alpha) - sum_k A_k z^k, sum_d B_d z^d),
#'   z = exp(-i omega).}
#' The steady gain is `G(1)`: how far a unit step in an input moves a stable system in the end. With
#' a fractional order the system may take far longer than the record to get there, so look at the
#' step response too: `folti_response(model, shock = "input", cumulative = TRUE)`.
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
  size <- length(model$alpha) * input_term_count(model) * length(frequency)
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

#' The transfer function from the inputs
#'
#' @param model A checked model or fit with inputs.
#' @param omega Numeric vector of frequencies in radians a row, from 0.
#' @return A complex array of channel by input by frequency.
#' @noRd
input_transfer <- function(model, omega) {
  terms <- input_terms_of(model)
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
  first <- input_terms_of(model)$delay[seq_len(ncol(response))]
  lag <- outer(rep(first, each = nrow(response)), omega)
  rising <- order(omega)
  phase <- Arg(matrix(response, ncol = length(omega)) * exp(1i * lag))
  for (k in seq_len(nrow(phase))) {
    turns <- round(diff(phase[k, rising]) / (2 * pi))
    phase[k, rising] <- phase[k, rising] - 2 * pi * cumsum(c(0, replace(turns, is.na(turns), 0)))
  }
  array((phase - lag) * 180 / pi, dim(response), dimnames(response))
}

#' @rdname folti_bode
#' @export
print.folti_bode <- function(x, ...) {
  say("Steady gains, and magnitudes in decibels by frequency in ", x$unit)
  shown <- unique(round(seq(1, length(x$frequency), length.out = 4)))
  table <- matrix(format_value(c(x$gain, x$magnitude[, , shown])), length(x$gain))
  colnames(table) <- c("gain", format_value(x$frequency[shown]))
  print_rows(table, arrow_labels(colnames(x$gain)[col(x$gain)], rownames(x$gain)), 16)
  invisible(x)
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
