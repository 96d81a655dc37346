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
#' It is if the rows are shuffled. If most are in order, a clock without a date may have wrapped
#' round. And in the dates 1, 9, 3 without a 2, the 9 may be a mistyped 2.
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
