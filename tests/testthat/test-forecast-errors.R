correlated <- matrix(c(1, 0.6, 0.6, 1), 2)
noisy <- two_channels(sigma = c(1, 2), cor = correlated, sensor_sd = c(0.5, 0), ma = rbind(0.4, 0))

test_that("the covariance is that of Gaussian conditioning, after gaps and with sensor noise", {
  rows <- 30
  x <- simulated(rows, noisy)
  x[26:30, 1] <- x[27:28, 2] <- NA
  found <- predict(noisy, 3, x, covariance = TRUE)
  # All values as a linear map of the first state, which has a flat prior, and of the noise.
  white <- replace(noisy, "ma", list(NULL))
  responses <- list(1e3 * folti_impulse(white, rows + 2), folti_impulse(noisy, rows + 2))
  map <- matrix(0, 2 * (rows + 3), 2 * (rows + 3))
  for (s in 0:(rows + 2)) {
    for (k in 0:s) {
      map[2 * s + 1:2, 2 * k + 1:2] <- responses[[1 + (k > 0)]][, , s - k + 1] %*% noise_root(noisy)
    }
  }
  whole <- tcrossprod(map) + diag(rep(noisy$sensor_sd^2, rows + 3))
  seen <- which(!is.na(t(x)))
  given <- whole - whole[, seen] %*% solve(whole[seen, seen], whole[seen, ])
  for (s in 1:3) {
    at <- 2 * (rows + s - 1) + 1:2
    expect_near(found$covariance[, , s], given[at, at], 1e-4)
    expect_near(diag(found$covariance[, , s]), found$se[s, ]^2, 1e-10)
  }
})

test_that("paths have the forecasts' mean, covariance and intervals", {
  x <- simulated(150, noisy)
  x[146:150, 1] <- NA
  set.seed(1)
  found <- predict(fogs_fit(x), 12, covariance = TRUE, paths = 4000)
  expect_identical(dimnames(found$paths), list(NULL, c("a", "b"), NULL))
  expect_near(rowMeans(found$paths, dims = 2) / found$se, found$pred / found$se, 0.06)
  for (s in c(1, 12)) {
    ratio <- cov(t(found$paths[s, , ])) / found$covariance[, , s]
    expect_near(ratio, matrix(1, 2, 2), 0.15)
  }
  inside <- found$paths > as.vector(found$lower) & found$paths < as.vector(found$upper)
  expect_near(mean(inside), 0.95, 0.01)
  expect_refused(predict(noisy, 1e5, x, paths = 1e5), "Lower `n.ahead` or `paths`")
})

test_that("paths hang together over the steps", {
  set.seed(1)
  paths <- predict(folti(1, 0), 4, c(0, 1, 2), paths = 4000)$paths[, 1, ]
  expect_near(cov(t(paths)), outer(1:4, 1:4, pmin), 0.25)
})

test_that("intervals cover far ahead of a short random walk, and after missing last values", {
  set.seed(1)
  covered <- replicate(40, {
    x <- cumsum(rnorm(100))
    found <- predict(fogs_fit(x), 50)
    diff(pnorm(c(found$lower[50], found$upper[50]), x[100], sqrt(50)))
  })
  expect_gt(mean(covered), 0.88)
  x <- cbind(a = cumsum(rnorm(500)), b = rnorm(500))
  x[481:500, "a"] <- NA
  expect_near(predict(folti(c(1, 0), diag(0, 2)), 1, x)$se[1], sqrt(21), 1e-6)
  expect_gt(predict(fogs_fit(x), 1)$se[1], 3)
})

test_that("the parameters' error depends neither on the horizon nor on the random numbers", {
  fit <- fogs_fit(LakeHuron)
  set.seed(1)
  state <- .Random.seed
  far <- predict(fit, 30)
  expect_identical(.Random.seed, state)
  set.seed(2)
  expect_near(predict(fit, 10)$se, far$se[1:10], 1e-8)
})

test_that("intervals of stock prices stay near those of a random walk", {
  fit <- fogs_fit(log(EuStockMarkets)[, 1:3])
  expect_lt(max(predict(fit, 100)$se[100, ] / (10 * fit$sigma)), 2)
})

test_that("months and quarters print as such", {
  model <- folti(0.5, 0)
  expect_match(printed(predict(model, 2, nottem)), "Jan 1940 .* Feb 1940")
  expect_match(printed(predict(model, 2, window(UKgas, end = c(1980, 3)))), "1980 Q4 .* 1981 Q1")
  expect_match(printed(predict(model, 1, Nile)), " 1971 ")
})
