#' Fit chunk by chunk
#'
#' A stream keeps sums of products of all the rows that it has been given, in a fixed space. Use
#' it for recordings larger than memory and for live data. `fogs_fit(stream)` can be called at any
#' time, and its fit forecasts from the latest row.
#'
#' With `refine = FALSE`, chunks of any size, down to one row, give the fit of all the rows at once.
#' There are two exceptions: the noise correlation `cor` comes from the last 2,048 to 4,096 rows,
#' and under `lags = "auto"` each gap costs `max_lags` equations. `fogs_fit(stream)` may change
#' `grid`, `shrink`, `ridge`, `alpha`, `commensurate`, `estimate` and `prior`, narrow `range`, and
#' turn the refinement off. The other settings decide which sums are kept, and are fixed.
#'
#' By default a stream also gets the likelihood stage of [fogs_rules]. Below 4,096 rows it has them
#' all, and gives the batch fit. From then on it keeps the cross-spectrum of segments of 2,048 rows,
#' each without its spikes and cycles. That fit is close to the batch fit, but it finds no trend or
#' shift, sees no memory longer than a segment, and takes its mean, cycles and forecasts from the
#' latest 2,560 or more rows. A long stream with inputs, or with over 64 channels, has only the
#' one-pass fit.
#'
#' `update()` returns a new stream and never changes the old one, so a chunk that is refused loses
#' no data. A stream is plain R data, and survives [saveRDS()]. Its size does not grow with the
#' rows, but each channel that has had a missing value adds sums of its own.
#'
#' A hole in a time index is judged from the last 256 rows. So if the first chunks are tiny and the
#' times have holes or jitter, give the `step`. A `ts` chunk must begin where the last one ended, or
#' later, which leaves missing rows. To join series that each start anew, give `time = FALSE`.
#'
#' @inheritParams fogs_fit
#' @param ... Settings of [fogs_control()]. With `forget`, the fit follows a drifting system.
#' @param channels Whole number of channels or character vector of their names. `NULL` takes them
#'   from the first chunk.
#' @param object,x A stream.
#' @param rows The next rows: a series as in [fogs_data]. A bare vector is one row, or, in a stream
#'   of one channel, several.
#' @param xreg Inputs with one row for each of `rows`, in every chunk or in none.
#' @return A list of class `fogs_stream`. Its field `rows` counts the rows so far.
#' @examples
#' x <- log(EuStockMarkets)
#' stream <- fogs_stream()
#' for (first in seq(1, 1801, 60)) stream <- update(stream, x[first + 0:59, ])
#' stream
#' all.equal(fogs_fit(stream)$A, fogs_fit(x)$A, tolerance = 1e-4)
#' @export
fogs_stream <- function(preset = c("default", "paper"), ..., channels = NULL, time = NULL,
                        step = NULL) {
  named <- is.character(channels) && length(channels) > 0
  n <- if (named) length(channels) else channels
  arguments <- new_arguments("gs", preset, ...)
  control_of(arguments) # Refuses bad settings now, before any rows come.
  stream <- list(
    arguments = arguments, rows = 0,
    channels = if (!is.null(n)) check_count(n, "channels", 1, limits$channels),
    names = if (named) distinct_names(channels), format = format_version
  )
  timing <- check_timing(time, step)
  if (!is.null(timing)) stream$frame <- list(timing = timing)
  structure(stream, class = "fogs_stream")
}

# A stream keeps its latest rows in a buffer, of which `filled` rows are in use; `dropped` earlier
# rows have left it. Rows up to `begin` are already in the moments, and stay for the lags and gaps
# of later ones. The rest enter the moments `stream_step` at a time, but never the latest
# `stream_step`, on which the shrinkage is validated. These sizes are part of the stored format.
stream_step <- 2048
stream_context <- 512
stream_buffer <- stream_context + 2 * stream_step

#' @rdname fogs_stream
#' @export
update.fogs_stream <- function(object, rows, xreg = NULL, ...) {
  check_dots_empty(...)
  stream <- check_stream(object, "object")
  if (length(dim(rows)) == 2 && nrow(rows) == 0) {
    return(object)
  }
  chunk <- as_chunk(stream, rows, xreg)
  if (nrow(chunk$values) == 0) {
    return(object)
  }
  total <- stream$rows + nrow(chunk$values)
  check_limit(total, "stream_rows", "rows in the stream", "Start a new stream.")
  if (stream$rows == 0) stream <- open_stream(stream, chunk)
  stream$missing <- stream$missing + chunk$missing
  # A stream that could not be fitted is refused now, not when its rows are gone.
  if (any(chunk$missing > 0)) {
    check_gap_memory(chunk_settings(stream, chunk), 6, sum(stream$missing > 0))
  }
  stream$frame$calendar <- chunk$frame$calendar
  add_slices(stream, chunk)
}

#' Add a chunk to a stream, and a long one slice by slice, with progress
#'
#' @param stream A stream with its state.
#' @param chunk A result of `as_chunk()`.
#' @param most Number of values in a slice.
#' @return A stream.
#' @noRd
add_slices <- function(stream, chunk, most = 2^23) {
  rows <- nrow(chunk$values)
  size <- stream_step * ceiling(most / stream$channels / stream_step)
  if (rows <= size) {
    return(add_rows(stream, chunk))
  }
  tick <- progress_ticker(rows)
  for (first in seq(1, rows, size)) {
    slice <- first:min(first + size - 1, rows)
    part <- function(values) .subset(values, slice, TRUE, drop = FALSE)
    stream <- add_rows(stream, list(
      values = part(chunk$values), inputs = part(chunk$inputs), time = chunk[["time"]][slice]
    ))
    tick(length(slice))
  }
  stream
}

