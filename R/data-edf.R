#' Read an EDF, EDF+ or BDF file
#'
#' `read_edf()` reads signals in physical units, `read_edf_events()` reads annotations and triggers,
#' and `read_edf_channels()` lists what a file holds. All count time in seconds from the file's
#' first sample.
#'
#' @section Channels:
#' By default `read_edf()` takes the channels of the commonest sampling rate, or of the higher one
#' in a tie. It leaves out placeholders, which have no scale or only dashes or dots as a label. A
#' message names what was left out. The trigger channel `Status` is read only if you ask for it, and
#' then holds the trigger codes. Channels that share a label are numbered, as in `T8-1` and `T8-2`.
#'
#' @section Interruptions:
#' A recording is interrupted where the time stamp of a data record does not follow from that of the
#' record before, or where a BioSemi `Status` channel marks a new epoch. BioSemi does not store the
#' length of a pause, so it counts as zero.
#'
#' @section Files that bend the standard:
#' Decimal commas in the header are read. So are all whole records of a file whose header counts too
#' few, as after a crash. A file that is shorter than its header says is refused, unless `to` lies
#' within it. Labels are read as Latin-1, and annotations as UTF-8.
#'
#' @param path String, the file.
#' @param channels Character vector of labels, numeric vector of positions, or `NULL` for the
#'   default. They must share one sampling rate. Positions do not count annotation signals.
#' @param gaps What to do if the span is interrupted: `"error"`, or `"trials"` for a list of its
#'   continuous parts, which [fogs_fit()] takes.
#' @param from,to Numbers of seconds, or `NULL` for the file's start and end. Only the samples with
#'   `from <= time < to` are loaded, so that adjoining spans can feed a [fogs_stream()].
#' @return `read_edf()`: a multivariate `ts` whose frequency is the sampling rate in Hz, or a list
#'   of them.
#'
#'   `read_edf_events()`: a data frame of `onset`, `duration` (0 if none is given) and `label`, in
#'   time order. It has a row for each annotation, and for each run of one code other than 0 in the
#'   lower 16 bits of `Status`, with that code as its label.
#'
#'   `read_edf_channels()`: a data frame with each channel's `label`, `unit`, `rate` in Hz, and the
#'   time of its `end`.
#' @references Kemp B, Olivan J (2003). European data format 'plus' (EDF+), an EDF alike standard
#'   format for the exchange of physiological data. *Clinical Neurophysiology* 114, 1755-1761.
#' @examples
#' path <- system.file("extdata", "simulated.edf", package = "fogs")
#' read_edf_channels(path)
#' read_edf_events(path)
#' fogs_fit(read_edf(path))
#'
#' # A long file, ten seconds at a time
#' stream <- fogs_stream()
#' for (from in c(0, 10, 20)) {
#'   stream <- update(stream, read_edf(path, c("Fz", "Cz"), from = from, to = from + 10))
#' }
#' stream
#' @export
read_edf <- function(path, channels = NULL, gaps = c("error", "trials"), from = NULL, to = NULL) {
  gaps <- check_choice(gaps, "gaps", c("error", "trials"))
  from <- check_numbers(from %||% 0, "from")
  to <- if (is.null(to)) Inf else if (identical(to, Inf)) to else check_numbers(to, "to")
  file <- edf_header(path)
  signals <- edf_wanted(file, channels)
  parts <- edf_span(file, signals$samples[1], from, to)
  if (gaps == "error" && nrow(parts) > 1) {
    abort(
      "edf", enumerate(path), " is discontinuous: it has ", nrow(parts), " parts, of which the ",
      "second begins at ", format(parts$start[2]), " s. Read them as trials with ",
      "`gaps = \"trials\"`, or one of them with `from` and `to`."
    )
  }
  check_limit(
    sum(parts$rows) * nrow(signals), "values", "values",
    "Read fewer `channels`, or a span with `from` and `to`."
  )
  series <- Map(function(first, rows, start) {
    values <- edf_samples(file, signals, first, rows)
    stats::ts(values, start, frequency = signals$rate[1], names = signals$label)
  }, parts$first, parts$rows, parts$start)
  if (gaps == "error") series[[1]] else series
}

#' @rdname read_edf
#' @export
read_edf_channels <- function(path) {
  file <- edf_header(path)
  end <- edf_end(file, edf_parts(file))
  data.frame(file$signals[c("label", "unit", "rate")], end = rep(end, nrow(file$signals)))
}

