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
  chunk <- as_table(rows, "rows", stream[["names"]])
  if (is.null(stream[["names"]]) && nrow(chunk$values) < 3) check_no_counter(chunk$names)
  check_width(chunk, "rows", n %||% if (nrow(chunk$values) == 1) ncol(chunk$values))
  if (is_bare_vector(xreg) && nrow(chunk$values) == 1) xreg <- t(xreg)
  names <- stream[["input_names"]]
  width <- if (!is.null(names)) length(names)
  chunk$inputs <- as_trial_inputs(xreg, list(chunk), "xreg", names, width)[[1]]
  if (stream$rows > 0) check_continuation(stream, chunk)
  unless_failed(core_stream_check(chunk$values, chunk$inputs), list(chunk), "rows")
  if (!is.null(chunk$time)) chunk <- place_chunk(stream, chunk)
  chunk$skipped <- 0
  if (stream$rows == 0 && anyNA(chunk$values)) {
    kept <- which(cumsum(rowSums(!is.na(chunk$values))) > 0)
    chunk$skipped <- nrow(chunk$values) - length(kept)
    chunk$values <- unclass(chunk$values)[kept, , drop = FALSE]
    chunk$inputs <- chunk$inputs[kept, , drop = FALSE]
    chunk["time"] <- list(chunk$time[kept])
  }
  chunk$missing <- if (anyNA(chunk$values)) unname(colSums(is.na(chunk$values))) else 0
  chunk
}

#' Refuse a first chunk too short to tell a counter from a channel
#'
#' @param names Character vector of its columns' names, or `NULL`.
#' @noRd
check_no_counter <- function(names) {
  unclear <- names[grepl(counter_names, plain_names(names)) & names != "x"]
  if (length(unclear) > 0) {
    abort(
      "time", "Column ", enumerate(unclear), " of `rows` may be the time or a channel. Name the ",
      "`channels` in fogs_stream(), or begin with at least three rows."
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
      "the same time column, or none."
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
  known <- if (stream$rows > 0) stream$time[max(1, stream$filled - 255):stream$filled]
  positions <- rep(NA_integer_, length(timed))
  if (length(timed) > 1 && all(utils::tail(as.numeric(chunk$time), 256) %in% known)) {
    abort("time", "`rows` repeats times that the stream has. Give each chunk once, in time order.")
  }
  if (any(timed)) {
    axis <- place_rows(like_time(c(known, as.numeric(chunk$time[timed])), chunk$time), "rows")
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
  chunk$values <- move_rows(chunk$values, positions)
  if (!is.null(chunk$inputs)) chunk$inputs <- move_rows(chunk$inputs, positions)
  chunk
}
