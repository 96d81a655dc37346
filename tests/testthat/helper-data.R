# Other people's data lies outside the package, in the folder that FOGS_DATA names.
outside_file <- function(...) {
  folder <- Sys.getenv("FOGS_DATA")
  testthat::skip_if_not(nzchar(folder), "FOGS_DATA is not set")
  file.path(folder, ...)
}

eeg_task <- function(subject, ...) eegmat_read(subject, dir = outside_file("eegmat"), ...)

simulated <- function(rows = 600, model = two_channels(), seed = 1, ...) {
  set.seed(seed)
  x <- folti_simulate(model, rows - 1, ...)
  colnames(x) <- if (ncol(x) <= 26) letters[seq_len(ncol(x))]
  x
}

expect_same_fit <- function(actual, expected, tolerance = 1e-5) {
  for (field in c("alpha", "A", "sigma", "mean", "drift", "A_lags", "B", "shrink", "nobs")) {
    difference <- all.equal(
      as.vector(actual[[field]]), as.vector(expected[[field]]), tolerance,
      scale = 1
    )
    testthat::expect(isTRUE(difference), paste0("`", field, "`: ", toString(difference)))
  }
}

expect_refused <- function(call, pattern) {
  testthat::expect_error(call, pattern, class = "fogs_error")
}

# What a plot drew: the arguments of each call to the graphics engine, by the call's name.
drawn <- function(drawing) {
  withr::local_pdf(NULL)
  grDevices::dev.control("enable")
  before <- graphics::par(c("mfrow", "mar", "cex"))
  force(drawing)
  testthat::expect_identical(graphics::par(c("mfrow", "mar", "cex")), before)
  calls <- lapply(grDevices::recordPlot()[[1]], function(entry) as.list(entry[[2]]))
  calls <- Filter(function(call) is.list(call[[1]]), calls)
  split(lapply(calls, `[`, -1), vapply(calls, function(call) call[[1]]$name, ""))
}

panels <- function(drawing) length(drawn(drawing)$C_plot_new)

printed <- function(x) gsub(" +", " ", paste(utils::capture.output(print(x)), collapse = " "))

# Writes integer signals, a column each, as an EDF file of one-second records with the physical
# range -100 to 100. `onsets` makes it an EDF+D file with records at those times.
write_edf <- function(signals, path, rates = 10, onsets = NULL, top = 100) {
  field <- function(value, width) paste(formatC(as.character(value), width = -width), collapse = "")
  signals <- as.list(as.data.frame(signals))
  rates <- rep_len(rates, length(signals))
  records <- length(signals[[1]]) %/% rates[1]
  plus <- !is.null(onsets)
  count <- length(signals) + plus
  each <- function(value, width) field(rep_len(value, count), width)
  header <- paste0(
    field(0, 8), field("X X X X", 80), field("Startdate X X X X", 80), "01.01.2000.00.00",
    field(256 * (count + 1), 8), field(if (plus) "EDF+D" else "", 44), field(records, 8),
    field(1, 8), field(count, 4), field(c(names(signals), if (plus) "EDF Annotations"), 16),
    each("", 80), each("uV", 8), each(-100, 8), each(top, 8), each(-1000, 8), each(1000, 8),
    each("", 80), field(c(rates, if (plus) 8), 8), each("", 32)
  )
  body <- lapply(seq_len(records), function(r) {
    values <- unlist(Map(function(x, rate) x[(r - 1) * rate + seq_len(rate)], signals, rates))
    note <- if (plus) c(charToRaw(paste0("+", onsets[r], "\024\024")), raw(16))[1:16]
    c(writeBin(as.integer(values), raw(), size = 2, endian = "little"), note)
  })
  writeBin(c(charToRaw(header), unlist(body)), path)
  path
}
