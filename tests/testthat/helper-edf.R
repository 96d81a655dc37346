# Writes integer signals, a column each, as an EDF file, or with `width = 3` as a BDF file. `rates`
# are the samples in a record. `onsets` adds an annotation signal with those time stamps, each
# followed by its record's `notes`, in which byte 1 stands for a zero byte.
write_edf <- function(signals, path, rates = 10, onsets = NULL, notes = "", low = -100, top = 100,
                      digital = c(-1000, 1000), duration = 1, width = 2, records = NULL,
                      labels = NULL, unit = "uV", reserved = NULL, fill = 32) {
  padded <- function(text, size, fill) c(charToRaw(text), rep(as.raw(fill), size))[seq_len(size)]
  field <- function(value, size) unlist(lapply(as.character(value), padded, size, fill))
  signals <- as.list(as.data.frame(signals, check.names = FALSE))
  n <- length(signals)
  rates <- rep_len(rates, n)
  plus <- !is.null(onsets)
  held <- if (plus) length(onsets) else length(signals[[1]]) %/% max(rates)
  each <- function(value, size, last = "") field(c(rep_len(value, n), if (plus) last), size)
  format <- if (width == 3) "BDF" else "EDF"
  if (is.null(reserved)) reserved <- if (plus) paste0(format, "+D") else ""
  header <- c(
    field(if (width == 3) "\xffBIOSEMI" else 0, 8), field(c("X X X X", "Startdate X X X X"), 80),
    field(c("01.01.20", "00.00.00", 256 * (n + plus + 1)), 8), field(reserved, 44),
    field(c(c(records, held)[1], duration), 8), field(n + plus, 4),
    each(if (is.null(labels)) names(signals) else labels, 16, paste(format, "Annotations")),
    each("", 80), each(unit, 8), each(low, 8, -1), each(top, 8, 1),
    each(digital[1], 8, -256^width / 2), each(digital[2], 8, 256^width / 2 - 1), each("", 80),
    each(rates, 8, 24), each("", 32)
  )
  notes <- rep_len(notes, held)
  body <- lapply(seq_len(held), function(r) {
    values <- unlist(Map(function(x, rate) x[(r - 1) * rate + seq_len(rate)], signals, rates))
    note <- if (plus) padded(paste0("+", onsets[r], "\024\024", notes[r]), 24 * width, 0)
    bytes <- matrix(writeBin(as.integer(values), raw(), endian = "little"), 4)
    c(bytes[seq_len(width), ], replace(note, note == 1, as.raw(0)))
  })
  writeBin(c(header, unlist(body)), path)
  path
}

example_edf <- system.file("extdata", "simulated.edf", package = "fogs")
