#' Directed influence by frequency
#'
#' With \eqn{z = e^{-i \omega}}{z = exp(-i omega)}, the model is \eqn{\Phi(z) x = \eta}{Phi(z) x =
#' eta}, where row `i` of `Phi` is that of `diag((1 - z)^alpha) - A z - ...` over the ARMA filter of
#' channel `i`'s noise. So the memory enters in full. Let `H` be the inverse of `Phi`, `Sigma` the
#' covariance of `eta`, and `S = H Sigma H*` the spectrum without sensor noise.
#'
#' | `measure` | From channel `j` to channel `i` |
#' |---|---|
#' | `"granger"` | `-log(1 - v[j] * Mod(H[i, j])^2 / S[i, i])` |
#' | `"pdc"` | `Mod(Phi[i, j])` over the length of its column |
#' | `"gpdc"` | The same, with each row of `Phi` divided by its `sigma` |
#' | `"dtf"` | `Mod(H[i, j])` over the length of its row |
#'
#' The first line is Geweke's spectral Granger causality for two channels, where `v[j]` is the
#' variance of channel `j`'s noise given the other's. For more channels it is his conditional form
#' (1984), which asks what the past of `j` adds to that of all the others. Its mean over the
#' frequencies is at most the log ratio of the prediction variances without and with that past.
#'
#' Granger causality and partial directed coherence (PDC) count only direct links. The directed
#' transfer function (DTF) also counts paths through other channels. PDC and DTF depend on the
#' channels' units, and the other two do not.
#'
#' A fit with a `band` knows its couplings only within that band. Mixing of the channels, such as
#' volume conduction in EEG, can pass for influence in all four.
#'
#' @inheritSection folti_connectedness Intervals
#' @param model A model from [folti()], or a fit.
#' @param measure String, one of the four above.
#' @param frequency Numeric vector in cycles per unit of the data's time, so in Hz for [read_edf()],
#'   and otherwise in cycles per row. `NULL` means 64 that cover the fit's band, or all frequencies.
#' @param level,draws As in [folti_response()].
#' @param x A result of `folti_directed()`.
#' @param channels Character or numeric vector of at most 8 channels: every pair gets a panel.
#'   `NULL` means all of up to four, and otherwise a map of the means with the three strongest
#'   pairs.
#' @param ... Not used.
#' @return A list of class `folti_directed`: `value`, an array of to by from by frequency; for a fit
#'   `lower` and `upper`, like it; `frequency`, its `unit`, and the `measure`. PDC and DTF are not
#'   squared. Granger causality is 0 on the diagonal.
#' @references Geweke J (1982). Measurement of linear dependence and feedback between multiple time
#'   series. *Journal of the American Statistical Association* 77, 304-313.
#'
#'   Geweke J (1984). Measures of conditional linear dependence and feedback between time series.
#'   *Journal of the American Statistical Association* 79, 907-915.
#'
#'   Baccalá LA, Sameshima K (2001). Partial directed coherence: a new concept in neural structure
#'   determination. *Biological Cybernetics* 84, 463-474.
#' @seealso [fogs_test_coupling()] for tests, and `features` in [fogs_windows()].
#' @examples
#' model <- folti(c(0.4, 0.7), matrix(c(-0.2, 0.2, 0, -0.2), 2))
#' set.seed(1)
#' fit <- fogs_fit(ts(folti_simulate(model, 1000), frequency = 100))
#' plot(folti_directed(fit, "granger"))
#' folti_directed(fit, "pdc", frequency = 8:12)
#' @export
folti_directed <- function(model, measure = c("granger", "pdc", "gpdc", "dtf"), frequency = NULL,
                           level = 0.95, draws = 200) {
  model <- check_object(model, "model")
  measure <- check_choice(measure, "measure", names(directed_measures))
  scale <- frequency_scale(sample_series(model))
  if (is.null(frequency)) {
    band <- if (has_band(model)) model$band else c(0, scale$rate / 2)
    frequency <- band[1] + diff(band) * (1:64 - 0.5) / 64
  }
  frequency <- check_frequencies(frequency, "frequency", scale)
  labels <- channel_labels(model)
  shape <- c(dim(model$A), length(frequency))
  check_limit(prod(shape), "values", "values", "Give fewer frequencies.")
  threads <- check_threads()
  omega <- 2 * pi * frequency / scale$rate
  measure_to <- function(tolerance) {
    function(system) {
      value <- unless_failed(
        core_directed(system, noise_covariance(system), measure, omega, tolerance, threads)
      )
      attributes(value) <- list(dim = shape, dimnames = list(labels, labels, NULL))
      list(value = value)
    }
  }
  result <- with_intervals(
    model, level, draws, prod(shape), measure_to(constants$granger_tolerance),
    measure_to(constants$drawn_granger_tolerance)
  )
  if (!is.null(result$lower)) {
    result$lower <- pmax(result$lower$value, 0)
    result$upper <- pmin(result$upper$value, if (measure == "granger") Inf else 1)
  }
  described <- list(frequency = frequency, unit = scale$unit, measure = measure)
  structure(c(result, described), class = "folti_directed")
}

directed_measures <- c(
  granger = "Granger causality", pdc = "PDC", gpdc = "Generalised PDC", dtf = "DTF"
)

#' The mean over the frequencies for each pair of channels
#'
#' @param x A result of `folti_directed()`.
#' @return A named numeric vector.
#' @noRd
directed_features <- function(x) {
  means <- rowMeans(x$value, dims = 2)
  stats::setNames(means, pair_names(x$measure, rownames(means)))[row(means) != col(means)]
}

#' @rdname folti_directed
#' @export
print.folti_directed <- function(x, ...) {
  means <- rowMeans(x$value, dims = 2)
  say(
    directed_measures[[x$measure]], ", to (row) from (column): the mean at ",
    paste(unique(format_value(range(x$frequency))), collapse = " to "), " ", x$unit,
    bands_note(x)
  )
  print_square(means, "%.3f")
  invisible(x)
}

#' @rdname folti_directed
#' @export
plot.folti_directed <- function(x, channels = NULL, ...) {
  draw_panels(directed_panels(x, channels))
  invisible(x)
}
