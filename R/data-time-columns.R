# The parts of a date or a time of day, by their other names.
date_parts <- c(
  yr = "year", qtr = "quarter", mon = "month", wk = "week", dom = "day", wday = "weekday",
  dow = "weekday", doy = "yday", jday = "yday", dayofyear = "yday", day_of_year = "yday",
  hr = "hour", min = "minute", sec = "second", secs = "second", seconds = "second"
)

# What a numeric column's name, from `plain_names()`, says that it may be. The first role that its
# values bear out is taken.
column_names <- c(
  time = paste0(
    "^(x_+)?((unix|epoch|elapsed|sample)_?)?(times?|time_?stamps?|dates?|date_?time|elapsed)",
    "(_*(in_)?(s|secs?|seconds|ms|msec|us|ns|min|minutes|h|hours|days|utc))?_*$"
  ),
  part = paste0("^(", paste(c(names(date_parts), date_parts), collapse = "|"), ")$"),
  counter = "^(t|t_+m?s_*|sample|step|frame|epoch|year|week|day|hour|minute|secs?|seconds?|ms)$",
  row = "^(x|x_+1|_+1|index|row|unnamed_+0)$",
  label = paste0(
    "^(.*_)?id$|^(row|obs|record|trial|epoch|sweep|run|block|session|segment|subj|subject|",
    "participant|patient|group|condition|rep|replicate)_?(id|no|nr|num|number|index)?_*$"
  )
)
any_column_name <- paste(column_names, collapse = "|")

#' Names in lower case, with underscores for all but letters and digits
#'
#' @param labels Character vector.
#' @return A character vector.
#' @noRd
plain_names <- function(labels) {
  tolower(gsub("[^A-Za-z0-9]", "_", labels, perl = TRUE, useBytes = TRUE))
}

#' Find the columns that are no channels, and read those that may tell the time
#'
#' @param x A matrix or data frame.
#' @param labels Character vector of its columns' names.
#' @param channels Character vector of names that are known to be channels, or `NULL`.
#' @param time The user's checked `time`.
#' @param inputs Flag: are these inputs? Then no numeric column is guessed to be anything else.
#' @param arg String, the argument's name.
#' @return A list named by the columns' positions. Each element has a `role`, which is a name of
#'   `column_names`, and the column's `values`.
#' @noRd
time_columns <- function(x, labels, channels, time, inputs, arg) {
  plain <- plain_names(labels)
  guess <- !inputs && !isFALSE(time)
  named <- if (is.character(time)) time
  suspect <- labels %in% named | (guess & grepl(any_column_name, plain, perl = TRUE))
  if (is.data.frame(x)) {
    suspect <- suspect | vapply(x, function(column) is.object(column) || is.character(column), NA)
  }
  found <- list()
  for (j in which(suspect & !labels %in% channels)) {
    column <- column_of(x, j)
    given <- labels[j] %in% named
    values <- read_time(column, plain[j], paste("column", enumerate(labels[j])), arg)
    if (given && is.null(values)) refuse_column(column, labels[j], arg)
    role <- if (given || (is.object(values) && !is.numeric(column))) {
      if (is.numeric(values) && length(time) > 1) "part" else "time"
    } else if (!is.null(values) && guess) {
      numeric_role(values, plain[j], plain, !is.null(channels), is.character(time))
    }
    if (identical(role, "label") && is.null(c(time, channels))) check_label(values, labels[j], arg)
    if (!is.null(role)) found[[as.character(j)]] <- list(role = role, values = values)
  }
  found
}

