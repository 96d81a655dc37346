slow <- function(..., sigma = 0.1) folti(0.8, -0.1, sigma = sigma, B = 1, ...)

test_that("the default finds a delay, and the order beneath 30% of sensor noise", {
  set.seed(1)
  for (delay in c(1L, 25L)) {
    u <- 50 + switching(2000)
    x <- folti_simulate(slow(input_lag = delay, drift = -50, input_start = 50), xreg = u)
    fit <- fogs_fit((x + rnorm(2000, sd = 0.3 * sd(x)))[-(1:303)], xreg = u[-(1:303)])
    expect_identical(c(fit$lags, max(unlist(fit$input_lag))), c(1, delay))
    expect_lte(length(unlist(fit$input_lag)), 2)
    expect_near(fit$alpha, 0.8, 0.03)
    expect_near(fit$sensor_sd / sd(x), 0.3, 0.03)
  }
})

test_that("a step test without noise gives the plant exactly", {
  u <- rep(0:1, c(20, 180))
  model <- slow(input_lag = 4:5, B_lags = 0.5)
  fit <- fogs_fit(folti_simulate(model, xreg = u, noise = FALSE), xreg = u)
  expect_equal(coef(fit), coef(model), tolerance = 1e-5)
})

test_that("feedback does not pass for a direct effect, and a direct effect is kept", {
  set.seed(2)
  for (integral in c(0, 0.1)) {
    for (dither in c(0.3, 2)) {
      y <- u <- numeric(1000)
      for (s in 2:1000) {
        y[s] <- 0.9 * y[s - 1] + 0.5 * u[s - 1] + rnorm(1)
        u[s] <- -y[s] - integral * sum(y) + dither * rnorm(1)
      }
      fit <- fogs_fit(y, xreg = u)
      expect_identical(fit$input_lag, 1L)
      expect_near(fit$B, 0.5, 0.1 / dither)
    }
  }
  u <- rnorm(500)
  expect_identical(fogs_fit(2 * u + rnorm(500), xreg = u)$input_lag, 0L)
  expect_identical(fogs_fit(folti_simulate(slow(input_lag = 0), xreg = u), xreg = u)$input_lag, 0L)
  expect_identical(fogs_fit(rnorm(500), xreg = u)$input_lag, 1L)
})

test_that("an ordinary resonance gets a whole order and two lags", {
  set.seed(3)
  u <- switching(1200, 4)
  x <- stats::filter(c(0, 0, u)[1:1200], c(1.7, -0.9), "recursive")
  fit <- fogs_fit(c(x) + rnorm(1200, sd = 0.05 * sd(x)), xreg = u)
  expect_identical(list(fit$alpha %% 1, fit$lags, fit$input_lag), list(0, 2, 2L))
  expect_near(folti_bode(fit, draws = 0)$gain, 5, 0.4)
})

test_that("coupled outputs with sensor noise are found, in any units", {
  set.seed(4)
  u <- cbind(u = switching(1000), v = switching(1000, 5))
  model <- two_by_two(list(2:3, 6:7), sigma = 0.1, sensor_sd = 0.3)
  y <- folti_simulate(model, xreg = u)
  fit <- fogs_fit(y, xreg = u)
  expect_identical(fit$input_lag, model$input_lag)
  expect_near(coef(fit), coef(model), 0.08)
  moved <- fogs_fit(1e4 + y * rep(c(100, 0.01), each = 1000), xreg = 7 + 1e-3 * u)
  expect_identical(moved$input_lag, fit$input_lag)
  expect_near(moved$alpha, fit$alpha, 1e-3)
  # The stored model is the one that was fitted: the joint filter predicts as well.
  expect_near(colMeans(residuals(fit)[-(1:7), ]^2) * fit$nobs / fit$channels$rss, c(1, 1), 0.03)
  expect_identical(tidy(fit)$from[11:14], c("u", "u", "v", "v"))
})

test_that("trials, gaps and spikes leave the plant as it is", {
  set.seed(5)
  inputs <- list(switching(500), switching(400))
  trials <- lapply(inputs, function(u) {
    y <- folti_simulate(slow(input_lag = 3, sensor_sd = 0.3), xreg = u)
    replace(y, sample(setdiff(seq_along(u), c(1, 190:210)), 30), NA)
  })
  trials[[2]][200] <- 60
  inputs[[1]][77] <- NA
  fit <- fogs_fit(trials, xreg = inputs, offsets = FALSE)
  expect_near(coef(fit), c(0.8, -0.1, 1), 0.04)
  expect_equal(unlist(fit$spikes), c(trial = 2, row = 200, channel = 1))
  expect_length(fogs_validate(fit)$simulated, 2)
  # The answer to a pulse is no spike.
  pulses <- as.double(1:600 %% 97 == 0)
  expect_null(fogs_fit(30 * c(0, pulses[-600]) + rnorm(600), xreg = pulses)$spikes)
})

