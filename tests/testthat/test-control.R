test_that("the frequency response is what a wave meets", {
  model <- two_by_two(A_lags = diag(0.05, 2))
  frequency <- c(0.3, 0.001, 0.5, 0)
  bode <- folti_bode(model, frequency)
  for (k in 1:4) {
    z <- exp(-2i * pi * frequency[k])
    pushes <- cbind(model$B[, 1] * z^2, model$B[, 2] * z + model$B_lags %*% z^(3:4))
    expected <- solve(diag((1 - z)^model$alpha) - model$A * z - diag(0.05, 2) * z^2, pushes)
    expect_lt(max(Mod(bode$response[, , k] - expected)), 1e-9)
  }
  expect_near(bode$gain, Re(expected), 1e-10)
  wave <- exp(2i * pi * 0.3 * 0:1000)
  last <- folti_simulate(model, xreg = cbind(0, Re(wave)), noise = FALSE)[1001, ]
  expect_near(last, Re(bode$response[, 2, 1] * wave[1001]), 5e-3)
  expect_identical(panels(plot(bode)), 4L)
  expect_match(printed(bode), "v -> b")
  expect_refused(folti_bode(two_channels()), "has no inputs")
  expect_refused(folti_bode(model, 0.6), "`frequency`")
})

test_that("a delay turns the phase without jumps, and whole orders have their steady gains", {
  delay <- folti_bode(folti(0, 0, B = 2, input_lag = 30), c(0.1, 0.25))
  expect_near(c(delay$phase, delay$gain), c(-1080, -2700, 2), 1e-8)
  expect_identical(c(folti_bode(folti(1, 0, B = -1))$gain), -Inf)
  expect_identical(c(folti_bode(folti(-0.3, 0, B = 1))$gain), 0)
  expect_near(folti_bode(folti(1, diag(c(0, -0.5)), B = 1:2))$gain[2], 4, 1e-6)
})

test_that("a fit's bands hold the true response, in the data's unit of time", {
  set.seed(1)
  u <- switching(500)
  model <- folti(0.7, -0.2, sigma = 0.3, B = 1, input_lag = 2)
  fit <- fogs_fit(ts(folti_simulate(model, xreg = u), frequency = 100), xreg = u)
  bode <- folti_bode(fit, c(0.5, 5, 20), level = 0.999)
  truth <- folti_bode(model, c(0.005, 0.05, 0.2))
  for (part in c("magnitude", "phase", "gain")) {
    expect_true(all(bode$lower[[part]] <= truth[[part]] + 1e-6), label = part)
    expect_true(all(bode$upper[[part]] >= truth[[part]] - 1e-6), label = part)
  }
  expect_lt(max(bode$upper$magnitude - bode$lower$magnitude), 3)
})

# The best inputs over a finite horizon, by least squares on the dense matrix of pulse responses.
ref_best_inputs <- function(model, x0, Q, R, target, hold, rows) {
  first <- if (min(unlist(model$input_lag)) == 0) 2 else 1
  run <- function(inputs) c(t(folti_simulate(model, x0 = x0, xreg = inputs, noise = FALSE)))
  base <- matrix(hold, rows, length(hold), byrow = TRUE)
  base[seq_len(first - 1), ] <- 0
  free <- which(row(base) >= first)
  free <- free[order(row(base)[free])]
  effects <- sapply(free, function(cell) run(replace(base, cell, base[cell] + 1)) - run(base))
  weighted <- crossprod(effects, diag(rows) %x% Q)
  change <- solve(
    weighted %*% effects + diag(rows + 1 - first) %x% R, weighted %*% (target - run(base))
  )
  replace(base, free, base[free] + change)
}

test_that("the regulator is the dense finite-horizon solution", {
  Q <- matrix(c(2, 0.5, 0.5, 1), 2)
  R <- matrix(c(0.3, 0.1, 0.1, 0.2), 2)
  for (delays in list(list(2, c(1, 3, 4)), list(0:1, 2:3))) {
    model <- two_by_two(delays, mean = c(1, 2), drift = 0.3)
    regulator <- folti_lqr(model, Q, R, target = c(4, -1), horizon = 300, tolerance = 1e-9)
    loop <- folti_simulate(model, 79, c(5, -3), noise = FALSE, controller = regulator)
    best <- ref_best_inputs(model, c(5, -3), Q, R, c(4, -1), regulator$hold, 80)
    expect_near(attr(loop, "xreg")[1:15, ], best[1:15, ], 5e-4)
    open <- folti_simulate(model, x0 = c(5, -3), xreg = attr(loop, "xreg"), noise = FALSE)
    expect_near(loop[, ], open, 1e-7)
  }
  steady <- folti_bode(model)$gain %*% regulator$hold + solve(-model$A, c(0.3, 0.3))
  expect_near(steady + model$mean, c(4, -1), 1e-9)
  expect_match(printed(regulator), "Target: a = 4, b = -1")
})

test_that("order 1 gives the textbook gains, in any units", {
  golden <- (sqrt(5) - 1) / 2
  for (unit in c(1, 1e-8, 1e8)) {
    regulator <- folti_lqr(folti(1, 0, unit, B = unit, sensor_sd = unit), unit^-2, 1)
    expect_near(c(regulator$K[1] * unit, regulator$L[1]), c(golden, golden), 1e-6)
  }
})

test_that("the loop holds an unstable plant through noise, which its filter allows for", {
  model <- folti(0.6, 0.2, B = 1, input_lag = 2, sensor_sd = 2, ar = 0.5)
  cost <- function(design) {
    set.seed(1)
    y <- folti_simulate(model, 3000, burn_in = 10, controller = folti_lqr(design, 1, 0.1))
    mean(y^2) - 4 + 0.1 * mean(attr(y, "xreg")^2)
  }
  expect_lt(cost(model), 0.95 * cost(folti(0.6, 0.2, B = 1, input_lag = 2)))
  expect_lt(cost(model), 20)
})

test_that("a loop with a test signal identifies its plant", {
  set.seed(2)
  model <- folti(0.7, -0.1, B = 1)
  y <- folti_simulate(model, xreg = rnorm(2000), controller = folti_lqr(model))
  expect_near(coef(fogs_fit(y[, 1], xreg = attr(y, "xreg"))), coef(model), 0.08)
})

test_that("regulators that cannot work are refused", {
  model <- two_by_two()
  expect_refused(folti_lqr(two_channels()), "has no inputs")
  expect_refused(folti_lqr(model, R = c(1, 0)), "`R` must be symmetric and positive definite")
  expect_refused(folti_lqr(model, matrix(1:4, 2)), "`Q` must be symmetric and positive semi-")
  expect_refused(folti_lqr(folti(0.5, diag(0.3, 2), B = 1:0)), "do not reach an unstable channel")
  expect_refused(folti_simulate(model, 5, controller = 1), "must come from folti_lqr")
  regulator <- folti_lqr(folti(0.5, 0, B = 1), R = 0.01)
  expect_refused(folti_simulate(model, 5, controller = regulator), "other channels or inputs")
  direct <- folti(0.5, 0, B = 1, input_lag = 0)
  expect_refused(folti_simulate(direct, 5, controller = regulator), "act without delay")
  strong <- folti(0.5, 0, B = 1e3)
  expect_refused(folti_simulate(strong, 500, controller = regulator), "does not hold this model")
})
