# Columns that number rows or trials, and so must not be fitted as channels.

#' Refuse an id or trial number, unless it is constant or counts the rows
#'
#' @param values Double vector.
#' @param label,arg Strings, its column's name and the argument's.
#' @noRd
check_label <- function(values, label, arg) {
  if (length(unique(diff(values[!is.na(values)]))) > 1) refuse_label(label, arg)
}

#' Say what to do about a column that numbers rows or trials
#'
#' @param label,arg Strings, its name and the argument's.
#' @noRd
refuse_label <- function(label, arg) {
  abort(
    "column", "Column ", enumerate(label), " of `", arg, "` seems to number the rows or trials. ",
    "If it marks trials, make a list of them with split(). If it is the time, give ",
    time_argument(label), ". Otherwise leave it out, or fit it as a channel with `time = FALSE`."
  )
}

#' Refuse a channel whose values are those of a clock, a packed date or a trial number
#'
#' Beside a time, only the first column is suspected of being a clock.
#'
#' @param table A result of `as_table()`.
#' @param arg String, the argument's name.
#' @noRd
check_no_labels <- function(table, arg) {
  values <- table$values
  n <- length(table$names)
  if (n < 2 || nrow(values) <= 12 || !is.null(table$frame$timing$time)) {
    return()
  }
  start <- .subset(values, 1:3, seq_len(n))
  even <- abs(start[3, ] - 2 * start[2, ] + start[1, ]) <= 0.01 * abs(start[2, ] - start[1, ])
  for (j in which(even | start[1, ] >= 1e5)) {
    column <- stats::na.omit(column_of(values, j))
    trials <- all(diff(column) %in% 0:1) && max(column) > max(column[1], 1)
    clock <- counts_evenly(column, 0.01) && (is.null(table$time) || table$frame$columns[j] == 1)
    if (clock || (trials && !counts_evenly(column)) || !is.null(packed_date(column, FALSE))) {
      refuse_label(table$names[j], arg)
    }
  }
}
