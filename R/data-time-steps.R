# The steps between ordered times: which are holes, and which only a clock's jitter or rounding.

#' How many steps of the axis lie between neighbouring rows
#'
#' @param ticks Double vector, the ordered times in their calendar's unit.
#' @param time,calendar,index As in `place_rows()`.
#' @param refuse As in `time_order()`.
#' @return A vector of whole numbers, above 1 at holes, with the attribute `step`.
#' @noRd
count_steps <- function(ticks, time, calendar, index, refuse) {
  steps <- diff(ticks)
  step <- calendar$step
  guessed <- is.null(index$step)
  counted <- function(hole) structure(ifelse(hole, round(steps / step), 1), step = step)
  if (length(calendar$open) < 7) {
    return(counted(steps > length(calendar$open)))
  }
  rounded <- if (calendar$unit == "plain") rounded_step(steps, index)
  if (!is.null(rounded) && is_rounding(rounded, ticks, step, index, refuse)) {
    if (guessed) step <- as.vector(rounded)
    return(counted(steps > step + attr(rounded, "unit")))
  }
  # Steps of 2 and 3 ms have the median 2, but the mean is the true step.
  near <- if (guessed) max(mean(steps[steps < clock_rules$hole * step]), step / 2) else step
  noise <- max(0, 1 - steps / near)
  steady <- noise < clock_rules$steady
  hole <- steps >= near * if (steady) clock_rules$hole else clock_rules$noisy_hole * (1 + noise)
  if (guessed && !is.object(time)) check_not_packed(ticks, hole, refuse)
  if (guessed) step <- mean(steps[!hole])
  check_even(steps / step, hole, noise, guessed, refuse)
  structure(counted(hole), step = if (calendar$unit == "plain") step else calendar$step)
}

#' The true step of a clock that is rounded to a unit near it
#'
#' At 800 Hz a clock in milliseconds steps by 1, 1, 1, 2, and at 1,250 Hz by 1, 1, 1, 1, 0. Unlike
#' lost or doubled rows, the odd steps recur so evenly that all times stay near one line.
#'
#' @param steps Double vector, the steps between rows.
#' @param index As in `place_rows()`.
#' @return A number, or `NULL` if the clock is not such.
#' @noRd
rounded_step <- function(steps, index) {
  unit <- min(steps[steps > 0], Inf)
  if (unit == Inf || any(steps < 0) || !are_whole(steps / unit)) {
    return(NULL)
  }
  # The test is on the longest run of rows without a hole. A clock that repeats itself steps by 0 or
  # 1 unit there, and any other by 1 or 2.
  repeats <- any(steps == 0)
  short <- steps < unit * (2.5 - repeats)
  if (mean(short) < 0.9) {
    return(NULL)
  }
  runs <- rle(short)
  longest <- which.max(runs$lengths * runs$values)
  run <- steps[sum(runs$lengths[seq_len(longest)]) + 1 - seq_len(runs$lengths[longest])]
  units <- round(run / unit)
  odd <- sum(units != 1)
  # If every time occurs equally often, the table may be several series stacked, not a coarse clock.
  stacked <- is.null(index$step) && length(unique(diff(which(units == 1)))) < 2
  enough <- odd >= clock_rules$rounded * length(run) && !(repeats && (odd < 10 || stacked))
  line <- stats::.lm.fit(cbind(1, 0:length(units)), cumsum(c(0, units)))
  if (enough && diff(range(line$residuals)) <= min(1.2 + odd / 20, 2)) {
    structure(line$coefficients[2] * sum(run) / sum(units), unit = unit, odd = odd)
  }
}

#' Are evenly recurring odd steps the work of rounding?
#'
#' They are if the clock repeats itself, or counts decimal fractions of a second. They are not if
#' its unit is over a second. In between, rows may as well have been dropped.
#'
#' @param rounded A result of `rounded_step()`.
#' @param ticks,index,refuse As in `count_steps()`.
#' @param step Number, the calendar's step.
#' @return A flag.
#' @noRd
is_rounding <- function(rounded, ticks, step, index, refuse) {
  if (!is.null(index$step)) {
    return(abs(rounded / step - 1) < clock_rules$rounded)
  }
  unit <- attr(rounded, "unit")
  # Unix times that large count milliseconds.
  digits <- round(log10(unit * (index$seconds %||% if (ticks[1] > 1e11) 1e-3 else 1)), 2)
  if (rounded < unit || digits %in% -(1:9)) {
    return(TRUE)
  }
  if (digits <= 0 && attr(rounded, "odd") >= 10) {
    refuse(
      "skips at regular intervals. If rows are missing there, give `step = ", format(unit), "`; ",
      "if the clock is only rounded, `step = ", format(as.vector(rounded)), "`."
    )
  }
  FALSE
}

#' Refuse uneven steps
#'
#' A clock's jitter cancels over a few rows, while truly uneven steps add up. Short holes that
#' outnumber the rows are uneven steps too.
#'
#' @param steps Double vector, the steps between rows over the usual one.
#' @param hole Logical vector: is each a hole?
#' @param noise Number, the most by which a step falls short.
#' @param guessed Flag: is the usual step a guess?
#' @param refuse As in `time_order()`.
#' @noRd
check_even <- function(steps, hole, noise, guessed, refuse) {
  error <- diff(c(0, cumsum(steps[!hole] - 1)), clock_rules$span)
  dropouts <- sum(pmin(steps[hole] - 1, clock_rules$near))
  even <- sum(error^2) <= length(error) * max(clock_rules$span_error, noise)^2 &&
    all(is.finite(steps), steps[hole] > 1) &&
    (!guessed || dropouts <= max(length(steps), clock_rules$near))
  if (!isTRUE(even)) {
    refuse(
      if (guessed) "has very uneven steps" else "does not advance by `step`", ", and the model ",
      "needs even ones. Resample the data, or give the `step` of a grid that the times lie on. To ",
      "take the rows as they are, leave the time out; if it is a channel, give `time = FALSE`."
    )
  }
}

#' Refuse holes that come from a date or time of day packed into digits
#'
#' Quarters, weeks, minutes and days of the year never fill their one to three digits, so every
#' carry to the next digit looks like a hole.
#'
#' @param ticks,refuse As in `count_steps()`.
#' @param hole Logical vector: is each step a hole?
#' @noRd
check_not_packed <- function(ticks, hole, refuse) {
  digits <- if (all(ticks %% 1 == 0)) ticks else round(100 * ticks, 6)
  packed <- function(base, bound) {
    carry <- diff(digits %/% base) != 0
    any(carry) && all(hole[carry]) && all(digits %% base < bound & digits %% 1 == 0)
  }
  if (any(hole) && any(mapply(packed, c(10, 100, 1000), c(5, 60, 367)))) {
    refuse(
      "seems to pack a date or a time of day into digits, as ", format(ticks[1], digits = 15),
      " does. Convert it with as.Date() or as.POSIXct(); if it is a plain number, give the `step`."
    )
  }
}

#' The lower median of the positive steps
#'
#' @param steps Double vector.
#' @return A number; 1 if there are none.
#' @noRd
usual_step <- function(steps) {
  steps <- sort(steps[steps > 0])
  c(steps[ceiling(length(steps) / 2)], 1)[1]
}

#' Are numbers whole, but for a clock's small errors?
#'
#' @param values Double vector.
#' @return A flag.
#' @noRd
are_whole <- function(values) isTRUE(all(abs(values - round(values)) < 0.05))