#' What a numeric column is, by its name and its values
#'
#' @param values A result of `read_time()`.
#' @param name,names Its name and those of all columns, from `plain_names()`.
#' @param spare Flag: is it known to be no channel? Then a row or two may count too.
#' @param named Flag: did the user name another column as the time?
#' @return A name of `column_names`, or `NULL` for a channel.
#' @noRd
numeric_role <- function(values, name, names, spare, named) {
  says <- vapply(column_names, grepl, NA, name, perl = TRUE)
  if (is.object(values) || (says[["time"]] && !named)) {
    return("time")
  }
  values <- values[is.finite(values)]
  short <- length(values) < 3
  counts <- if (short) spare else counts_evenly(values) || counts_evenly(sort(values))
  rises <- !short && !is.unsorted(values, strictly = TRUE)
  is <- says & c(
    time = counts || !is.unsorted(values),
    part = says[["part"]] && is_calendar_part(values, name, names, spare),
    counter = counts || rises,
    # A column "x" is often a coordinate; as a row number it is what write.csv() adds.
    row = counts && (short || name != "x" || usual_step(diff(sort(values))) == 1),
    label = all(values == round(values))
  )
  if (any(is) && length(names) > 1) names(is)[is][1]
}

#' Do most steps between numbers equal the usual one?
#'
#' @param values Double vector.
#' @param tolerance Number, the share by which equal steps may differ.
#' @return A flag.
#' @noRd
counts_evenly <- function(values, tolerance = 0.1) {
  steps <- diff(values)
  isTRUE(mean(abs(steps / stats::median(steps) - 1) < tolerance) > 2 / 3)
}

#' Do numbers behave as the years, months or hours of a calendar?
#'
#' @param values Double vector.
#' @param name,names,spare As in `numeric_role()`.
#' @return A flag: they are whole, and look like years, stand beside years, or mostly stand still or
#'   take one step. "min" and "sec" count only beside hours.
#' @noRd
is_calendar_part <- function(values, name, names, spare) {
  part <- part_names(name)
  others <- part_names(names)
  if (part == "second" || name == "min") {
    return("hour" %in% others && all(values >= 0 & values < 61))
  }
  steps <- diff(values)
  dated <- if (part == "year") all(values > 1500 & values < 2500) else "year" %in% others
  all(values == round(values) & values >= 0) &&
    (spare || dated || length(steps) < 2 || mean(steps == 0 | steps == stats::median(steps)) > 0.5)
}

#' A table's time index
#'
#' @param x A table.
#' @param kind,labels Its results from `table_kind()` and `column_labels()`.
#' @param found Its result from `time_columns()`.
#' @param timing A result of `check_timing()`.
#' @param arg String, the argument's name.
#' @return `NULL`, or a list of the `time` of each row and its `index`: the names of its `columns`,
#'   the `seconds` in its unit if known, the user's `step`, and the `trust` in it. That is `"given"`
#'   by the user, `"named"` like a time, `"guessed"` from its class, or a mere `"row"` number.
#' @noRd
table_time <- function(x, kind, found, labels, timing, arg) {
  if (kind == "ts" || isFALSE(timing$time)) {
    return(NULL)
  }
  if (kind %in% c("zoo", "xts")) {
    time <- zoo::index(x)
    numbers <- is.numeric(unclass(time)) && !is.factor(time)
    return(if (numbers) new_index(time, NULL, "given", timing))
  }
  if (length(found) > 0) names(found) <- labels[as.integer(names(found))]
  given <- !is.null(timing$time)
  if (given) found <- found[timing$time]
  indexes <- if (length(found) > 0) time_readings(found, given, timing)
  if (given && (length(indexes) != 1 || !setequal(indexes[[1]]$index$columns, timing$time))) {
    abort(
      "time", "The columns ", enumerate(timing$time), " of `", arg, "` do not make one time. ",
      "Combine them with as.Date() or as.POSIXct(), and name the result in `time`."
    )
  }
  rows <- if (kind == "frame") .row_names_info(x, 0L) else rownames(x) %||% names(x)
  if (length(indexes) > 0) {
    one_reading(indexes, arg)
  } else if (is.character(rows) && grepl("^[0-9]{4}-[0-9]{2}", rows[1], useBytes = TRUE)) {
    time <- text_time(rows, "its name", arg)
    if (!is.null(time)) new_index(time, NULL, "given", timing)
  }
}

