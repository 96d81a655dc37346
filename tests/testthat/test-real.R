# The one-step error on the last 30% over the best of the last value, AR(1) and VAR(1), with each
# channel in units of its own spread.
relative_error <- function(x) {
  x <- matrix(as.double(as.matrix(x)), NROW(x))
  train <- round(0.7 * nrow(x))
  test <- (train + 1):nrow(x)
  past <- bridged(x)
  regression <- function(i, columns) {
    known <- which(!is.na(x[2:train, i]))
    slopes <- qr.coef(qr(cbind(1, past[known, columns])), x[known + 1, i])
    x[test, i] - cbind(1, past[test - 1, columns]) %*% replace(slopes, is.na(slopes), 0)
  }
  channels <- seq_len(ncol(x))
  errors <- list(
    residuals(fogs_fit(x[1:train, , drop = FALSE]), x)[test, ], x[test, ] - past[test - 1, ],
    mapply(regression, channels, channels), sapply(channels, regression, channels)
  )
  spread <- rep(apply(x, 2, var, na.rm = TRUE), each = length(test))
  squares <- vapply(errors, function(e) mean((e^2 / spread)[!is.na(errors[[1]])]), 0)
  squares[1] / min(squares[-1])
}

test_that("the default predicts R's data sets as well as the simple methods", {
  ratios <- vapply(list(
    log(EuStockMarkets), diff(log(EuStockMarkets)), longley[-6], cbind(mdeaths, fdeaths),
    Seatbelts[, 1:7], freeny[1:5], cbind(BJsales, BJsales.lead), Nile, LakeHuron, log(lynx),
    AirPassengers, co2, uspop, airmiles, austres, JohnsonJohnson, nhtemp, discoveries, lh, volcano
  ), relative_error, 0)
  expect_lt(mean(ratios), 1.05)
  expect_lt(max(ratios), 1.5)
})

test_that("real files fit as they are read, and predict well", {
  muse <- read.csv(outside_file("series", "muse_eeg.csv"))
  fit <- fogs_fit(muse)
  expect_named(fit$alpha, names(muse)[-1])
  expect_same_fit(fit, fogs_fit(muse[-1]))
  expect_identical(Reduce(update, split(muse[1:3000, ], 0:2999 %/% 12), fogs_stream())$rows, 3000)
  panel <- get(load(outside_file("series", "oxfordman_wide_rv.rda")))
  expect_identical(fitted(fogs_fit(panel[1:5]))[[1]], panel[[1]])
  logs <- panel
  logs[-1] <- log(panel[-1])
  expect_refused(fogs_fit(logs), "infinite at row [0-9,]+ \\(20.*logarithm of zero")
  ratios <- vapply(list(
    muse[2:5], read.csv(outside_file("series", "fmri_timeseries.csv")), panel[-1],
    read_edf(outside_file("series", "mne_test.bdf"))
  ), relative_error, 0)
  expect_lt(max(ratios), 1.05)
})

test_that("30 volatility indices fitted together forecast a day ahead better than HAR", {
  x <- log(as.matrix(get(load(outside_file("series", "oxfordman_wide_rv.rda")))[-1]))
  x[!is.finite(x)] <- NA
  fit <- fogs_fit(x[1:900, ])
  expect_match(printed(fit), "refined by itself")
  held <- bridged(x)
  har <- vapply(1:30, function(i) {
    means <- cbind(1, sapply(c(1, 5, 22), function(k) filter(held[, i], rep(1 / k, k), sides = 1)))
    past <- 22 + which(!is.na(x[24:900, i]))
    x[901:1826, i] - means[900:1825, ] %*% qr.coef(qr(means[past, ]), x[past + 1, i])
  }, numeric(926))
  expect_lt(mean(residuals(fit, x)[901:1826, ]^2, na.rm = TRUE), 0.98 * mean(har^2, na.rm = TRUE))
})

test_that("the paper's EEG figures reproduce, and the default predicts far better", {
  whole <- lapply(0:35, eeg_task, trim = FALSE)
  paper <- fogs_windows(whole, 150, train = 0.7, preset = "paper")
  expect_identical(round(median(rowMeans(paper$alpha)), 4), 0.8553)
  ends <- apply(paper$alpha, 1, range)
  expect_identical(round(100 * mean(ends[2, ] - ends[1, ] > 0.5), 2), 74.56)
  expect_identical(round(100 * mean(ends[1, ] < 0.1), 2), 72.82)
  expect_near(unlist(paper$nmse[1, c("train", "test")]), c(0.003169324936, 0.442221993348), 1e-9)

  minute <- lapply(whole, function(x) x[1:30000, ])
  expect_lt(mean(fogs_windows(minute[1:4], 150, 600, train = 0.7)$nmse$test), 0.0005)
  expect_lt(mean(fogs_windows(minute, 150, train = 0.7, refine = FALSE)$nmse$test), 0.0025)
  own <- fogs_windows(minute, 150, train = 0.7, lags = 8, lag_type = "own", refine = FALSE)
  expect_lt(mean(own$nmse$test), 0.0003)
})

test_that("the orders of whole EEG recordings are neither the amplifier's nor chance", {
  halves <- lapply(c(3, 9, 11), function(subject) {
    x <- eeg_task(subject)
    fit <- fogs_fit(x)
    expect_false(any(is_on_bound(fit)))
    expect_true(fit$band[2] > 20 && fit$band[2] < 45)
    expect_lt(abs(median(fogs_fit(x[c(TRUE, FALSE), ])$alpha) - median(fit$alpha)), 0.05)
    cbind(fogs_fit(x[1:15000, ])$alpha, fogs_fit(x[15001:30000, ])$alpha)
  })
  expect_gt(cor(do.call(rbind, halves))[1, 2], 0.75)
})
