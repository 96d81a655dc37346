shifted <- function(trials, offsets) {
  lapply(seq_along(trials), function(k) sweep(trials[[k]], 2, offsets[k, ], "+"))
}
truth <- two_channels(cor = matrix(c(1, 0.5, 0.5, 1), 2))
clean <- simulate(truth, 30, seed = 1, steps = 300)
offsets <- with_seed(2, scale(matrix(rnorm(60), 30), scale = FALSE))[, ]
trials <- shifted(clean, 50 * offsets)
fit <- one_pass(trials)

test_that("trials with their own offsets give the fit of trials without", {
  shared <- one_pass(clean)
  expect_null(shared$offsets)
  expect_same_fit(shared, one_pass(clean, offsets = FALSE), 1e-12)
  expect_gt(max(abs(update(fit, offsets = FALSE)$alpha - shared$alpha)), 0.2)
  for (size in c(1, 50, 1e6)) {
    own <- one_pass(shifted(clean, size * offsets))
    expect_lt(max(abs(c(own$alpha - shared$alpha, own$A - shared$A))), 0.03)
    expect_near(own$sigma, shared$sigma, 0.002)
    expect_lt(max(abs(own$offsets - size * offsets)), 0.7)
  }
  expect_match(printed(fit), "Each trial has a mean of its own")
})

test_that("many short trials bias no order, as centring them does", {
  short <- simulate(truth, 300, seed = 3, steps = 50)
  centred <- lapply(short, scale, scale = FALSE)
  expect_gt(one_pass(centred, offsets = FALSE)$alpha[2] - 0.7, 0.1)
  own <- one_pass(centred, offsets = TRUE)
  expect_lt(abs(own$alpha[2] - 0.7), 0.04)
  expect_gt(fogs_test_whiteness(own)$p.value, 0.01)
})

test_that("offsets depend on no unit, nor on the sequence of channels or trials", {
  other <- one_pass(lapply(rev(trials), function(x) x[, 2:1] %*% diag(c(1e-9, 1e9))))
  expect_near(other$alpha[2:1], fit$alpha, 1e-4)
  expect_near(other$offsets[30:1, 2:1] %*% diag(c(1e-9, 1e9)), fit$offsets, 1e-6)
})

test_that("every method measures a trial from its own mean", {
  last <- folti(fit$alpha, fit$A, mean = fit$mean + fit$offsets[30, ], drift = fit$drift)
  expect_near(fitted(fit)[[30]], ref_fitted(last, trials[[30]]), 1e-9)
  expect_near(predict(fit, 3)$pred, predict(last, 3, trials[[30]])$pred, 1e-9)
  expect_near(residuals(fit, trials[[4]] + 1000), residuals(fit)[[4]], 1e-5)
  expect_near(predict(fit, 3, trials[[30]] + 1000)$pred - 1000, predict(fit, 3)$pred, 1e-5)
  shared <- one_pass(clean)
  expect_near(folti_autocovariance(fit, 2)$data, folti_autocovariance(shared, 2)$data, 0.05)
  expect_near(confint(fit, robust = TRUE), confint(shared, robust = TRUE), 0.05)
  expect_gt(summary(fit)$whiteness$p.value, 0.01)
  expect_equal(attr(logLik(fit), "df") - attr(logLik(shared), "df"), 58, tolerance = 0.05)
  expect_lt(anova(update(fit, offsets = FALSE), fit)[2, "Pr(>Chisq)"], 1e-10)
  expect_gt(anova(fit, update(fit, lags = 2))[2, "Pr(>Chisq)"], 0.01)
  drawn <- fogs_bootstrap(fit, 2, function(fit) fit$offsets[, 1])
  expect_near(drawn$replicates[1, ], fit$offsets[, 1], 0.02)
})

test_that("offsets go with inputs, lags, gaps, and constant or dependent channels", {
  plant <- two_channels(B = c(1, -1), A_lags = diag(c(0.1, -0.2)), sigma = 0.2)
  set.seed(4)
  steps <- lapply(rnorm(30), function(size) size * (0:300 > 20))
  runs <- lapply(steps, function(u) replace(folti_simulate(plant, xreg = u), sample(602, 12), NA))
  for (type in c("all", "own")) {
    learn <- function(x) coef(one_pass(x, xreg = steps, lags = 2, lag_type = type))
    expect_near(learn(shifted(runs, 5 * offsets)), learn(runs), 0.04)
  }
  padded <- one_pass(Map(function(x, k) cbind(x, k, rowSums(x)), trials, 1:30 / 7))
  expect_identical(padded$channels$constant, c(FALSE, FALSE, TRUE, FALSE))
  expect_identical(padded$channels$dependent, c(TRUE, TRUE, FALSE, TRUE))
  expect_near(padded$alpha[2], fit$alpha[2], 0.02)
  # The first order's profile is flat from 0.2 to 0.5, with or without offsets.
  expect_identical(findInterval(fit$alpha[1], confint(padded, 1)), 1L)
})

test_that("a trial may be very short, or lack a channel", {
  uneven <- lapply(trials, `+`, 1e6)
  uneven[[1]] <- uneven[[1]][1:2, ]
  uneven[[2]][, 1] <- NA
  own <- one_pass(uneven)
  expect_near(own$alpha, fit$alpha, 0.1)
  expect_near(own$mean, fit$mean + 1e6, 1e-5)
})

test_that("offsets need a mean", {
  expect_null(fogs_fit(trials, "paper")$offsets)
  expect_refused(fogs_fit(trials, "paper", offsets = TRUE), "Set `include_mean = TRUE`")
  expect_refused(fogs_fit(trials, offsets = "yes"), "`offsets`")
})
