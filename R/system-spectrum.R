#' The spectrum and coherence of a model, over those of its data
#'
#' The spectrum of the part that the noise drives, with the sensor noise. It is scaled as in
#' [spec.pgram()] for one row per unit of time; the plot shows one-sided densities per unit of its
#' axis instead.
#'
#' A fit adds the spectrum of its data, less the fit's trend, shift, cycles and spikes, and less the
#' response to any inputs. That is Welch's average over half-overlapping Hann-tapered segments of an
#' eighth of the length, and at most 2,048 rows. Of long data it takes 200 evenly spaced segments.
#' Missing values are interpolated linearly. The plot also averages neighbouring frequencies, and
#' adds a 95% ribbon.
#'
#' @param model A model from [folti()], or a fit.
#' @param frequency Numeric vector in cycles per row, above 0 and at most 0.5, or `NULL` for 200 on
#'   a logarithmic scale.
#' @param hz The same in cycles per unit of the data's time, so in Hz for [read_edf()]. Give at most
#'   one of the two. `print()` and `plot()` show this unit.
#' @param x A result of `folti_spectrum()`.
#' @param channels Character or numeric vector, or `NULL` for the first four. The plot shows their
#'   spectra, and the coherence of the first with each of the others.
#' @param ... Not used.
#' @return A list of class `folti_spectrum`: `frequency` and `hz`; `spectrum`, with a column for
#'   each channel; the squared `coherence` and the complex `cross` spectrum, both
#'   `n x n x frequencies`; `data`, a list of the same for the data with the number of `segments`,
#'   or `NULL`; the `unit` of `hz`; and the `band` of a fit that has one.
#' @examples
#' plot(folti_spectrum(fogs_fit(cbind(mdeaths, fdeaths), lags = 3)))
#' @export
folti_spectrum <- function(model, frequency = NULL, hz = NULL) {
  model <- check_object(model, "model")
  scale <- frequency_scale(sample_series(model))
  if (!is.null(hz)) {
    if (!is.null(frequency)) abort("argument", "Give `frequency` or `hz`, and not both.")
    hz <- check_numbers(check_frequencies(hz, "hz", scale), "hz", 1e-100 * scale$rate, Inf, NULL)
    frequency <- hz / scale$rate
  }
  frequency <- check_numbers(
    frequency %||% log_frequencies(model, 200), "frequency", 1e-100, 0.5, NULL
  )
  labels <- channel_labels(model)
  check_memory(
    5 * length(labels)^2 * length(frequency),
    "Give fewer `frequency`. For the spectra alone, use plot(model, \"spectrum\")."
  )
  result <- spectral_summary(
    unless_failed(core_spectrum(model, noise_root(model), 2 * pi * frequency, check_threads())),
    frequency, labels
  )
  result["data"] <- list(if (!is.null(fit_data(model))) data_spectrum(model))
  result$hz <- result$frequency * scale$rate
  if (!is.null(result$data)) result$data$hz <- result$data$frequency * scale$rate
  result$unit <- scale$unit
  if (has_band(model)) result$band <- model$band
  structure(result, class = "folti_spectrum")
}

#' Spectra and coherences from cross spectra
#'
#' @param cross Complex vector of `n x n` matrices, one for each frequency.
#' @param frequency Numeric vector.
#' @param labels Character vector of the channels' names.
#' @return A list of `frequency`, `spectrum`, `coherence` and `cross`.
#' @noRd
spectral_summary <- function(cross, frequency, labels) {
  n <- length(labels)
  attributes(cross) <- list(dim = c(n, n, length(frequency)), dimnames = list(labels, labels, NULL))
  own <- outer(n^2 * (seq_along(frequency) - 1), seq(1, n^2, n + 1), "+")
  power <- matrix(Re(cross[c(own)]), ncol = n, dimnames = list(NULL, labels))
  coherence <- Mod(cross)
  for (k in seq_along(frequency)) {
    coherence[, , k] <- (coherence[, , k] / tcrossprod(sqrt(power[k, ])))^2
  }
  list(frequency = frequency, spectrum = power, coherence = coherence, cross = cross)
}

#' @rdname folti_spectrum
#' @export
print.folti_spectrum <- function(x, ...) {
  say("Spectra of ", counted(ncol(x$spectrum), "channel"), ", by frequency in ", x$unit)
  shown <- unique(round(seq(1, length(x$frequency), length.out = 5)))
  table <- matrix(format_value(t(x$spectrum[shown, , drop = FALSE])), ncol = length(shown))
  colnames(table) <- format_value(x$hz[shown])
  print_rows(table, colnames(x$spectrum), 16)
  invisible(x)
}

#' @rdname folti_spectrum
#' @export
plot.folti_spectrum <- function(x, channels = NULL, ...) {
  draw_panels(cross_spectrum_panels(x, channels))
  invisible(x)
}
