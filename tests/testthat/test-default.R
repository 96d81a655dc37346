test_that("the default recovers a system with a mean and correlated noise", {
  truth <- two_channels(mean = c(50, -3), sigma = c(1, 2), cor = matrix(c(1, 0.5, 0.5, 1), 2))
  fit <- fogs_fit(simulated(1e5, truth, burn_in = 1000))
  for (field in c("alpha", "A", "sigma", "cor")) expect_near(fit[[field]], truth[[field]], 0.1)
  expect_near(fit$mean, truth$mean, 0.01)
  expect_identical(fit$shrink, 0)
})

test_that("offsets, units and the channels' sequence change no order", {
  for (rows in c(80, 500, 5000)) {
    x <- simulated(rows, coupled_model(4), seed = rows, burn_in = 50)
    fit <- fogs_fit(x)
    units <- c(1e-9, 1, 1e9, -3)
    changed <- fogs_fit(sweep(sweep(x, 2, c(1e6, 0, -1e6, 10), "+"), 2, units, "*")[, 4:1])
    expect_lt(max(abs(changed$alpha[4:1] - fit$alpha)), 1e-5)
    expect_near(changed$A[4:1, 4:1] * outer(1 / units, units), fit$A, 1e-4)
  }
})

test_that("a fit, used as a model, has the fit's own errors", {
  set.seed(2)
  u <- rnorm(3000)
  x <- simulated(3000, two_channels(mean = 5, drift = 0.1, B = c(1, 2)), x0 = 40, xreg = u)
  settings <- list(list(), list(lags = 3), list(lags = 2, lag_type = "own"), list(shrink = 50))
  for (rows in c(90, 3000)) {
    for (setting in settings) {
      fit <- do.call(fogs_fit, c(list(x[1:rows, ], xreg = u[1:rows]), setting))
      errors <- residuals(bare_model(fit), x[1:rows, ], u[1:rows])
      errors[seq_len(fit$lags), ] <- NA
      errors[2, fit$channels$first_dropped] <- NA
      tolerance <- if (any(fit$sensor_sd > 0)) 1e-3 else 1e-6
      expect_near(colSums(errors^2, na.rm = TRUE), fit$channels$rss, tolerance)
    }
  }
})

test_that("order 0 with a mean is lm()'s VAR", {
  x <- simulated(300) + 7
  fit <- fogs_fit(x, alpha = 0, lags = 2, shrink = 0)
  direct <- lm(x[3:300, ] ~ x[2:299, ] + x[1:298, ])
  expect_near(cbind(fit$A, fit$A_lags[, , 1]), t(coef(direct)[-1, ]), 1e-8)
  expect_near(fit$sigma, sigma(direct), 1e-8)
  expect_near(fitted(fit)[-(1:2), ], fitted(direct), 1e-8)
})

test_that("shrinkage is a ridge on other channels, in units of their noise", {
  x <- simulated(200, coupled_model(3))
  fit <- fogs_fit(x, "paper", alpha = 0.5, ridge = 0, shrink = 40)
  past <- x[-200, ]
  penalty <- diag(replace(fit$cache$shrinkage, 2, 0))
  expected <- solve(crossprod(past) + penalty, crossprod(past, ref_diff(x[, 2], 0.5)[-1]))
  expect_near(fit$A[2, ], expected, 1e-7)
  alone <- update(fit, shrink = Inf)
  expect_near(fit$cache$shrinkage / 40, alone$channels$rss / 199, 1e-6)
  expect_identical(alone$A[row(alone$A) != col(alone$A)], numeric(6))
})

test_that("automatic shrinkage helps short, wide data and keeps strong coupling", {
  model <- coupled_model(40)
  x <- simulated(400, model)
  error <- function(fit) mean(residuals(fit, x)[61:400, ]^2)
  expect_lt(error(fogs_fit(x[1:60, ])), 1.2)
  expect_gt(error(fogs_fit(x[1:60, ], "paper")), 2)
  expect_lt(error(fogs_fit(x[1:25, ])), 1.5)
  strong <- folti(0.4, matrix(c(-0.3, 0.6, -0.6, -0.3), 2))
  expect_near(fogs_fit(simulated(300, strong))$A[c(2, 3)], c(0.6, -0.6), 0.15)
})

