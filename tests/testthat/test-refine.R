study <- new.env()
sys.source(system.file("studies", "flaws.R", package = "fogs"), study)
flawed <- function(flaw, rows = 20000, seed = 1) {
  withr::with_seed(seed, study$flaws[[flaw]][[2]](rows))
}
clean <- as.vector(simulated(4000, folti(0.7, -0.1)))

test_that("each flaw is named, and leaves the order in its interval", {
  notes <- c(
    "sensor noise of 50%" = "Sensor noise", "low-pass filter at 0.15" = "band of 0 to 0.[01]",
    hum = "Cycles of 8.6 rows", trend = "linear trend", "8 spikes" = "8 spikes",
    "30% missing" = "Missing", "negative order" = "-0\\.[12]", "AR noise" = "ARMA\\(1, 0\\)",
    "MA noise" = "ARMA\\(0, 1\\)"
  )
  for (flaw in names(notes)) {
    fit <- fogs_fit(flawed(flaw, seed = 2))
    truth <- study$flaws[[flaw]][[1]]
    expect_match(printed(fit), notes[[flaw]])
    expect_lt(abs(fit$alpha - truth), 0.1)
    expect_identical(findInterval(truth, confint(fit, "alpha", 0.99)), 1L)
    if (!has_band(fit)) expect_gt(fogs_test_whiteness(fit)$p.value, 1e-3)
  }
})

test_that("clean data keeps the one-pass fit", {
  for (x in list(clean, simulated(), simulated(30))) {
    expect_same_fit(fogs_fit(x), one_pass(x), 1e-12)
  }
})

test_that("the estimate minimises Whittle's deviance, written out plainly", {
  set.seed(3)
  x <- as.vector(folti_simulate(folti(0.7, -0.3, sensor_sd = 1, ar = 0.5), 8191))
  fit <- fogs_fit(x, sensor_noise = TRUE, arma = c(1, 0), prior = FALSE)
  z <- exp(-2i * pi * (1:4095) / 8192)
  periodogram <- Mod(fft(x)[2:4096])^2 / 8192
  deviance <- function(p) {
    spectrum <- p[4]^2 / Mod(((1 - z)^p[1] - p[2] * z) * (1 - p[3] * z))^2 + p[5]^2
    2 * sum(log(spectrum) + periodogram / spectrum)
  }
  found <- c(fit$alpha, fit$A, fit$ar, fit$sigma, fit$sensor_sd)
  expect_lt(deviance(found) - optim(found, deviance)$value, 0.5)
})

test_that("levels go on in forecasts, and new data finds its place by its time", {
  rows <- seq_along(clean)
  levels <- 0.004 * (rows - 1) + 3 * cospi((rows - 1) / 6) + 9 * (rows > 2500)
  x <- ts(clean + levels, start = 1700, frequency = 12)
  fit <- fogs_fit(window(x, end = c(2024, 12)))
  expect_identical(fit$shift$row, 2501)
  expect_equal(c(fit$trend, fit$shift$size), c(0.004, 9), tolerance = 0.15)
  expect_equal(fit$cycles$period[which.max(fit$cycles$cos)], 12)
  expect_lt(max(abs(tail(predict(fit, 100)$pred, 24) - tail(levels, 24))), 1)
  later <- window(x, start = c(2020, 4))
  expect_near(tail(residuals(fit, later), 50), tail(residuals(fit, x), 50), 0.05)
})

test_that("a spike is missing, and a shock that the system carries on is none", {
  fit <- fogs_fit(replace(clean, c(100, 2000, 2001), 30))
  expect_equal(fit$spikes$row, c(100, 2000, 2001))
  expect_lt(abs(folti_smooth(fit)$state[100] - clean[100]), 3)
  expect_null(fogs_fit(replace(clean, 100, 30), spikes = FALSE)$spikes)
  noise <- replace(withr::with_seed(1, rnorm(3000)), 700, 25)
  shocked <- fogs_fit(folti_simulate(folti(0.7, -0.1), innov = noise))
  expect_null(shocked$spikes)
  expect_null(shocked$shift)
})

test_that("a band is in the data's own frequencies", {
  x <- flawed("low-pass filter at 0.15", 8000)
  plain <- fogs_fit(x)
  timed <- fogs_fit(ts(x, start = 0, frequency = 200))
  expect_equal(timed$band, 200 * plain$band)
  expect_match(printed(timed), "band of 0 to 2[0-9.]+ Hz")
  expect_equal(update(timed, band = c(1, 15))$alpha, update(plain, band = c(1, 15) / 200)$alpha)
  expect_gt(update(plain, band = NULL, arma = c(0, 0), sensor_noise = FALSE)$alpha, 1.3)
  expect_lt(mean(residuals(plain)^2, na.rm = TRUE), 0.05 * mean(residuals(one_pass(x))[-1]^2))
  expect_refused(update(timed, band = c(100, 150)), "holds too few of the data's frequencies")
})