test_that("given settings win, and a fit's own choice repeats it", {
  set.seed(6)
  u <- switching(300)
  y <- folti_simulate(slow(input_lag = 3, sensor_sd = 0.2), xreg = u)
  fit <- fogs_fit(y, xreg = u)
  expect_identical(coef(update(fit, input_lag = fit$input_lag, lags = fit$lags)), coef(fit))
  expect_identical(update(fit, lags = 2)$lags, 2)
  expect_identical(update(fit, alpha = 0.5)$alpha, 0.5)
  expect_identical(update(fit, sensor_noise = FALSE)$sensor_sd, 0)
  expect_identical(update(fit, refine = FALSE)$input_lag, 1L)
  expect_identical(update(fit, input_lag = 1:2)$input_lag, list(1:2))
  expect_identical(confint(replace(fit, "cache", list(NULL))), confint(fit))
  expect_identical(dim(predict(fit, newxreg = u, paths = 2)$paths), c(300L, 1L, 2L))
  rolled <- fogs_rolling(fit, 5, origins = 100)
  expect_near(rolled$pred, predict(fit, newdata = y[1:100], newxreg = u[1:105])$pred, 1e-6)
})

test_that("a long record is searched where its input moves", {
  set.seed(7)
  u <- c(numeric(11000), switching(1000))
  y <- folti_simulate(folti(1, -0.1, B = 1, input_lag = 5), xreg = u)
  fit <- fogs_fit(y, xreg = u, alpha = 1, refine = FALSE, input_lag = "auto")
  expect_identical(fit$input_lag, 5L)
})

test_that("summary() shows the gain, and finds a wrong delay in the residuals", {
  set.seed(8)
  u <- rnorm(600)
  y <- folti_simulate(slow(input_lag = 6, sigma = 0.5), xreg = u)
  fit <- fogs_fit(y, xreg = u)
  seed <- .Random.seed
  right <- summary(fit)
  expect_identical(.Random.seed, seed)
  expect_true(right$inputs$lower < 10 && 10 < right$inputs$upper)
  expect_gt(right$input_test$p.value, 0.01)
  expect_match(printed(right), "steady gain 95% interval u1 -> x1 6 .* explain no more")
  expect_match(printed(fit), "95% interval .* delays and the lags were chosen by BIC")
  wrong <- summary(update(fit, input_lag = 1))
  expect_gt(wrong$whiteness$p.value, 0.01)
  expect_match(printed(wrong), "inputs explain part of the residuals \\(p < 0.0001.*\"auto\"")
  expect_match(input_advice(fit), "chosen the delays already")
  expect_match(printed(folti(1, 0.1, B = 1)), "does not settle")
  titles <- vapply(drawn(plot(fit))$C_title, function(call) toString(call[[1]]), "")
  expect_true("Input u1" %in% titles)
})

test_that("a free run follows the inputs alone, and starts without a jump", {
  set.seed(9)
  u <- cbind(u = switching(200), v = switching(200, 5))
  model <- two_by_two(mean = 300)
  clean <- folti_simulate(model, xreg = u, noise = FALSE)
  y <- clean + rbind(matrix(0, 5, 2), matrix(rnorm(390), 195))
  check <- fogs_validate(model, y, u, rows = 101:200)
  expect_near(check$simulated, clean, 1e-8)
  late <- y[101:200, ]
  size <- function(values) sqrt(colSums(values^2))
  missed <- size(late - clean[101:200, ]) / size(scale(late, scale = FALSE))
  expect_equal(check$fit, 100 * (1 - missed))
  expect_match(printed(check), "Fit of a free run")
  expect_identical(panels(plot(check)), 3L)
  expect_identical(tsp(fogs_validate(model, ts(y, 1990), u)$simulated), tsp(ts(y, 1990)))
  # A plant that rests far from the model's mean stays there.
  resting <- folti(0.5, -0.1, B = 1, input_lag = 3, A_lags = 0.05, sensor_sd = 1)
  expect_near(fogs_validate(resting, rep(40, 50), rep(2, 50))$simulated, rep(40, 50), 1e-8)
  expect_refused(fogs_validate(model, y[1:5, ], u[1:5, ]), "starts from 5 rows")
  expect_refused(fogs_validate(model, y, u, rows = 201), "`rows`")
})

test_that("measured plants run free at 76% on average, and none below 58%", {
  source(system.file("studies", "plant-records.R", package = "fogs"), local = TRUE)
  fits <- vapply(plant_records(outside_file("plants")), function(plant) {
    early <- seq_len(plant$train)
    fit <- fogs_fit(plant$y[early], xreg = plant$u[early, ])
    fogs_validate(fit, plant$y, plant$u, seq_along(plant$y)[-early])$fit
  }, 0)
  expect_gte(mean(fits), 76)
  expect_gte(min(fits), 58)
})
