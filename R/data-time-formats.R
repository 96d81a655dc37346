#' Read a column as times
#'
#' @param column A column of a table.
#' @param name String, its name from `plain_names()`.
#' @param where,arg Strings that name it and the argument, for a message.
#' @return A vector of times or plain numbers, or `NULL` if it holds neither.
#' @noRd
read_time <- function(column, name, where, arg) {
  if (is.character(column) || is.factor(column)) {
    text_time(column, where, arg)
  } else if (inherits(column, "POSIXt")) {
    as.POSIXct(column)
  } else if (inherits(column, c("Date", "difftime", "yearmon", "yearqtr"))) {
    column
  } else if (inherits(column, c("yearmonth", "yearquarter", "yearweek"))) {
    # tsibble stores a period as the number of its first day.
    .Date(as.double(unclass(column)))
  } else if (is.numeric(column)) {
    packed_date(as.double(column), grepl("date|^mon|^day|^yyyy", name)) %||% as.double(column)
  }
}

#' Read numbers such as 202403, 20240301 or 202403011230 as dates and date-times
#'
#' @param values Double vector.
#' @param expected Flag: does the column's name say so? If not, the numbers must pass through a
#'   year's end or several days, which a plain clock cannot do without an impossible date.
#' @return A `Date` or `POSIXct` vector, or `NULL` unless all the numbers are such.
#' @noRd
packed_date <- function(values, expected) {
  digits <- floor(log10(max(values[which.min(is.na(values))], 1, na.rm = TRUE))) + 1
  if (!digits %in% c(6, 8, 10, 12, 14) ||
    !all(values %% 1 == 0 & values < 3 * 10^(digits - 1), na.rm = TRUE)) {
    return(NULL)
  }
  full <- if (digits == 6) 1e8 * values + 1e6 else values * 10^(14 - digits)
  part <- function(place, size = 100) full %/% place %% size
  date <- calendar_date(part(1e10, 1e4), part(1e8), part(1e6))
  valid <- !is.na(date) & part(1e4) <= 24 & part(100) < 60 & part(1) < 60
  varied <- length(unique(date)) > 12 && length(unique(part(if (digits == 6) 1e8 else 1e6))) > 3
  if (all(valid[!is.na(values)]) && (expected || varied)) {
    if (digits > 8) date_time(date, 3600 * part(1e4) + 60 * part(100) + part(1)) else date
  }
}

#' Read ISO dates, date-times and clock times
#'
#' @param column Character vector or factor.
#' @param where,arg Strings that name it and the argument, for a message.
#' @return A `Date`, `POSIXct` or `difftime` vector, or `NULL` unless most of the text is such.
#' @noRd
text_time <- function(column, where, arg) {
  clock <- "([0-9]{1,2}):([0-9]{2})(?::([0-9]{2}(?:[.][0-9]+)?))?"
  pattern <- paste0(
    "^(?:([0-9]{4})[-/]([0-9]{1,2})(?:[-/]([0-9]{1,2}))?(?:[T ]+|$))?(?:", clock,
    " ?(?:Z|UTC|GMT|([-+])([0-9]{2}):?([0-9]{2})?)?)?$"
  )
  text <- as_text(column)
  found <- regexpr(pattern, text, perl = TRUE)
  matched <- !is.na(text) & found > 0
  if (sum(matched) <= sum(!is.na(text)) / 2) {
    return(NULL)
  }
  part <- function(k) {
    start <- attr(found, "capture.start")[, k]
    substring(text, start, start + attr(found, "capture.length")[, k] - 1)
  }
  number <- function(k, absent = 0) replace(as.numeric(part(k)), !nzchar(part(k)), absent)
  seconds <- 3600 * number(4) + 60 * number(5) + number(6) -
    ifelse(part(7) == "-", -1, 1) * (3600 * number(8) + 60 * number(9))
  date <- calendar_date(number(1, NA), number(2, NA), number(3, 1))
  time <- if (!any(nzchar(part(1))[matched])) {
    as.difftime(replace(seconds, !matched, NA), units = "secs")
  } else if (any(nzchar(part(4))[matched])) {
    date_time(date, seconds)
  } else {
    date
  }
  bad <- which(is.na(time) & !is.na(text))
  if (length(bad) > 0) {
    abort(
      "time", "Row ", bad[1], " of `", arg, "` has ", enumerate(text[bad[1]]), " in ", where,
      ", which is not a time like the others. Correct it, or drop the row; for title rows, read ",
      "the file with `skip`."
    )
  }
  time
}

#' Dates from their parts
#'
#' @param year,month,day Numeric vectors.
#' @return A `Date` vector, missing where there is no such date.
#' @noRd
calendar_date <- function(year, month, day) {
  key <- year * 1e4 + month * 100 + day
  distinct <- unique(key)
  as.Date(sprintf("%08.0f", distinct), "%Y%m%d")[match(key, distinct)]
}

#' Date-times from dates and times of day
#'
#' @param date `Date` vector.
#' @param seconds Double vector.
#' @return A `POSIXct` vector in UTC.
#' @noRd
date_time <- function(date, seconds) .POSIXct(86400 * as.numeric(date) + seconds, "UTC")

