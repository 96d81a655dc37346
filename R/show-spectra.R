# Panels that set a model's spectrum against the data's.

#' A model's spectra and its data's
#'
#' @param model A checked model or fit.
#' @return A list of the `unit` of frequency, the fit's `band` or `NULL`, and two lists of `hz` and
#'   the one-sided densities `values`, with a named column for each channel: `model`, and `data` or
#'   `NULL`. The latter is a result of `pooled_frequencies()`, and has the model's mean in each of
#'   its bins as `expected`.
#' @noRd
compared_spectra <- function(model) {
  scale <- frequency_scale(sample_series(model))
  band <- if (has_band(model)) model$band
  density <- function(power) `colnames<-`(2 * power / scale$rate, channel_labels(model))
  welch <- if (!is.null(fit_data(model))) {
    welch_transforms(noise_driven_values(model), constants$plotted_parts, constants$plotted_rows)
  }
  # Each frequency costs the inverse of an n x n matrix.
  count <- min(max(round(1e9 / length(model$alpha)^3), 12), 200)
  hz <- log_frequencies(model, count) * scale$rate
  if (!is.null(welch)) {
    # Far beyond a filter's edges there is only its floor to see.
    kept <- within_band(welch$frequency * scale$rate, if (!is.null(band)) band * c(1 / 4, 2))
    observed <- welch$frequency[kept | sum(kept) < 2] * scale$rate
    power <- t(rowMeans(Mod(welch$transforms)^2, dims = 2))[kept | sum(kept) < 2, , drop = FALSE]
    hz <- exp(seq(log(min(observed)), log(max(observed)), length.out = count))
  }
  omega <- pmin(2 * pi * hz / scale$rate, pi)
  values <- density(t(unless_failed(core_power(model, noise_root(model), omega, check_threads()))))
  spectra <- list(unit = scale$unit, band = band, model = list(hz = hz, values = values))
  if (!is.null(welch)) {
    spectra$data <- pooled_frequencies(observed, density(power), welch$segments)
    between <- apply(log(pmax(values, 1e-300)), 2, function(logs) {
      exp(stats::approx(log(hz), logs, log(observed), rule = 2, na.rm = FALSE)$y)
    })
    spectra$data$expected <- pooled_frequencies(observed, between, welch$segments)$values
  }
  spectra
}

#' Average Welch's estimate in bins that are even in the logarithm of frequency
#'
#' Under a Hann taper, the periodograms of half-overlapping segments have the correlation 1 / 36.
#' Those of frequencies one and two apart have 4 / 9 and 1 / 36.
#'
#' @param hz Rising numeric vector, evenly spaced.
#' @param values Numeric or complex matrix with a row for each.
#' @param segments Whole number of segments in the estimate.
#' @return A list of each bin's mean `hz` and `values`, and their chi-squared `degrees` of freedom.
#' @noRd
pooled_frequencies <- function(hz, values, segments) {
  # More data gives both finer bins and more values in each.
  count <- min(max(ceiling(0.75 * sqrt(length(hz) * segments)), 12), 100)
  height <- log(hz / hz[1])
  bin <- floor(height / max(height) * (count - 1e-6))
  size <- rle(bin)$lengths
  mean <- function(part) `rownames<-`(rowsum(part, bin) / size, NULL)
  between_frequencies <- 1 + 2 * (4 / 9 * (size - 1) + pmax(size - 2, 0) / 36) / size
  between_segments <- 1 + 2 * (segments - 1) / segments / 36
  list(
    hz = as.vector(mean(hz)),
    values = if (is.complex(values)) mean(Re(values)) + 1i * mean(Im(values)) else mean(values),
    degrees = 2 * size * segments / between_frequencies / between_segments
  )
}

#' Spectral estimates whose logarithms are unbiased
#'
#' @param data A result of `pooled_frequencies()`.
#' @return Its `values`, over the geometric mean of a chi-squared variable per degree of freedom.
#' @noRd
log_unbiased <- function(data) data$values * data$degrees / 2 / exp(digamma(data$degrees / 2))

#' A panel for each of a few channels' spectra, or one for the mean of many
#'
#' @param spectra A result of `compared_spectra()`.
#' @param channels The user's value.
#' @return A list of panels.
#' @noRd
spectrum_panels <- function(spectra, channels) {
  model <- spectra$model$values
  data <- spectra$data
  labels <- colnames(model)
  if (is.null(channels) && length(labels) > few_channels) {
    varying <- colSums(!(rbind(model, data$values) > 0), na.rm = TRUE) == 0
    mean <- function(power) exp(rowMeans(log(power[, varying, drop = FALSE])))
    title <- paste("Spectrum, mean of", counted(sum(varying), "channel"))
    observed <- if (!is.null(data)) mean(log_unbiased(data))
    return(list(spectrum_panel(spectra, mean(model), observed, NULL, title)))
  }
  titles <- channel_titles(labels, "Spectrum")
  lapply(shown_channels(channels, labels), function(i) {
    spectrum_panel(spectra, model[, i], data$values[, i], data$degrees, titles[i])
  })
}

