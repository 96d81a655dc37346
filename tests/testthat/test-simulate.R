test_that("the simulator solves the recursion for every order, on every instruction set", {
  on_each_instruction_set(function() {
    set.seed(1)
    for (alpha in c(-2, -1.3, -0.5, 0, 0.05, 0.5, 0.95, 1, 1.5, 1.9, 2)) {
      model <- folti(c(alpha, 0.4), matrix(c(0, 0.1, 0, -0.2), 2))
      innov <- matrix(rnorm(1400), 700)
      x <- folti_simulate(model, 700, x0 = c(1, -2), innov = innov)
      expect_near(x, ref_simulate(model, c(1, -2), innov), 1e-10)
    }
  })
})

test_that("means, drift, lags and inputs enter as the model says", {
  set.seed(2)
  for (n in c(1, 3, 7, 18)) {
    for (delay in c(0, 1, 3)) {
      model <- coupled_model(n,
        mean = rnorm(n), drift = rnorm(n), input_lag = delay,
        A_lags = array(rnorm(2 * n^2, sd = 0.02), c(n, n, 2)), B = matrix(rnorm(2 * n), n)
      )
      steps <- sample(2:330, 1)
      innov <- matrix(rnorm(steps * n), steps)
      xreg <- matrix(rnorm(2 * steps + 2), ncol = 2)
      x0 <- rnorm(n)
      x <- folti_simulate(model, steps, x0, innov, xreg = xreg)
      expect_identical(x[1, ], x0)
      expect_near(x, ref_simulate(model, x0, innov, xreg), 1e-10)
    }
  }
})

test_that("the memory is not truncated in a long run", {
  steps <- 3e5
  for (alpha in c(0.1, 0.6, 1.4)) {
    x <- folti_simulate(folti(alpha, 0), x0 = 1, innov = numeric(steps))
    expect_lt(max(abs(x / ref_coef(-alpha, steps) - 1)), 1e-9)
  }
})

test_that("drawn noise has the model's covariance and obeys the seed", {
  model <- folti(0, matrix(0, 2, 2), sigma = c(1, 3), cor = matrix(c(1, 0.6, 0.6, 1), 2))
  set.seed(3)
  x <- folti_simulate(model, 2e4)
  expect_near(cov(x), noise_covariance(model), 0.03)
  set.seed(3)
  expect_identical(folti_simulate(model, 2e4), x)
  expect_near(apply(folti_simulate(folti(0, 0 * diag(2), c(1, 3)), 2e4), 2, sd), c(1, 3), 0.03)
  same <- folti_simulate(folti(0, matrix(0, 2, 2), cor = matrix(1, 2, 2)), 10)
  expect_equal(same[, 1], same[, 2])
})

test_that("a burn-in is dropped but remembered", {
  model <- two_channels(B = c(1, 2))
  set.seed(4)
  innov <- matrix(rnorm(60), 30)
  xreg <- c(numeric(10), rnorm(21))
  whole <- folti_simulate(model, 30, innov = innov, xreg = xreg)
  late <- folti_simulate(model, 20, innov = innov, burn_in = 10, xreg = xreg[11:31])
  expect_equal(late, whole[11:31, ])
  drawn <- folti_simulate(model, 20, innov = innov[11:30, ], burn_in = 10, xreg = xreg)
  expect_true(all(drawn[1, ] != 0))
  expect_identical(dim(folti_simulate(two_channels(), 0)), c(1L, 2L))
})

test_that("simulate() gives seeded trials and leaves the generator alone", {
  set.seed(5)
  state <- .Random.seed
  trials <- simulate(two_channels(), 3, seed = 1, steps = 10, x0 = 2)
  expect_identical(.Random.seed, state)
  expect_identical(trials, simulate(two_channels(), 3, seed = 1, steps = 10, x0 = 2))
  expect_identical(lapply(trials, dim), rep(list(c(11L, 2L)), 3))
  expect_identical(attr(simulate(two_channels(), steps = 2), "seed"), state)
  expect_error(simulate(two_channels()), "`steps` must be one whole number")
})

test_that("the impulse response is the paper's G", {
  set.seed(6)
  model <- coupled_model(3, A_lags = diag(0.1, 3))
  response <- folti_impulse(model, 40)
  for (j in 1:3) {
    expect_near(t(response[, j, ]), ref_simulate(model, diag(3)[j, ], matrix(0, 40, 3)), 1e-12)
  }
  expect_equal(response[, , 2], model$A + diag(model$alpha))
  expect_identical(rownames(folti_impulse(folti(c(a = 0.5), 0), 0)), "a")
})

test_that("inputs are matched by name", {
  model <- two_channels(B = cbind(u = 1:2, v = 3:4), sigma = 0)
  xreg <- data.frame(v = 1:4, other = "a", u = c(TRUE, FALSE))
  expect_equal(
    folti_simulate(model, xreg = xreg), folti_simulate(model, xreg = cbind(c(1, 0), 1:4))
  )
  expect_error(folti_simulate(model, xreg = xreg[1]), "lacks the column \"u\"")
})

test_that("bad simulations are refused with their cause", {
  model <- two_channels()
  expect_error(folti_simulate(folti(0.5, 3), 1e4), "overflows at step", class = "fogs_error")
  expect_error(folti_impulse(folti(0.5, 3), 1e4), "overflows at step")
  expect_error(folti_simulate(model, 2e9), "Too many values", class = "fogs_error_limit")
  expect_error(folti_simulate(model, 5, innov = 1:5), "`innov` must be a numeric 5 x 2 matrix")
  expect_error(folti_simulate(model, 1, innov = cbind(1, NA)), "missing or infinite in row 1")
  expect_error(folti_simulate(model, 5, x0 = 1:3), "`x0` must be 1 or 2 finite numbers")
  expect_error(folti_simulate(model, 5, xreg = 1:6), "the model has no inputs")
  expect_error(folti_simulate(two_channels(B = 1:2), 5), "Give their values in `xreg`")
})

test_that("a fit simulates over holes in its dates and missing inputs", {
  table <- data.frame(date = as.Date("2020-01-01") + 0:199, simulated(200))
  u <- replace(sin(1:200), c(1, 50), NA)
  fit <- fogs_fit(table[-100, ], xreg = u[-100])
  filled <- approx(replace(u, 100, NA), xout = 1:200, rule = 2)$y
  expect_equal(simulate(fit, seed = 1), simulate(fit, seed = 1, xreg = filled))
})
