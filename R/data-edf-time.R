#' The time stamps that begin some records
#'
#' In EDF+ each record's first annotation signal starts with its onset and an empty annotation.
#'
#' @param file A header.
#' @param records Numeric vector of records, counted from 0.
#' @return A character vector of onsets as written, missing where a record has none.
#' @noRd
edf_stamps <- function(file, records) {
  if (nrow(file$annotations) == 0) {
    return(rep(NA_character_, length(records)))
  }
  size <- min(file$width * file$annotations$samples[1], 48)
  bytes <- edf_bytes(file, records, file$annotations$position[1], size)
  bytes[bytes == 0 | bytes > 127] <- as.raw(1)
  text <- readChar(as.vector(bytes), rep(size, length(records)), useBytes = TRUE)
  pattern <- "(?s)^ *([-+]?[0-9]+(?:[.,][0-9]*)?)(?:\025[0-9.]*)?\024(?:[\024\001].*)?$"
  replace(sub(pattern, "\\1", text, perl = TRUE), !grepl(pattern, text, perl = TRUE), NA)
}

#' The continuous parts of a recording
#'
#' @param file A result of `edf_header()`.
#' @return A data frame with each part's `first` record, counted from 0, its number of `records`,
#'   and its `start` in seconds from the first sample.
#' @noRd
edf_parts <- function(file) {
  stamped <- edf_stamped_parts(file) %||% list(first = 0, start = 0)
  first <- sort(union(stamped$first, biosemi_pauses(file)))
  within <- findInterval(first, stamped$first)
  data.frame(
    first = first, records = diff(c(first, file$records)),
    start = stamped$start[within] + (first - stamped$first[within]) * file$duration
  )
}

#' The time at which a recording ends
#'
#' @param file,parts Results of `edf_header()` and `edf_parts()`.
#' @return A number of seconds.
#' @noRd
edf_end <- function(file, parts) max(parts$start + parts$records * file$duration)

#' The parts that the records' time stamps show
#'
#' The stamps count, whatever the header calls the file. Only where they are missing or overlap is a
#' header that says "continuous" believed.
#'
#' @param file A result of `edf_header()`.
#' @return A list of the parts' `first` records and `start` times, or `NULL` for one part.
#' @noRd
edf_stamped_parts <- function(file) {
  # The pause between records, in units of what rounding can explain: half a sample, or the last
  # decimal of a stamp that has at least two.
  pauses <- function(stamps, records) {
    decimals <- max(2, nchar(sub("^[^.,]*.?", "", stamps)), na.rm = TRUE)
    slack <- max(0.5 * file$duration / max(file$signals$samples, 1), 0.999 * 10^-decimals)
    (diff(edf_number(stamps)) - diff(records) * file$duration) / slack
  }
  ends <- c(0, file$records - 1)
  stamps <- edf_stamps(file, ends)
  if (nrow(file$signals) == 0 || file$records == 1 || isTRUE(abs(pauses(stamps, ends)) < 1)) {
    return(NULL)
  }
  if (!anyNA(stamps)) {
    records <- seq_len(file$records) - 1
    stamps <- edf_stamps(file, records)
  }
  if (anyNA(stamps) && file$discontinuous) {
    abort(
      "edf", enumerate(file$path), " is marked as discontinuous, but a record lacks its time ",
      "stamp, so the gaps cannot be found. Export it again."
    )
  }
  pause <- if (!anyNA(stamps)) pauses(stamps, records)
  if (file$discontinuous || all(pause > -1)) {
    first <- c(0, which(abs(as.numeric(pause)) >= 1))
    list(first = first, start = c(0, edf_number(stamps[first[-1] + 1]) - edf_number(stamps[1])))
  }
}

#' The records that follow a pause in a BioSemi recording
#'
#' BioSemi sets bit 16 of `Status` when an epoch starts: at the beginning, and after each pause.
#'
#' @param file A result of `edf_header()`.
#' @return A numeric vector of records, counted from 0, or `NULL`.
#' @noRd
biosemi_pauses <- function(file) {
  position <- file$signals$position[file$signals$trigger & file$signals$samples > 0][1]
  starts <- function(records) as.integer(edf_bytes(file, records, position + 2, 1)) %% 2
  if (file$width == 3 && !is.na(position) && starts(0) == 1) {
    which(diff(starts(seq_len(file$records) - 1)) == 1)
  }
}
