# The reference values come from an independent transcription of the authors' experiments.
k <- 1:60
x <- folti_simulate(
  folti(c(0.2, 0.4), rbind(c(-0.2, 0.1), c(0.05, -0.3))), 60,
  x0 = c(3, -2), innov = 0.1 * cbind(sin(k^2), sin(2 * k^2))
)
range <- c(0.05, 0.55)

test_that("the three methods give the reference orders and couplings", {
  expect_near(x[61, ], c(-0.00177219, -0.05056472), 1e-6)
  fits <- list(
    fogs_fit(x, "paper", range = range, grid = 20), fowt_fit(x, range),
    fobs_fit(x, range, memory = 10, variant = "published"),
    fobs_fit(x, range, variant = "published")
  )
  expected <- list(
    c(0.12894737, 0.28684211, -0.15034292, 0.03205522, 0.06567545, -0.20179248),
    c(0.37191708, 0.31384253, -0.35762263, 0.08802784, 0.06320118, -0.23262236),
    c(0.09296875, 0.18671875, -0.13618597, -0.00180804, 0.04619175, -0.13307167),
    c(0.08515625, 0.18671875, 0.02280763, 0.21987225, 0.00338731, -0.20210257)
  )
  for (i in 1:4) expect_near(c(fits[[i]]$alpha, t(fits[[i]]$A)), expected[[i]], 1e-7)
})

test_that("FO-BS as published predicts from its memory, too high by 2 alpha x", {
  fit <- fobs_fit(x, range, memory = 5, variant = "published", ridge = 0)
  expected <- sapply(1:2, function(i) {
    difference <- stats::filter(c(numeric(5), x[, i]), ref_coef(fit$alpha[i], 5), sides = 1)
    x[-1, i] - lm.fit(x[-61, ], difference[-(1:6)])$residuals + 2 * fit$alpha[i] * x[-61, i]
  })
  expect_near(fitted(fit), rbind(NA, expected), 1e-10)
  expect_near(residuals(fit), x - fitted(fit), 1e-10)
  expect_near(predict(fit, newdata = x[-61, ])$pred, expected[60, ], 1e-10)
  windows <- fogs_windows(x, 61, method = "bs", range = range, memory = 5, variant = "published")
  expect_equal(windows$nmse$train, fogs_nmse(x, fitted(fit)), tolerance = 1e-5)
  expect_match(printed(summary(fit)), "^FO-BS \\(as published\\) fit of 2 channels")
  expect_equal(update(fit, variant = "default")$A, fobs_fit(x, range, memory = 5, ridge = 0)$A)
})

test_that("FO-BS as published refuses what it does not define", {
  published <- function(...) fobs_fit(..., variant = "published")
  for (data in list(replace(x, 5, NA), list(x, x))) expect_refused(published(data), "one series")
  expect_refused(published(x, xreg = x[, 1]), "one series without missing values")
  expect_refused(published(x, include_mean = TRUE), "no setting \"include_mean\"")
  expect_refused(published(x, lifted = "structured"), "no setting \"lifted\"")
  for (rows in 1:3) expect_refused(published(x[seq_len(rows), , drop = FALSE]), "too few rows")
  expect_refused(published(x * 1e200), "too large or too small")
  expect_refused(fobs_fit(x, variant = "theirs"), "`variant` must be")
  fit <- published(x)
  fit$predictor <- folti(0, 0)
  expect_refused(fitted(fit), "predictor")
})

test_that("the three methods give the reference errors on EEG", {
  eeg <- eeg_task(0, trim = FALSE)[c(1:300, 203 * 150 + 1:150), ]
  errors <- function(...) fogs_windows(eeg, 150, train = 0.7, ridge = 1e-8, ...)$nmse$test
  found <- rbind(
    errors(preset = "paper"), errors(method = "wt"), errors(method = "bs", variant = "published")
  )
  expected <- rbind(
    c(0.442222636, 0.827248609, 2034.70172), c(0.432333500, 0.822919656, 146230.163),
    c(4.22470911, 3.38618025, 150969.987)
  )
  expect_near(found / expected, rep(1, 9), 1e-6)
})
