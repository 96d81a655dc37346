signals <- cbind(one = -50:49, two = 10 * (1:100 %% 7))

test_that("signals come in physical units, by name or position", {
  path <- write_edf(signals, withr::local_tempfile())
  expect_equal(read_edf(path), ts(signals / 10, 0, frequency = 10))
  expect_equal(read_edf(path, c("two", "one")), read_edf(path)[, 2:1])
  expect_identical(dim(read_edf(path, 2)), c(100L, 1L))
  bytes <- readBin(path, "raw", 1e4)
  writeBin(replace(bytes, 237:238, charToRaw("-1")), path)
  expect_equal(read_edf(path), ts(signals / 10, 0, frequency = 10))
})

test_that("an interrupted recording is refused, or read as trials", {
  path <- write_edf(signals, withr::local_tempfile(), onsets = c(0:3, 10:15))
  expect_refused(read_edf(path), "discontinuous: it has 2 parts")
  parts <- read_edf(path, gaps = "trials")
  expect_equal(parts[[2]], ts(signals[41:100, ] / 10, 10, frequency = 10))
  expect_equal(
    read_edf(write_edf(signals, path, onsets = 0:9)), ts(signals / 10, 0, frequency = 10)
  )
})

whole <- ts(signals / 10, 0, frequency = 10)
edf <- function(..., values = signals) write_edf(values, tempfile(), ...)
edited <- function(path, change) {
  writeBin(change(readBin(path, "raw", file.size(path))), path)
  path
}

test_that("random files give what was written, and what edfReader reads", {
  skip_if_not_installed("edfReader")
  set.seed(1)
  for (case in 1:20) {
    width <- sample(2:3, 1)
    rate <- sample(c(1, 7, 64), 1)
    range <- c(-1, 1) * 256^width / 2 - 0:1
    digital <- matrix(c(range, round(runif(15 * rate - 2, range[1], range[2]))), ncol = 3)
    low <- round(rnorm(3, sd = 500), 2)
    top <- round(rnorm(3, sd = 500), 2)
    path <- edf(
      rates = rate, width = width, low = low, top = top, digital = range, duration = 0.25,
      onsets = if (case %% 2 == 0) 0:4 / 4, values = digital
    )
    x <- read_edf(path)
    expect_equal(c(t(x)), c(low + t(digital - range[1]) / diff(range) * (top - low)))
    expect_identical(frequency(x), 4 * rate)
    peer <- edfReader::readEdfSignals(edfReader::readEdfHeader(path), "Ordinary")
    expect_equal(as.vector(x), unlist(lapply(peer, `[[`, "signal"), use.names = FALSE))
  }
})

test_that("another writer's signals and annotations agree with edfReader", {
  skip_if_not_installed("edfReader")
  for (name in c("edfPlusC.edf", "bdfPlusC.bdf", "edfAnnonC.edf")) {
    path <- system.file("extdata", name, package = "edfReader")
    peer <- edfReader::readEdfSignals(edfReader::readEdfHeader(path), simplify = FALSE)
    notes <- Find(function(signal) signal$isAnnotation, peer)$annotations
    events <- read_edf_events(path)
    expect_equal(events$onset, sort(notes$onset))
    expect_setequal(events$label, notes$annotation)
    for (label in read_edf_channels(path)$label) {
      expect_equal(as.vector(read_edf(path, label)), peer[[label]]$signal)
    }
  }
})

test_that("headers that bend the standard are read", {
  bent <- list(
    edf(low = "-100,0", top = "1,0E2", duration = "1,0"), edf(unit = "\xb5V"), edf(records = 0),
    edf(records = ""), edf(reserved = "EDF+C"), edf(onsets = 0:9, reserved = ""),
    edf(onsets = 0:9, records = 4), edf(onsets = rep(0, 10), reserved = "EDF+C"),
    edf(onsets = 0:9 + c(0, 0.2), reserved = "EDF+C"), edf(onsets = rep("", 10), reserved = ""),
    edf(onsets = paste0(0:9, ",5")), edf(fill = 0), edf(width = 3),
    edited(edf(width = 3, reserved = "24BIT"), function(bytes) replace(bytes, 1, charToRaw("0"))),
    edited(edf(), function(bytes) replace(bytes, 185, charToRaw("9"))),
    edited(edf(), function(bytes) c(bytes, charToRaw("\r\n"))),
    edited(edf(), function(bytes) c(bytes, raw(400))),
    edited(edf(records = -1), function(bytes) c(bytes, bytes[1:9])),
    edited(edf(onsets = 0:9), function(bytes) c(bytes, bytes[1:500]))
  )
  for (path in bent) expect_equal(expect_silent(read_edf(path)), whole)
  expect_warning(x <- read_edf(edf(records = 4)), "holds 10 records, but its header counts 4")
  expect_equal(x, whole)
  expect_equal(read_edf(edf(low = 100, top = -100)), -whole)
  expect_identical(colnames(read_edf(edf(labels = c("T \xb0C", "")))), c("T \u00b0C", "x2"))
  expect_identical(colnames(read_edf(edf(labels = "T8"))), c("T8-1", "T8-2"))
})

