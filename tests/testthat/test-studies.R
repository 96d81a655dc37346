study <- function(name) {
  script <- new.env()
  sys.source(system.file("studies", paste0(name, ".R"), package = "fogs"), script)
  script
}

results <- function(name) {
  read.csv(system.file("studies", "results", paste0(name, ".csv"), package = "fogs"))
}

test_that("the stored synthetic study is what the code gives", {
  script <- study("synthetic")
  stored <- subset(results("synthetic_seeds"), seed == 2 & !stable)
  found <- script$figure_point(2, FALSE, "horizon", 200)
  expect_equal(found, stored, tolerance = 1e-3, ignore_attr = TRUE)
  stored <- subset(results("synthetic_tables"), n == 2 & steps == 300)
  expect_equal(script$table_point("large", 2, 300), stored, tolerance = 1e-3, ignore_attr = TRUE)
})

test_that("the stored synthetic study of the default is what the code gives", {
  script <- study("synthetic")
  found <- script$pool(do.call(rbind, lapply(
    script$figure_seeds, script$figure_point, TRUE, "horizon", 100, script$default_method,
    script$default_trials
  )))
  stored <- subset(results("synthetic_default"), stable & panel == "horizon" & value == 100)
  expect_equal(found, stored, tolerance = 1e-3, ignore_attr = TRUE)
})

test_that("the stored EEG study is what the code gives", {
  found <- study("eeg")$subject_study(7, dir = outside_file("eegmat"))
  stored <- subset(results("eeg_errors"), subject == 7)
  for (column in c("test", "test_all")) {
    expect_near(found$errors[[column]] / stored[[column]], rep(1, nrow(stored)), 1e-3)
  }
  expect_equal(unlist(found$orders), unlist(results("eeg_orders")[8, ]), tolerance = 1e-4)
})

test_that("the stored EEG study of the default is what the code gives", {
  found <- study("eeg")$subject_default(7, dir = outside_file("eegmat"))
  expect_near(found$test, results("eeg_default")$test[8], 1e-3)
})

test_that("the stored EEG study has the means of an independent transcription", {
  errors <- results("eeg_errors")
  methods <- c("FO-GS", "FO-WT", "FO-BS published", "FO-BS mended")
  by_subject <- function(column) tapply(errors[[column]], errors[1:2], mean)[, methods]
  whole <- by_subject("test_all")
  minute <- by_subject("test")
  expected <- c(10.3, 698, 724, 721, 0.600, 0.603, 3.49, 0.669)
  expect_near(c(colMeans(whole), colMeans(minute)) / expected, rep(1, 8), 2e-3)
  lowest <- function(table) sum(apply(table[, 1:3], 1, which.min) == 1)
  expect_identical(c(lowest(whole), lowest(minute)), c(36L, 17L))
  mended <- study("eeg")$published_errors(eeg_task(0)[1:300, ])[["FO-BS mended"]]
  expect_near(mended$test, c(0.469628365, 0.940151467), 1e-6)
})

test_that("the stored calibration is what the code gives, and is within its bands", {
  stored <- results("calibration")
  rejects <- startsWith(stored$measure, "reject")
  conservative <- stored$steps == 200 & grepl("alpha|diagonal", stored$measure)
  expect_true(all(abs(stored$percent - ifelse(rejects, 5, 95))[!conservative] <= 2))
  expect_true(all(stored$percent[conservative] >= 93))
  skip_on_cran()
  found <- study("calibration")$calibration_cell("changing variance", 200)
  expected <- subset(stored, design == "changing variance" & steps == 200)
  expect_equal(found$percent, expected$percent, tolerance = 1e-3)
})

test_that("the stored contest with ets is what the code gives", {
  suppressMessages(skip_if_not_installed("forecast"))
  found <- sqrt(study("forecasts")$seasonal_errors(UKgas, length(UKgas) - 4 * 1:3))
  stored <- subset(results("forecasts_seasons"), series == "UKgas")
  expect_equal(found, unlist(stored[names(found)]), tolerance = 0.01)
})

test_that("the stored study of flaws is what the code gives, and the default holds its levels", {
  stored <- subset(results("flaws"), refine)
  expect_gt(min(stored$covered, na.rm = TRUE), 84)
  expect_lt(max(stored$found, na.rm = TRUE), 12)
  found <- study("flaws")$flaw_cell("MA noise", 2000, TRUE)
  expected <- subset(stored, flaw == "MA noise" & rows == 2000)
  expect_equal(found, expected, tolerance = 1e-3, ignore_attr = TRUE)
})
