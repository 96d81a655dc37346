# The data that a model is applied to: a fit's own, or the user's `newdata`.

#' The data that a method works on
#'
#' @param model A checked model or fit.
#' @param newdata,newxreg The user's values; with no `newdata`, the fit's own data is taken.
#' @return A list of `data` (series with the model's channels), `inputs` (matrices, or `NULL`) and
#'   `offsets` (a row for each trial, or `NULL`); and the fit's own `spikes`, or for new data each
#'   trial's `from`, as in `levels_at()`.
#' @noRd
model_data <- function(model, newdata = NULL, newxreg = NULL) {
  if (is.null(newdata)) {
    if (is.null(fit_data(model))) {
      abort(
        "data", "This needs data, which neither a model nor a stream's fit holds. Give `newdata`, ",
        "or use a fit of the rows themselves."
      )
    }
    if (!is.null(newxreg)) abort("inputs", "`newxreg` belongs to `newdata`. Give both, or neither.")
    return(model[c("data", "inputs", "offsets", "spikes")])
  }
  own <- sample_series(model)
  timing <- inherited_timing(own$frame$timing, newdata)
  trials <- as_trials(newdata, "newdata", names(model$alpha), length(model$alpha), timing)
  check_same_step(trials[[1]], own, "newdata")
  check_input_presence(newxreg, model, "newxreg")
  inputs <- as_trial_inputs(newxreg, trials, "newxreg", colnames(model$B), ncol(model$B))
  list(
    data = trials, inputs = inputs, offsets = new_offsets(model, trials, inputs),
    from = if (has_levels(model)) vapply(trials, rows_since_fit, 0, model)
  )
}

#' One trial without what the recording added to the system: its spikes, trend, shift and cycles
#'
#' @param model A checked model or fit.
#' @param data A result of `model_data()`.
#' @param trial Whole number.
#' @return A list of the trial's own `model`; its `values` without spikes and levels; those
#'   `levels`; and `from`, as in `levels_at()`.
#' @noRd
trial_system <- function(model, data, trial) {
  values <- data$data[[trial]]$values
  spikes <- data$spikes
  if (trial %in% spikes$trial) {
    values <- unclass(values)
    values[cbind(spikes$row, spikes$channel)[spikes$trial == trial, , drop = FALSE]] <- NA
  }
  model <- trial_model(model, data$offsets, trial)
  if (!is.null(model[["cycles"]]) && length(model$rows) > 1) {
    # Each of several trials meets a cycle in a phase of its own.
    frequencies <- 2 * pi / model$cycles$period
    model$cycles <- cycles_from_waves(frequencies, unless_failed(core_waves(values, frequencies)))
  }
  from <- data$from[trial] %||% 0
  levels <- levels_at(model, from, nrow(values))
  if (is.matrix(levels)) values <- unclass(values) - levels
  inputs <- core_inputs(model, data$inputs[[trial]])
  list(model = model, values = values, inputs = inputs, levels = levels, from = from)
}

#' The rows between the first of a fit's data and the first of new data
#'
#' @param series A result of `as_series()`.
#' @param model A checked model or fit.
#' @return A whole number. It is 0 unless both have a time of one kind.
#' @noRd
rows_since_fit <- function(series, model) {
  own <- if (length(model$rows) == 1) fit_data(model)[[1]]
  timed <- function(some) !is.null(some$time) || !is.null(some$frame$attributes$tsp)
  if (!timed(own) || !timed(series)) {
    return(0)
  }
  starts <- lapply(list(own, series), series_time, 1)
  if (!identical(oldClass(starts[[1]]), oldClass(starts[[2]]))) {
    return(0)
  }
  calendar <- own$frame$calendar %||% list(unit = "plain", step = 1 / own$frame$attributes$tsp[3])
  round(diff(vapply(starts, calendar_ticks, 0, calendar)) / calendar$step)
}

#' Fill missing values by linear interpolation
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

#' A bare matrix as a series
#'
#' @param values Double matrix.
#' @param names Character vector of the channels' names, or `NULL`.
#' @param step The time between rows, as in `check_timing()`, or `NULL`.
#' @return A list like the result of `as_series()`.
#' @noRd
plain_series <- function(values, names, step) {
  frame <- list(kind = "plain", attributes = attributes(values), columns = seq_len(ncol(values)))
  frame$timing$step <- step
  list(values = values, names = names, frame = frame)
}