test_that("time stamps show the gaps, whatever the header says and however they are rounded", {
  for (reserved in c("EDF+D v2", "EDF+C", "")) {
    parts <- read_edf(edf(onsets = c(0:4, 6:10) + 0.25, reserved = reserved), gaps = "trials")
    expect_identical(lapply(parts, tsp), list(c(0, 4.9, 10), c(6, 10.9, 10)))
  }
  expect_length(read_edf(edf(onsets = c(0:4, 5:9 + 0.1)), gaps = "trials"), 2)
  long <- matrix(1:6000 %% 99)
  for (duration in c(0.1, 0.003906, 1 / 128)) {
    onsets <- sprintf("%.3f", 0.5654 + duration * 0:599)
    path <- edf(onsets = onsets, duration = sub("^0", "", duration), values = long)
    expect_identical(nrow(read_edf(path)), 6000L)
  }
  expect_refused(read_edf(edf(reserved = "EDF+D")), "lacks its time stamp")
})

test_that("mixed rates and placeholders are left out by name", {
  values <- cbind(slow = 1:100, signals, "-" = 0, flat = 0, Status = 0)
  path <- edf(rates = c(5, rep(10, 5)), top = c(rep(100, 4), -100, 100), values = values[1:50, ])
  expect_message(
    x <- read_edf(path), "at 10 Hz. Left out: 5 Hz for \"slow\"; the placeholders \"-\", \"flat\"."
  )
  expect_equal(x, window(whole, 0, 4.9))
  expect_identical(tsp(expect_silent(read_edf(path, "slow"))), c(0, 4.8, 5))
  expect_refused(read_edf(path, 1:2), "5 Hz for \"slow\"; 10 Hz for \"one\"")
  expect_refused(read_edf(path, "flat"), "no valid scale for \"flat\"")
  expect_identical(
    read_edf_channels(path),
    data.frame(label = colnames(values), unit = "uV", rate = c(5, rep(10, 5)), end = 5)
  )
  expect_message(expect_identical(colnames(read_edf(edf(rates = c(5, 10)))), "two"))
  expect_message(expect_identical(colnames(read_edf(edf(rates = c(10, 0)))), "one"))
  expect_equal(as.vector(read_edf(edf(low = c(-100, "")), 1)), signals[, 1] / 10)
})

test_that("spans tile a recording, and feed a stream", {
  set.seed(1)
  values <- round(50 * simulated(600))
  path <- edf(rates = 30, duration = 0.1, values = values)
  x <- read_edf(path)
  cuts <- c(0, 0.1, 0.3, 0.37, sort(runif(4, 0.4, 1.9)), 7)
  spans <- Map(read_edf, path, from = cuts[-9], to = cuts[-1])
  expect_identical(as.vector(do.call(rbind, spans)), as.vector(x))
  expect_equal(unlist(lapply(spans, time), use.names = FALSE), as.vector(time(x)))
  expect_same_fit(fogs_fit(Reduce(update, spans, fogs_stream())), fogs_fit(x), 1e-4)
  gappy <- edf(onsets = c(0:3, 10:15))
  expect_equal(read_edf(gappy, from = 5, to = 11), ts(signals[41:50, ] / 10, 10, frequency = 10))
  expect_identical(sapply(read_edf(gappy, gaps = "trials", from = 3.5, to = 12), nrow), c(5L, 20L))
  expect_refused(read_edf(gappy, from = 5, to = 9), "no samples from 5 to 9 s.* ends at 16 s")
  expect_refused(read_edf(gappy, from = 2, to = 1), "no samples from 2 to 1 s")
})

