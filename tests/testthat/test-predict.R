model <- two_channels(
  mean = c(3, -1), drift = c(0.1, 0), A_lags = matrix(c(0.1, 0, -0.05, 0.1), 2),
  B = cbind(u = c(1, -1)), sigma = c(1, 2), cor = matrix(c(1, 0.6, 0.6, 1), 2)
)
u <- cos(1:340)
x <- simulated(330, model, xreg = u[1:330])

test_that("one-step predictions are the model's equation", {
  on_each_instruction_set(function() {
    expect_near(fitted(model, x, u[1:330]), ref_fitted(model, x, u[1:330]), 1e-11)
  })
  expect_near(residuals(model, x, u[1:330]), x - fitted(model, x, u[1:330]), 1e-12)
})

test_that("forecasts continue without noise, with the impulse response's variance", {
  for (delay in 0:2) {
    model$input_lag <- delay
    forecast <- predict(model, 10, x, u, level = 0.9)
    noise <- rbind(residuals(model, x, u[1:330])[-1, ], matrix(0, 10, 2))
    expect_near(forecast$pred, ref_simulate(model, x[1, ], noise, u)[331:340, ], 1e-10)
  }
  steps <- apply(
    folti_impulse(model, 9), 3, function(g) diag(g %*% noise_covariance(model) %*% t(g))
  )
  expect_near(forecast$se, sqrt(apply(steps, 1, cumsum)), 1e-10)
  expect_near(forecast$upper - forecast$pred, qnorm(0.95) * forecast$se, 1e-10)
})

test_that("a fit forecasts from its own data, also past a missing last value", {
  fit <- one_pass(x, xreg = cbind(u = u[1:330]))
  own <- predict(fit, 10, newxreg = data.frame(other = 0, u = u[331:340]))
  expect_equal(own$pred, predict(fit, 10, x, u)$pred)
  expect_identical(colnames(own$pred), c("a", "b"))
  gappy <- predict(fit, 10, replace(x, 330, NA), u)$pred
  expect_equal(gappy, predict(fit, 10, replace(x, 330, x[329]), u)$pred)
  expect_identical(as.data.frame(own)$upper, as.vector(own$upper))
  expect_identical(sigma(fit), fit$sigma)
  expect_identical(nobs(fit), 329)
  expect_identical(
    coef(fit)[c("alpha[b]", "A[a,b]", "B[b,u]")], c(fit$alpha[[2]], fit$A[1, 2], fit$B[2]),
    ignore_attr = TRUE
  )
})

test_that("a fitted random walk's forecasts allow for the error in its drift", {
  fit <- one_pass(cumsum(x[, 1] - mean(x[, 1])), alpha = 1)
  fit$A[] <- 0
  others <- fit$channels$parameters - 1
  expected <- fit$sigma * sqrt((1:50 + (1:50)^2 / 329) * (1 + others / 329))
  expect_near(predict(fit, 50)$se, expected, 1e-10)
})

test_that("missing data and inputs are errors", {
  fit <- fogs_fit(x, xreg = cbind(u = u[1:330], v = sin(1:330)^2))
  expect_refused(predict(fit, 2), "has 2 input\\(s\\). Give their values in `newxreg`")
  expect_refused(predict(fit, 2, newxreg = cbind(1, 1)), "numeric 2 x 2 matrix")
  expect_refused(predict(fit, 1, newxreg = cbind(NA, 1)), "missing or infinite in row 1")
  expect_refused(predict(fit, 1, newxreg = cbind(u = 1, w = 1)), "lacks the column \"v\"")
  expect_refused(predict(fit, 1, newxreg = c(V = 1, U = 1)), "lacks the column \"u\", \"v\"")
  expect_refused(predict(model, 2, x, u[1:2]), "With `newdata` it needs 332")
  expect_refused(predict(model, 10, x, replace(u, 330, NA)), "missing in the last rows")
  expect_refused(predict(two_channels(), 2), "This needs data")
  expect_refused(predict(two_channels(), 2, x, u), "the model has no inputs")
  expect_refused(fitted(fit, newxreg = u), "belongs to `newdata`")
  expect_refused(fitted(fit, x, u[1:330]), "is 330 x 1, but must be 330 x 2")
  expect_refused(predict(folti(0.5, 3), 1e4, 1:9), "overflows at step")
  expect_refused(predict(folti(0, 2), 700, 1:9), "variance overflows")
  expect_refused(predict(fit, 1e7), "`n.ahead` must be one whole number from 1 to 1e\\+06")
})
