# Names that always mean time, perhaps with a unit, and names that do if the column is a counter.
time_names <- paste0(
  "^(x_+)?((unix|epoch|elapsed|sample)_?)?(times?|time_?stamps?|dates?|date_?time|elapsed)",
  "(_*(in_)?(s|secs?|seconds|ms|msec|us|ns|min|minutes|h|hours|days|utc))?_*$"
)
counter_names <- "^(t|t_+m?s_*|x|x_+1|_+1|index|sample|step|frame|row|epoch|week|secs?|seconds|ms)$"
calendar_parts <- list(
  year = c(1, 9999), quarter = c(1, 4), month = c(1, 12), day = c(0, 1e5), hour = c(0, 1e6),
  minute = c(0, 1e8)
)
any_time_name <- paste(
  time_names, counter_names, paste0("^", names(calendar_parts), "$", collapse = "|"),
  sep = "|"
)

#' Names in lower case, with underscores for all but letters and digits
#'
#' @param labels Character vector.
#' @return A character vector.
#' @noRd
plain_names <- function(labels) {
  tolower(gsub("[^A-Za-z0-9]", "_", labels, perl = TRUE, useBytes = TRUE))
}

#' Find and read the columns that tell the time
#'
#' @param x A matrix or data frame.
#' @param labels Character vector of its columns' names.
#' @param channels Character vector of names that are known to be channels, or `NULL`.
#' @param arg String, the argument's name.
#' @param inputs Flag: are these inputs? Then an hour or a day is one of them.
#' @return A list of times, named by the positions of their columns.
#' @noRd
time_columns <- function(x, labels, channels, arg, inputs) {
  plain <- plain_names(labels)
  suspect <- grepl(any_time_name, plain, perl = TRUE) & !(inputs & plain %in% names(calendar_parts))
  if (is.data.frame(x)) {
    suspect <- suspect | vapply(x, function(column) is.object(column) || is.character(column), NA)
  }
  times <- list()
  for (j in which(suspect & !labels %in% channels)) {
    column <- column_of(x, j)
    time <- if (is.character(column) || is.factor(column)) {
      text_time(column, paste("column", enumerate(labels[j])), arg)
    } else if (inherits(column, "POSIXt")) {
      as.POSIXct(column)
    } else if (inherits(column, c("Date", "difftime", "yearmon", "yearqtr"))) {
      column
    } else if (is.numeric(column) && (ncol(x) > 1 || grepl(time_names, plain[j]))) {
      numeric_time(as.double(column), plain[j], !is.null(channels))
    }
    times[[as.character(j)]] <- time
  }
  times
}

#' Read a numeric column as time, if its name and values say so
#'
#' @param column Double vector.
#' @param name String, from `plain_names()`.
#' @param spare Flag: is it known to be no channel? Then a row or two may count too.
#' @return A vector of times, or `NULL`.
#' @noRd
numeric_time <- function(column, name, spare) {
  if (grepl(time_names, name)) {
    return((if (grepl("date", name)) numeric_date(column)) %||% column)
  }
  given <- column[!is.na(column)]
  bounds <- calendar_parts[[name]]
  counts <- if (length(given) < 3) {
    spare || !is.null(bounds)
  } else if (is.null(bounds)) {
    # A column "x" is often a coordinate; as a counter it is what write.csv() adds.
    counts_evenly(given) && (name != "x" || min(abs(diff(given))) == 1)
  } else {
    counts_evenly(given) || is_calendar_part(given, bounds)
  }
  if (counts && grepl(any_time_name, name)) column
}

#' Do numbers rise or fall in equal steps, but for a few holes?
#'
#' @param values Double vector.
#' @return A flag.
#' @noRd
counts_evenly <- function(values) {
  steps <- diff(values) / stats::median(diff(values))
  isTRUE(all(steps > 0) && mean(abs(steps - 1) < 0.1) > 0.9)
}

#' Do numbers behave as the years, months or hours of a calendar?
#'
#' @param values Double vector.
#' @param bounds Two numbers.
#' @return A flag: they are whole, and mostly stand or take one usual step; or look like years.
#' @noRd
is_calendar_part <- function(values, bounds) {
  steps <- diff(values)
  usual <- mean(steps == 0 | steps == stats::median(steps))
  all(values %% 1 == 0 & values >= bounds[1] & values <= bounds[2]) &&
    (usual > 0.5 || all(values > 1500 & values < 2500) || setequal(
      values, bounds[1]:min(bounds[2], 99)
    ))
}

#' Read numbers such as 20240301 or 202403 as dates
#'
#' @param column Double vector.
#' @return A `Date` vector, or `NULL` unless all the numbers are such.
#' @noRd
numeric_date <- function(column) {
  known <- !is.na(column)
  if (all(column[known] >= 1e5 & column[known] < 3e7 & column[known] %% 1 == 0)) {
    dates <- as.Date(substr(sprintf("%.0f01", column), 1, 8), "%Y%m%d")
    if (!anyNA(dates[known])) dates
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
    .POSIXct(86400 * as.numeric(date) + seconds, "UTC")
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

#' A table's time index
#'
#' @param x A table.
#' @param kind,labels Its results from `table_kind()` and `column_labels()`.
#' @param times Its result from `time_columns()`.
#' @param arg String, the argument's name.
#' @return A vector with a time for each row, or `NULL`. A `ts` needs none.
#' @noRd
table_time <- function(x, kind, times, labels, arg) {
  if (kind %in% c("zoo", "xts")) {
    time <- zoo::index(x)
    return(if (is.numeric(unclass(time)) && !is.factor(time)) time)
  }
  if (kind == "ts") {
    return(NULL)
  }
  if (length(times) > 0) {
    return(joint_time(stats::setNames(times, plain_names(labels[as.integer(names(times))]))))
  }
  rows <- if (kind == "frame") .row_names_info(x, 0L) else rownames(x) %||% names(x)
  if (is.character(rows) && grepl("^[0-9]{4}-[0-9]{2}", rows[1], useBytes = TRUE)) {
    text_time(rows, "its name", arg)
  }
}

#' One index from all the time columns
#'
#' @param times List of time vectors, named by `plain_names()`.
#' @return A vector, or `NULL` where the columns give no single index.
#' @noRd
joint_time <- function(times) {
  of_class <- function(class) Find(function(time) inherits(time, class), times)
  date <- of_class("Date")
  month <- times[["month"]] %||% if (!is.null(times[["quarter"]])) 3 * times[["quarter"]] - 2
  if (is.null(date) && is.numeric(times[["year"]]) && is.numeric(month)) {
    date <- calendar_date(times[["year"]], month, times[["day"]] %||% 1)
  }
  clock <- of_class("difftime")
  seconds <- if (!is.null(clock)) {
    as.numeric(clock, units = "secs")
  } else if (is.numeric(times[["hour"]])) {
    3600 * times[["hour"]] + 60 * (times[["minute"]] %||% 0)
  }
  if (!is.null(date) && !is.null(seconds)) {
    date <- .POSIXct(86400 * as.numeric(date) + seconds, "UTC")
  }
  cyclic <- names(times) %in% names(calendar_parts)[-1]
  rising <- function(time) !is.unsorted(time, na.rm = TRUE, strictly = TRUE)
  of_class("POSIXct") %||% date %||% Find(is.object, times) %||% Find(rising, times) %||%
    if (length(times) == 1 && !cyclic) times[[1]]
}