#' One spectrum of a model, over the data's
#'
#' @param spectra As in `spectrum_panels()`.
#' @param model,data Numeric vectors of densities; the latter may be `NULL`.
#' @param degrees Numeric vector for the data's ribbon, or `NULL` for none.
#' @param title String.
#' @return A panel.
#' @noRd
spectrum_panel <- function(spectra, model, data, degrees, title) {
  hz <- spectra$data$hz
  end <- function(share) if (!is.null(degrees)) data * degrees / stats::qchisq(share, degrees)
  lower <- end(0.975)
  upper <- end(0.025)
  # A filter falls by many decades, which would flatten all that lies within its band.
  band <- spectra$band
  inside <- c(
    model[within_band(spectra$model$hz, band)], c(data, lower, upper)[within_band(hz, band)]
  )
  inside <- inside[is.finite(inside) & inside > 0]
  curve_panel(
    list(
      if (!is.null(data)) new_curve(hz, data, "Data", plot_colours$data, lower, upper, 1),
      new_curve(spectra$model$hz, model, if (!is.null(data)) "Model", width = 2)
    ),
    title, frequency_label(spectra$unit),
    if (spectra$unit == "Hz") "Power per Hz" else "Power density",
    log = "xy", band = band,
    ylim = if (!is.null(band) && length(inside) > 0) range(inside) * c(1 / 30, 3)
  )
}

#' The data's spectra over the model's, within the band
#'
#' @param spectra A result of `compared_spectra()` for a fit with data.
#' @return A panel. Under a right model its values scatter around 0.
#' @noRd
misfit_panel <- function(spectra) {
  data <- spectra$data
  kept <- which(within_band(data$hz, spectra$band))
  labels <- colnames(spectra$model$values)
  values <- matrix(NA_real_, length(labels))
  ends <- range(if (length(kept) > 1) data$hz[kept] else spectra$model$hz)
  if (length(kept) > 1) {
    decibels <- 10 * log10(log_unbiased(data) / data$expected)
    cells <- seq(log(ends[1]), log(ends[2]), length.out = 601)[c(FALSE, TRUE)]
    nearest <- round(stats::approx(log(data$hz[kept]), kept, cells)$y)
    values <- t(replace(decibels, !is.finite(decibels), NA)[nearest, , drop = FALSE])
  }
  map_panel(
    values, labels, "Decibels", c(-10, 10), "signed", ends,
    title = "Data over model", xlab = frequency_label(spectra$unit), log = "x"
  )
}

#' The panels of `folti_spectrum()`
#'
#' @param x Its result.
#' @param channels The user's value.
#' @return A result of `laid_out()`: spectra above, and coherences below.
#' @noRd
cross_spectrum_panels <- function(x, channels) {
  labels <- colnames(x$spectrum)
  shown <- shown_channels(channels, labels)
  rate <- x$hz[1] / x$frequency[1]
  rising <- order(x$hz)
  pooled <- function(values) pooled_frequencies(x$data$hz, values, x$data$segments)
  data <- if (!is.null(x$data)) pooled(2 * x$data$spectrum / rate)
  model <- list(hz = x$hz[rising], values = 2 * x$spectrum[rising, , drop = FALSE] / rate)
  spectra <- spectrum_panels(
    list(unit = x$unit, band = x[["band"]], model = model, data = data), shown
  )
  first <- shown[1]
  coherences <- lapply(shown[-1], function(j) {
    observed <- if (!is.null(data)) {
      cross <- pooled(cbind(2 * x$data$cross[first, j, ] / rate))$values
      coherence <- Mod(cross)^2 / data$values[, first] / data$values[, j]
      new_curve(data$hz, coherence, "Data", plot_colours$data, width = 1)
    }
    modelled <- new_curve(
      x$hz[rising], x$coherence[first, j, rising], if (!is.null(data)) "Model", width = 2
    )
    curve_panel(
      list(observed, modelled), paste(short_labels(labels[c(first, j)]), collapse = " and "),
      frequency_label(x$unit), "Squared coherence", log = "x", ylim = 0:1, band = x[["band"]]
    )
  })
  panels <- c(spectra, coherences)
  if (length(shown) %in% 2:4) laid_out(panels, length(shown)) else laid_out(panels)
}
