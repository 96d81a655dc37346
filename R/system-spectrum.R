#' The spectrum and coherence of a model, over those of its data
#'
#' The spectrum of the noise-driven part with its sensor noise, scaled as in [spec.pgram()] for one
#' row in a unit of time. The data's leaves out the fit's trend, shift, cycles and spikes.
#' For a fit, the data's spectrum is Welch's average over half-overlapping Hann-tapered segments of
#' an eighth of the length, and at most 2,048 rows. Of long data it takes 200 evenly spaced
#' segments. Missing values are bridged by lines.
#'
#' @param model A model from [folti()], or a fit.
#' @param frequency Numeric vector in cycles a row, above 0 and at most 0.5, or `NULL` for 200 on a
#'   logarithmic scale.
#' @param hz The same in cycles a unit of the data's time, so in Hz for [read_edf()]. Give at most
#'   one of the two. `print()` and `plot()` show this unit.
#' @param x A result of `folti_spectrum()`.
#' @param channels Character or numeric vector, or `NULL` for the first few. The plot shows their
#'   spectra, and the coherence of the first with each of the others.
#' @param ... Not used.
#' @return A list of class `folti_spectrum`: `frequency` and `hz`; `spectrum`, with a column for
#'   each channel; the squared `coherence` and the complex `cross` spectrum, both
#'   `n x n x frequencies`; `data`, a list of the same for the data, or `NULL`; and the `unit` of
#'   `hz`.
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
  lowest <- min(max(4 / max(model$rows %||% Inf), 1 / 2048), 0.1)
  frequency <- frequency %||% (0.5 * (2 * lowest)^seq(1, 0, length.out = 200))
  frequency <- check_numbers(frequency, "frequency", 1e-100, 0.5, NULL)
  labels <- channel_labels(model)
  check_limit(
    4 * length(labels)^2 * length(frequency), "values", "values", "Give fewer frequencies."
  )
  parts <- core_spectrum(model, noise_root(model), 2 * pi * frequency, check_threads())
  # The core's z is exp(i omega); a lag is exp(-i omega).
  cross <- complex(real = parts$real, imaginary = -parts$imaginary)
  result <- spectral_summary(cross, frequency, labels)
  known <- !is.null(fit_data(model))
  result["data"] <- list(if (known) data_spectrum(cleaned_trials(model), labels))
  result$hz <- result$frequency * scale$rate
  if (!is.null(result$data)) result$data$hz <- result$data$frequency * scale$rate
  result$unit <- scale$unit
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
  cross <- array(cross, c(n, n, length(frequency)), list(labels, labels, NULL))
  power <- Re(matrix(cross, n^2)[seq(1, n^2, n + 1), , drop = FALSE])
  scale <- sqrt(power)
  pairs <- as.vector(scale[rep(seq_len(n), n), ] * scale[rep(seq_len(n), each = n), ])
  list(
    frequency = frequency, spectrum = matrix(t(power), ncol = n, dimnames = list(NULL, labels)),
    coherence = (Mod(cross) / pairs)^2, cross = cross
  )
}

#' Welch's estimate
#'
#' @param trials List of series.
#' @param labels Character vector of the channels' names.
#' @return As `spectral_summary()`, or `NULL` for fewer than 16 rows.
#' @noRd
data_spectrum <- function(trials, labels) {
  n <- length(labels)
  rows <- vapply(trials, function(series) nrow(series$values), 0)
  ends <- constants$welch_rows
  width <- floor(min(ends[2], max(sum(rows) / constants$welch_parts, ends[1]), 2e7 / n^2))
  starts <- do.call(rbind, lapply(which(rows >= min(width, max(rows))), function(trial) {
    cbind(trial, seq(0, max(rows[trial] - width, 0), by = width %/% 2))
  }))
  width <- min(width, max(rows))
  if (width < ends[1]) {
    return(NULL)
  }
  taken <- unique(round(seq(1, nrow(starts), length.out = constants$welch_segments)))
  starts <- starts[taken, , drop = FALSE]
  taper <- sin(pi * (seq_len(width) - 0.5) / width)^2
  bins <- seq_len(width %/% 2)
  transforms <- vapply(seq_len(nrow(starts)), function(k) {
    values <- trials[[starts[k, 1]]]$values
    segment <- bridged(.subset(values, starts[k, 2] + seq_len(width), seq_len(n), drop = FALSE))
    as.vector(t(stats::mvfft(taper * scale(segment, scale = FALSE))[bins + 1, ]))
  }, complex(n * length(bins)))
  cross <- vapply(bins, function(bin) {
    at <- transforms[n * (bin - 1) + seq_len(n), , drop = FALSE]
    as.vector(at %*% Conj(t(at)))
  }, complex(n^2))
  spectral_summary(cross / (nrow(starts) * sum(taper^2)), bins / width, labels)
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
  shown <- shown_channels(channels, colnames(x$spectrum), 2)
  labels <- short_labels(colnames(x$spectrum))
  # Draws what `pick` takes from the data's estimate, and from the model over it.
  draw <- function(pick, limits, ...) {
    open_panel(
      c(x$hz, x$data$hz), c(limits, pick(x), pick(x$data)),
      xlab = paste0("Frequency (", x$unit, ")"), ...
    )
    if (!is.null(x$data)) graphics::lines(x$data$hz, pick(x$data), col = "grey60")
    graphics::lines(x$hz, pick(x), col = line_colours(1), lwd = 2)
  }
  with_panels(2 * length(shown) - 1, {
    for (i in shown) {
      draw(function(s) s$spectrum[, i], NULL, log = "xy", ylab = "Spectrum", main = labels[i])
    }
    for (j in shown[-1]) {
      title <- paste(labels[shown[1]], "and", labels[j])
      draw(function(s) s$coherence[shown[1], j, ], 0:1, log = "x", ylab = "Coherence", main = title)
    }
  })
  invisible(x)
}
