#' Data that fogs takes
#'
#' Every function takes a series in the same forms: a numeric vector or matrix, a data frame or
#' tibble, or a `ts`, `zoo` or `xts` object. Time runs down the rows, and each column is a channel.
#' Results with a value for each row return in the same class, row order and index.
#'
#' @section Time:
#' A column is the time, and never a channel, if it is
#' * of class `Date`, `POSIXt`, `difftime`, `yearmon` or `yearqtr`;
#' * ISO text such as `2024-03-01`, `2024-03` or `2024-03-01T12:00:00Z`, which row names may be too;
#' * numeric and named `time`, `timestamp`, `date` or the like, perhaps with a unit as in `time_s`;
#' * a calendar's `year`, `quarter`, `month`, `day`, `hour` or `minute`, unless it is in `xreg`; or
#' * an even count named `t`, `index`, `sample`, `step` or the like, or the `X` of [write.csv()].
#'
#' Rows are put in time order, but a recorder's rows keep their order where its clock only jitters.
#' A clear hole counts as missing rows. Days of the week that never occur are no holes, and in
#' such a business calendar neither are holidays shorter than a week. A repeated time is an error,
#' and so are steps that are mostly uneven. A fit's `print` names the columns that it took as time.
#'
#' @section Missing values:
#' Empty first and last rows are dropped, and so is an empty logical column, which a stray separator
#' leaves in a file. Other `NA` and `NaN` values are missing, and treated as [fogs_fit()] says.
#' An infinite value is an error.
#'
#' @section Trials:
#' A list of series, or an array of time by channel by trial, holds trials of one system. Their
#' channels are matched by name where they have names, and they need the same sampling rate.
#' They may have their own offsets: leave those in, and [fogs_fit()] estimates them.
#'
#' @section Very wide data:
#' A table with more than three times as many columns as rows is taken to have time across, and
#' refused, unless its columns have names that are not just numbered.
#'
#' @name fogs_data
#' @examples
#' days <- as.Date("2024-01-01") + 0:97
#' lake <- data.frame(date = format(days), level = as.vector(LakeHuron))[-(40:42), ]
#' predict(fogs_fit(lake), n.ahead = 3)$pred
NULL

#' The one entry for all data
#'
#' @param x The user's series, or list or 3-D array of them.
#' @param arg String, the argument's name.
#' @param names Character vector of the channels to take, or `NULL`.
#' @param n Whole number of channels that it must have, or `NULL`.
#' @return A list of results of `as_series()`. For several trials, the attribute `holder` has the
#'   attributes of their list or array.
#' @noRd
as_trials <- function(x, arg = "x", names = NULL, n = NULL) {
  parts <- split_trials(x, arg)
  if (is.null(parts)) {
    return(list(as_series(x, arg, names, n)))
  }
  trials <- vector("list", length(parts))
  selected <- !is.null(names)
  for (k in seq_along(parts)) {
    part <- paste0(arg, "[[", k, "]]")
    trials[[k]] <- as_series(parts[[k]], part, names, n)
    if (k > 1 && !selected) check_same_channels(trials[[k]], parts[[k]], part)
    check_same_step(trials[[k]], trials[[1]], part)
    names <- names %||% trials[[1]]$names
    n <- n %||% ncol(trials[[1]]$values)
  }
  structure(trials, holder = as.list(attributes(x)[c("names", "dim", "dimnames")]))
}

#' Refuse a trial with channels that the first one lacks
#'
#' @param series The trial's result from `as_series()`.
#' @param given The user's trial.
#' @param arg String that names the trial.
#' @noRd
check_same_channels <- function(series, given, arg) {
  if (length(series$frame$columns) + length(series$frame$carried) < NCOL(given)) {
    abort(
      "channel", "`", arg, "` has columns that the first lacks: ",
      enumerate(setdiff(colnames(given), series$names)), ". Give all the same channels."
    )
  }
}