test_that("the wide range costs no accuracy, and the mean halves the error", {
  set.seed(4)
  error <- function(orders, methods, ...) {
    study <- fogs_study(replicate(25, folti_random(2, orders), FALSE), ..., methods = methods)
    tapply(study$alpha_mse, study$method, mean)
  }
  presets <- list(default = one_pass, paper = function(x) one_pass(x, "paper"))
  for (steps in c(200, 2000)) {
    low <- error(c(0.1, 0.5), presets, steps, trials = 6)
    expect_lt(low[["default"]], low[["paper"]])
    high <- error(c(0.5, 0.95), presets, steps, trials = 6)
    expect_lt(high[["default"]], 1.5 * high[["paper"]])
  }
  range <- c(0.05, 0.55)
  horizon <- error(c(0.1, 0.5), list(
    default = function(x) one_pass(x, range = range),
    paper = function(x) one_pass(x, "paper", range = range, grid = 20),
    mean = function(x) one_pass(x, "paper", range = range, grid = 20, estimate = "mean")
  ), c(50, 150, 300, 500), 0.1, 4, 6)
  expect_lt(horizon[["default"]], 1.5 * horizon[["paper"]])
  expect_lt(horizon[["mean"]], 0.5 * horizon[["paper"]])
})

test_that("inputs, lags and trials are recovered", {
  set.seed(5)
  for (delay in 0:2) {
    truth <- two_channels(
      A_lags = diag(c(0.2, -0.25)), B = cbind(u = 1:2, v = c(0, -1)), input_lag = delay
    )
    inputs <- replicate(6, cbind(u = rnorm(1501), v = rnorm(1501, 3)), simplify = FALSE)
    trials <- lapply(inputs, function(u) folti_simulate(truth, xreg = u))
    fit <- fogs_fit(trials, xreg = inputs, input_lag = delay, lags = "auto", max_lags = 5)
    expect_identical(fit$lags, 2)
    for (field in c("alpha", "A_lags", "B")) expect_near(fit[[field]], truth[[field]], 0.15)
    expect_match(printed(fit), paste0("in 6 trials.*u -> x1 ", delay, " .*chosen by BIC"))
  }
  own <- update(fit, lag_type = "own", lags = 2)
  expect_identical(own$A_lags[c(2, 3)], c(0, 0))
  expect_near(own$A_lags, truth$A_lags, 0.15)
})

test_that("the memory restarts in each trial, of a list or an array", {
  trials <- list(simulated(80), simulated(80, seed = 2))
  fit <- fogs_fit(trials, "paper", alpha = 0.4, ridge = 0)
  stacked <- function(take) do.call(rbind, lapply(trials, take))
  direct <- lm.fit(
    stacked(function(x) x[-80, ]), stacked(function(x) apply(x, 2, ref_diff, 0.4)[-1, ])
  )
  expect_near(fit$A, t(direct$coefficients), 1e-7)
  cube <- simplify2array(trials)
  expect_same_fit(fogs_fit(cube), fogs_fit(list(trials[[1]], trials[[2]][, 2:1])))
  expect_identical(attributes(fitted(fogs_fit(cube))), attributes(cube))
  expect_identical(dim(fitted(fogs_fit(unname(cube)))), dim(cube))
  expect_named(residuals(fogs_fit(list(p = trials[[1]], q = trials[[2]]))), c("p", "q"))
})

test_that("missing values cost a channel only its own equations, and barely move the orders", {
  for (n in c(3, 64)) {
    x <- simulated(4000, coupled_model(n, c(0.6, 0.9)))
    holes <- replace(x, sample(length(x), 0.02 * length(x)), NA)
    holes[1, ] <- x[1, ]
    fit <- one_pass(holes)
    expect_lt(median(abs(fit$alpha - one_pass(x)$alpha)), 0.03)
    expect_equal(fit$channels$equations, unname(colSums(!is.na(diff(holes)))))
    expect_match(printed(fit), "Missing: [0-9,]+ values \\(2%\\)")
  }
})

