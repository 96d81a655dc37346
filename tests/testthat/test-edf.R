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

test_that("a faulty file gets its cause", {
  path <- write_edf(signals, withr::local_tempfile(), rates = c(10, 5))
  expect_refused(read_edf(path), "5 Hz for \"two\"; 10 Hz for \"one\"")
  expect_refused(read_edf(path, "three"), "unknown channel: \"three\"")
  bytes <- readBin(path, "raw", 1e4)
  writeBin(head(bytes, -7), path)
  expect_refused(read_edf(path, 1), "truncated: it has 1,061 bytes of 1,068")
  writeBin(replace(bytes, 185, charToRaw("9")), path)
  expect_refused(read_edf(path, 1), "damaged header")
  writeLines("time,a", path)
  expect_refused(read_edf(path), "no EDF or BDF file")
  expect_refused(
    read_edf(write_edf(signals, path, top = c(100, -100))), "no valid scale for \"two\""
  )
  expect_equal(as.vector(read_edf(path, 1)), signals[, 1] / 10)
  expect_refused(read_edf(tempdir()), "one existing file")
})

test_that("damaged files give a series or a clear error, and leave no connection open", {
  path <- write_edf(signals, withr::local_tempfile(), onsets = 0:9)
  bytes <- readBin(path, "raw", 1e4)
  connections <- getAllConnections()
  set.seed(1)
  for (case in 1:150) {
    spots <- sample(c(1:8, 169:256, 257:length(bytes)), 12)
    writeBin(
      replace(bytes, spots, sample(c(charToRaw("0123456789-e. "), as.raw(c(0, 255))), 12, TRUE)),
      path
    )
    capture.output(result <- tryCatch(read_edf(path), fogs_error = function(error) NULL))
    expect_true(is.null(result) || (is.ts(result) && all(is.finite(result))))
  }
  expect_identical(getAllConnections(), connections)
})

test_that("real BDF and EDF+D files are read", {
  expect_identical(dim(read_edf(outside_file("series", "mne_test.bdf"))), c(2048L, 72L))
  expect_refused(read_edf(outside_file("series", "edfPlusD.edf")), "discontinuous")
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
  unlink(source)
  expect_identical(dim(eegmat_read(3, "rest", cache, trim = FALSE)), c(100L, 19L))
  expect_refused(eegmat_read(3, dir = 1), "`dir` must name one folder")
  expect_refused(eegmat_read(36, dir = cache), "from 0 to 35")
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