#' The trials of a list or 3-D array
#'
#' @param x,arg As in `as_trials()`.
#' @return A list of the user's trials, or `NULL` for one series.
#' @noRd
split_trials <- function(x, arg) {
  parts <- if (is.array(x) && length(dim(x)) == 3) {
    lapply(seq_len(dim(x)[3]), function(k) array(x[, , k], dim(x)[1:2], dimnames(x)[1:2]))
  } else if (is.list(x) && is.null(dim(x)) && (!is.object(x) || inherits(x, "list"))) {
    if (length(x) > 1 && !is.null(names(x)) && all(lengths(x) == length(x[[1]])) &&
      all(vapply(x, function(part) is.null(dim(part)), NA))) {
      abort(
        "data", "`", arg, "` is a named list of equally long vectors, which may be channels or ",
        "trials. Use as.data.frame() for channels, or unname() for trials."
      )
    }
    x
  }
  if (!is.null(parts) && length(parts) == 0) {
    abort("data", "`", arg, "` has no trials. Give it at least one.")
  }
  parts
}

#' One series on an evenly spaced axis
#'
#' @param x The user's series.
#' @param arg,names,n As in `as_trials()`.
#' @return As `as_table()`, with `time` for the rows of `values`. `frame` also has the `calendar`,
#'   and `rows`: where each of the user's rows went, or `NULL` if they all stayed.
#' @noRd
as_series <- function(x, arg = "x", names = NULL, n = NULL) {
  series <- as_table(x, arg, names)
  check_width(series, arg, n)
  values <- series$values
  rows <- nrow(values)
  ends <- .subset(values, c(1, rows), seq_len(ncol(values)), drop = FALSE)
  if (is.null(series$time) && !anyNA(ends)) {
    return(series)
  }
  filled <- if (anyNA(values)) rowSums(!is.na(values)) > 0 else TRUE
  if (!any(filled)) abort("data", "`", arg, "` has only missing values. Give it numbers.")
  positions <- seq_len(rows)
  if (!is.null(series$time)) {
    timed <- check_times(series$time, filled, arg)
    axis <- place_rows(if (all(timed)) series$time else series$time[timed], arg)
    series$time <- axis$time
    series$frame$calendar <- axis$calendar
    if (!anyNA(ends) && length(axis$time) == rows && all(timed) && !is.unsorted(axis$positions)) {
      return(series)
    }
    positions <- replace(rep(NA_integer_, rows), timed, axis$positions)
  }
  span <- range(positions[filled])
  positions <- positions - span[1] + 1L
  positions[positions < 1 | positions > diff(span) + 1] <- NA
  if (!identical(positions, seq_len(rows))) {
    series$frame$rows <- positions
    series$values <- move_rows(values, positions)
  }
  series["time"] <- list(series$time[span[1]:span[2]])
  series
}

#' Refuse a table of the wrong width
#'
#' @param table A result of `as_table()`.
#' @param arg,n As in `as_trials()`.
#' @noRd
check_width <- function(table, arg, n) {
  shape <- dim(table$values)
  if (!is.null(n) && shape[2] != n) {
    abort(
      "shape", "`", arg, "` has ", shape[2], " channel(s), where ", n, " are needed. Give a ",
      "column for each, with time in rows."
    )
  }
  numbered <- function() all(grepl("^[VX]?[-0-9._]+$", table$names, useBytes = TRUE))
  if (is.null(n) && shape[2] > max(3 * shape[1], 10) && is.null(table$time) && numbered()) {
    abort(
      "shape", "`", arg, "` has ", shape[1], " rows and ", format_count(shape[2]), " columns, so ",
      "time seems to run across. Transpose it with t(), or an array with aperm(). If the columns ",
      "are channels, name them."
    )
  }
}

#' Which rows have a time? All that have values must.
#'
#' @param time Vector of times.
#' @param filled Logical vector: does the row have a value?
#' @param arg String, the argument's name.
#' @return A logical vector.
#' @noRd
check_times <- function(time, filled, arg) {
  timed <- is.finite(as.numeric(time))
  if (!all(timed) && any(filled & !timed)) {
    abort(
      "time", "Row ", which(filled & !timed)[1], " of `", arg, "` has values but no time. Give it ",
      "one, or drop the row."
    )
  }
  timed
}

#' Move rows to their places on the axis
#'
#' @param values Double matrix.
#' @param positions Integer vector with a place or `NA` for each row, or `NULL` to move none.
#' @return A double matrix, missing in the places that no row takes.
#' @noRd
move_rows <- function(values, positions) {
  if (is.null(positions)) {
    return(values)
  }
  from <- match(seq_len(max(0, positions, na.rm = TRUE)), positions)
  .subset(values, from, seq_len(ncol(values)), drop = FALSE)
}
