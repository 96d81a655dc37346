# The posterior of a short record, by dense matrices. `p` is the order, the MA term, the season's
# persistence and renewal, and the log of its size.
short_posterior <- function(y, p, period) {
  rows <- seq_along(y)
  lag <- function(k) 1 * (outer(rows, rows, "-") == k)
  one <- lag(0)
  whiten <- solve(one + p[2] * lag(1)) %*% gl_diff(one, p[1])
  time <- rows - 1
  design <- cbind(1, time)
  spread <- c(1e3, 0.5)
  prior <- 4 * log1p(((p[1] - 1) / 0.15)^2 / 3) + (p[2] / 0.3)^2
  if (period > 0) {
    whiten <- solve(one + (p[4] - p[3]) * lag(period), (one - p[3] * lag(period)) %*% whiten)
    k <- seq_len(period / 2)
    design <- cbind(design, cospi(2 * outer(time, k) / period), sinpi(2 * outer(time, k) / period))
    spread <- c(spread, exp(p[5]) / c(k, k))
    prior <- prior + ((p[3] - 0.8) / 0.3)^2 + ((p[4] - 0.15) / 0.3)^2
  }
  levels <- design %*% (spread^2 * t(design))
  covariance <- (tcrossprod(solve(whiten)) + levels)[!is.na(y), !is.na(y)]
  z <- stats::na.omit(y - mean(y, na.rm = TRUE))
  weights <- solve(covariance, z)
  list(
    deviance = (length(z) - 1) * log(sum(z * weights)) + determinant(covariance)$modulus + prior,
    trend = spread[2]^2 * sum(time[!is.na(y)] * weights)
  )
}

test_that("a short trending record gets the mode of its posterior, also with gaps", {
  y <- replace(log(as.vector(airmiles)), c(7, 15), NA)
  fit <- fogs_fit(y)
  best <- optim(c(1, 0), function(p) short_posterior(y, p, 0)$deviance)$par
  expect_near(c(fit$alpha, fit$ma), best, 0.01)
  expect_equal(fit$trend, short_posterior(y, c(fit$alpha, fit$ma), 0)$trend, tolerance = 1e-4)
  expect_identical(c(fit$A, fit$drift), c(0, 0))
  expect_match(printed(fit), "A short record")
})

test_that("a short seasonal record gets the mode of its posterior", {
  y <- window(log(UKgas), 1965, c(1976, 4))
  fit <- fogs_fit(y)
  found <- c(fit$alpha, fit$ma[1], fit$ar[4], fit$ar[4] + fit$ma[4])
  best <- optim(
    c(1, 0, 0.8, 0.3, 1), function(p) short_posterior(as.vector(y), p, 4)$deviance,
    method = "L-BFGS-B", lower = c(0, -0.92, 0, 0, -4), upper = c(2, 0.92, 0.97, 0.92, 8)
  )$par
  expect_near(found, best[1:4], 0.02)
  expect_equal(fit$ma[5], fit$ma[1] * fit$ma[4])
  expect_equal(fit$cycles$period, c(4, 2))
})

test_that("the fit of a short record depends neither on units nor on how the season is named", {
  own <- predict(fogs_fit(USAccDeaths), 12)
  scaled <- predict(fogs_fit(1e-9 * USAccDeaths + 1), 12)
  expect_near((scaled$pred - 1) * 1e9, own$pred, 1e-4)
  expect_near(predict(fogs_fit(c(USAccDeaths), season = 12), 12)$pred, own$pred, 1e-8)
  months <- seq(as.Date("1973-01-01"), by = "month", length.out = 72)
  dated <- data.frame(month = months, deaths = c(USAccDeaths))
  expect_near(predict(fogs_fit(dated), 12)$pred$deaths, c(own$pred), 1e-8)
})

test_that("a plain trending vector shows its season, and a random walk seldom has one", {
  quarterly <- window(log(UKgas), 1970)
  ahead <- function(y) c(predict(fogs_fit(y), 8)$pred)
  expect_near(ahead(c(quarterly)), ahead(quarterly), 1e-8)
  expect_equal(max(fogs_fit(c(window(co2, 1990)))$cycles$period), 12)
  expect_null(fogs_fit(c(quarterly), season = NULL)$cycles$period)
  set.seed(1)
  walks <- replicate(100, apply(matrix(rnorm(90, 0.4), 30), 2, cumsum), simplify = FALSE)
  expect_lt(mean(vapply(walks, function(x) !is.null(fogs_fit(x)$cycles), NA)), 0.08)
})

test_that("monthly data keeps a clear trend, and loses a doubtful one", {
  kept <- function(slope) {
    set.seed(1)
    y <- cumsum(rnorm(80) - 0.1 + slope)
    fogs_fit(ts(y, frequency = 12))$trend / fogs_fit(y)$trend
  }
  expect_gt(kept(1), 0.95)
  expect_lt(kept(0.08), 0.6)
})

test_that("a persistent monthly series is not forecast to return to its mean", {
  y <- ts(100 * sinpi(1:110 / 110) + cumsum(simulated(110, folti(0, 0))), frequency = 12)
  expect_lt(diff(predict(fogs_fit(y), 12)$pred[c(1, 12)]), 0)
})

test_that("seasonal forecasts beat last year's values on average", {
  ratios <- vapply(list(log(AirPassengers), USAccDeaths, co2, log(UKgas), nottem), function(y) {
    year <- frequency(y)
    fit <- fogs_fit(window(y, end = tsp(y)[2] - 2))
    rolling <- fogs_rolling(fit, year, y)
    mean(rolling$error^2) / mean(tail(diff(y, year), 2 * year)^2)
  }, 0)
  expect_lt(mean(ratios), 0.9)
})

test_that("other records, settings and clear evidence keep the general model", {
  set.seed(1)
  expect_false(is_short_record(fogs_fit(ts(rnorm(80), frequency = 12))))
  expect_false(is_short_record(fogs_fit(cumsum(rnorm(300, 1)))))
  expect_true(is_short_record(fogs_fit(LakeHuron[30:55])))
  walk <- cumsum(rnorm(61, 1))
  expect_true(is_short_record(fogs_fit(walk)))
  expect_false(is_short_record(fogs_fit(ts(walk, start = 0, frequency = 500))))
  swinging <- 1:90 / 2 + arima.sim(list(ar = c(0, -0.95)), 90)
  expect_false(is_short_record(fogs_fit(swinging)))
  settings <- list(prior = FALSE, alpha = 1, trend = FALSE, arma = c(0, 0), shrink = 0, lags = 2)
  for (name in names(settings)) {
    expect_false(is_short_record(do.call(fogs_fit, c(list(walk), settings[name]))))
  }
})

test_that("a short record has intervals, tests and bands", {
  fit <- fogs_fit(cbind(mdeaths, fdeaths))
  expect_true(is_short_record(fit))
  ends <- confint(fit, robust = TRUE)
  expect_true(all(ends[, 2] > ends[, 1]))
  expect_true(all(ends[1:2, 1] <= fit$alpha & fit$alpha <= ends[1:2, 2]))
  expect_output(print(summary(fit)), "short record")
  set.seed(1)
  response <- folti_response(fit, 12, draws = 50)
  expect_true(all(response$lower <= response$response & response$response <= response$upper))
  expect_identical(predict(unserialize(serialize(fit, NULL)), 12), predict(fit, 12))
})
