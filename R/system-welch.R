# Welch's estimate of the spectra of a fit's data.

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
