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
  stored <- subset(results("synthetic"), stable & panel == "horizon" & value == 100)
  expect_equal(script$figure_point("horizon", 100, TRUE)$mean, stored$mean, tolerance = 1e-3)
  stored <- subset(results("small_orders"), n == 10 & steps == 400)
  expect_equal(script$small_order_point(10, 400)$mean, stored$mean, tolerance = 1e-3)
})

test_that("the stored EEG study is what the code gives", {
  found <- study("eeg")$subject_study(7, dir = outside_file("eegmat"))
  stored <- subset(results("eeg_errors"), subject == 7)
  expect_equal(found$errors$test / stored$test, rep(1, nrow(stored)), tolerance = 1e-3)
  expect_equal(unlist(found$orders), unlist(results("eeg_orders")[8, ]), tolerance = 1e-4)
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