test_that("correlated noise sharpens the orders", {
  model <- folti(seq(0.5, 0.9, 0.1), diag(-0.15, 5), cor = 0.9 + diag(0.1, 5))
  errors <- vapply(1:6, function(seed) {
    x <- simulated(4000, model, seed)
    c(sum((fogs_fit(x)$alpha - model$alpha)^2), sum((one_pass(x)$alpha - model$alpha)^2))
  }, numeric(2))
  expect_lt(sum(errors[1, ]), 0.6 * sum(errors[2, ]))
  fit <- fogs_fit(simulated(4000, model))
  expect_identical(confint(fit, "alpha"), confint(fit)[1:5, ])
})

test_that("a mask holds elements at zero, and without any the fit is ARFIMA", {
  mask <- rbind(a = c(a = TRUE, b = FALSE), b = c(TRUE, TRUE))
  fit <- fogs_fit(simulated(2000), mask = mask)
  expect_identical(unname(fit$A != 0), unname(mask))
  expect_identical(coef(update(fit, mask = mask[2:1, 2:1])), coef(fit))
  expect_identical(as.vector(confint(fit, "A[a,b]")), c(0, 0))
  skip_if_not_installed("fracdiff")
  for (d in c(0.1, 0.4)) {
    x <- with_seed(1, fracdiff::fracdiff.sim(3000, ar = 0.4, d = d))$series
    fit <- fogs_fit(x, mask = FALSE, arma = c(1, 0))
    peer <- fracdiff::fracdiff(x, nar = 1)
    expect_lt(max(abs(c(fit$alpha - peer$d, fit$ar - peer$ar))), 0.02)
  }
})

test_that("trials may differ in scale and offset, and be short", {
  model <- two_channels(cor = matrix(c(1, 0.5, 0.5, 1), 2))
  own_trials <- function(seed, count, steps, spread) {
    set.seed(seed)
    fogs_fit(lapply(seq_len(count), function(k) {
      folti_simulate(model, steps, burn_in = 100) * exp(spread * rnorm(1)) + rnorm(1, sd = 5)
    }))
  }
  long <- lapply(1:5, own_trials, 25, 200, 0.5)
  short <- lapply(1:5, own_trials, 200, 50, 0)
  for (fits in list(long, short)) {
    ends <- do.call(rbind, lapply(fits, confint, "alpha"))
    expect_gte(mean(ends[, 1] < model$alpha & model$alpha < ends[, 2]), 0.8)
    expect_lt(median(abs(sapply(fits, `[[`, "alpha") - model$alpha)), 0.06)
  }
  expect_match(printed(long[[1]]), "differ in scale")
  expect_no_match(printed(short[[1]]), "differ in scale")
})

test_that("a long stream refines as the batch fit does", {
  x <- flawed("sensor noise of 50%", 16000)
  stream <- fogs_stream(channels = 1)
  for (first in seq(0, 15000, 1000)) stream <- update(stream, x[first + 1:1000])
  fit <- fogs_fit(stream)
  batch <- fogs_fit(x)
  expect_same_fit(fit, fogs_fit(update(fogs_stream(channels = 1), x)), 1e-6)
  expect_near(c(fit$alpha, fit$sensor_sd), c(batch$alpha, batch$sensor_sd), 0.02)
  expect_near(confint(fit, "alpha"), confint(batch, "alpha"), 0.05)
  expect_lt(max(abs(predict(fit, 3)$pred - predict(batch, 3)$pred)), 0.1)
  expect_same_fit(fogs_fit(stream, refine = FALSE), one_pass(x), 1e-4)
  expect_refused(fogs_fit(stream, trend = TRUE), "long stream has no `trend`")
})

test_that("the memory test sees through flaws", {
  set.seed(1)
  for (flaw in c("AR(1) with sensor noise", "AR(1) with a level shift")) {
    rejections <- function(fitter) {
      fits <- lapply(1:4, function(seed) fitter(flawed(flaw, 2000, seed)))
      sum(vapply(fits, function(fit) fogs_test_memory(fit, 19)$p.value <= 0.05, NA))
    }
    expect_lte(rejections(fogs_fit), 1)
    expect_gte(rejections(one_pass), 3)
  }
  expect_identical(fogs_test_memory(fogs_fit(simulated(3000, folti(0.35, 0))), 19)$p.value, 0.05)
})

