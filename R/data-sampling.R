# Seconds in each unit that a step, a `difftime` or a column's name may have.
unit_seconds <- c(
  ns = 1e-9, us = 1e-6, ms = 1e-3, msec = 1e-3, millisecond = 1e-3, s = 1, sec = 1, second = 1,
  min = 60, minute = 60, h = 3600, hour = 3600, day = 86400, week = 604800
)

#' Look up a unit, in the singular or the plural
#'
#' @param unit String.
#' @param table Named numeric vector.
#' @return A number, or `NULL`.
#' @noRd
unit_size <- function(unit, table = unit_seconds) {
  found <- intersect(c(unit, sub("s$", "", unit)), names(table))
  if (length(found) > 0) table[[found[1]]]
}

#' Check the arguments `time` and `step`
#'
#' @param time,step The user's values.
#' @return `NULL` if neither is given, or a list of the two.
#' @noRd
check_timing <- function(time, step) {
  named <- is.character(time) && length(time) %in% 1:7 && !anyNA(time) && !anyDuplicated(time)
  if (!is.null(time) && !isFALSE(time) && !named) {
    abort(
      "argument", "`time` must be the name of the time column, the names of its parts, or FALSE, ",
      "not ", describe(time), "."
    )
  }
  if (!is.null(c(time, check_step(step)))) list(time = as.vector(time), step = step)
}

#' Check the `time` and `step` that a fit or stream remembers
#'
#' @param timing A stored result of `check_timing()`.
#' @return As `check_timing()`.
#' @noRd
stored_timing <- function(timing) {
  if (is.list(timing)) check_timing(timing[["time"]], timing[["step"]])
}

#' Check a step
#'
#' @param step The user's value.
#' @return A list of its `size` and `unit`: `"second"`, `"month"`, `"weekday"`, or the time's
#'   `"own"`. `NULL` gives `NULL`.
#' @noRd
check_step <- function(step) {
  if (is.null(step)) {
    return(NULL)
  }
  size <- if (is.numeric(step)) c(own = as.double(step))
  if (inherits(step, "difftime")) size <- c(second = as.numeric(step, units = "secs"))
  if (is.character(step) && length(step) == 1) {
    text <- tolower(as_text(step))
    unit <- sub("^[0-9.]* *", "", text)
    count <- suppressWarnings(as.numeric(sub("^$", "1", sub(" *[a-z]*$", "", text))))
    size <- c(
      second = count * unit_size(unit), weekday = if (isTRUE(unit == "weekday" && count == 1)) 1,
      month = if (count %in% 1:1200) count * unit_size(unit, c(month = 1, quarter = 3, year = 12))
    )
  }
  if (length(size) != 1 || !isTRUE(size > 1e-100 && size < 1e100)) {
    abort(
      "argument", "`step` must be one positive number, a difftime, or text such as \"15 min\", ",
      "\"weekday\" or \"3 months\", not ", describe(step), "."
    )
  }
  list(size = unname(size), unit = names(size))
}

#' The length of a step
#'
#' @param step A list of a `size` and a `unit`.
#' @return A number of seconds, or `NA` if the unit is not one of time.
#' @noRd
step_seconds <- function(step) {
  seconds <- c(second = 1, day = 86400, weekday = 86400, month = 86400 * days_per_month)
  step$size * unname(seconds[step$unit])
}

#' The seconds in one unit of a time vector
#'
#' @param time Vector of times.
#' @param name String, its column's name from `plain_names()`.
#' @return A number, or `NULL` if neither its class nor its name tells.
#' @noRd
time_unit_seconds <- function(time, name = "") {
  if (inherits(time, c("yearmon", "yearqtr")) || (is.numeric(time) && name == "year")) {
    return(365.25 * 86400)
  }
  unit_size(switch(intersect(class(time), c("Date", "POSIXct", "difftime"))[1],
    Date = "day",
    POSIXct = "s",
    difftime = units(time),
    sub("^.*_|^(time_?stamp|time|elapsed)", "", sub("_+$", "", name))
  ))
}

