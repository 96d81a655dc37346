# Wide models take other paths through the core: blocked inverses, and responses side by side.
wide_model <- function(n, ...) {
  set.seed(n)
  A <- diag(-0.3, n) + matrix(rnorm(n^2, sd = 0.08 / sqrt(n)), n)
  folti(runif(n, 0.2, 1.2), A, sigma = runif(n, 1, 2), cor = 0.5^abs(outer(1:n, 1:n, "-")), ...)
}

gappy <- function(x) replace(x, sample(length(x), 0.02 * length(x)), NA)

test_that("a wide model's spectrum is that of the plain inverse, whichever pivots it needs", {
  model <- wide_model(110, sensor_sd = 0.5)
  model$A <- model$A + 3 * diag(110)[sample(110), ]
  z <- exp(-2i * pi * 0.1)
  h <- solve(diag((1 - z)^model$alpha) - z * model$A)
  plain <- h %*% noise_covariance(model) %*% Conj(t(h)) + diag(0.25, 110)
  expect_equal(folti_spectrum(model, 0.1)$cross[, , 1], plain, ignore_attr = TRUE)
  expect_equal(c(core_power(model, noise_root(model), 0.2 * pi, 1)), Re(diag(plain)))
})

test_that("a wide VAR has the roots of its eigenvalues", {
  set.seed(1)
  A <- matrix(rnorm(2500, sd = 0.155), 50)
  expect_identical(folti_stability(folti(0, A))$inside, sum(Mod(eigen(A)$values) > 1))
})

test_that("responses side by side follow the plain recursion, and add up to the Gramian", {
  n <- 43
  model <- wide_model(n, A_lags = diag(0.1, n))
  found <- folti_impulse(model, 40)
  psi <- t(gl_coef(model$alpha, 40))
  plain <- replace(0 * found, seq_len(n^2), diag(n))
  for (s in 1:40) {
    step <- model$A %*% plain[, , s] + if (s > 1) 0.1 * plain[, , s - 1] else 0
    for (j in 1:s) step <- step - psi[, j + 1] * plain[, , s + 1 - j]
    plain[, , s + 1] <- step
  }
  expect_near(found, plain, 1e-9)
  sums <- gramians(model, c(41, 3, 3))
  expect_near(sums[[1]], tcrossprod(matrix(plain, n)), 1e-9)
  expect_near(sums[[3]], tcrossprod(matrix(plain[, , 1:3], n)), 1e-9)
  variance <- rowSums(apply(plain, 3, function(g) rowSums((g %*% noise_root(model))^2)))
  expect_near(predict(model, 41, newdata = matrix(0, 50, n))$se[41, ]^2, variance, 1e-9)
})

test_that("grouped noise gives nearby models their forecast variance", {
  model <- wide_model(80)
  nearby <- with_coefficients(model, c(model$alpha + 0.1, model$A + diag(0.05, 80)))
  exact <- nearby_noise(model, 0.001, 60, 1, groups = 80)
  expect_gt(median(exact(nearby)[60, ] / exact(model)[60, ]), 1.1)
  errors <- abs(nearby_noise(model, 0.001, 60, 1)(nearby) / exact(nearby) - 1)
  expect_lt(mean(errors), 0.02)
  expect_lt(max(errors), 0.15)
})

test_that("bands from the extremes alone are the quantiles of all draws", {
  set.seed(1)
  for (count in c(1, 2, 7, 40, 201)) {
    sample <- matrix(round(rnorm(5 * count), 1), 5)
    for (level in c(0.01, 0.5, 0.95)) {
      # Two of the draws overflow.
      found <- drawn_bands(c(0, seq_len(count), 0), function(k) if (k > 0) sample[, k], level, 1)
      ends <- apply(sample, 1, quantile, (1 + c(-1, 1) * level) / 2, names = FALSE)
      expect_equal(found, list(lower = ends[1, ], upper = ends[2, ], mean = rowMeans(sample)))
    }
  }
  expect_refused(drawn_bands(1:3, function(k) NULL, 0.9), "Every drawn model overflowed")
})

