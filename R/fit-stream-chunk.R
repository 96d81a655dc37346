#' Check a stream's next rows
#'
#' @param stream A checked stream.
#' @param rows,xreg The user's values.
#' @return As `as_table()`, on the stream's axis, with `inputs`, the count of `missing` values in
#'   each channel, and the number of empty first rows that were `skipped`.
#' @noRd
as_chunk <- function(stream, rows, xreg) {
  n <- stream[["channels"]]
  if (is_bare_vector(rows) && !identical(n, 1L)) {
    if (is.null(n) && is.null(names(rows))) {
      abort(
        "shape", "`rows` is a bare vector, which may be one row or one channel. Give a matrix, ",
        "or tell fogs_stream() the `channels`."
      )
    }
    rows <- t(rows)
  }
  chunk <- chunk_table(stream, rows)
  check_width(chunk, "rows", n %||% if (nrow(chunk$values) == 1) ncol(chunk$values))
  if (is_bare_vector(xreg) && nrow(chunk$values) == 1) xreg <- t(xreg)
  names <- stream[["input_names"]]
  width <- if (!is.null(names)) length(names)
  chunk$inputs <- as_trial_inputs(xreg, list(chunk), "xreg", names, width)[[1]]
  if (stream$rows > 0) check_continuation(stream, chunk)
  unless_failed(core_stream_check(chunk$values, chunk$inputs), list(chunk), "rows")
  if (!is.null(chunk$time)) {
    chunk <- place_chunk(stream, chunk)
  } else if (stream$rows > 0 && !isFALSE(chunk$frame$timing$time)) {
    chunk <- place_ts_chunk(stream, chunk)
  }
  chunk$skipped <- 0
  if (stream$rows == 0 && anyNA(chunk$values)) {
    kept <- which(cumsum(rowSums(!is.na(chunk$values))) > 0)
    chunk$skipped <- nrow(chunk$values) - length(kept)
    chunk$values <- unclass(chunk$values)[kept, , drop = FALSE]
    chunk$inputs <- chunk$inputs[kept, , drop = FALSE]
    chunk["time"] <- list(chunk$time[kept])
  }
  chunk$missing <- missing_counts(chunk$values)
  chunk
}

#' Read a chunk with the stream's channels, `time` and `step`
#'
#' @param stream,rows As in `as_chunk()`.
#' @return As `as_table()`.
#' @noRd
chunk_table <- function(stream, rows) {
  timing <- if (is.list(stream[["frame"]])) stored_timing(stream$frame[["timing"]])
  chunk <- as_table(rows, "rows", stream[["names"]], timing)
  if (is.null(stream[["names"]]) && is.null(timing$time)) {
    if (nrow(chunk$values) < 3) check_no_counter(chunk$names) else check_no_labels(chunk, "rows")
  }
  # If the stream began without a time, columns such as `year` and `month` do not place later rows.
  if (stream$rows > 0 && is.null(stream[["clock"]]) && length(chunk$frame$index$columns) > 1) {
    chunk["time"] <- list(NULL)
  }
  chunk
}

#' Refuse a first chunk too short to tell a counter from a channel
#'
#' @param names Character vector of its columns' names, or `NULL`.
#' @noRd
check_no_counter <- function(names) {
  pattern <- paste(column_names[c("counter", "row")], collapse = "|")
  unclear <- names[grepl(pattern, plain_names(names)) & names != "x"]
  if (length(unclear) > 0) {
    abort(
      "time", "Column ", enumerate(unclear), " of `rows` may be the time or a channel. Name the ",
      "`time` or the `channels` in fogs_stream(), or begin with at least three rows."
    )
  }
}

#' Is this a vector without a class?
#'
#' @param x Any object.
#' @return A flag.
#' @noRd
is_bare_vector <- function(x) is.atomic(x) && length(x) > 0 && is.null(dim(x)) && !is.object(x)

#' Refuse a chunk that is unlike the ones before it
#'
#' @param stream A stream with rows.
#' @param chunk A result of `as_table()`, with its `inputs`.
#' @noRd
check_continuation <- function(stream, chunk) {
  inputs <- ncol(chunk$inputs) %||% 0
  if (inputs != stream_inputs(stream)) {
    abort(
      "inputs", "`xreg` has ", inputs, " input(s), but the stream has ", stream_inputs(stream),
      ". Give the same inputs with every chunk."
    )
  }
  clock <- stream[["clock"]]
  if (is.null(chunk$time) != is.null(clock) || !identical(oldClass(chunk$time), oldClass(clock))) {
    abort(
      "time", "`rows` tells the time in another way than the first chunk did. Give every chunk ",
      "the same time column, and name it with `time` in fogs_stream()."
    )
  }
}

