noisy <- folti(
  c(0.4, 1.2), matrix(c(-0.2, 0.1, 0.05, -0.1), 2), c(1, 2), matrix(c(1, 0.6, 0.6, 1), 2),
  mean = c(3, -1), drift = c(0.1, 0), A_lags = diag(c(0.1, -0.1)), B = c(1, -0.5),
  sensor_sd = c(0.7, 0), ar = rbind(c(0.5, -0.2), 0), ma = c(0, 0.4)
)
set.seed(1)
u <- rnorm(45)
y <- folti_simulate(noisy, xreg = u[1:40])
y[c(5:9, 20, 40, 41, 60:62)] <- NA

given <- ref_conditional(noisy, y, u, 45)

test_that("a simulation colours its noise, then adds levels and sensor noise", {
  eta <- matrix(rnorm(78), 39)
  quiet <- replace(noisy, "sensor_sd", 0)
  states <- ref_states(noisy, c(1, 2), eta, u[1:40])
  expect_near(folti_simulate(quiet, x0 = 1:2, innov = eta, xreg = u[1:40]), states, 1e-9)
  quiet[c("trend", "shift", "cycles")] <- list(
    c(0.1, 0), list(row = 11, size = c(0, 5)), list(period = 8, cos = 1:2, sin = c(3, 0))
  )
  s <- 0:39
  levels <- cbind(0.1 * s + cospi(s / 4) + 3 * sinpi(s / 4), 5 * (s >= 10) + 2 * cospi(s / 4))
  recorded <- folti_simulate(quiet, x0 = 1:2, innov = eta, xreg = u[1:40])
  expect_near(recorded, states + levels, 1e-9)
  expect_near(residuals(quiet, recorded, u[1:40])[-1, ], eta, 1e-8)
  expect_equal(sd(folti_simulate(folti(0, 0, 0, sensor_sd = 2), 5000)), 2, tolerance = 0.05)
})

test_that("the smoother, predictions and forecasts are Gaussian conditioning", {
  smooth <- folti_smooth(noisy, y, u[1:40])
  expect_near(smooth$state, given()$mean[1:40, ], 1e-4)
  expect_near(smooth$se^2, given()$variance[1:40, ], 1e-3)
  predictions <- fitted(noisy, y, u[1:40])
  for (row in c(6, 10, 21, 23, 40)) {
    expect_near(predictions[row, ], given(row - 1)$mean[row, ], 1e-4)
  }
  forecast <- predict(noisy, 5, y, u)
  expect_near(forecast$pred, given()$mean[41:45, ], 1e-4)
  expect_near(forecast$se^2, given()$variance[41:45, ] + rep(noisy$sensor_sd^2, each = 5), 1e-4)
})

test_that("KFAS smooths the state-space form alike", {
  skip_if_not_installed("KFAS")
  model <- folti(c(0.3, 0.8), matrix(c(-0.2, 0.1, 0, -0.1), 2), sensor_sd = 1:2 / 2, ar = c(0.5, 0))
  values <- replace(simulated(300, model), c(20:60, 400:420), NA)
  form <- folti_state_space(model, 300, 1e-8)
  SSMcustom <- KFAS::SSMcustom # nolint: object_name_linter. KFAS finds it by this name.
  peer <- KFAS::KFS(KFAS::SSModel(
    values ~ -1 + SSMcustom(form$C, form$F, form$H, form$Q, P1inf = crossprod(form$C)), H = form$R
  ))
  smooth <- folti_smooth(model, values)
  expect_near(smooth$state, unclass(peer$alphahat)[, 1:2], 1e-5)
  expect_near(smooth$se[, 2]^2, peer$V[2, 2, ], 1e-5)
})

test_that("the smoother keeps the data's class, and its time grows no error", {
  smooth <- folti_smooth(fogs_fit(presidents))
  expect_identical(attributes(smooth$se), attributes(presidents))
  expect_false(anyNA(window(smooth$state, 1946)))
  set.seed(2)
  model <- folti(0.8, -0.05)
  state <- folti_simulate(model, 20000)
  found <- folti_smooth(replace(model, "sensor_sd", 2), state + rnorm(20001, sd = 2))
  expect_equal(sd((found$state - state) / found$se), 1, tolerance = 0.03)
  expect_refused(folti_smooth(folti(-1.5, 0), state), "orders above -1")
})

test_that("responses, spectra and autocovariances have the closed forms of ARMA", {
  model <- folti(0, 0, 2, ar = c(0.6, -0.3), ma = 0.4, sensor_sd = 0.5, B = 1)
  weights <- c(1, ARMAtoMA(c(0.6, -0.3), 0.4, 200))
  expect_near(as.vector(folti_impulse(model, 10)), weights[1:11], 1e-10)
  expect_near(as.vector(folti_response(model, 3, "input")$response), c(0, 1, 0, 0), 1e-10)
  covariance <- 4 * sum(weights^2) * ARMAacf(c(0.6, -0.3), 0.4, 5) + 0.25 * (0:5 == 0)
  expect_near(as.vector(folti_autocovariance(model, 5)$covariance), unname(covariance), 1e-7)
  z <- exp(-2i * pi * c(0.1, 0.4))
  spectrum <- 4 * Mod((1 + 0.4 * z) / (1 - 0.6 * z + 0.3 * z^2))^2 + 0.25
  expect_near(as.vector(folti_spectrum(model, c(0.1, 0.4))$spectrum), spectrum, 1e-10)
  expect_match(printed(model), "sensor.*Sensor noise.*ARMA\\(2, 1\\)")
})

test_that("the information allows for the noise terms", {
  # The scores of the order, A and an MA term, from the log spectrum of the model's equations.
  omega <- pi * (1:20000 - 0.5) / 20000
  z <- exp(-1i * omega)
  phi <- (1 - z)^0.6 + 0.2 * z
  scores <- 2 * Re(cbind(-log(1 - z) * (1 - z)^0.6 / phi, z / phi, z / (1 + 0.5 * z)))
  expected <- 1 / solve(crossprod(scores) / 40000)[1, 1]
  found <- folti_sample_size(folti(0.6, -0.2, ma = 0.5))$information
  expect_equal(found[[1]], expected, tolerance = 0.01)
})

test_that("a model's further terms are checked", {
  expect_refused(folti(0.3, 0, sensor_sd = -1), "`sensor_sd`")
  expect_refused(folti(1:2 / 4, diag(2), ar = 1:3), "`ar` must be numeric and 2 x k")
  expect_refused(folti(0.3, 0, shift = 3), "`shift` must be a list")
  expect_refused(folti(0.3, 0, cycles = 12), "`cycles` must be a list")
  expect_refused(folti(0.3, 0, cycles = list(period = 1, cos = 1, sin = 1)), "cycles\\$period")
})
