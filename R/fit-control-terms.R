# The settings of the refinement.

#' Check the terms that the refinement may add
#'
#' @param terms Named list of the user's values for the arguments of `fogs_control()` that
#'   `neutral_terms` names.
#' @return `terms`, checked.
#' @noRd
check_terms <- function(terms) {
  or_auto <- function(name, check, ...) {
    value <- terms[[name]]
    if (is.character(value)) check_choice(value, name, "auto") else check(value, name, ...)
  }
  or_null <- function(value, ...) if (!is.null(value)) check_numbers(value, ...)
  band <- or_auto("band", or_null, 0, lengths = 2)
  if (is.numeric(band) && band[1] >= band[2]) {
    abort("argument", "`band` must be a lower and a higher frequency, not ", describe(band), ".")
  }
  mask <- terms$mask
  square <- length(mask) == 1 || (is.matrix(mask) && nrow(mask) == ncol(mask))
  if (!is.logical(mask) || anyNA(mask) || !square) {
    abort(
      "argument", "`mask` must be TRUE, FALSE or a square logical matrix, not ", describe(mask), "."
    )
  }
  list(
    sensor_noise = or_auto("sensor_noise", check_flag),
    arma = or_auto("arma", check_numbers, 0, limits$arma, 2, whole = TRUE),
    trend = or_auto("trend", check_flag), season = or_auto("season", or_null, 2, lengths = NULL),
    spikes = or_auto("spikes", check_flag), band = band, mask = mask
  )
}

# The values that add nothing.
neutral_terms <- list(
  sensor_noise = FALSE, arma = c(0, 0), trend = FALSE, season = NULL, spikes = FALSE, band = NULL,
  mask = TRUE
)

#' Which terms did the user ask for?
#'
#' @param terms A result of `check_terms()`, or a list with its fields.
#' @return A character vector of their names.
#' @noRd
asked_terms <- function(terms) {
  asked <- function(name) {
    value <- terms[[name]]
    if (name == "mask") !all(value) else !is.character(value) && any(value != 0)
  }
  Filter(asked, names(neutral_terms))
}

#' Decide whether to refine
#'
#' @param refine The user's value.
#' @param terms A result of `check_terms()`.
#' @param default Flag: refine, if neither the user nor a term decides?
#' @return A flag.
#' @noRd
check_refine <- function(refine, terms, default) {
  asked <- asked_terms(terms)
  refine <- check_flag(refine %||% (default || length(asked) > 0), "refine")
  if (!refine && length(asked) > 0) {
    abort(
      "argument", "The one-pass fit has no ", enumerate(asked), ". Set `refine = TRUE`, or leave ",
      "that out."
    )
  }
  refine
}

#' A mask with a row and a column for each channel
#'
#' @param mask Flag or square logical matrix.
#' @param n Whole number of channels.
#' @param names Character vector of their names, or `NULL`.
#' @return A logical `n x n` matrix.
#' @noRd
full_mask <- function(mask, n, names) {
  if (length(mask) > 1 && nrow(mask) != n) {
    abort(
      "shape", "`mask` is ", nrow(mask), " x ", nrow(mask), ", but `x` has ", counted(n, "channel"),
      ". Give a row and a column for each."
    )
  }
  if (length(mask) > 1) {
    by_columns <- t(in_channel_order(mask, names, "mask"))
    mask <- t(in_channel_order(by_columns, names, "mask"))
  }
  matrix(mask, n, n)
}

#' The rows in one unit of a series' time, and the name of its frequencies' unit
#'
#' @param series A result of `as_series()`, or a list with its `frame` and `time`.
#' @return A list of the `rate`, the `unit` as a string, and the `periods` of the calendar, in rows.
#' @noRd
frequency_scale <- function(series) {
  sampling <- value_or_null(series_sampling(series) %||% list(rate = 1, unit = "row"))
  rate <- sampling$rate
  check_intact("object", c(frame = length(rate) == 1 && isTRUE(rate > 0 && rate < Inf)))
  # A `ts` does not name its unit. It is taken as seconds if the frequency is a whole number from 20
  # that is no period of the calendar, and the start is no year.
  calendar <- rate < 20 || rate %in% c(24, 48, 52, 168, 336, 365) || rate %% 1 != 0 ||
    abs(series$frame$attributes$tsp[1] %||% 0) > 1000
  unit <- if (sampling$unit == "ts" && !calendar) "second" else sampling$unit
  week <- sampling$days_per_week %||% 7
  periods <- switch(unit,
    ts = rate, month = 12 * rate, day = rate * week * c(1, 365.25 / 7),
    second = rate * 86400 * c(1, 7)
  )
  label <- switch(unit,
    second = "Hz", ts = , own = "cycles per unit of time", paste("cycles per", unit)
  )
  list(rate = rate, unit = label, periods = periods[periods >= 2])
}

#' Add the refinement's settings to those of the core
#'
#' @param settings A result of `core_settings()`.
#' @param control A result of `fogs_control()`.
#' @param series The first trial, as in `frequency_scale()`, with its `names`.
#' @param rows Number of rows in the longest trial.
#' @param total Number of rows in all trials.
#' @return `settings`.
#' @noRd
with_refining <- function(settings, control, series, rows, total = rows) {
  if (!control$refine) {
    return(settings)
  }
  choice <- function(value) if (is.character(value)) NA_real_ else as.double(any(value != 0))
  scale <- frequency_scale(series)
  band <- if (is.numeric(control$band)) check_band(control$band, scale, rows) else c(0, 0.5)
  orders <- if (is.numeric(control$arma)) control$arma else c(-1, -1)
  likely <- scale$periods[scale$periods <= rows / constants$least_seasons]
  mask <- if (!all(control$mask)) full_mask(control$mask, settings$channels, series$names)
  if (!is.null(mask) && sum(mask) == sum(diag(mask))) settings$shrink <- Inf
  settings$refining <- list(
    sensor_noise = choice(control$sensor_noise), trend = choice(control$trend),
    spikes = choice(control$spikes), season = choice(control$season), band = choice(control$band),
    ar = orders[1], ma = orders[2], lower = 2 * pi * band[1], upper = 2 * pi * band[2],
    periods = as.double(if (is.character(control$season)) likely else control$season),
    mask = if (!is.null(mask)) mask + 0, least_orders = settings$least_orders,
    # The priors of short records are those of calendar series, not of a recorder's signals.
    short_record = scale$unit != "Hz" || length(likely) > 0,
    # The search holds up to 10 copies of the data, and 11 more of one channel.
    affordable = 8e-9 * total * (10 * settings$channels + 11) <= allowed_memory()
  )
  settings
}

#' Check a band against the data
#'
#' @param band Two numbers, in cycles per unit of time.
#' @param scale A result of `frequency_scale()`.
#' @param rows Number of rows in the longest trial.
#' @return Two numbers in cycles per row, at most 0.5.
#' @noRd
check_band <- function(band, scale, rows) {
  ends <- pmin(band / scale$rate, 0.5)
  if (diff(ends) * rows < constants$least_band_frequencies) {
    abort(
      "argument", "`band` runs from ", band[1], " to ", band[2], ", which holds too few of the ",
      "data's frequencies: they are ", format_value(scale$rate / rows), " apart, up to ",
      format_value(scale$rate / 2), " ", scale$unit, ". Widen it."
    )
  }
  ends
}
