# From the columns that may tell the time to a table's one time index.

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
