# How much a model grows within so many rows: the sum of -rows log |z| over its roots in the unit
# circle. By Jensen's formula that is rows times the mean of log |det Phi| on the circle.
growth <- function(model, rows) {
  place <- seq(-20, 20, by = 0.05)
  logs <- vapply(exp(-2i * atan(exp(place))), function(z) {
    phi <- diag((1 - z)^model$alpha, length(model$alpha)) - model$A * z
    sum(log(Mod(eigen(phi, only.values = TRUE)$values)))
  }, 0)
  rows * 0.05 * sum(logs / cosh(place)) / pi
}

test_that("the measure of growth agrees with an autoregression's roots", {
  expect_near(growth(folti(c(0, 0), diag(c(1.2, 0.5))), 100), 100 * log(1.2), 1e-3)
})

test_that("data with the spectrum of a model that grows gets one that does not", {
  # The channels' sum has the root 0.985, and is stationary since it depends on future noise.
  z <- exp(-2i * pi * 1:999 / 1000)
  noncausal <- function(own) Re(fft(c(0, fft(rnorm(1000))[-1] / ((1 - z)^0.4 - own * z)), TRUE))
  for (seed in 1:3) {
    set.seed(seed)
    x <- (2 * noncausal(0.19) + cbind(1, -1)[rep(1, 1000), ] * noncausal(-0.3)) / 1000
    x[sample(length(x), 40)] <- NA
    expect_lt(growth(fogs_fit(x), 1000), 2)
  }
})

test_that("so do realized variances, whose forecasts would otherwise drift away", {
  panel <- get(load(outside_file("series", "oxfordman_wide_rv.rda")))
  x <- log(as.matrix(panel[1:913, 2:6]))
  expect_lt(growth(fogs_fit(replace(x, !is.finite(x), NA)), 913), 2)
})

test_that("a fit in a band simulates data of the recording's size", {
  set.seed(1)
  for (x in list(eeg_task(12), eeg_task(24), eeg_task(11)[, 1])) {
    fit <- fogs_fit(x)
    y <- folti_simulate(folti(fit$alpha, fit$A), NROW(x))
    expect_lt(sd(tail(y, 5000)) / sd(head(y, 5000)), 10)
  }
})

test_that("columns that are lags of others, and their rounded difference, forecast sanely", {
  for (seed in 1:20) {
    walks <- simulated(85, folti(c(1, 1), diag(0, 2), sigma = 0.02), seed) + 8
    x <- cbind(walks[-1, ], diff(walks[, 1]), walks[-85, ], round(walks[-85, ] %*% c(1, -0.9), 8))
    colnames(x) <- letters[1:6]
    expect_lt(max(abs(sweep(predict(fogs_fit(x), 12)$pred, 2, x[84, ]))), 1)
  }
})
