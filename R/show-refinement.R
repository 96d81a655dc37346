# Sentences on what a model has besides its orders and couplings, and on how a fit found it.

#' Sentences on a model's noise and levels
#'
#' @param model A checked model or fit.
#' @return A character vector.
#' @noRd
term_notes <- function(model) {
  orders <- function(coefficients) {
    if (is.null(coefficients)) 0 else apply(col(coefficients) * (coefficients != 0), 1, max)
  }
  ar <- orders(model$ar)
  ma <- orders(model$ma)
  shift <- model[["shift"]]
  shifted <- which(shift$size != 0)
  c(
    channel_note(model, model$sensor_sd > 0, "Sensor noise, whose size is in the column `sensor`"),
    if (!has_band(model)) {
      channel_note(model, ar + ma > 0, paste0(
        "ARMA(", max(ar), ", ", max(ma), ") noise", if (sum(ar + ma > 0) > 1) " at most",
        ", in $ar and $ma"
      ))
    },
    channel_note(model, model$trend != 0, "A linear trend, in $trend"),
    if (length(shifted) > 0) {
      shown <- utils::head(shifted, 3)
      paste0(
        "A level shift: ", toString(paste(
          format_value(shift$size[shown]), "from", row_names(model, 1, shift$row[shown]), "in",
          vapply(channel_labels(model)[shown], enumerate, "")
        )), more_than(length(shifted), 3), "."
      )
    },
    cycle_note(model)
  )
}

#' Rows as the user knows them
#'
#' @param model A checked model or fit.
#' @param trials,rows Numeric vectors, recycled.
#' @return A character vector.
#' @noRd
row_names <- function(model, trials, rows) {
  data <- fit_data(model)
  unlist(Map(function(trial, row) {
    paste0(
      if (is.null(data)) paste("row", format_count(row)) else row_label(data[[trial]], row),
      if (length(data) > 1) paste(" of trial", trial)
    )
  }, trials, rows))
}

#' A sentence on a model's cycles
#'
#' @param model A checked model or fit.
#' @return A string, or `NULL`.
#' @noRd
cycle_note <- function(model) {
  periods <- sort(model[["cycles"]]$period, decreasing = TRUE)
  if (length(periods) == 0) {
    return(NULL)
  }
  scale <- frequency_scale(sample_series(model))
  shown <- utils::head(periods, 4)
  paste0(
    "Cycles ", if (scale$unit == "Hz") {
      paste("at", toString(format_value(scale$rate / shown, 4)), "Hz")
    } else {
      paste("of", toString(format_value(shown, 4)), "rows")
    }, more_than(length(periods), 4), ", in $cycles."
  )
}

#' Sentences on what the refinement did
#'
#' @param fit A checked fit.
#' @return A character vector.
#' @noRd
refinement_notes <- function(fit) {
  did <- function(step) isTRUE(fit[["refinement"]][step])
  spikes <- utils::head(fit[["spikes"]], 3)
  could_join <- length(fit$alpha) > 1 && !is_short_record(fit) && is.null(fit$B)
  c(
    if (has_band(fit)) {
      paste0(
        "Learned from the band of ", paste(format_value(fit$band), collapse = " to "), " ",
        frequency_scale(sample_series(fit))$unit,
        if (!is.numeric(fit$control$band)) ", since a filter cuts off the rest",
        ". The noise's autoregression, in $ar, describes what lies outside it."
      )
    },
    if (!is.null(spikes)) {
      paste0(
        counted(nrow(fit$spikes), "spike"), ", taken as missing: ", toString(paste(
          row_names(fit, spikes$trial, spikes$row), "in",
          vapply(channel_labels(fit)[spikes$channel], enumerate, "")
        )), more_than(nrow(fit$spikes), 3), "; see $spikes."
      )
    },
    if (is_short_record(fit)) {
      paste(
        "A short record with a season or a trend: A is 0, and a prior draws the orders towards 1,",
        "which forecasts better. Intervals and tests assume neither; nor does `prior = FALSE`."
      )
    },
    if (did("joint")) {
      "The channels were fitted jointly, with their noise correlated."
    } else if (did("likelihood") && could_join) {
      "Each channel was refined by itself: the joint likelihood failed or does not serve this data."
    },
    if (did("scaled")) "The trials differ in scale, and were weighted for it.",
    channel_note(
      fit, fit$channels[["dispersion"]] > constants$noted_dispersion,
      "The spectrum has features that the model lacks, so intervals are widened"
    ),
    if (did("failed")) failed_note
  )
}

failed_note <- paste(
  "The search for the likelihood's maximum failed, so this is the one-pass fit, which noise and",
  "filters can bias."
)
