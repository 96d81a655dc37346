#' Place rows on an evenly spaced axis
#'
#' @param time Vector of at least one time, with none missing.
#' @param index The `index` of a table's frame: see `table_time()`.
#' @param arg String, the argument's name.
#' @return A list: `positions`, each row's place on the axis; `time`, the axis itself, with its
#'   holes interpolated; and `calendar`, for `next_times()`.
#' @noRd
place_rows <- function(time, index, arg) {
  value <- as.numeric(time)
  steps <- value[-1] - value[-length(value)]
  if (is.null(index$step) && min(steps, Inf) * (1 + clock_rules$steady) > max(steps, 0)) {
    calendar <- find_calendar(utils::head(time, 1000), index, arg)
    if (calendar$unit == "plain" && length(steps) > 0) calendar$step <- mean(steps)
    return(list(positions = seq_along(time), time = time, calendar = calendar))
  }
  refuse <- function(...) {
    abort("time", "The time of `", arg, "`", in_columns(index$columns), " ", ...)
  }
  if (index$trust == "row") {
    refuse(
      "is a row number that skips or is out of order. To place the rows by it, give ",
      time_argument(index$columns), "; to take them as they are, leave it out."
    )
  }
  rows <- if (sum(sign(steps)) < 0) rev(seq_along(time)) else seq_along(time)
  calendar <- find_calendar(sort(time), index, arg)
  if (calendar$unit == "plain") value[rows] <- undo_daylight_saving(time[rows], calendar, index)
  rows <- time_order(value, rows, time, index, refuse)
  time <- time[rows]
  ticks <- if (calendar$unit == "plain") value[rows] else calendar_ticks(time, calendar)
  jumps <- count_steps(ticks, time, calendar, index, refuse)
  calendar$step <- attr(jumps, "step")
  places <- cumsum(c(1, jumps))
  size <- places[length(places)]
  if (size > most_rows(length(time), index$step)) {
    refuse(
      "jumps from ", paste(format(time[which.max(jumps) + 0:1]), collapse = " to "), ", so most ",
      "rows would be missing. Correct the time, or split the sessions into a list of trials."
    )
  }
  if (size > length(time)) {
    time <- like_time(stats::approx(places, as.numeric(time), seq_len(size))$y, time)
  }
  list(positions = as.integer(places[order(rows)]), time = time, calendar = calendar)
}

#' The longest axis that some rows may be spread over
#'
#' @param rows Whole number.
#' @param step The user's step, or `NULL`.
#' @return A whole number.
#' @noRd
most_rows <- function(rows, step) 10 * rows + if (is.null(step)) 1000 else 1e6

#' Seconds on a clock that ignores daylight saving
#'
#' Local times without their zone repeat an hour in autumn and skip one in spring. The skip could be
#' a real hole, so it is closed only if there is no other.
#'
#' @param time Vector of times, mostly rising.
#' @param calendar,index As in `place_rows()`.
#' @return A double vector.
#' @noRd
undo_daylight_saving <- function(time, calendar, index) {
  value <- as.numeric(time)
  if (!inherits(time, "POSIXct")) {
    return(value)
  }
  excess <- (diff(value) - calendar$step) / 3600
  odd <- which(abs(excess) > min(calendar$step / 3600, 1) / 2)
  # Clocks change early on a Sunday, from 8 March to 7 April or from 24 September to 7 November.
  after <- as.POSIXlt(time[odd + 1])
  season <- findInterval(100 * (after$mon + 1) + after$mday, c(308, 408, 924, 1108)) %% 2 == 1
  change <- season & after$wday == 0 & after$hour %in% 1:4 & abs(abs(excess[odd]) - 1) < 1e-3
  zoneless <- isTRUE(attr(time, "tzone")[1] %in% c("UTC", "GMT")) && is.null(index$step)
  autumn <- after$yday %in% after$yday[change & excess[odd] < 0]
  change <- change & (autumn | calendar$step > 3600 | (zoneless && all(change)))
  value - 3600 * cumsum(replace(numeric(length(value)), odd[change] + 1, sign(excess[odd[change]])))
}

#' The order of the rows in time
#'
#' Rows keep their order where the clock only jitters or is coarse. They are sorted only by a column
#' that the user named, or whose name says time and whose values lie on a grid.
#'
#' @param value Double vector, the times as numbers.
#' @param rows Integer vector, the rows forwards or backwards.
#' @param time,index As in `place_rows()`.
#' @param refuse Function that stops with the rest of a message.
#' @return An integer vector.
#' @noRd
time_order <- function(value, rows, time, index, refuse) {
  steps <- diff(value[rows])
  if (all(steps > 0) || !is.null(rounded_step(steps, index))) {
    return(rows)
  }
  sorted <- diff(sort(value))
  step <- usual_step(sorted)
  on_grid <- inherits(time, "Date") || are_whole(sorted / step)
  back <- max(cummax(value[rows]) - value[rows])
  slight <- back < min(clock_rules$near * step, sum(sorted) / 2)
  coarse <- !is.null(index$step) && sum(steps <= 0) >= 10
  if ((!on_grid || coarse) && slight && mean(steps <= 0) < 0.25) {
    return(rows)
  }
  repeated <- anyDuplicated(value)
  if (repeated > 0) {
    refuse(
      "has ", format(time[repeated]), " more than once, in rows ", match(value[repeated], value),
      " and ", repeated, ". ", repeat_remedy(time, steps, index)
    )
  }
  if (index$trust != "given" && !(index$trust == "named" && on_grid && may_sort(time, step))) {
    refuse(
      "is out of order", if (!on_grid) ", and has jittery or very uneven steps", ". To sort the ",
      "rows by it, give ", time_argument(index$columns), "; to take them as they are, give ",
      "`time = FALSE`."
    )
  }
  order(value)
}

#' Is sorting the one way to read times that are out of order?
#'
#' Not always, if most rows are in order. A clock without a date may have wrapped round, and a row
#' between the two sides of a hole may belong there and have a wrong time.
#'
#' @param time Vector of distinct times on a grid.
#' @param step Number, the grid's step.
#' @return A flag.
#' @noRd
may_sort <- function(time, step) {
  place <- round((as.numeric(time) - as.numeric(time[1])) / step)
  dated <- inherits(time, c("Date", "POSIXct", "yearmon", "yearqtr"))
  between <- (place[-(1:2)] - 1)[diff(place, 2) == 2]
  mean(abs(diff(place)) == 1) <= 0.5 || (dated && all(between %in% place))
}

#' What to do about a repeated time
#'
#' @param time,index As in `place_rows()`.
#' @param steps Double vector, the steps between rows.
#' @return A string.
#' @noRd
repeat_remedy <- function(time, steps, index) {
  paste0(
    if (inherits(time, "POSIXct") && any(steps <= 0 & steps > -3600)) {
      "If daylight saving ended there, give the times in UTC or with their offset. "
    },
    if ("week" %in% part_names(plain_names(index$columns))) {
      "Around New Year, an ISO week needs its ISO year, as format(date, \"%G\") gives. "
    },
    if (all(steps >= 0) && is.null(index$step)) {
      "If the clock is coarser than the rows, name all its columns in `time`, or give the `step`. "
    },
    "If rows are doubled, drop the copies. For several series or trials in one table, use ",
    "reshape() or split(). If this is no time, give `time = FALSE`."
  )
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

#' Refuse steps whose errors add up, or short holes that outnumber the rows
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
