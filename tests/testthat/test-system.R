model <- two_channels(sigma = c(1, 2), cor = matrix(c(1, 0.5, 0.5, 1), 2), A_lags = diag(-0.1, 2))
impulse <- folti_impulse(model, 20000)

test_that("responses mix, delay and sum the impulse response", {
  root <- t(chol(noise_covariance(model)))
  expect_near(
    folti_response(model, 5, "orthogonal")$response[, , 4], impulse[, , 4] %*% root, 1e-10
  )
  driven <- two_channels(B = c(1, 2), input_lag = 2)
  step <- folti_response(driven, 9, "input", cumulative = TRUE)
  path <- folti_simulate(driven, innov = matrix(0, 9, 2), xreg = rep(1, 10))
  expect_near(t(step$response[, 1, ]), path, 1e-12)
  expect_null(step$lower)
  expect_match(printed(step), "input shocks over 9 steps.*x2 from u1")
  expect_refused(folti_response(model, shock = "input"), "has no inputs")
})

test_that("a fit's bands have the spread of the estimates", {
  fit <- one_pass(simulated(3000, model), lags = 2, shrink = 0)
  set.seed(1)
  bands <- folti_response(fit, 6, draws = 1000)
  spread <- confint(fogs_bootstrap(fit, 400, function(fit) as.vector(folti_impulse(fit, 6))))
  widths <- as.vector(bands$upper - bands$lower)[5:20] / (spread[, 2] - spread[, 1])[5:20]
  expect_lt(max(abs(log(widths))), 0.25)
  expect_identical(panels(plot(bands)), 4L)
})

test_that("the variance decomposition adds up to the forecast variance", {
  shares <- folti_fevd(model, 7)$share
  parts <- Reduce(
    `+`, lapply(1:7, function(s) (impulse[, , s] %*% t(chol(noise_covariance(model))))^2)
  )
  expect_near(shares[, , 7], parts / rowSums(parts), 1e-10)
  general <- folti_fevd(model, 1, generalized = TRUE)
  expect_near(general$share, c(0.8, 0.2, 0.2, 0.8), 1e-12)
  expect_match(printed(general), "x1 80.0 20.0")
  expect_identical(panels(plot(general)), 1L)
})

test_that("the spectrum has its closed form, and follows the data's", {
  f <- c(1e-30, 0.01, 0.5)
  expect_equal(as.vector(folti_spectrum(folti(0.3, 0, 2), f)$spectrum), 4 * (2 * sin(pi * f))^-0.6)
  x <- simulated(1e5, model)
  x[500:505, 1] <- NA
  fit <- fogs_fit(x, lags = 2)
  data <- folti_spectrum(fit)$data
  truth <- folti_spectrum(model, data$frequency)
  expect_lt(max(abs(colMeans(data$spectrum / truth$spectrum) - 1)), 0.02)
  expect_near(mean(data$cross[1, 2, ]), mean(truth$cross[1, 2, ]), 0.03)
  expect_lt(abs(mean(data$coherence[1, 2, ] - truth$coherence[1, 2, ])), 0.02)
  expect_identical(panels(plot(folti_spectrum(fit))), 3L)
  expect_match(printed(truth), "Spectra of 2 channels")
  expect_null(folti_spectrum(fogs_fit(x[1:12, ]))$data)
})

test_that("the autocovariance is the sum over the impulse response, and ARFIMA's closed form", {
  found <- folti_autocovariance(model, 40)$covariance
  mixed <- matrix(shock_response(model, 20000, noise_root(model)), 2)
  for (lag in c(0, 1, 40)) {
    direct <- tcrossprod(mixed[, (2 * lag + 1):40002], mixed[, 1:(40002 - 2 * lag)])
    expect_near(found[, , lag + 1], direct, 1e-5)
  }
  for (d in c(0.2, 0.49)) {
    exact <- gamma(1 - 2 * d) / gamma(1 - d)^2 * cumprod(c(1, (0:19 + d) / (1:20 - d)))
    expect_near(folti_autocovariance(folti(d, 0), 20)$covariance, exact, 1e-7)
  }
  x <- simulated(3000, model)
  both <- folti_autocovariance(fogs_fit(x, lags = 2), 3)
  expect_near(both$data, aperm(acf(x, 3, "covariance", FALSE)$acf, c(2, 3, 1)), 1e-12)
  expect_identical(panels(plot(both)), 2L)
  expect_match(printed(both), "b with a")
  expect_refused(folti_autocovariance(folti(0.5, 0.1)), "unstable, with 1 root")
  expect_refused(folti_autocovariance(folti(0.6, 0)), "no finite stationary variance")
  expect_refused(folti_autocovariance(folti(2, -0.5)), "no finite stationary variance")
})

