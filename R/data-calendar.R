#' Place rows on an evenly spaced axis
#'
#' @param time Vector of at least one time, with none missing.
#' @param arg String, the argument's name.
#' @return A list: `positions`, each row's place on the axis; `time`, the axis itself, with its
#'   holes interpolated; and `calendar`, for `next_times()`.
#' @noRd
place_rows <- function(time, arg) {
  if (is_even(as.numeric(time))) {
    calendar <- find_calendar(time[seq_len(min(length(time), 1000))])
    return(list(positions = seq_along(time), time = time, calendar = calendar))
  }
  order <- time_order(time, arg)
  time <- time[order]
  calendar <- find_calendar(time)
  jumps <- diff(calendar_ticks(time, calendar)) / calendar$step
  hole <- jumps >= clear_hole(jumps, calendar)
  if (calendar$unit == "plain" && is_uneven(jumps[!hole])) {
    abort(
      "time", "The time of `", arg, "` has very uneven steps, and the model needs even ones. ",
      "Resample the data; to take the rows as they are, leave the time out, or rename a column ",
      "that is no time."
    )
  }
  jumps <- ifelse(hole, round(jumps), 1)
  places <- cumsum(c(1, jumps))
  size <- places[length(places)]
  if (size > 10 * length(time) + 1000) {
    abort(
      "time", "The time of `", arg, "` jumps from ",
      paste(format(time[which.max(jumps) + 0:1]), collapse = " to "), ", so most rows would be ",
      "missing. Correct the time, or split the sessions into a list of trials."
    )
  }
  if (size > length(time)) {
    time <- like_time(stats::approx(places, as.numeric(time), seq_len(size))$y, time)
  }
  list(positions = as.integer(places[order(order)]), time = time, calendar = calendar)
}

#' Do times rise in steps so alike that nothing needs placing?
#'
#' @param value Double vector.
#' @return A flag.
#' @noRd
is_even <- function(value) {
  count <- length(value)
  steps <- if (count > 1) value[2:count] - value[1:(count - 1)] else 1
  max(steps) < 1.4 * min(steps)
}

#' The order of the rows in time
#'
#' A recorder's clock steps back a little now and then, while its rows stay in order.
#'
#' @param time,arg As in `place_rows()`.
#' @return An integer vector.
#' @noRd
time_order <- function(time, arg) {
  value <- as.numeric(time)
  if (!is.unsorted(value, strictly = TRUE)) {
    return(seq_along(value))
  }
  sorted <- diff(sort(value))
  step <- stats::median(sorted)
  jittery <- step > 0 && any(abs(sorted / step - round(sorted / step)) > 0.05)
  if (jittery && !inherits(time, "Date")) {
    for (rows in list(seq_along(value), rev(seq_along(value)))) {
      back <- cummax(value[rows]) - value[rows]
      if (mean(diff(value[rows]) <= 0) < 0.25 && max(back) < 100 * step) {
        return(rows)
      }
    }
  }
  repeated <- anyDuplicated(value)
  if (repeated > 0) {
    abort(
      "time", "`", arg, "` has the time ", format(time[repeated]), " more than once, in rows ",
      match(value[repeated], value), " and ", repeated, ". If series are stacked, spread them ",
      "into columns with reshape(), or make a list of trials with split(). If rows are doubled, ",
      "drop the copies; if the clock is only coarse, leave its column out."
    )
  }
  order(value)
}

#' How a time index counts
#'
#' @param time Vector of times in order.
#' @return A list of `unit` (`"month"`, `"day"` or `"plain"`), the usual `step` in it, and for days
#'   the `open` days of the week, counted from Thursday as 0.
#' @noRd
find_calendar <- function(time) {
  calendar <- list(unit = "plain", step = 1, open = 0:6)
  usual_step <- function() {
    steps <- diff(calendar_ticks(time, calendar))
    steps <- sort(steps[steps > 0])
    c(steps[ceiling(length(steps) / 2)], 1)[1]
  }
  days <- usual_step() / if (inherits(time, "POSIXct")) 86400 else 1
  if (inherits(time, c("Date", "POSIXct")) && days > 0.95) {
    months <- days / 30.44
    if (months > 0.9 && abs(months - round(months)) < 0.1) {
      calendar$unit <- "month"
    } else if (abs(days - round(days)) < 0.05) {
      calendar$unit <- "day"
      day <- calendar_ticks(time, calendar)
      counts <- tabulate(day %% 7 + 1, 7)
      open <- which(counts > max(counts) / 20) - 1
      if (days < 1.5 && length(open) >= 4 && diff(range(day)) >= 7) calendar$open <- open
    }
  }
  calendar$step <- usual_step()
  calendar
}

#' Times in their calendar's unit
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

#' The least jump that is a hole, not jitter or a holiday
#'
#' @param jumps Double vector, the steps between rows over the usual step.
#' @param calendar A result of `find_calendar()`.
#' @return A number.
#' @noRd
clear_hole <- function(jumps, calendar) {
  if (length(calendar$open) < 7) {
    return(length(calendar$open) + 1)
  }
  jitter <- max(0, 1 - jumps)
  if (jitter < 0.4) 1.5 + jitter / 2 else 3 * (stats::quantile(jumps, 0.9, names = FALSE) + jitter)
}

#' Are many steps unusual, in a way that adds up? Jitter does not.
#'
#' @param jumps As in `clear_hole()`.
#' @return A flag.
#' @noRd
is_uneven <- function(jumps) {
  drift <- cumsum(jumps / mean(jumps) - 1)
  length(jumps) > 20 && mean(abs(jumps - 1) > 0.5) > 0.4 && diff(range(drift)) > 8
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

#' Refuse a series that is sampled at another rate than one it must match
#'
#' @param series,other Results of `as_series()`; `other` may be `NULL`.
#' @param arg String that names `series`.
#' @noRd
check_same_step <- function(series, other, arg) {
  step <- function(series) {
    calendar <- series$frame$calendar
    tsp <- series$frame$attributes$tsp
    if (!is.null(tsp)) {
      c(ts = 1 / tsp[3])
    } else if (length(series$time) > 20) {
      stats::setNames(calendar$step, paste(class(series$time)[1], calendar$unit))
    }
  }
  steps <- c(step(series), step(other))
  if (length(steps) == 2 && anyDuplicated(names(steps)) && abs(log(steps[1] / steps[2])) > 0.35) {
    abort(
      "time", "`", arg, "` has a time step of ", format_value(steps[1]), ", but the other data ",
      format_value(steps[2]), ". A model holds for one step: resample them alike."
    )
  }
}