#' A time with what is known of it
#'
#' @param time Vector of times.
#' @param columns,trust,timing As in `table_time()`.
#' @return As `table_time()`.
#' @noRd
new_index <- function(time, columns, trust, timing) {
  name <- if (length(columns) > 0) part_names(plain_names(columns[1])) else ""
  list(time = over_midnight(time), index = list(
    columns = columns, seconds = time_unit_seconds(time, name), step = check_step(timing$step),
    trust = trust
  ))
}

#' The times that some columns can be read as
#'
#' Counters count only where there is no real time, and row numbers only where there is no counter.
#'
#' @param found A result of `time_columns()`, named by the columns.
#' @param given Flag: did the user name these columns?
#' @param timing A result of `check_timing()`.
#' @return A list of results of `new_index()`.
#' @noRd
time_readings <- function(found, given, timing) {
  roles <- vapply(found, `[[`, "", "role")
  values <- lapply(found, `[[`, "values")
  joint <- joint_time(values[roles %in% c("time", "part")])
  # A part that repeats, such as a month without its year, cannot place the rows.
  for (k in which(roles == "part")) {
    year <- part_names(plain_names(names(found)[k])) == "year"
    if (year || !anyDuplicated(stats::na.omit(values[[k]]))) roles[k] <- "counter"
  }
  rank <- match(roles, c("time", "counter", "row"))
  rank[names(found) %in% joint$columns] <- NA
  taken <- which(rank == if (is.null(joint)) min(rank, 3, na.rm = TRUE) else 1)
  trust <- function(columns, row = FALSE) {
    named <- all(grepl(any_column_name, plain_names(columns), perl = TRUE))
    if (given) "given" else if (row) "row" else if (named) "named" else "guessed"
  }
  c(
    if (!is.null(joint)) list(new_index(joint$time, joint$columns, trust(joint$columns), timing)),
    lapply(taken, function(k) {
      new_index(values[[k]], names(found)[k], trust(names(found)[k], rank[k] == 3), timing)
    })
  )
}

#' The one reading that several times allow
#'
#' Those that can place the rows must place them alike. The others must not go back in that order,
#' as a date beside a finer clock does not.
#'
#' @param indexes A result of `time_readings()`.
#' @param arg String, the argument's name.
#' @return One of `indexes`: of those that can, the first date-time or date with a time's name.
#' @noRd
one_reading <- function(indexes, arg) {
  if (length(indexes) == 1) {
    return(indexes[[1]])
  }
  class <- vapply(indexes, function(one) match(class(one$time)[1], c("POSIXct", "Date"), 3), 0)
  indexes <- indexes[order(vapply(indexes, function(one) one$index$trust, "") != "named", class)]
  timed <- Reduce(`|`, lapply(indexes, function(one) is.finite(one$time)))
  places <- lapply(indexes, function(one) {
    if (any(timed) && all(is.finite(one$time[timed]))) {
      tryCatch(place_rows(one$time[timed], one$index, arg)$positions, fogs_error = function(e) NULL)
    }
  })
  best <- which(lengths(places) > 0)[1]
  agree <- function(one, place) {
    if (is.null(place)) {
      return(!is.unsorted(one$time[timed][order(places[[best]])], na.rm = TRUE))
    }
    identical(place, places[[best]])
  }
  if (is.na(best) || !all(mapply(agree, indexes, places))) {
    columns <- lapply(indexes, function(one) one$index$columns)
    abort(
      "time", "`", arg, "` has several columns that may be the time, ", enumerate(unlist(columns)),
      ", and they do not place the rows alike. Choose one, as in ",
      time_argument(columns[[max(best, 1, na.rm = TRUE)]]), ", or give `time = FALSE` for none."
    )
  }
  indexes[[best]]
}

#' Name the time's columns, for a message
#'
#' @param columns Character vector, or `NULL`.
#' @return A string, or `NULL`.
#' @noRd
in_columns <- function(columns) if (length(columns) > 0) paste0(", in ", enumerate(columns), ",")

#' The argument that names some columns as the time, for a message
#'
#' @param columns Character vector.
#' @return A string.
#' @noRd
time_argument <- function(columns) {
  sprintf(if (length(columns) > 1) "`time = c(%s)`" else "`time = %s`", enumerate(columns, 7))
}