test_that("the Gramian and the theorems' terms follow their definitions", {
  expect_equal(folti_gramian(folti(0, 0.5), 10)$eigenvalues, sum(0.25^(0:9)))
  gramian <- function(t) folti_gramian(model, t)$gramian
  bounds <- folti_bounds(model, 1000, 0.1, 4, c(0.5, 0.9), 11)
  last <- bounds$terms[nrow(bounds$terms), ]
  xi <- 2 * log(180) + log(det(gramian(1000) %*% solve(gramian(4))))
  expect_equal(last$oracle_term, sqrt(xi / 1000 / min(eigen(gramian(4))$values)))
  expect_equal(c(last$grid_term, last$length_term), c(0.04^2, 16 * (2 + log(220))))
  slopes <- (ref_coef(0.5 + 1e-6, 1e6) - ref_coef(0.5 - 1e-6, 1e6)) / 2e-6
  expect_equal(bounds$S1, sum(abs(slopes)) + abs(sum(slopes)), tolerance = 1e-4)
  expect_match(printed(bounds), "unknown constants")
  expect_match(printed(folti_bounds(folti(0.5, 0.01), 10)), "do not apply")
  expect_match(printed(folti_gramian(model, 1)), "trace 2,")
  expect_identical(c(panels(plot(bounds)), panels(plot(folti_gramian(model, 5)))), c(1L, 1L))
  expect_refused(folti_gramian(folti(0, 2), 700), "Gramian overflows")
})

test_that("the sample size gives intervals of the wanted width", {
  expect_equal(folti_sample_size(folti(0, 0))$information[[1]], pi^2 / 6 - 1, tolerance = 1e-7)
  plan <- folti_sample_size(model, 0.02)
  fit <- one_pass(
    simulated(max(plan$steps), model), lags = 2, range = cbind(model$alpha - 0.1, model$alpha + 0.1)
  )
  widths <- apply(confint(fit, "alpha"), 1, diff) / 2
  expect_lt(max(abs(widths / (0.02 * sqrt(plan$steps / max(plan$steps))) - 1)), 0.15)
  own <- folti_sample_size(update(fit, lag_type = "own"))$information
  expect_true(all(own > 0.8 * plan$information))
  expect_match(printed(plan), "95% intervals of \\+-0.02")
  expect_identical(panels(plot(plan)), 1L)
})

test_that("the state-space form follows the model within its error", {
  set.seed(3)
  for (alpha in list(c(-0.3, 0.4), c(0.9, 1.6), c(1, 2))) {
    system <- folti(
      alpha, diag(-0.3, 2), mean = 2, drift = 0.1, A_lags = diag(0.1, 2) + 0.02, B = 1:2
    )
    form <- folti_state_space(system, 400, 1e-8)
    u <- rnorm(401)
    noise <- matrix(rnorm(800), 400)
    state <- numeric(nrow(form$F))
    for (s in 1:400) state <- form$F %*% state + form$G * u[s] +
      form$H %*% (form$drift + noise[s, ])
    expect_near(form$mean + form$C %*% state, ref_simulate(system, c(2, 2), noise, u)[401, ], 1e-6)
    expect_lt(max(form$error), 1e-7)
  }
  coarse <- folti_state_space(folti(0.3, -0.2), 5e4, 1e-4)
  kernel <- core_short_kernel(0.3, 5e4, 1e-4)
  tail <- exp(outer(3:5e4 - 3, log(kernel$ratios))) %*% kernel$weights
  exact <- sum(abs(tail - ref_coef(0.3, 5e4)[-(1:3)]))
  expect_true(coarse$error >= exact && coarse$error < 1.1 * exact)
  expect_match(printed(coarse), "up to 50,000 steps")
  expect_identical(panels(plot(coarse)), 1L)
})
