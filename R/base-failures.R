#' Pass on a result of the core, or word its failure
#'
#' @param result What a `core_*()` function returned.
#' @param trials List of the series that it worked on, or `NULL` for a simulation.
#' @param arg String, the name of the argument that held them.
#' @return `result`.
#' @noRd
unless_failed <- function(result, trials = NULL, arg = "x") {
  if (!inherits(result, "fogs_failure")) {
    return(result)
  }
  abort(result$kind, failure_message(result, trials, arg))
}

#' Word a failure of the core
#'
#' @param failure List of `kind`, `channel`, `row` and `trial`.
#' @param trials,arg As in `unless_failed()`.
#' @return A string.
#' @noRd
failure_message <- function(failure, trials, arg) {
  series <- trials[[failure$trial]]
  name <- series$names[failure$channel]
  channel <- paste("channel", if (is.null(name)) failure$channel else enumerate(name))
  place <- function() {
    paste0(
      row_label(series, failure$row), if (length(trials) > 1) paste(" of trial", failure$trial)
    )
  }
  if (failure$kind == "overflow" && is.null(series)) {
    return(paste0(
      "The trajectory overflows at step ", format_count(failure$row - 1), " in ", channel,
      ". Check the model with folti_stability(), or take fewer steps."
    ))
  }
  switch(failure$kind,
    infinite = paste0(
      "`", arg, "` is infinite at ", place(), " in ", channel, ". Replace such values by NA; ",
      "the logarithm of zero is a common cause."
    ),
    infinite_input = paste0(
      "Input ", failure$channel, " is infinite at ", place(), ". Replace such values by NA."
    ),
    overflow = paste0("The result overflows in ", channel, " of `", arg, "`. Rescale the data."),
    magnitude = paste0(
      "The values in ", channel, " of `", arg, "` are too large or too small to square: the ",
      "largest must lie between 1e-100 and 1e100. Rescale them."
    ),
    input_magnitude = paste0(
      "The values of input ", failure$channel, " in `xreg` are too large or too small to square: ",
      "the largest must lie between 1e-100 and 1e100. Rescale them."
    ),
    rows = paste0(
      "`", arg, "` has too few rows: ", channel, " needs at least ", failure$row - 1,
      " complete equations for these settings. Give more rows, or fit fewer channels, lags or ",
      "inputs; with more channels than rows, keep `shrink = \"auto\"`, and with many missing ",
      "values, `gaps = \"hold\"`."
    ),
    empty = paste0("`", arg, "` has no two successive values in ", channel, ". Leave it out."),
    inputs = paste0(
      "Input ", failure$channel, " in `xreg` is constant or a combination of the other inputs, ",
      "so its effect cannot be estimated. Leave it out."
    ),
    explosive = paste0(
      "`", arg, "` grows so far in ", channel, " that its noise is lost to rounding in double ",
      "precision, and a fit would be noise. Fit the early rows, up to a growth of about 1e9."
    ),
    gaps = paste0(
      "Too many channels of `", arg, "` have missing values for this many regressors: their ",
      "cross products would pass 2 GB. Fill or drop the missing rows, or fit fewer channels or ",
      "lags."
    ),
    levels = paste0(
      "`", arg, "` has too few rows for two wavelet levels. Give at least 8 rows, or lower ",
      "`min_level` or `max_level`."
    ),
    published = paste0(
      "`variant = \"published\"` takes one series without missing values, trials or inputs. Leave ",
      "`variant` out."
    ),
    last_input = paste0(
      "Input ", failure$channel, " is missing in the last rows of the data, which the first ",
      "forecasts need. Fill it in, and pass the data as `newdata`."
    ),
    winding = paste0(
      "The roots of this model cannot be counted in double precision: its coupling is too ",
      "ill-conditioned. Drop nearly dependent channels, or shrink the coupling."
    ),
    variance = paste0(
      "This model has no finite stationary variance: it has a root on the unit circle, or a ",
      "channel with no coupling and an order of 0.5 or more. See folti_stability()."
    ),
    refine_rows = paste0(
      "`", arg, "` has too few rows in ", channel, " for the terms that you asked for. Give more ",
      "rows, or leave those terms out."
    ),
    refine_memory = paste0(
      "`", arg, "` needs the refinement, which would take more than ", allowed_memory(), " GB of ",
      "memory. Feed it to fogs_stream(), give `refine = FALSE`, or raise options(fogs.memory = )."
    ),
    refine_mask = paste0(
      "The likelihood of `", arg, "` has no maximum under this `mask`. Look for growth or for ",
      "channels without noise, or leave `mask` out."
    ),
    filter_order = "Sensor noise, smoothing and Granger causality need orders above -1.",
    information = paste0(
      "This model's information cannot be computed: its noise is singular, or it is too large. ",
      "Use fogs_study() to plan by simulation."
    ),
    damaged = "A field of this object was edited or damaged. Fit it again."
  )
}

#' A simulated case's result, unless its data is refused
#'
#' @param value An expression.
#' @return Its value, or `NULL` if the data overflowed or allowed no fit.
#' @noRd
unless_refused <- function(value) {
  none <- function(error) NULL
  tryCatch(value,
    fogs_error_overflow = none, fogs_error_explosive = none, fogs_error_magnitude = none,
    fogs_error_rows = none, fogs_error_levels = none
  )
}

#' Call the core on each trial
#'
#' @param trials List of series.
#' @param arg String, the name of the argument that held them.
#' @param call Function of a series and its position, which returns a result of the core.
#' @return A list of the results.
#' @noRd
over_trials <- function(trials, arg, call) {
  lapply(seq_along(trials), function(trial) {
    result <- call(trials[[trial]], trial)
    if (inherits(result, "fogs_failure")) result$trial <- trial
    unless_failed(result, trials, arg)
  })
}

#' Pass on a forecast of the core, or word its failure
#'
#' @param result What the core returned.
#' @param series The series that it continued.
#' @return `result`.
#' @noRd
unless_forecast_failed <- function(result, series) {
  overflowed <- inherits(result, "fogs_failure") && result$kind == "overflow"
  unless_failed(result, if (!overflowed) list(series), "newdata")
}