#' How often a series is sampled
#'
#' | The data's time | `unit` |
#' |---|---|
#' | A `ts`, whose frequency is the `rate` | `"ts"` |
#' | Dates, or date-times whole days or months apart; `yearmon`; a `year` | `"day"` or `"month"` |
#' | Other date-times; a `difftime`; numbers named with a unit, as `time_s` or `t_ms` | `"second"` |
#' | Other numbers, or a plain `step` without a time | `"own"` |
#'
#' @param series A result of `as_series()`, or any list with its `frame` and `time`.
#' @return `NULL` if the series has neither a time nor a step. Otherwise a list of the `rate`, in
#'   rows per `unit`, and `days_per_week`, which is below 7 where only business days are counted.
#' @noRd
series_sampling <- function(series) {
  frame <- series$frame
  calendar <- frame$calendar
  step <- if (!is.null(frame$attributes$tsp)) {
    list(size = 1 / frame$attributes$tsp[3], unit = "ts")
  } else if (is.null(calendar)) {
    check_step(frame$timing$step)
  } else if (calendar$unit != "plain") {
    list(size = calendar$step, unit = calendar$unit)
  } else {
    seconds <- frame$index$seconds %||% time_unit_seconds(series$time)
    months <- isTRUE(seconds == 365.25 * 86400)
    list(
      size = calendar$step * if (months) 12 else seconds %||% 1,
      unit = if (months) "month" else if (is.null(seconds)) "own" else "second"
    )
  }
  if (!is.null(step)) {
    weekday <- step$unit == "weekday"
    list(
      rate = 1 / step$size, unit = if (weekday) "day" else step$unit,
      days_per_week = if (weekday) 5L else length(calendar$open %||% 0:6)
    )
  }
}

#' Refuse a series that is sampled at another rate than one it must match
#'
#' Rates may differ by 2%, and by three steps over the shorter series, for its clock's jitter.
#'
#' @param series,other Results of `as_series()`; `other` may be `NULL`.
#' @param arg String that names `series`.
#' @noRd
check_same_step <- function(series, other, arg) {
  own <- series_sampling(series)
  theirs <- if (!is.null(own)) series_sampling(other)
  if (is.null(theirs)) {
    return()
  }
  steps <- list(size = 1 / c(own$rate, theirs$rate), unit = c(own$unit, theirs$unit))
  sizes <- if (own$unit == theirs$unit) steps$size else step_seconds(steps)
  rows <- min(setdiff(c(length(series$time), length(other$time), Inf), 0))
  if (rows > 1 && isTRUE(abs(log(sizes[1] / sizes[2])) > 0.02 + 3 / rows)) {
    units <- ifelse(steps$unit %in% c("ts", "own"), "", paste0(" ", steps$unit, "(s)"))
    shown <- paste0(vapply(steps$size, format_value, ""), units)
    abort(
      "time", "`", arg, "` has a time step of ", shown[1], ", but the other data ", shown[2],
      ". A model holds for one step: resample them alike."
    )
  }
}

#' Refuse a `step` that contradicts a `ts`
#'
#' @param frame A table's frame.
#' @param arg String, the argument's name.
#' @noRd
check_ts_step <- function(frame, arg) {
  step <- check_step(frame$timing$step)
  frequency <- frame$attributes$tsp[3]
  if (identical(step$unit, "own") && isTRUE(abs(step$size * frequency - 1) > 1e-3)) {
    abort(
      "time", "`step` is ", format(step$size), ", but `", arg, "` is a ts with the step ",
      format(1 / frequency), ". Leave out `step`, or set the frequency in ts()."
    )
  }
}

#' The `time` and `step` that further data inherits
#'
#' @param timing A stored result of `check_timing()`.
#' @param x The user's further series or trials.
#' @return As `check_timing()`. Data without the named time columns is read as any other.
#' @noRd
inherited_timing <- function(timing, x) {
  timing <- stored_timing(timing)
  first <- if (is.list(x) && !is.data.frame(x) && length(x) > 0) x[[1]] else x
  absent <- is.character(timing$time) && !all(timing$time %in% colnames(first))
  if (absent) timing["time"] <- list(NULL)
  timing
}
