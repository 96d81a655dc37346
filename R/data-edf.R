#' Read an EDF, EDF+ or BDF file
#'
#' Reads signals in physical units, through the edfReader package.
#'
#' @param path String, the file.
#' @param channels Character vector of labels or numeric vector of positions. `NULL` takes all but
#'   annotations and the trigger channel `Status` of a BDF file. They must share one sampling rate.
#' @param gaps What to do if the recording is interrupted: `"error"`, or `"trials"` for a list of
#'   its continuous parts, which [fogs_fit()] takes.
#' @return A multivariate `ts` whose time is in seconds from the start, or a list of them.
#' @examples
#' path <- system.file("extdata", "edfPlusC.edf", package = "edfReader")
#' x <- read_edf(path, channels = c("sine 8 Hz", "sine 15 Hz"))
#' tsp(x)
#' @export
read_edf <- function(path, channels = NULL, gaps = c("error", "trials")) {
  gaps <- check_choice(gaps, "gaps", c("error", "trials"))
  header <- edf_header(path)
  signals <- header$sHeaders[!header$sHeaders$isAnnotation, ]
  labels <- iconv(rownames(signals), "latin1", "UTF-8")
  wanted <- check_channels(channels %||% which(labels != "Status"), labels)
  rate <- signals$sRate[wanted]
  if (length(unique(rate)) > 1) {
    groups <- vapply(split(labels[wanted], rate), enumerate, "", most = 4)
    abort(
      "edf", "The channels of ", enumerate(path), " have different sampling rates: ",
      paste(names(groups), "Hz for", groups, collapse = "; "), ". Choose `channels` with one rate."
    )
  }
  check_limit(sum(as.double(signals$sLength[wanted])), "values", "values", "Read fewer `channels`.")
  numbers <- which(!header$sHeaders$isAnnotation)[wanted]
  parts <- edf_parts(header, numbers, signals[wanted, ], labels[wanted])
  if (gaps == "error" && length(parts) > 1) {
    abort(
      "edf", enumerate(path), " is discontinuous: it has ", length(parts), " parts. Read them as ",
      "trials with `gaps = \"trials\"`."
    )
  }
  if (gaps == "error") parts[[1]] else parts
}

#' Read a header, and check it against the file
#'
#' @param path The user's value.
#' @return The header, as edfReader gives it.
#' @noRd
edf_header <- function(path) {
  if (!is.character(path) || length(path) != 1 || !utils::file_test("-f", path)) {
    abort("file", "`path` must name one existing file, not ", describe(path), ".")
  }
  header <- from_edf_reader(edfReader::readEdfHeader(path), path)
  samples <- header$sHeaders$samplesPerRecord
  record <- sum(as.double(samples)) * header$sampleBits / 8
  # A recorder that was cut off leaves the count of records at -1.
  if (identical(header$nRecords, -1L) && isTRUE(record > 0)) {
    header$nRecords <- (file.size(path) - header$headerLength) %/% record
    header$recordedPeriod <- header$nRecords * header$recordDuration
    header$sHeaders$sLength <- samples * header$nRecords
  }
  sound <- c(samples, header$nRecords, header$recordDuration, sum(!header$sHeaders$isAnnotation))
  whole <- identical(header$headerLength, 256L * (length(samples) + 1L))
  if (!whole || !all(is.finite(sound) & sound > 0)) {
    abort("edf", enumerate(path), " has no signals, or a damaged header. Export it again.")
  }
  size <- header$headerLength + record * header$nRecords
  if (file.size(path) < size) {
    abort(
      "edf", enumerate(path), " is truncated: it has ", format_count(file.size(path)),
      " bytes of ", format_count(size), ". Copy or download it again."
    )
  }
  header
}

#' Read the continuous parts of some signals
#'
#' @param header A result of `edf_header()`.
#' @param numbers Integer vector, the signals' positions in the file.
#' @param signals Data frame, their rows of the header.
#' @param labels Character vector, their names.
#' @return A list of `ts` matrices.
#' @noRd
edf_parts <- function(header, numbers, signals, labels) {
  scaled <- signals$digitalMin < signals$digitalMax & signals$physicalMin != signals$physicalMax &
    is.finite(signals$gain + signals$offset)
  if (!isTRUE(all(scaled))) {
    abort(
      "edf", enumerate(header$fileName), " gives no valid scale for ",
      enumerate(labels[!scaled %in% TRUE]), ". Leave it out of `channels`."
    )
  }
  # Scaling here lets a channel without a scale cost no other.
  read <- from_edf_reader(
    edfReader::readEdfSignals(
      header, numbers, physical = FALSE, fragments = TRUE, simplify = FALSE
    ),
    header$fileName
  )
  pieces <- lapply(read[match(numbers, sort(unique(numbers)))], function(signal) {
    signal[["fragments"]] %||% list(signal)
  })
  lapply(seq_along(pieces[[1]]), function(part) {
    columns <- lapply(seq_along(pieces), function(j) {
      signals$gain[j] * pieces[[j]][[part]]$signal + signals$offset[j]
    })
    start <- pieces[[1]][[part]]$start
    stats::ts(do.call(cbind, columns), start, frequency = signals$sRate[1], names = labels)
  })
}

#' Call edfReader, and word its errors
#'
#' @param call An expression.
#' @param path String, the file that it reads.
#' @return The expression's value.
#' @noRd
from_edf_reader <- function(call, path) {
  before <- getAllConnections()
  # It leaves the file open after an error.
  on.exit(for (left in setdiff(getAllConnections(), before)) close(getConnection(left)))
  tryCatch(suppressWarnings(call), error = function(e) {
    abort(
      "edf", enumerate(path), " is damaged, truncated or no EDF or BDF file. Check it, or export ",
      "it again. The reader said: ", conditionMessage(e)
    )
  })
}