#' The signals to read
#'
#' @param file A result of `edf_header()`.
#' @param channels The user's value.
#' @return Rows of `file$signals` that have one sampling rate.
#' @noRd
edf_wanted <- function(file, channels) {
  signals <- file$signals
  if (nrow(signals) == 0) {
    abort("edf", enumerate(file$path), " has only annotations. Read them with read_edf_events().")
  }
  readable <- signals$samples > 0 & (signals$scaled | signals$trigger)
  wanted <- if (is.null(channels)) {
    edf_default_channels(signals, readable)
  } else {
    check_channels(channels, signals$label)
  }
  if (!all(readable[wanted])) {
    abort(
      "edf", enumerate(file$path), " gives no samples or no valid scale for ",
      enumerate(signals$label[wanted][!readable[wanted]]), ". Leave it out of `channels`."
    )
  }
  signals <- signals[wanted, ]
  if (length(unique(signals$samples)) > 1) {
    abort(
      "edf", "The `channels` of ", enumerate(file$path), " have different sampling rates: ",
      by_rate(signals), ". Choose `channels` with one rate."
    )
  }
  signals
}

#' The channels of the commonest rate, with a message that names the others
#'
#' @param signals Data frame, the `signals` of `edf_header()`.
#' @param readable Logical vector: does each have samples and a scale?
#' @return An integer vector of their rows; all rows if none is a proper channel.
#' @noRd
edf_default_channels <- function(signals, readable) {
  proper <- readable & !signals$trigger & !signals$dummy
  if (!any(proper)) {
    return(seq_along(proper))
  }
  sizes <- sort(unique(signals$samples[proper]), decreasing = TRUE)
  commonest <- sizes[which.max(tabulate(match(signals$samples[proper], sizes)))]
  taken <- proper & signals$samples == commonest
  placeholder <- !proper & !signals$trigger
  left <- c(
    if (any(proper & !taken)) by_rate(signals[proper & !taken, ], Inf),
    if (any(placeholder)) paste("the placeholders", enumerate(signals$label[placeholder], Inf))
  )
  if (length(left) > 0) {
    message(
      "Reading the channels at ", format(signals$rate[taken][1]), " Hz. Left out: ",
      paste(left, collapse = "; "), ". Choose others with `channels`."
    )
  }
  which(taken)
}

#' Name signals by their sampling rate, for a message
#'
#' @param signals Rows of the `signals` of `edf_header()`.
#' @param most Number of names to show for each rate.
#' @return A string.
#' @noRd
by_rate <- function(signals, most = 4) {
  groups <- vapply(split(signals$label, signif(signals$rate, 7)), enumerate, "", most)
  paste(names(groups), "Hz for", groups, collapse = "; ")
}

#' The samples of each continuous part that lie within a span
#'
#' @param file A result of `edf_header()`.
#' @param samples Whole number of samples in a record.
#' @param from,to Numbers of seconds.
#' @return A data frame with each part's `first` sample, counted from 0 in the file, its number of
#'   `rows`, and the time of its `start`.
#' @noRd
edf_span <- function(file, samples, from, to) {
  parts <- edf_parts(file)
  end <- edf_end(file, parts)
  rate <- samples / file$duration
  if (to > end + 0.5 / rate) check_whole_file(file, end)
  # The margin keeps a sample whose time equals a bound but for rounding.
  before <- function(time) {
    pmin(pmax(ceiling((time - parts$start) * rate - 1e-4), 0), parts$records * samples)
  }
  span <- data.frame(
    first = parts$first * samples + before(from), rows = before(to) - before(from),
    start = parts$start + before(from) / rate
  )
  if (!any(span$rows > 0)) {
    abort(
      "edf", enumerate(file$path), " has no samples from ", format(from), " to ", format(to),
      " s. Give `from` and `to` in seconds within the recording, which ends at ", format(end), " s."
    )
  }
  span[span$rows > 0, ]
}

#' Read samples, in physical units or as trigger codes
#'
#' @param file A result of `edf_header()`.
#' @param signals Rows of `file$signals` that have one sampling rate.
#' @param first,rows Whole numbers: the first sample, counted from 0, and how many.
#' @return A double matrix, `rows` by signals.
#' @noRd
edf_samples <- function(file, signals, first, rows) {
  scales <- signals
  scales[signals$trigger, c("gain", "intercept")] <- list(1, 0)
  values <- core_edf_samples(file, scales, first, rows)
  if (is.null(values)) refuse_unreadable(file$path)
  for (j in which(signals$trigger)) values[, j] <- trigger_codes(values[, j], signals[j, ], file)
  values
}
