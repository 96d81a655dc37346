#' @rdname read_edf
#' @export
read_edf_events <- function(path) {
  file <- edf_header(path)
  parts <- edf_parts(file)
  check_whole_file(file, edf_end(file, parts))
  triggers <- file$signals[file$signals$trigger & file$signals$samples > 0, ]
  events <- do.call(rbind, c(
    list(data.frame(onset = numeric(), duration = numeric(), label = character())),
    lapply(seq_len(nrow(file$annotations)), function(k) edf_annotations(file, k)),
    lapply(seq_len(nrow(triggers)), function(k) edf_triggers(file, triggers[k, ], parts))
  ))
  events <- events[order(events$onset), ]
  rownames(events) <- NULL
  events
}

#' The annotations of one annotation signal
#'
#' They come in lists that end in a zero byte: an onset, perhaps byte 21 and a duration, and then
#' texts, with byte 20 before and after each.
#'
#' @param file A result of `edf_header()`.
#' @param k Whole number, a row of `file$annotations`.
#' @return A data frame as from `read_edf_events()`.
#' @noRd
edf_annotations <- function(file, k) {
  signal <- file$annotations[k, ]
  bytes <- edf_bytes(file, seq_len(file$records) - 1, signal$position, file$width * signal$samples)
  bytes <- as.vector(rbind(bytes, as.raw(0)))
  used <- bytes != 0
  bytes <- bytes[used | c(FALSE, used[-length(used)])]
  lists <- iconv(readBin(bytes, "character", sum(bytes == 0)), "UTF-8", "UTF-8", sub = "byte")
  # Some writers leave out the zero byte after a record's time stamp.
  lists <- sub("^[^\024]*\024\024(?=[-+][0-9.]+[\024\025][^\024])", "", lists, perl = TRUE)
  pieces <- strsplit(lists, "\024", fixed = TRUE)
  timing <- rep(vapply(pieces, `[`, "", 1), lengths(pieces))
  duration <- edf_number(sub("^[^\025]*\025?", "", timing))
  # A file of annotations alone has no first sample, but may start within a second too.
  origin <- edf_number(edf_stamps(file, 0))
  if (is.na(origin) || (nrow(file$signals) == 0 && origin >= 1)) origin <- 0
  events <- data.frame(
    onset = edf_number(sub("\025.*", "", timing)) - origin,
    duration = replace(duration, !is.finite(duration), 0),
    label = trimws(as.character(unlist(pieces)))
  )
  events[sequence(lengths(pieces)) > 1 & nzchar(events$label) & is.finite(events$onset), ]
}

#' The events of a trigger channel
#'
#' @param file,parts Results of `edf_header()` and `edf_parts()`.
#' @param signal One row of `file$signals`.
#' @return A data frame as from `read_edf_events()`.
#' @noRd
edf_triggers <- function(file, signal, parts) {
  rows <- file$records * signal$samples
  check_limit(rows, "values", "trigger values", "Split the file.")
  codes <- edf_samples(file, signal, 0, rows)
  begins <- parts$first * signal$samples
  first <- sort(union(begins, which(diff(as.vector(codes)) != 0)))
  part <- findInterval(first, begins)
  events <- data.frame(
    onset = parts$start[part] + (first - begins[part]) / signal$rate,
    duration = diff(c(first, rows)) / signal$rate, label = sprintf("%.0f", codes[first + 1])
  )
  events[codes[first + 1] != 0, ]
}

#' Trigger codes from the integers of a `Status` channel
#'
#' BioSemi keeps the codes in the lower 16 bits, and the amplifier's state above them. An EDF writer
#' may scale them like any signal, which shows in physical values that are all whole.
#'
#' @param integers Double vector.
#' @param signal,file Its row of `file$signals`, and a result of `edf_header()`.
#' @return A double vector of whole numbers.
#' @noRd
trigger_codes <- function(integers, signal, file) {
  if (file$width == 2 && signal$scaled) {
    physical <- signal$gain * integers + signal$intercept
    if (all(abs(physical - round(physical)) <= abs(signal$gain))) integers <- round(physical)
  }
  integers %% 65536
}
