# The frequencies at which a system is described.

#' Check frequencies against the data's rate
#'
#' @param frequency The user's value.
#' @param arg String, the argument's name.
#' @param scale A result of `frequency_scale()`.
#' @return A numeric vector from 0 to half the rate.
#' @noRd
check_frequencies <- function(frequency, arg, scale) {
  frequency <- check_numbers(frequency, arg, 0, Inf, NULL)
  # A rate that comes from rounded times is a little off.
  if (max(frequency) > scale$rate / 2 * (1 + 1e-6)) {
    abort(
      "argument", "`", arg, "` has ", format(max(frequency)), ", but the highest frequency is ",
      format_value(scale$rate / 2), " ", scale$unit, ". Give it in that unit."
    )
  }
  pmin(frequency, scale$rate / 2)
}

#' Check frequency bands
#'
#' @param bands The user's value.
#' @param scale A result of `frequency_scale()`.
#' @return A named list of pairs.
#' @noRd
check_bands <- function(bands, scale) {
  if (is.null(bands)) {
    return(list())
  }
  if (is.list(bands)) {
    bands <- lapply(bands, function(band) {
      band <- check_numbers(band, "bands", 0, Inf, 2)
      check_ends(check_frequencies(band, "bands", scale), "bands")
    })
  } else {
    cuts <- sort(unique(c(0, check_frequencies(bands, "bands", scale), scale$rate / 2)))
    bands <- Map(c, cuts[-length(cuts)], cuts[-1])
  }
  labels <- names(bands) %||% character(length(bands))
  spans <- vapply(bands, function(band) paste(format_value(band, 4), collapse = " to "), "")
  stats::setNames(bands, distinct_names(ifelse(nzchar(labels), labels, spans)))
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

#' Which frequencies lie in a band?
#'
#' @param hz Numeric vector.
#' @param band Two numbers in the same unit, or `NULL` for all frequencies.
#' @return A logical vector.
#' @noRd
within_band <- function(hz, band) hz >= (band[1] %||% 0) & hz <= (band[2] %||% Inf)
