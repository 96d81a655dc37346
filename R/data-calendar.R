days_per_month <- 365.25 / 12

#' How a time index counts
#'
#' @param time Vector of times in order.
#' @param index,arg As in `place_rows()`.
#' @return A list of `unit` (`"month"`, `"day"` or `"plain"`), the usual `step` in it, and for days
#'   the `open` days of the week, counted from Thursday as 0.
#' @noRd
find_calendar <- function(time, index, arg) {
  if (!is.null(index$step)) {
    return(given_calendar(time, index, arg))
  }
  calendar <- new_calendar("plain", usual_step(diff(as.numeric(time))))
  days <- calendar$step * (index$seconds %||% 0) / 86400
  if (!inherits(time, c("Date", "POSIXct")) || days < 0.5 || !are_whole(days)) {
    return(calendar)
  }
  day <- unique(calendar_ticks(time, new_calendar("day")))
  parts <- as.POSIXlt(.Date(day))
  month <- 12 * parts$year + parts$mon
  # Dates are monthly if their day of the month varies by at most 10, unless all steps are multiples
  # of one number of days, as four-weekly dates are.
  if (days > 27 && diff(range(day - days_per_month * month)) <= 10 &&
    (all(parts$mday == parts$mday[1]) || any(diff(day) %% round(days) != 0))) {
    return(new_calendar("month", usual_step(diff(month))))
  }
  # A day of the week is closed if the dates span it, and it has under 5% of the commonest day's
  # rows. With more than three such days, the calendar has all seven.
  counts <- tabulate(day %% 7 + 1, 7)
  passed <- (0:6 - day[1]) %% 7 <= diff(range(day))
  open <- which(counts > max(counts) / 20 | !passed) - 1
  new_calendar("day", round(days), if (round(days) == 1 && length(open) >= 4) open else 0:6)
}

#' A calendar
#'
#' @param unit,step,open As in the result of `find_calendar()`.
#' @return A list of them.
#' @noRd
new_calendar <- function(unit, step = 1, open = 0:6) list(unit = unit, step = step, open = open)

#' The calendar of the user's step
#'
#' @param time,index,arg As in `find_calendar()`.
#' @return As `find_calendar()`.
#' @noRd
given_calendar <- function(time, index, arg) {
  step <- index$step
  dated <- inherits(time, c("Date", "POSIXct"))
  if (dated && step$unit == "month") {
    return(new_calendar("month", step$size))
  }
  if (dated && step$unit == "weekday") {
    return(new_calendar("day", 1, c(0, 1, 4, 5, 6)))
  }
  size <- if (step$unit == "own") step$size else step_seconds(step) / index$seconds
  if (length(size) == 0) {
    abort(
      "argument", "The time of `", arg, "` has no known unit. Give `step` as a plain number in ",
      "the time's own unit."
    )
  }
  days <- if (dated) size * index$seconds / 86400
  if (dated && days %% 1 == 0) new_calendar("day", days) else new_calendar("plain", size)
}

#' Times as counts of their calendar's unit: months, open days, or the time's own
#'
#' @param time Vector of times.
#' @param calendar A result of `find_calendar()`.
#' @return A double vector.
#' @noRd
calendar_ticks <- function(time, calendar) {
  if (calendar$unit == "plain") {
    return(as.numeric(time))
  }
  if (calendar$unit == "month") {
    parts <- as.POSIXlt(time)
    return(12 * parts$year + parts$mon)
  }
  day <- floor(as.numeric(if (inherits(time, "Date")) time else as.Date(as.POSIXlt(time))))
  length(calendar$open) * (day %/% 7) + cumsum(0:6 %in% calendar$open)[day %% 7 + 1] - 1
}

#' The times that follow the last one
#'
#' @param last One time.
#' @param calendar A result of `find_calendar()`.
#' @param count Whole number.
#' @return A vector of `count` times.
#' @noRd
next_times <- function(last, calendar, count) {
  ahead <- calendar$step * seq_len(count)
  if (calendar$unit == "plain") {
    return(like_time(as.numeric(last) + ahead, last))
  }
  parts <- as.POSIXlt(last)
  today <- as.Date(parts)
  days <- if (calendar$unit == "month") {
    first_of <- function(month) {
      # The calendar repeats after 400 years.
      month <- 12 * (parts$year + 1900) + parts$mon + month
      calendar_date(2000 + month %% 4800 %/% 12, month %% 12 + 1, 1) + 146097 * (month %/% 4800 - 5)
    }
    day <- if (today + 1 == first_of(1)) 31 else parts$mday
    pmin(first_of(ahead) + day - 1, first_of(ahead + 1) - 1)
  } else {
    tick <- calendar_ticks(last, calendar) + ahead
    open <- calendar$open
    .Date(7 * (tick %/% length(open)) + open[tick %% length(open) + 1])
  }
  if (inherits(last, "Date")) {
    return(days)
  }
  later <- as.POSIXlt(days)
  zone <- attr(last, "tzone")[1] %||% ""
  ISOdatetime(later$year + 1900, later$mon + 1, later$mday, parts$hour, parts$min, parts$sec, zone)
}

#' Numbers in the class of a time vector
#'
#' @param value Double vector.
#' @param time Vector of times.
#' @return A vector of times.
#' @noRd
like_time <- function(value, time) {
  attributes(value) <- attributes(time)[setdiff(names(attributes(time)), "names")]
  value
}
