# The header's fields and their widths in bytes. The fields of the file come first. Each field of
# the signals then stands once for every signal.
edf_file_fields <- c(
  version = 8, patient = 80, recording = 80, start = 16, header_bytes = 8, reserved = 44,
  records = 8, duration = 8, signals = 4
)
edf_signal_fields <- c(
  label = 16, transducer = 80, unit = 8, low = 8, high = 8, digital_low = 8, digital_high = 8,
  filters = 80, samples = 8, reserved = 32
)

#' Read the header of an EDF or BDF file, and check it against the file
#'
#' @param path The user's value.
#' @return A list of the `path` and its `native_path`; the `width` of a sample, `header_bytes` and
#'   `record_bytes`; a record's `duration`; the number of `records` to read and the number `stated`;
#'   the flag `discontinuous`; and `signals` and `annotations`, rows of `edf_signals()`.
#' @noRd
edf_header <- function(path) {
  if (!is.character(path) || length(path) != 1 || !utils::file_test("-f", path)) {
    abort("file", "`path` must name one existing file, not ", describe(path), ".")
  }
  if (file.access(path, 4) != 0) refuse_unreadable(path)
  native_path <- enc2native(normalizePath(path))
  bytes <- readBin(native_path, "raw", 256)
  top <- edf_fields(bytes, edf_file_fields, 1)
  count <- edf_number(top$signals)
  if (length(bytes) < 256 || !count %in% 1:9999) {
    abort(
      "edf", enumerate(path), " is no EDF or BDF file, or its header is damaged. Unpack it if it ",
      "is compressed, or export it again."
    )
  }
  width <- if (bytes[1] == 255 || grepl("^(24BIT|BDF)", top$reserved)) 3L else 2L
  duration <- edf_number(top$duration)
  bytes <- readBin(native_path, "raw", 256 * (count + 1))[-(1:256)]
  signals <- edf_signals(edf_fields(bytes, edf_signal_fields, count), width, duration)
  file <- list(
    path = path, native_path = native_path, width = width, duration = duration,
    record_bytes = width * sum(signals$samples), stated = edf_number(top$records),
    discontinuous = grepl("^[EB]DF[+]D", top$reserved),
    signals = signals[!signals$annotation, ],
    annotations = signals[signals$annotation & signals$samples > 0, ]
  )
  rownames(file$signals) <- NULL
  file$header_bytes <- edf_header_bytes(file, count, edf_number(top$header_bytes))
  sound <- c(
    "header size" = !is.na(file$header_bytes),
    "number of samples in a record" =
      all(signals$samples >= 0 & signals$samples %% 1 == 0 & signals$samples < 1e8) &&
        file$record_bytes > 0,
    "duration of a record" = nrow(file$signals) == 0 || (duration >= 1e-7 && duration < 1e8)
  )
  if (!isTRUE(all(sound))) {
    abort(
      "edf", enumerate(path), " has a truncated or damaged header: it gives no valid ",
      names(sound)[!sound %in% TRUE][1], ". Copy or export it again."
    )
  }
  file$records <- edf_record_count(file)
  file
}

#' Cut header bytes into text fields
#'
#' @param bytes Raw vector. What it lacks counts as blank.
#' @param widths Named numeric vector, the fields' widths.
#' @param count Whole number of times that each field stands.
#' @return A list with a character vector of length `count` for each field.
#' @noRd
edf_fields <- function(bytes, widths, count) {
  ends <- cumsum(rep(widths, each = count))
  bytes <- bytes[seq_len(max(ends))]
  text <- iconv(list(replace(bytes, bytes == 0, as.raw(1))), "latin1", "UTF-8")
  text <- substring(text, c(0, ends[-length(ends)]) + 1, ends)
  # Some writers end a field with a zero byte, and leave anything after it.
  split(trimws(sub("\001.*", "", text)), rep(factor(names(widths), names(widths)), each = count))
}

#' Read numbers that may have a decimal comma
#'
#' @param text Character vector.
#' @return A double vector, missing where the text is no number.
#' @noRd
edf_number <- function(text) suppressWarnings(as.numeric(chartr(",", ".", text)))

