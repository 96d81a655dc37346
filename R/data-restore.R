#' Results in the class and shape of the user's trials
#'
#' @param results List of a matrix for each trial, shaped like its `values`.
#' @param trials A result of `as_trials()`.
#' @return A series, or a list or array of them.
#' @noRd
restore_trials <- function(results, trials) {
  holder <- attr(trials, "holder")
  if (is.null(holder)) {
    return(restore_series(results[[1]], trials[[1]]))
  }
  parts <- Map(restore_series, results, trials)
  if (length(holder$dim) < 3) {
    return(stats::setNames(parts, holder$names))
  }
  array(unlist(parts), c(dim(parts[[1]]), length(parts)), c(
    dimnames(parts[[1]]), if (!is.null(dimnames(parts[[1]]))) holder$dimnames[3]
  ))
}

#' A result in the class and shape of the user's series
#'
#' @param values Double matrix shaped like `series$values`.
#' @param series A result of `as_series()`.
#' @return A series.
#' @noRd
restore_series <- function(values, series) {
  frame <- series$frame
  if (!is.null(frame$rows)) values <- values[frame$rows, , drop = FALSE]
  if (frame$kind == "frame" || length(frame$carried) > 0 || is.unsorted(frame$columns)) {
    columns <- c(lapply(seq_len(ncol(values)), function(j) values[, j]), frame$carried)
    values <- columns[order(c(frame$columns, as.integer(names(frame$carried))))]
    if (frame$kind != "frame") values <- unlist(values, use.names = FALSE)
  }
  attributes(values) <- frame$attributes
  values
}

#' Rows that follow a series, in its class
#'
#' @param values Double matrix with a column for each channel.
#' @param series A result of `as_series()`.
#' @param time Vector with a time for each row.
#' @return An object with the shape of `values`.
#' @noRd
future_series <- function(values, series, time) {
  colnames(values) <- series$names
  frame <- series$frame
  if (frame$kind == "ts") {
    frequency <- frame$attributes$tsp[3]
    return(stats::ts(values, start = time[1], frequency = frequency, names = series$names))
  }
  if (frame$kind == "zoo" || (frame$kind == "xts" && is.object(time))) {
    need_package(frame$kind, "A forecast of this series")
    return(if (frame$kind == "xts") xts::xts(values, time) else zoo::zoo(values, time))
  }
  if (is.object(time) && !"tbl" %in% frame$attributes$class) {
    rownames(values) <- make.unique(format(time))
  }
  if (frame$kind != "frame") {
    return(values)
  }
  structure(as.data.frame(values), class = frame$attributes$class)
}

#' The times of some rows, also past the last
#'
#' @param series A result of `as_series()`.
#' @param rows Numeric vector of rows of its `values`. Only those of a series without an index may
#'   lie past the end.
#' @return A vector of times; without an index, the numbers of the user's rows.
#' @noRd
series_time <- function(series, rows) {
  if (!is.null(series$time)) {
    return(series$time[rows])
  }
  rows <- rows + dropped_rows(series)
  tsp <- series$frame$attributes$tsp
  if (is.null(tsp)) rows else tsp[1] + (rows - 1) / tsp[3]
}

#' The number of the user's rows that come before a series' first
#'
#' @param series A result of `as_series()`.
#' @return A whole number.
#' @noRd
dropped_rows <- function(series) {
  series$frame$dropped %||% (which.max(!is.na(series$frame$rows %||% 1)) - 1)
}

#' The times after a series' last row
#'
#' @param series A result of `as_series()`.
#' @param count Whole number.
#' @return A vector of `count` times.
#' @noRd
future_time <- function(series, count) {
  last <- nrow(series$values)
  if (is.null(series$time)) {
    return(series_time(series, last + seq_len(count)))
  }
  next_times(series$time[last], series$frame$calendar, count)
}

#' A row as the user knows it, for a message
#'
#' @param series A result of `as_series()` or `as_table()`.
#' @param row Whole number, a row of its `values`.
#' @return A string.
#' @noRd
row_label <- function(series, row) {
  given <- if (is.null(series$frame$rows)) row else match(row, series$frame$rows)
  paste0("row ", format_count(given), if (is.object(series$time)) {
    paste0(" (", format(series$time[row]), ")")
  })
}

#' The user's data, as it was given
#'
#' @param trials A result of `as_trials()`.
#' @return A series, or a list or array of them.
#' @noRd
given_trials <- function(trials) {
  restore_trials(lapply(trials, function(series) unclass(series$values)), trials)
}

#' The user's inputs, in the rows that they were given in
#'
#' @param inputs,trials Results of `as_trial_inputs()` and `as_trials()`.
#' @return A list of matrices, or `NULL`.
#' @noRd
given_inputs <- function(inputs, trials) {
  if (!is.null(inputs)) {
    Map(function(u, series) u[series$frame$rows %||% TRUE, , drop = FALSE], inputs, trials)
  }
}

#' Where the user's rows lie in a series, which may be sorted and have its holes filled
#'
#' @param series A result of `as_series()`.
#' @param rows The user's row numbers, or `NULL` for all.
#' @param arg String, the argument's name.
#' @return An integer vector of rows of the series' `values`, with `NA` for one that was dropped.
#' @noRd
placed_rows <- function(series, rows, arg) {
  places <- series$frame$rows %||% seq_len(nrow(series$values))
  if (is.null(rows)) places else places[check_numbers(rows, arg, 1, length(places), NULL, TRUE)]
}
