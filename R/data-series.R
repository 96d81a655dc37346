#' Data that fogs takes
#'
#' Every function takes a series in the same forms: a numeric vector or matrix, a data frame or
#' tibble, or a `ts`, `zoo`, `xts` or tsibble. Time runs down the rows, and each column is a
#' channel. Results with a value for each row return in the same class, row order and index; those
#' of a tsibble return as a tibble.
#'
#' @section The time column:
#' Name it with `time` in [fogs_fit()], or give `time = FALSE` to take the rows as they are and
#' every numeric column as a channel. Otherwise these are read as the time:
#'
#' | Column | Examples |
#' |---|---|
#' | A class of times | `Date`, `POSIXt`, `difftime`, `yearmon`, `yearqtr` |
#' | tsibble's periods, taken as their first days | `yearmonth`, `yearquarter`, `yearweek` |
#' | ISO text, also in row names | `2024-03`, `2024-03-01T12:00:00Z`, `23:59:58` |
#' | Numbers with a time's name | `time`, `timestamp`, `date`, `time_ms` |
#' | Such numbers that pack a date | `202403`, `20240301`, `202403011230` |
#' | `year` with its parts | `quarter`, `month`, `day`, ISO `week`, `doy` |
#' | A date with a time of day | A clock, or `hour`, `minute`, `second` |
#' | If there is none of those, a counter | `t`, `sample`, `step`, `frame` |
#'
#' If there are several, they must agree, or you are asked to choose. They are never channels.
#'
#' Nor are row numbers and labels, such as `id`, `index`, `trial`, `subject` or the `X` of
#' [write.csv()]. One that is constant or counts the rows is set aside. One that skips or marks
#' trials is refused, and so is a column of another name that counts like a clock or a trial number.
#'
#' Every numeric column of `xreg` is an input, except a copy of the data's own `time` or `date`.
#' Times in `xreg` must be those of the data. A fit's `print` names the columns that it set aside.
#'
#' @section Steps and holes:
#' The model needs even steps. Give `step`, or the commonest one is taken: some months, some days or
#' a plain number. A clear jump in time, or *hole*, counts as missing rows. These are no holes:
#' * a clock's jitter, or its rounding to a decimal fraction of a second;
#' * midnight on a clock without a date, and a change to or from daylight saving;
#' * days of the week that never occur and, in such a calendar, holidays shorter than a week.
#'   `step = "day"` makes them missing rows.
#'
#' Rows may run backwards. They are sorted if you name the column, or if it has a time's name, lies
#' on a grid, and cannot be a clock that wrapped round. A repeated time is an error, and so are very
#' uneven steps.
#'
#' @section Missing values:
#' Empty first and last rows are dropped, and so is an empty logical column, which a stray separator
#' leaves in a file. Other `NA` and `NaN` values are missing, and treated as [fogs_rules] says.
#' An infinite value is an error.
#'
#' @section Trials:
#' A list of series, or an array of time by channel by trial, holds trials of one system. Their
#' channels are matched by name where they have names, and they need the same sampling rate.
#' They may have their own offsets: leave those in, and [fogs_fit()] estimates them.
#'
#' @section Time on another axis:
#' EEGLAB's arrays are channel by time by trial, and need `aperm(x, c(2, 1, 3))`. MNE's are trial by
#' channel by time, and need `aperm(x, c(3, 2, 1))`. So an array is refused if it has more unnamed
#' channels than rows, if it is far smoother along another axis, or if a longer axis may be the time
#' because the first shows no dependence. A table of unnamed channels is refused if it has three
#' times as many as rows, or more than rows and is smoother across. `time = FALSE` takes either as
#' it is.
#'
#' @name fogs_data
#' @examples
#' days <- as.Date("2024-01-01") + 0:97
#' lake <- data.frame(date = format(days), level = as.vector(LakeHuron))[-(40:42), ]
#' predict(fogs_fit(lake), n.ahead = 3)$pred
#'
#' # With two columns of dates, say which is the time
#' lake$checked <- rev(lake$date)
#' fogs_fit(lake, time = "date")
NULL

#' The one entry for all data
#'
#' @param x The user's series, or list or 3-D array of them.
#' @param arg String, the argument's name.
#' @param names Character vector of the channels to take, or `NULL`.
#' @param n Whole number of channels that it must have, or `NULL`.
#' @param timing A result of `check_timing()`.
#' @param fitting Flag: will the channels be fitted? Then one that counts like a clock is refused.
#' @return A list of results of `as_series()`. For several trials, the attribute `holder` has the
#'   attributes of their list or array.
#' @noRd
as_trials <- function(x, arg = "x", names = NULL, n = NULL, timing = NULL, fitting = is.null(n)) {
  if (fitting) check_array_layout(x, arg, timing)
  parts <- split_trials(x, arg)
  if (is.null(parts)) {
    return(list(as_series(x, arg, names, n, timing, fitting)))
  }
  trials <- vector("list", length(parts))
  selected <- !is.null(names)
  for (k in seq_along(parts)) {
    part <- paste0(arg, "[[", k, "]]")
    trials[[k]] <- as_series(parts[[k]], part, names, n, timing, fitting && k == 1)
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
#' @param arg,names,n,timing,fitting As in `as_trials()`.
#' @return As `as_table()`, with `time` for the rows of `values`. `frame` also has the `calendar`,
#'   and `rows`: where each of the user's rows went, or `NULL` if they all stayed.
#' @noRd
as_series <- function(x, arg = "x", names = NULL, n = NULL, timing = NULL, fitting = is.null(n)) {
  series <- as_table(x, arg, names, timing)
  check_width(series, arg, n)
  if (fitting && is.null(names)) check_no_labels(series, arg)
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
    axis <- place_rows(if (all(timed)) series$time else series$time[timed], series$frame$index, arg)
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
  size <- max(0, positions, na.rm = TRUE)
  check_limit(size * as.double(ncol(values)), "values", "values", "Split the data at its holes.")
  from <- match(seq_len(size), positions)
  .subset(values, from, seq_len(ncol(values)), drop = FALSE)
}