#' Describe the signals
#'
#' @param fields A result of `edf_fields()` for `edf_signal_fields`.
#' @param width,duration Numbers: the bytes in a sample, and the seconds in a record.
#' @return A data frame of each signal's `label`, `unit`, `rate`, `samples` in a record, `position`
#'   there in bytes, `gain` and `intercept`, and whether it is `scaled`, a `dummy`, the `trigger`
#'   or an `annotation`.
#' @noRd
edf_signals <- function(fields, width, duration) {
  number <- lapply(fields[c("low", "high", "digital_low", "digital_high", "samples")], edf_number)
  gain <- (number$high - number$low) / (number$digital_high - number$digital_low)
  intercept <- number$high - gain * number$digital_high
  fits <- pmax(abs(number$digital_low), abs(number$digital_high)) <= 256^width
  label <- fields$label
  shared <- nzchar(label) & label %in% label[duplicated(label)]
  label[shared] <- paste0(label, "-", stats::ave(seq_along(label), label, FUN = seq_along))[shared]
  list2DF(list(
    label = distinct_names(label), unit = fields$unit,
    rate = signif(number$samples / duration, 15), samples = number$samples,
    position = width * (cumsum(number$samples) - number$samples),
    gain = gain, intercept = intercept,
    scaled = is.finite(256^width * gain + intercept) & gain != 0 & fits,
    dummy = grepl("^[-.]+$", fields$label), trigger = tolower(fields$label) == "status",
    annotation = grepl("^[EB]DF Annotations?$", fields$label, ignore.case = TRUE)
  ))
}

#' Where the records begin
#'
#' @param file A header with its `record_bytes` and `stated` records.
#' @param count Whole number of signals.
#' @param stated Number, the header's own account of its size.
#' @return A number of bytes, or `NA`. Where the two accounts differ, the file's size decides.
#' @noRd
edf_header_bytes <- function(file, count, stated) {
  least <- 256 * (count + 1)
  size <- file.size(file$path)
  left <- size - file$stated * file$record_bytes
  if (identical(stated, least) && size >= least) {
    least
  } else if (isTRUE(left >= least && left %in% c(least, stated))) {
    left
  } else {
    NA
  }
}

#' The number of records to read
#'
#' A recorder that is cut off leaves a count of -1, 0 or an early one. Bytes past the count are
#' therefore records too, unless the last of them is all zero or lacks its time stamp.
#'
#' @param file A header without its `records`.
#' @return A whole number, at least 1.
#' @noRd
edf_record_count <- function(file) {
  held <- (file.size(file$path) - file$header_bytes) %/% file$record_bytes
  if (held == 0) {
    abort("edf", enumerate(file$path), " is truncated: it has no data. Copy or download it again.")
  }
  if (!isTRUE(file$stated >= 1 && file$stated < held)) {
    return(held)
  }
  stamped <- !is.na(edf_stamps(file, c(0, held - 1)))
  start <- edf_bytes(file, held - 1, 0, min(file$record_bytes, 1e6))
  if (all(start == 0) || (stamped[1] && !stamped[2])) {
    return(floor(file$stated))
  }
  if (!stamped[2]) {
    warn(
      "edf", enumerate(file$path), " holds ", format_count(held), " records, but its header ",
      "counts ", format_count(file$stated), ". All are read. If the rest is no signal, give `to = ",
      format(file$stated * file$duration), "`."
    )
  }
  held
}

#' Refuse a file with fewer records than its header counts
#'
#' @param file A result of `edf_header()`.
#' @param end Number, the time at which its data ends.
#' @noRd
check_whole_file <- function(file, end) {
  if (isTRUE(file$stated > file$records)) {
    abort(
      "edf", enumerate(file$path), " is truncated: it has ", format_count(file.size(file$path)),
      " bytes of ", format_count(file$header_bytes + file$stated * file$record_bytes), ". Copy or ",
      "download it again, or read what it has with read_edf() and `to = ",
      format(end, digits = 15), "`."
    )
  }
}

#' The same bytes of several records
#'
#' @param file A header.
#' @param records Numeric vector of records, counted from 0.
#' @param position,size Whole numbers of bytes: where to begin in a record, and how many to take.
#' @return A raw matrix with a column for each record.
#' @noRd
edf_bytes <- function(file, records, position, size) {
  check_limit(length(records) * size, "values", "bytes of annotations", "Split the file.")
  core_edf_bytes(file, records, position, size) %||% refuse_unreadable(file$path)
}

#' Say that a file cannot be read
#'
#' @param path String.
#' @noRd
refuse_unreadable <- function(path) {
  abort(
    "file", "Cannot read ", enumerate(path), ". Check its permissions, and that no other program ",
    "is changing it."
  )
}