#' Put a timed chunk on the axis that the stream's last rows lie on
#'
#' @param stream A stream.
#' @param chunk A result of `as_table()` with a `time`.
#' @return `chunk`, in time order and with missing rows for its holes.
#' @noRd
place_chunk <- function(stream, chunk) {
  timed <- check_times(chunk$time, rowSums(!is.na(chunk$values)) > 0, "rows")
  known <- known_times(stream, chunk$frame$index)
  chunk$time <- on_day_of(chunk$time, known[length(known)])
  positions <- rep(NA_integer_, length(timed))
  if (length(timed) > 1 && all(utils::tail(as.numeric(chunk$time), 256) %in% known)) {
    abort("time", "`rows` repeats times that the stream has. Give each chunk once, in time order.")
  }
  if (any(timed)) {
    time <- like_time(c(known, as.numeric(chunk$time[timed])), chunk$time)
    axis <- place_rows(time, chunk$frame$index, "rows")
    last <- max(0L, axis$positions[seq_along(known)])
    positions[timed] <- utils::tail(axis$positions, sum(timed)) - last
    if (any(positions < 1, na.rm = TRUE)) {
      abort(
        "time", "`rows` begins at ", format(min(chunk$time[timed])), ", before the stream's ",
        "latest row. Give the chunks in time order."
      )
    }
    chunk$time <- axis$time[last + seq_len(max(positions, na.rm = TRUE))]
    chunk$frame$calendar <- axis$calendar
  }
  move_chunk(chunk, positions)
}

#' The times of a stream's last rows
#'
#' @param stream A stream.
#' @param index The `index` of a chunk's frame.
#' @return A double vector, or `NULL`. Rows that fill holes have made-up times, and are left out.
#' @noRd
known_times <- function(stream, index) {
  if (stream$rows == 0) {
    return(NULL)
  }
  rows <- max(1, stream$filled - 255):stream$filled
  if (all(stream$missing > 0) && index$trust != "row") {
    rows <- rows[rowSums(!is.na(stream$values[rows, , drop = FALSE])) > 0 | rows == stream$filled]
  }
  stream$time[rows]
}

#' Move times of day on by whole days, so that they begin within half a day of an earlier time
#'
#' @param time Vector of times.
#' @param last Number, the earlier time, or `NULL`.
#' @return `time`, unchanged unless it is a `difftime` that begins within a day.
#' @noRd
on_day_of <- function(time, last) {
  if (length(last) == 0 || !is_time_of_day(time[1])) {
    return(time)
  }
  day <- 86400 / time_unit_seconds(time)
  time + day * max(0, round((last - as.numeric(time[1])) / day))
}

#' Put a `ts` chunk on the axis of the stream's first
#'
#' @param stream A stream with rows.
#' @param chunk A result of `as_table()`.
#' @return `chunk`, after missing rows if it begins late. Unchanged unless both are a `ts`.
#' @noRd
place_ts_chunk <- function(stream, chunk) {
  first <- stream$frame$attributes$tsp
  own <- chunk$frame$attributes$tsp
  if (is.null(first) || is.null(own)) {
    return(chunk)
  }
  check_intact("object", c(frame = is.double(first) && length(first) == 3 && all(is.finite(first))))
  check_same_step(chunk, list(frame = stream$frame), "rows")
  due <- first[1] + (stream$rows + stream$skipped) / first[3]
  late <- round((own[1] - due) * first[3])
  if (late < 0 || late > most_rows(stream$rows, chunk$frame$timing$step)) {
    abort(
      "time", "`rows` begins at ", format(own[1]), ", but the stream's next row is at ",
      format(due), ". Give each chunk once, in time order. To join chunks whatever their times, ",
      "give `time = FALSE` in fogs_stream()."
    )
  }
  move_chunk(chunk, if (late > 0) late + seq_len(nrow(chunk$values)))
}

#' Move a chunk's rows and inputs to their places
#'
#' @param chunk A result of `as_table()`, with its `inputs`.
#' @param positions As in `move_rows()`.
#' @return `chunk`.
#' @noRd
move_chunk <- function(chunk, positions) {
  chunk$values <- move_rows(chunk$values, positions)
  if (!is.null(chunk$inputs)) chunk$inputs <- move_rows(chunk$inputs, positions)
  chunk
}
