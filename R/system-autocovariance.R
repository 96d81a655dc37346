#' The autocovariance of a model, over that of its data
#'
#' The stationary autocovariance of the noise-driven part with its sensor noise, by adaptive
#' integration of the spectrum on a logarithmic scale, so that no memory is cut off. The time grows
#' as the square of `lag.max`.
#'
#' @param model A model from [folti()], or a fit. It must not explode.
#' @param lag.max Whole number up to 10,000, the last lag.
#' @param x A result of `folti_autocovariance()`.
#' @param channels Character or numeric vector of at most 8 channels, or `NULL` for the first 4.
#' @param ... Not used.
#' @return A list of class `folti_autocovariance`. `covariance[i, j, h + 1]` is the covariance of
#'   channel `i` with channel `j`, `h` rows earlier. `data` is the same for a fit's data without
#'   its trend, shift, cycles and spikes, or `NULL`.
#' @examples
#' plot(folti_autocovariance(fogs_fit(Nile), 30))
#' @export
folti_autocovariance <- function(model, lag.max = 30) {
  model <- check_object(model, "model")
  last <- check_count(lag.max, "lag.max", 0, limits$covariance_lag)
  labels <- channel_labels(model)
  n <- length(labels)
  check_limit(n^2 * (last + 1), "values", "values", "Lower `lag.max`.")
  check_stationary(model, "autocovariance", "Use folti_gramian() for a start from rest.")
  by_lag <- function(values) array(values, c(n, n, last + 1), list(labels, labels, NULL))
  covariance <- unless_failed(
    core_autocovariance(model, noise_root(model), last, FALSE, check_threads())
  )
  variances <- seq(1, n^2, n + 1)
  covariance[variances] <- covariance[variances] + model$sensor_sd^2
  data <- if (!is.null(fit_data(model))) {
    by_lag(sample_autocovariance(aligned_values(model), last))
  }
  structure(list(covariance = by_lag(covariance), data = data), class = "folti_autocovariance")
}

#' The sample autocovariance, pooled over trials
#'
#' @param parts List of double matrices with the same columns, perhaps with missing values.
#' @param last Whole number, the last lag.
#' @return A matrix with an `n x n` matrix in each column, from lag 0.
#' @noRd
sample_autocovariance <- function(parts, last) {
  total <- function(measure) Reduce(`+`, lapply(parts, measure))
  known <- total(function(values) colSums(!is.na(values)))
  mean <- total(function(values) colSums(values, na.rm = TRUE)) / pmax(known, 1)
  sums <- total(function(values) {
    centred <- unclass(values) - rep(mean, each = nrow(values))
    if (anyNA(centred)) centred[is.na(centred)] <- 0
    core_lagged_products(centred, last, check_threads())
  })
  sums / as.vector(tcrossprod(sqrt(pmax(known, 1))))
}

#' @rdname folti_autocovariance
#' @export
print.folti_autocovariance <- function(x, ...) {
  labels <- rownames(x$covariance)
  say("Autocovariances of ", counted(length(labels), "channel"), ", by lag")
  print_steps(x$covariance, outer(labels, labels, paste, sep = " with "))
  invisible(x)
}

#' @rdname folti_autocovariance
#' @export
plot.folti_autocovariance <- function(x, channels = NULL, ...) {
  labels <- rownames(x$covariance)
  lags <- seq_len(dim(x$covariance)[3]) - 1
  draw_panels(lapply(shown_channels(channels, labels), function(i) {
    curves <- data_and_model(lags, x$data[i, i, ], x$covariance[i, i, ])
    curve_panel(
      curves, channel_titles(labels, "Autocovariance")[i], "Lag", "Autocovariance", hlines = 0
    )
  }))
  invisible(x)
}
