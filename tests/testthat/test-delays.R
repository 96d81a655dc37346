set.seed(1)
u <- cbind(u = rnorm(80), v = rnorm(80))
innov <- matrix(rnorm(158), 79)

test_that("several delays follow the equation in simulations, errors and forecasts", {
  for (delays in list(list(2, c(1, 3, 4)), list(0:1, 5:6), 0:1)) {
    for (start in list(NULL, c(3, -2))) {
      model <- two_by_two(delays, input_start = start, mean = c(5, 1), drift = 0.2)
      x <- folti_simulate(model, innov = innov, xreg = u)
      expect_near(x, ref_driven(model, u, innov), 1e-10)
      expect_near(residuals(model, x, u)[-1, ], innov, 1e-9)
      quiet <- ref_driven(model, u, innov * (row(innov) < 60))
      expect_near(predict(model, newdata = x[1:60, ], newxreg = u)$pred, quiet[61:80, ], 1e-9)
    }
  }
})

test_that("a run without noise is the response to the inputs alone", {
  model <- two_by_two(sensor_sd = 1, ar = c(0.5, 0.2))
  expect_near(folti_simulate(model, xreg = u, noise = FALSE), ref_driven(model, u), 1e-10)
  steps <- folti_response(model, 30, "input", cumulative = TRUE)$response
  expect_near(t(steps[, "v", ]), ref_driven(model, cbind(numeric(31), 1)), 1e-10)
})

test_that("the state-space form includes the delays", {
  for (delays in list(list(2, c(1, 3, 4)), list(0:1, 5:6), list(3:4, 7:8))) {
    model <- two_by_two(delays, input_start = c(3, -2))
    inputs <- rbind(c(3, -2), u)
    form <- folti_state_space(model, 100, 1e-10)
    expect_identical(form$input_lag, as.integer(min(1, unlist(delays))))
    step <- function(state, s) form$F %*% state + form$G %*% inputs[s + 1 - form$input_lag, ]
    states <- do.call(cbind, Reduce(step, 1:80, form$start, accumulate = TRUE))
    expect_near(t(form$C %*% states), ref_driven(model, inputs), 1e-7)
  }
})

test_that("delays are stored in one form, and name their coefficients", {
  expect_identical(folti(0.5, 0, B = t(1:2), input_lag = list(3, 3))$input_lag, 3L)
  model <- two_by_two(list(v = c(1, 3, 4), u = 2))
  expect_identical(model$input_lag, list(u = 2L, v = c(1L, 3L, 4L)))
  expect_equal(coef(model)[c("B[b,v]", "B3[a,v]", "B4[b,v]")], c(0.5, 0.2, 0.4), ignore_attr = TRUE)
  expect_match(printed(model), "v -> b 1 3 4 0.5 0.3 0.4")
  expect_refused(two_by_two(1), "`B_lags` must be NULL")
  expect_refused(two_by_two(1:3), "`B_lags` must be 2 x 4")
  expect_refused(two_by_two(c(3, 1)), "must rise")
  expect_refused(two_by_two(list(1:3)), "an element for each of the 2 inputs")
  expect_refused(two_by_two(list(u = 1, w = 1:3)), "under the names")
  expect_refused(folti(0.5, 0, input_start = 1), "Give `B` too")
})

test_that("the one-pass fit at given delays is least squares", {
  x <- folti_simulate(two_by_two(), innov = innov, xreg = u)
  fit <- fogs_fit(x[, 1], "paper", xreg = u, input_lag = list(2, c(1, 4)), alpha = 0.6, ridge = 0)
  lagged <- function(values, delay) c(numeric(delay), values)[2:80]
  columns <- cbind(lagged(x[, 1], 1), lagged(u[, 1], 2), lagged(u[, 2], 1), lagged(u[, 2], 4))
  expect_near(coef(fit)[-1], qr.solve(columns, ref_diff(x[, 1], 0.6)[-1]), 1e-7)
})

test_that("messages name the user's input and row", {
  x <- folti_simulate(two_by_two(), innov = innov, xreg = u)
  delays <- list(1:3, 2:3)
  fit_with <- function(inputs) fogs_fit(x, xreg = inputs, input_lag = delays, refine = FALSE)
  expect_refused(fit_with(replace(u, 90, Inf)), "Input 2 is infinite at row 10")
  expect_refused(fit_with(cbind(1:80, u[, 2])), "Input 1 in `xreg` is constant or a combination")
  expect_refused(predict(fit_with(replace(u, 158, NA)), newxreg = u), "Input 2 is missing in the")
  expect_refused(update(fogs_stream(input_lag = 1:2), x, u), "take one `input_lag`")
  expect_refused(fogs_windows(x, 40, xreg = u, input_lag = 1:2), "take one `input_lag`")
})