#' Put rows into a stream's buffer, and move the older ones on into its moments
#'
#' @param stream A stream with its state.
#' @param chunk List of `values`, and perhaps `inputs` and `time`.
#' @return A stream.
#' @noRd
add_rows <- function(stream, chunk) {
  first <- stream$rows == 0
  added <- stream$filled + seq_len(nrow(chunk$values))
  stream$rows <- stream$rows + length(added)
  stream$filled <- stream$filled + length(added)
  for (part in intersect(c("values", "inputs", "time"), names(stream))) {
    if (stream$filled <= nrow(stream[[part]])) {
      stream[[part]][added, ] <- chunk[[part]]
    } else {
      stream[[part]] <- stack_rows(stream[[part]], added[1] - 1, chunk[[part]])
    }
  }
  if (first) stream <- with_spectrum(stream, 0)
  end <- (stream$rows %/% stream_step - 1) * stream_step - stream$dropped
  if (end > stream$begin) absorb_rows(stream, end) else stream
}

#' Give a stream its state, once the first chunk shows its shape
#'
#' @param stream A stream without rows.
#' @param chunk A result of `as_chunk()`.
#' @return A stream.
#' @noRd
open_stream <- function(stream, chunk) {
  n <- ncol(chunk$values)
  names <- stream[["names"]] %||% chunk$names
  settings <- chunk_settings(stream, chunk)
  settings$input_lag <- one_delay(control_of(stream$arguments))
  buffer <- function(part) {
    if (!is.null(part)) matrix(0, stream_buffer, NCOL(part))
  }
  frame <- chunk$frame
  frame$attributes <- frame$attributes[intersect(c("tsp", "class"), names(frame$attributes))]
  opened <- list(
    channels = n, names = names, input_names = colnames(chunk$inputs),
    state = unless_failed(core_stream_start(settings, limits$stream_rows)),
    values = buffer(chunk$values), inputs = buffer(chunk$inputs), time = buffer(chunk$time),
    clock = chunk$time[0], skipped = chunk$skipped,
    before = matrix(NA_real_, 8, n), missing = numeric(n), filled = 0, dropped = 0, begin = 0
  )
  stream$frame <- frame[intersect(c("kind", "attributes", "timing", "index"), names(frame))]
  utils::modifyList(stream, opened)
}

#' The core's settings for a stream
#'
#' @param stream,chunk As in `open_stream()`.
#' @return As `core_settings()`.
#' @noRd
chunk_settings <- function(stream, chunk) {
  names <- stream[["names"]] %||% chunk$names
  core_settings(stream$arguments, ncol(chunk$values), names, ncol(chunk$inputs) %||% 0L, Inf)
}

#' The first rows of a buffer, then a chunk
#'
#' @param buffer Double matrix.
#' @param count Whole number of its rows to keep.
#' @param chunk Double matrix or vector of times.
#' @return A double matrix.
#' @noRd
stack_rows <- function(buffer, count, chunk) {
  chunk <- unclass(chunk)
  if (!is.matrix(chunk)) chunk <- matrix(chunk)
  rbind(buffer[seq_len(count), , drop = FALSE], chunk, deparse.level = 0)
}

#' Add rows from a stream's buffer to its cross-spectrum, if it keeps one
#'
#' @param stream A stream with rows.
#' @param end Whole number, the last row of the buffer to add.
#' @return A stream.
#' @noRd
with_spectrum <- function(stream, end) {
  control <- control_of(stream$arguments)
  if (control$refine && keeps_spectrum(stream)) {
    settings <- with_refining(stream_settings(stream), control, stream_series(stream), stream_step)
    spectrum <- core_stream_spectrum(stream, end, settings, check_threads(control$threads))
    stream$spectrum <- unless_failed(spectrum, list(stream), "rows")
  }
  stream
}

#' Move rows from a stream's buffer into its moments
#'
#' @param stream A stream.
#' @param end Whole number, the last row of the buffer to move.
#' @return A stream whose buffer has its usual size.
#' @noRd
absorb_rows <- function(stream, end) {
  threads <- check_threads(stream$arguments[["threads"]])
  dropped <- end - stream_context
  stream <- with_spectrum(stream, end)
  absorbed <- unless_failed(core_stream_absorb(stream, end, dropped, threads), list(stream), "rows")
  stream[names(absorbed)] <- absorbed
  kept <- pmin(dropped + seq_len(stream_buffer), stream$filled)
  for (part in intersect(c("values", "inputs", "time"), names(stream))) {
    stream[[part]] <- unname(stream[[part]][kept, , drop = FALSE])
  }
  stream$dropped <- stream$dropped + dropped
  stream$filled <- stream$filled - dropped
  stream$begin <- stream_context
  stream
}

#' @rdname fogs_stream
#' @export
print.fogs_stream <- function(x, ...) {
  stream <- check_stream(x, "x")
  forget <- control_of(stream$arguments)$forget
  say(
    "A stream for ", method_name(stream$arguments), " with ", counted(stream$rows, "row"),
    if (stream$rows > 0) paste(" of", counted(stream$channels, "channel")),
    if (forget < 1) paste0(", remembering about ", format_count(1 / (1 - forget)))
  )
  invisible(x)
}

#' The number of a stream's inputs
#'
#' @param stream A stream with rows.
#' @return A whole number.
#' @noRd
stream_inputs <- function(stream) ncol(stream[["inputs"]]) %||% 0L
