#' The spectrum and coherence of a model, over those of its data
#'
#' The spectrum of the part that the noise drives, with the sensor noise. It is scaled as in
#' [spec.pgram()] for one row per unit of time; the plot shows one-sided densities per unit of its
#' axis instead.
#'
#' A fit adds the spectrum of its data, less the fit's trend, shift, cycles and spikes, and less the
#' response to any inputs. That is Welch's average over half-overlapping Hann-tapered segments of an
#' eighth of the length, and at most 2,048 rows. Of long data it takes 200 evenly spaced segments.
#' Missing values are bridged by lines. The plot also averages neighbouring frequencies, and adds a
#' 95% ribbon.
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

#' Frequencies on a logarithmic scale, down to those that a model's data can show
#'
#' @param model A checked model or fit.
#' @param count Whole number.
#' @return A rising numeric vector, in cycles per row.
#' @noRd
log_frequencies <- function(model, count) {
  lowest <- min(max(4 / max(model$rows %||% Inf), 1 / 2048), 0.1)
  0.5 * (2 * lowest)^seq(1, 0, length.out = count)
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

#' Welch's estimate of the cross spectra of a fit's data
#'
#' @param fit A checked fit with data.
#' @return As `spectral_summary()`, with the number of `segments`; or `NULL` for too few rows.
#' @noRd
data_spectrum <- function(fit) {
  n <- length(fit$alpha)
  longest <- max(min(constants$welch_rows, 2e7 / n^2), constants$least_welch_rows)
  welch <- welch_transforms(noise_driven_values(fit), constants$welch_parts, longest)
  if (is.null(welch)) {
    return(NULL)
  }
  cross <- vapply(seq_along(welch$frequency), function(bin) {
    at <- matrix(welch$transforms[, bin, ], n)
    as.vector(at %*% Conj(t(at))) / welch$segments
  }, complex(n^2))
  c(spectral_summary(cross, welch$frequency, channel_labels(fit)), welch["segments"])
}

#' The part of a fit's data that its noise drives
#'
#' @param fit A checked fit with data.
#' @return A list with a matrix for each trial. The inputs' part stays in if its run overflows.
#' @noRd
noise_driven_values <- function(fit) {
  data <- model_data(fit)
  lapply(seq_along(data$data), function(trial) {
    own <- trial_system(fit, data, trial)
    run <- if (!is.null(fit$B)) unless_refused(free_run(trial, fit, data))
    if (is.null(run)) own$values else unclass(own$values) - (run - own$levels)
  })
}

#' The Fourier transforms of half-overlapping segments, under a Hann taper
#'
#' @param trials List of numeric matrices with the same columns.
#' @param parts Number: a segment has the rows of all trials over this.
#' @param longest Number, the most rows in a segment.
#' @return A list of the `frequency` in cycles per row, the number of `segments`, and `transforms`,
#'   an array of channel by frequency by segment whose squared modulus is the periodogram. `NULL` if
#'   the trials are too short.
#' @noRd
welch_transforms <- function(trials, parts, longest) {
  n <- ncol(trials[[1]])
  rows <- vapply(trials, nrow, 0)
  if (max(rows) < constants$least_welch_rows) {
    return(NULL)
  }
  width <- floor(min(longest, max(sum(rows) / parts, constants$least_welch_rows), max(rows)))
  starts <- do.call(rbind, lapply(which(rows >= width), function(trial) {
    cbind(trial, seq(0, rows[trial] - width, by = width %/% 2))
  }))
  most <- min(constants$welch_total, 4e7 / n) %/% max(width, constants$welch_rows)
  starts <- starts[unique(round(seq(1, nrow(starts), length.out = max(most, 3)))), , drop = FALSE]
  taper <- sin(pi * (seq_len(width) - 0.5) / width)^2
  bins <- seq_len(width %/% 2)
  transforms <- vapply(seq_len(nrow(starts)), function(k) {
    values <- trials[[starts[k, 1]]]
    segment <- bridged(.subset(values, starts[k, 2] + seq_len(width), seq_len(n), drop = FALSE))
    centred <- segment - rep(colMeans(segment), each = width)
    as.vector(t(stats::mvfft(taper / sqrt(sum(taper^2)) * centred)[bins + 1, ]))
  }, complex(n * length(bins)))
  dim(transforms) <- c(n, length(bins), nrow(starts))
  list(frequency = bins / width, segments = nrow(starts), transforms = transforms)
}

#' Fill missing values by lines
#'
#' @param values Numeric matrix.
#' @return A complete matrix. A column with fewer than two values becomes zero.
#' @noRd
bridged <- function(values) {
  for (j in which(is.na(colSums(values)))) {
    known <- which(!is.na(values[, j]))
    values[, j] <- if (length(known) > 1) {
      stats::approx(known, values[known, j], seq_len(nrow(values)), rule = 2)$y
    } else {
      0
    }
  }
  values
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
