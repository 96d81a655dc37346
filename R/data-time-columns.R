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