test_that("no prediction looks past its row", {
  x <- simulated(60)
  x[c(20:24, 40, 100:103)] <- NA
  model <- two_channels()
  whole <- fitted(model, x)
  for (row in 18:45) {
    changed <- x
    changed[row:60, ] <- 99
    expect_equal(fitted(model, changed)[row, ], whole[row, ])
  }
})

test_that("constant and dependent channels are named and spoil no other", {
  for (rows in c(300, 5000)) {
    x <- simulated(rows, coupled_model(3))
    clean <- fogs_fit(x, shrink = 0)
    fit <- fogs_fit(cbind(x, flat = 4, copy = x[, 1]), shrink = 0)
    expect_near(fit$alpha[2:3], clean$alpha[2:3], 1e-4)
    expect_near(fitted(fit)[, 2:3], fitted(clean)[, 2:3], 1e-4)
    expect_identical(unname(fitted(fit)[-1, "flat"]), rep(4, rows - 1))
    expect_match(printed(fit), "means nothing: \"flat\".*not unique: \"a\", \"copy\"")
    referenced <- fogs_fit(x - rowMeans(x))
    expect_true(all(referenced$channels$dependent))
    expect_lt(max(abs(referenced$A)), 2)
  }
})

test_that("a forgetting factor is weighted least squares", {
  x <- simulated(1000)
  fit <- fogs_fit(x, "paper", alpha = 0.5, ridge = 0, forget = 0.99)
  direct <- lm.wfit(x[-1000, ], gl_diff(x, 0.5)[-1, ], 0.99^(998:0))
  expect_near(fit$A, t(direct$coefficients), 1e-7)
  expect_near(fit$cor, cov2cor(crossprod(direct$residuals * 0.99^(998:0 / 2))), 1e-6)
})

test_that("update() changes only what it is given", {
  x <- simulated()
  expect_same_fit(update(fogs_fit(x, lags = 2), preset = "paper"), fogs_fit(x, "paper", lags = 2))
  expect_same_fit(update(fogs_fit(x, "paper"), grid = NULL), fogs_fit(x, "paper", grid = NULL))
})

test_that("unusable inputs and channels are named", {
  x <- simulated(50)
  expect_refused(fogs_fit(x, xreg = rep(1, 50)), "Input 1 in `xreg` is constant")
  expect_refused(fogs_fit(x, xreg = c(Inf, 1:49)), "Input 1 is infinite at row 1")
  expect_refused(fogs_fit(x, xreg = 1e200 * sin(1:50)), "input 1 in `xreg` are too large")
  expect_refused(fogs_fit(x, xreg = 1:49), "is 49 x 1, but must be 50 x 1")
  expect_refused(fogs_fit(x, xreg = list(1:50, 1:50)), "has 2 trial\\(s\\), but the data has 1")
  expect_refused(fogs_fit(cbind(x, c = NA)), "no two successive values in channel \"c\"")
  wide <- matrix(sin(1:140000), 200)
  wide[5, ] <- NA
  colnames(wide) <- paste0("channel", 1:700)
  for (call in alist(fogs_fit(wide), fogs_windows(wide, 100), update(fogs_stream(), wide))) {
    expect_refused(eval(call), "GB of memory.*Each channel with missing values")
  }
  withr::local_options(fogs.memory = 100)
  expect_refused(fogs_fit(wide), "cross products would pass 2 GB")
})

test_that("long, repeated gaps bias no order, rough or smooth", {
  open <- rep(1:288, 120) <= 78
  model <- folti(c(0.3, 0.9, 1.4), diag(c(0, 0, -0.05)))
  x <- simulated(length(open), model)
  expect_lt(max(abs(fogs_fit(x * ifelse(open, 1, NA))$alpha - model$alpha)), 0.05)
})

test_that("missing values weaken neither the noise's correlation nor a choice of lags", {
  x <- simulated(6000, two_channels(cor = matrix(c(1, 0.7, 0.7, 1), 2)))
  x[sample(12000, 1800)] <- NA
  fit <- fogs_fit(x)
  expect_lt(abs(fit$cor[1, 2] - 0.7), 0.04)
  chosen <- update(fit, lags = "auto")
  expect_same_fit(chosen, fit)
  expect_match(printed(summary(chosen)), "chosen by BIC")
})