test_that("drifting random walks get no trend, and predict as well as without the refinement", {
  fit <- fogs_fit(log(EuStockMarkets))
  expect_identical(unname(fit$trend), numeric(4))
  expect_lt(max(fit$sigma / one_pass(log(EuStockMarkets))$sigma), 1.005)
})

test_that("stationary data is not unstable for a root that it could not show", {
  fits <- lapply(1:12, function(seed) {
    fogs_fit(withr::with_seed(seed, arima.sim(list(ar = 0.5), 2000)))
  })
  found <- lapply(fits, folti_stability)
  strict <- vapply(found, `[[`, NA, "strictly_stable")
  expect_true(all(vapply(found, `[[`, NA, "stable")))
  expect_false(all(strict))
  fit <- fits[[which.min(strict)]]
  expect_match(printed(folti_stability(fit)), "Stable as far as data of this length can show")
  expect_false(folti_stability(bare_model(fit))$stable)
  with(folti_autocovariance(fit, 2), expect_near(covariance, data, 0.15))
  expect_gt(folti_sample_size(fit)$steps, 100)
  expect_false(folti_stability(fogs_fit(simulated(300, folti(0, 1.03))))$stable)
})

test_that("the settings of the refinement are checked", {
  expect_false(fogs_control("paper")$refine)
  expect_true(fogs_control("paper", sensor_noise = TRUE)$refine)
  expect_false(fogs_control(grid = 20)$refine)
  expect_refused(fogs_control(refine = FALSE, trend = TRUE), "one-pass fit has no \"trend\"")
  expect_refused(fogs_control(band = 2:1), "a lower and a higher frequency")
  expect_refused(fogs_control(arma = 1), "`arma`")
  expect_refused(fogs_control(mask = 1), "`mask` must be TRUE, FALSE or")
  expect_refused(fogs_fit(simulated(), mask = diag(3) == 1), "`mask` is 3 x 3")
  expect_refused(fogs_fit(clean[1:10], sensor_noise = TRUE), "too few rows.*terms that you asked")
  expect_refused(fobs_fit(clean, refine = TRUE), "no setting \"refine\"")
})

test_that("sensor noise is found in coupled channels that share their noise", {
  coupling <- rbind(c(-0.05, 0, 0), c(0.05, -0.05, 0), c(0, 0.03, -0.02))
  model <- folti(c(0.7, 0.8, 1.3), coupling, cor = 0.8 + diag(0.2, 3), sensor_sd = 0.8)
  fit <- fogs_fit(simulated(20000, model))
  expect_lt(max(abs(c(fit$alpha - model$alpha, fit$sensor_sd - 0.8))), 0.1)
})

test_that("data that grows keeps the one-pass fit", {
  for (seed in 1:6) {
    x <- simulated(300, folti(c(0.3, 0.4), diag(c(0.3, -0.2))), seed)
    expect_same_fit(fogs_fit(x, sparse = FALSE), one_pass(x), 1e-12)
  }
})

test_that("couplings that only the joint likelihood sees do not bias its orders", {
  set.seed(1)
  coupling <- matrix(rnorm(64, sd = 0.03), 8)
  diag(coupling) <- -0.25
  model <- folti(seq(0.3, 0.9, length.out = 8), coupling, cor = 0.9 + diag(0.1, 8))
  fits <- lapply(1:4, function(seed) fogs_fit(simulated(2000, model, seed)))
  expect_false(any(vapply(fits, has_noise_terms, NA)))
  expect_lt(mean((sapply(fits, `[[`, "alpha") - model$alpha)^2), 0.006)
})

test_that("a fit in a band has the correlation of the system's noise, not of the recorder's", {
  x <- simulated(4100, folti(c(0.7, 0.7), diag(-0.05, 2), cor = 0.8 + diag(0.2, 2)))
  k <- -50:50
  taps <- ifelse(k == 0, 0.2, sinpi(0.2 * k) / (pi * k)) * (0.54 + 0.46 * cospi(k / 50))
  fit <- fogs_fit(na.omit(stats::filter(x, taps)) + rnorm(8000, sd = 0.01))
  expect_true(has_band(fit))
  expect_lt(cor(residuals(fit), use = "complete")[1, 2], 0.6)
  expect_equal(fit$cor[1, 2], 0.8, tolerance = 0.1)
})

test_that("stationary data that happens to end at its peak is still refined", {
  set.seed(11)
  x <- folti_simulate(folti(0.35, 0, ma = 0.4), 19999, burn_in = 500)
  expect_gt(which.max(abs(x)), 18000)
  expect_false(folti_stability(one_pass(x))$strictly_stable)
  expect_equal(fogs_fit(x)$alpha[[1]], 0.35, tolerance = 0.1)
})