test_that("annotations come in time order, on the signals' clock", {
  notes <- c(
    "\001+3.5\0252\024late\024and \xc3\xa9\024", "\001+0.75\024early\024\001-1\024before\024",
    "+2.5\024no zero byte\024", "own\024", "\001+5.5\024\xe9\024", rep("", 5)
  )
  expect_identical(read_edf_events(edf(onsets = 0:9 + 0.5, notes = notes)), data.frame(
    onset = c(-1.5, 0.25, 2, 3, 3, 3, 5), duration = c(0, 0, 0, 2, 2, 0, 0),
    label = c("before", "early", "no zero byte", "late", "and \u00e9", "own", "<e9>")
  ))
  none <- data.frame(onset = numeric(), duration = numeric(), label = character())
  expect_identical(read_edf_events(edf()), none)
  expect_identical(read_edf_events(edf(onsets = 0:9)), none)
  stages <- edf(onsets = 0, notes = "\001+30\02560\024N1\024", duration = 0, values = list())
  expect_identical(read_edf_events(stages), data.frame(onset = 30, duration = 60, label = "N1"))
  expect_refused(read_edf(stages), "only annotations.*read_edf_events")
})

test_that("a Status channel gives its trigger codes, and BioSemi's pauses", {
  codes <- rep(c(0, 5, 0, 40000, 7, 0), c(12, 3, 40, 2, 4, 39))
  events <- data.frame(
    onset = c(1.2, 5.5, 5.7), duration = c(0.3, 0.2, 0.4), label = c("5", "40000", "7")
  )
  state <- rep(c(-104, -120), c(33, 67)) * 65536
  path <- edf(width = 3, values = cbind(signals, Status = codes + state))
  expect_equal(read_edf_events(path), events)
  expect_identical(as.vector(read_edf(path, "Status")), codes)
  expect_equal(expect_silent(read_edf(path)), whole)
  epochs <- 65536 * rep(1:10 %in% c(1, 8), each = 10)
  paused <- edf(width = 3, values = cbind(signals, Status = codes + epochs))
  expect_identical(sapply(read_edf(paused, gaps = "trials"), nrow), c(70L, 30L))
  expect_equal(read_edf_events(paused), events)
  for (scale in c(1, 10)) {
    path <- edf(onsets = c(0:3, 10:15), values = cbind(Status = scale * codes %% 100))
    expect_equal(read_edf_events(path)[-2], data.frame(onset = c(1.2, 11.7), label = c("5", "7")))
  }
})

test_that("a faulty file gets its cause", {
  expect_refused(read_edf(edf(), "three"), "unknown channel: \"three\"")
  cut <- edited(edf(), function(bytes) head(bytes, -7))
  expect_refused(read_edf(cut), "truncated: it has 1,161 bytes of 1,168.*`to = 9`")
  expect_refused(read_edf_events(cut), "truncated")
  expect_equal(read_edf(cut, to = 9), window(whole, 0, 8.9))
  expect_refused(read_edf(edited(edf(), function(bytes) bytes[1:770])), "it has no data")
  expect_refused(read_edf(edited(edf(), function(bytes) bytes[1:500])), "no valid header size")
  expect_refused(read_edf(edf(duration = 0)), "no valid duration of a record")
  expect_refused(read_edf(edf(top = -100)), "no valid scale for \"one\", \"two\"")
  expect_refused(read_edf(edited(edf(), function(bytes) bytes[0])), "no EDF or BDF file")
  expect_refused(read_edf(edited(edf(), function(bytes) memCompress(bytes))), "no EDF or BDF file")
  expect_refused(read_edf(tempdir()), "one existing file")
  file <- edf_header(edf())
  unlink(file$path)
  expect_refused(edf_samples(file, file$signals, 0, 5), "Cannot read")
  expect_refused(edf_bytes(file, 0, 0, 5), "Cannot read")
})