test_that("what needs too much memory is refused with its remedy, and the remedy works", {
  fit <- one_pass(simulated(300, coupled_model(10)), lags = 2)
  withr::local_options(fogs.memory = 5e-5)
  for (measure in list(folti_response, folti_connectedness, folti_directed)) {
    expect_refused(measure(fit), "needs about [0-9.]+ GB.*`draws = 0`.*fogs.memory")
    expect_null(measure(fit, draws = 0)$lower)
  }
  expect_refused(vcov(fit), "Use confint")
  expect_refused(fogs_test_coupling(fit), "fewer channels or `lags`")
  expect_refused(folti_sample_size(wide_model(10, sensor_sd = 1)), "GB.*fogs_study")
  expect_refused(folti_state_space(fit), "Raise `tolerance`")
  expect_refused(folti_spectrum(fit), "fewer `frequency`")
  expect_identical(panels(plot(fit, "spectrum")), 1L)
  withr::local_options(fogs.memory = "much")
  expect_refused(vcov(fit), "options\\(fogs.memory")
  withr::local_options(fogs.memory = NULL)
  expect_refused(folti_spectrum(folti(0.5, diag(0, 1024))), "needs about 8.4 GB")
  expect_refused(plot(folti_state_space(folti(0.5, diag(0, 100)))), "states to plot")
})

test_that("fits, streams, bands, permutations and rolling forecasts report their progress", {
  skip_if_not_installed("progressr")
  steps <- function(work) {
    count <- 0
    progressr::with_progress(
      withCallingHandlers(work, progression = function(news) {
        if (news$type == "update") count <<- count + news$amount
      }),
      handlers = progressr::handler_void(), enable = TRUE
    )
    count
  }
  fit <- one_pass(simulated(200))
  # One step for each channel's coefficients, and one for each draw.
  expect_equal(steps(folti_response(fit, draws = 7)), 2 + 7)
  expect_equal(steps(folti_connectedness(fit, draws = 5)), 2 + 5)
  expect_equal(steps(fogs_compare(list(fit, fit), list(fit, fit))), 4 + 1)
  expect_equal(steps(fogs_rolling(fit)), 200)
  expect_equal(steps(one_pass(simulated(200))), 0)
  expect_true(steps(fogs_fit(gappy(simulated(1000, coupled_model(12))))) %in% 1:5)
  stream <- update(fogs_stream(), simulated(10))
  expect_equal(steps(add_slices(stream, as_chunk(stream, simulated(5000), NULL), 1)), 5000)
})

test_that("a chunk that is taken in slices gives the same stream", {
  table <- data.frame(date = as.Date("2000-01-01") + 1:7000, gappy(simulated(7000)))
  u <- sin(1:7000)
  for (inputs in list(NULL, u)) {
    stream <- update(fogs_stream(), table[1:10, ], inputs[1:10])
    chunk <- as_chunk(stream, table[-(1:10), ], inputs[-(1:10)])
    sliced <- add_slices(stream, chunk, 1)
    whole <- add_slices(stream, chunk)
    expect_identical(stream_series(sliced), stream_series(whole))
    expect_equal(sliced$spectrum, whole$spectrum)
    expect_same_fit(one_pass(sliced), one_pass(whole))
  }
})

test_that("a remembered run gives the same intervals, and serves no other fit", {
  x <- gappy(simulated(300))
  fit <- fogs_fit(x)
  other <- fogs_fit(x[-1, ])
  first <- confint(fit)
  expect_false(identical(confint(other), first))
  expect_identical(confint(fit), first)
  expect_identical(confint(fit), first)
  # A new run would overwrite this mark.
  assign("results", list(all = c(latest_runs$results$all, mark = TRUE)), latest_runs)
  summary(fit)
  expect_true(latest_runs$results$all$mark)
  expect_null(latest_runs$results$all$moments)
})

test_that("channels with different gaps may share the weights of their robust variances", {
  set.seed(1)
  noise <- standard_noise(999, 6) * (1 + 2 * (1:999 %/% 50 %% 2))
  x <- folti_simulate(coupled_model(6), innov = noise)
  x[c(2:400, sample(length(x), 120))] <- NA
  fit <- with_cache(one_pass(x))
  ratios <- function(orders) {
    variance_ratios(fit, c(variance = TRUE, orders = orders, correlated = TRUE, wandering = FALSE))
  }
  own <- ratios(TRUE)[-1, ]
  expect_gt(mean(own), 1.3)
  expect_lt(mean(abs(ratios(FALSE)[-1, ] / own - 1)), 0.03)
})

test_that("the short memory of drawn models hardly changes Granger causality", {
  model <- wide_model(4, ma = c(0, 0.4, 0, 0.3))
  granger <- function(tolerance) {
    core_directed(model, noise_covariance(model), "granger", c(0.01, 0.3, 3), tolerance, 1)
  }
  expect_equal(
    granger(constants$drawn_granger_tolerance), granger(constants$granger_tolerance),
    tolerance = 0.002
  )
})