#' Let times of day run on past midnight
#'
#' @param time Vector of times.
#' @return `time`. If it is a `difftime` within a day, or numbers that reach the last hours of a day
#'   in seconds, each step of over half a day against the usual direction begins a new day.
#' @noRd
over_midnight <- function(time) {
  seconds <- !is.object(time) && abs(max(time, 0, na.rm = TRUE) - 82800) <= 3600
  if (!seconds && !is_time_of_day(time)) {
    return(time)
  }
  day <- 86400 / (time_unit_seconds(time) %||% 1)
  known <- which(!is.na(time))
  steps <- diff(as.numeric(time[known]))
  signs <- sign(steps[abs(steps) <= day / 2])
  if (abs(sum(signs)) < sum(abs(signs)) / 2) {
    return(time)
  }
  direction <- if (sum(signs) < 0) -1 else 1
  days <- cumsum(c(0, direction * (direction * steps < -day / 2)))
  time[known] <- time[known] + day * (days - min(days))
  time
}

#' Is this a `difftime` within one day?
#'
#' @param time Any vector.
#' @return A flag.
#' @noRd
is_time_of_day <- function(time) {
  inherits(time, "difftime") && !all(is.na(time)) &&
    all(abs(as.numeric(time, units = "hours") - 12) <= 12, na.rm = TRUE)
}

#' One name for each part of a date or a time of day
#'
#' @param names Character vector from `plain_names()`.
#' @return A character vector.
#' @noRd
part_names <- function(names) ifelse(names %in% names(date_parts), date_parts[names], names)

#' One time from the columns of a date and a time of day
#'
#' @param columns List of results of `read_time()`, named by their columns.
#' @return A list of the `time` and the names of its `columns`, or `NULL` if no two combine.
#' @noRd
joint_time <- function(columns) {
  if (length(columns) < 2) {
    return(NULL)
  }
  kinds <- part_names(plain_names(names(columns)))
  kinds[vapply(columns, is.object, NA)] <- "other"
  kinds[vapply(columns, inherits, NA, "Date")] <- "Date"
  kinds[vapply(columns, is_time_of_day, NA)] <- "clock"
  parts <- stats::setNames(columns, kinds)
  first <- function(...) Find(function(needed) all(needed %in% kinds), list(...))
  days <- first(
    "Date", c("year", "month", "day"), c("year", "yday"), c("year", "month"), c("year", "day"),
    c("year", "week"), c("year", "quarter"), if ("month" %in% kinds) NA else "day"
  )
  clock <- first(
    "clock", c("hour", "minute", "second"), c("hour", "minute"), "hour",
    if (is_packed_clock(parts[["time"]]) && length(unique(parts[[c(days, NA)[1]]])) > 1) "time"
  )
  if (is.null(days) || length(c(days, clock)) < 2) {
    return(NULL)
  }
  time <- if (days[1] == "year") date_of_parts(parts[days]) else parts[[days]]
  if (length(clock) > 0) {
    seconds <- switch(clock[1],
      clock = as.numeric(parts$clock, units = "secs"),
      time = 3600 * (parts$time %/% 100) + 60 * (parts$time %% 100),
      Reduce(`+`, Map(`*`, parts[clock], unit_seconds[clock]))
    )
    counted <- .difftime(as.numeric(time) + seconds / 86400, "days")
    time <- if (is.object(time)) date_time(time, seconds) else counted
  }
  list(time = time, columns = names(columns)[match(c(days, clock), kinds)])
}

#' Are these times of day written like 930 and 1415?
#'
#' @param values Any vector, or `NULL`.
#' @return A flag.
#' @noRd
is_packed_clock <- function(values) {
  is.numeric(values) && isTRUE(all(values %in% outer(0:59, 100 * 0:24, "+")) && max(values) >= 100)
}

#' Dates from a year and the parts within it
#'
#' @param parts Named list of numeric vectors.
#' @return A `Date` vector, missing where there is no such date. Weeks are those of ISO 8601; but
#'   if none is the 53rd, every year has 52 and the result is in years.
#' @noRd
date_of_parts <- function(parts) {
  year <- parts[["year"]]
  week <- parts[["week"]]
  month <- parts[["month"]] %||% if (!is.null(parts[["quarter"]])) 3 * parts[["quarter"]] - 2
  if (!is.null(month)) {
    return(calendar_date(year, month, parts[["day"]] %||% 1))
  }
  if (is.null(week)) {
    return(calendar_date(year, 1, 1) + parts[[2]] - 1)
  }
  if (all(week %in% c(1:52, NA))) {
    return(year + (week - 1) / 52)
  }
  january <- calendar_date(year, 1, 4)
  monday <- january - (as.numeric(january) + 3) %% 7 + 7 * (week - 1)
  wrong <- which(as.POSIXlt(monday + 3)$year + 1900 != year)
  if (length(wrong) > 0) {
    abort(
      "time", "The year ", year[wrong[1]], " has no week ", week[wrong[1]], " in the ISO ",
      "calendar. Give each row its date, or leave out year and week to take the rows as they are."
    )
  }
  monday
}