test_that("damage gives a series or a clear error, and none where it touches nothing needed", {
  path <- edf(onsets = c(0:3, 10:15), notes = "\001+1\024a\024")
  bytes <- readBin(path, "raw", 1e4)
  parts <- read_edf(path, gaps = "trials")
  # The patient, the date, and the signals' transducers, units and filters.
  idle <- c(9:184, 305:568, 665:904)
  attempt <- function(read, ...) {
    tryCatch(suppressMessages(read(path, ...)), fogs_error = class, fogs_warning = class)
  }
  set.seed(1)
  read <- replicate(150, {
    writeBin(replace(bytes, sample(idle, 40), as.raw(sample(0:255, 40))), path)
    expect_identical(read_edf(path, gaps = "trials"), parts)
    noise <- sample(c(charToRaw("0123456789-+e., "), as.raw(c(0, 20, 21, 200, 255))), 8, TRUE)
    damaged <- replace(bytes, sample(setdiff(seq_along(bytes), idle), 8), noise)
    writeBin(if (runif(1) < 0.1) head(damaged, sample(length(bytes), 1)) else damaged, path)
    result <- attempt(read_edf, gaps = "trials")
    events <- attempt(read_edf_events)
    if (is.list(result)) expect_true(all(vapply(result, is.ts, NA), is.finite(unlist(result))))
    if (is.list(events)) expect_true(all(is.finite(events$onset), validUTF8(events$label)))
    is.list(result)
  })
  expect_gt(sum(read), 40)
  expect_gt(sum(!read), 20)
})

test_that("real BDF and EDF+D files are read", {
  expect_identical(dim(read_edf(outside_file("series", "mne_test.bdf"))), c(2048L, 72L))
  expect_identical(
    read_edf_events(outside_file("series", "mne_test.bdf")),
    data.frame(onset = 589 / 2048, duration = 21 / 2048, label = "128")
  )
  parts <- read_edf(outside_file("series", "edfPlusD.edf"), gaps = "trials")
  expect_identical(vapply(parts, function(part) tsp(part)[1], 0), c(0, 2, 4, 12, 15, 19))
  expect_identical(tsp(eeg_task(0)), c(0, 59.998, 500))
})

test_that("a download is checked, atomic and kept", {
  skip_if_not_installed("digest")
  mirror <- withr::local_tempdir()
  cache <- file.path(withr::local_tempdir(), "new")
  withr::local_options(fogs.eegmat_url = paste0("file://", normalizePath(mirror, "/")))
  expect_refused(eegmat_read(3, "rest", cache), "Cannot download .* offline")
  source <- write_edf(
    rbind(matrix(1:1680 %% 97, 80), matrix(7, 12, 21), matrix(0, 8, 21)),
    file.path(mirror, "Subject03_1.edf")
  )
  sums <- file.path(mirror, "SHA256SUMS.txt")
  writeLines(paste(strrep("0", 64), basename(source)), sums)
  expect_refused(eegmat_read(3, "rest", cache), "wrong checksum")
  expect_identical(list.files(cache), character())
  writeLines(paste(digest::digest(file = source, algo = "sha256"), basename(source)), sums)
  expect_identical(dim(eegmat_read(3, "rest", cache)), c(80L, 19L))
  expect_identical(list.files(cache), basename(source))
  expect_refused(eegmat_read(3, "rest", file.path(source, "below")), "Cannot write to the folder")
  taken <- file.path(cache, "taken", basename(source))
  dir.create(file.path(taken, "inner"), recursive = TRUE)
  expect_refused(eegmat_download(taken), "Cannot store the download")
  unlink(source)
  expect_identical(dim(eegmat_read(3, "rest", cache, trim = FALSE)), c(100L, 19L))
  expect_refused(eegmat_read(3, dir = 1), "`dir` must name one folder")
  expect_refused(eegmat_read(36, dir = cache), "from 0 to 35")
})

test_that("a download has an hour, and its status counts", {
  skip_if_not_installed("digest")
  withr::local_options(timeout = 60, fogs.eegmat_url = "file:///none")
  download <- eegmat_download
  environment(download) <- list2env(parent = environment(download), list(
    "::" = function(...) function(...) getOption("timeout")
  ))
  expect_refused(download(file.path(withr::local_tempdir(), "a.edf")), "status 3600")
  expect_identical(getOption("timeout"), 60)
})

test_that("no padding is left in the arithmetic recordings, and no signal is lost", {
  folder <- outside_file("eegmat")
  for (file in list.files(folder, "^Subject(.._1|0[0-3]_2)[.]edf$")) {
    rest <- endsWith(file, "1.edf")
    read <- function(...) {
      eegmat_read(as.integer(substr(file, 8, 9)), if (rest) "rest" else "task", folder, ...)
    }
    whole <- unclass(read(trim = FALSE))
    kept <- nrow(read())
    expect_gt(min(rowSums(abs(diff(whole[1:kept, ])))), 0)
    if (rest) expect_identical(whole[kept + 1, ], whole[kept + 400, ])
    expect_gte(kept, nrow(whole) - 1000)
  }
})
