test_that("the paper preset is Algorithm 1, on every instruction set and route", {
  set.seed(1)
  for (shape in list(c(1, 60), c(3, 105), c(2, 289), c(2, 1500), c(20, 330))) {
    x <- folti_simulate(coupled_model(shape[1]), shape[2], x0 = 3)
    grid <- if (shape[1] > 3 || shape[2] > 1000) 7 else 50
    expected <- ref_fit(x, seq(0.05, 0.95, length.out = grid))
    on_each_instruction_set(function() {
      fit <- fogs_fit(x, "paper", grid = grid)
      expect_equal(fit$alpha, expected$alpha, tolerance = 1e-14)
      expect_near(fit$A, expected$A, 1e-7)
      expect_near(fit$channels$rss, apply(expected$loss, 2, min), 1e-7)
    })
  }
})

test_that("long data equals least squares on the differences, for any thread count", {
  for (n in c(3, 21)) {
    x <- simulated(3e5 %/% n, coupled_model(n))
    fit <- fogs_fit(x, "paper", threads = 2)
    direct <- lm.fit(x[-nrow(x), ], gl_diff(x, fit$alpha)[-1, ])
    expect_near(fit$A, t(direct$coefficients), 1e-7)
    expect_near(fit$cor, cov2cor(crossprod(direct$residuals)), 1e-7)
    for (preset in c("paper", "default")) {
      fits <- lapply(1:2, function(threads) bare_model(fogs_fit(x, preset, threads = threads)))
      expect_identical(fits[[1]], fits[[2]])
    }
  }
})

test_that("each channel has its own range, grid or known order, and a ridge", {
  x <- simulated(200, coupled_model(3))
  fit <- fogs_fit(
    x, "paper",
    range = rbind(c(0.1, 0.4), c(-0.3, 1.7), c(0, 1)), grid = c(4, 11, 5),
    alpha = c(NA, NA, 0.33), ridge = 20
  )
  grids <- list(1:4 / 10, seq(-0.3, 1.7, 0.2), 0.33)
  for (i in 1:3) {
    loss <- vapply(grids[[i]], function(alpha) ref_row(x, i, alpha, 20)$loss, 0)
    expect_equal(fit$alpha[[i]], grids[[i]][which.min(loss)])
    expect_near(fit$A[i, ], ref_row(x, i, fit$alpha[[i]], 20)$a, 1e-7)
  }
  expect_identical(
    fogs_fit(x, alpha = c(c = 0.3, a = 0.1, b = 0.2))$alpha, c(a = 1, b = 2, c = 3) / 10
  )
})

test_that("a common order minimises the summed loss", {
  x <- simulated(150, coupled_model(3))
  grid <- seq(0.05, 0.95, length.out = 50)
  best <- grid[which.min(rowSums(ref_fit(x)$loss))]
  expect_equal(unname(fogs_fit(x, "paper", commensurate = TRUE)$alpha), rep(best, 3))
})

test_that("the continuous search finds the global minimum", {
  for (seed in 1:25) {
    set.seed(seed)
    x <- folti_simulate(folti_random(2), 150)
    fit <- fogs_fit(x, "paper", grid = NULL, range = c(0, 1.9))
    fine <- update(fit, grid = 4001)
    expect_true(all(fit$channels$rss <= fine$channels$rss * (1 + 1e-9)))
  }
  loss <- function(alpha) ref_row(x, 1, alpha)$loss
  near <- optimize(loss, fit$alpha[1] + c(-0.02, 0.02), tol = 1e-9)$minimum
  expect_equal(fit$alpha[1], near, tolerance = 1e-5)
})

test_that("estimate = 'mean' averages over the profile likelihood", {
  x <- simulated(120)
  grid <- seq(0.05, 0.95, length.out = 50)
  loss <- ref_fit(x)$loss[, 1]
  weights <- proportions((min(loss) / loss)^(119 / 2))
  fit <- fogs_fit(x, "paper", estimate = "mean")
  expect_equal(fit$alpha[[1]], sum(weights * grid), tolerance = 1e-6)
  expect_near(fit$A[1, ], sapply(grid, function(a) ref_row(x, 1, a)$a) %*% weights, 1e-6)
  expect_near(update(fit, grid = NULL)$alpha, update(fit, grid = 500)$alpha, 2e-3)
})

test_that("explosive, offset and nearly noiseless data equal QR, and hopeless growth is refused", {
  set.seed(3)
  growing <- folti_simulate(folti(c(0.4, 0.6), matrix(c(0.25, 0.05, 0.02, 0.1), 2)), 1500)
  rows <- which(apply(abs(growing), 1, max) > 1e6)[1]
  quiet <- folti_simulate(two_channels(sigma = 1e-7), 400, x0 = c(4, -3))
  for (x in list(growing[1:rows, ], quiet, simulated(400) + 1e5)) {
    expected <- ref_fit(x, seq(0.1, 0.9, 0.1))
    fit <- fogs_fit(x, "paper", range = c(0.1, 0.9), grid = 9)
    expect_equal(unname(fit$alpha), expected$alpha)
    expect_near(fit$A, expected$A, 1e-6)
  }
  fit <- fogs_fit(growing[1:rows, ], shrink = 0)
  centred <- sweep(growing[1:rows, ], 2, fit$mean)
  for (i in 1:2) {
    used <- (2 + fit$channels$first_dropped[i]):rows
    direct <- lm.fit(
      cbind(centred[used - 1, ], 1), ref_diff(centred[, i], fit$alpha[i])[used], tol = 0
    )
    expect_near(
      c(fit$A[i, ], fit$channels$rss[i] / rows),
      c(direct$coefficients[1:2], sum(direct$residuals^2) / rows), 1e-6
    )
  }
  expect_refused(fogs_fit(growing, "paper"), "noise is lost to rounding")
  expect_refused(fogs_fit(growing), "noise is lost to rounding")
  trend <- cumsum(rnorm(200, 1))
  expect_same_fit(fogs_fit(c(1e-17, trend)), fogs_fit(c(0, trend)))
})

test_that("ill-conditioned EEG windows get the orders of QR", {
  for (subject in 31:32) {
    x <- eeg_task(subject)
    for (start in c(0, 15000)) {
      window <- x[start + 1:105, ]
      expect_equal(unname(fogs_fit(window, "paper")$alpha), ref_fit(window)$alpha)
    }
  }
})

test_that("a forked child can fit", {
  skip_on_os("windows")
  x <- simulated(6e4)
  expected <- fogs_fit(x)$alpha
  children <- parallel::mclapply(1:2, function(k) fogs_fit(x)$alpha, mc.cores = 2)
  expect_identical(children, list(expected, expected))
})

test_that("bad settings name the argument, the value and the remedy", {
  x <- simulated(50)
  expect_refused(fogs_fit(x, range = c(0.9, 0.1)), "`range` is reversed: 0.9, 0.1")
  expect_refused(fogs_fit(x, range = c(0, 3)), "`range` must be 2 finite numbers from -0.5 to 2")
  expect_refused(fogs_fit(x, "papr"), "one of \"default\", \"paper\", not \"papr\"")
  expect_refused(fogs_fit(x, rnage = 1), "Unknown argument: \"rnage\"")
  expect_refused(fogs_fit(x, grid = c(3, 4, 5)), "`grid` is given for 3 channels")
  expect_refused(fogs_fit(x, grid = 1e6), "from 2 to 1e\\+05")
  expect_refused(fogs_fit(x, grid = 3:4, commensurate = TRUE), "one `range` and `grid`")
  expect_refused(fogs_fit(x, include_mean = NA), "TRUE or FALSE, not NA")
  expect_refused(fogs_fit(x, alpha = "a"), "`alpha` must be")
  expect_refused(fogs_fit(x[1:4, ], "paper"), "too few rows")
  expect_refused(fogs_fit(x * 1e150), "too large or too small to square")
  expect_refused(fogs_fit(replace(x, 57, Inf)), "infinite at row 7 in channel \"b\"")
  expect_refused(fogs_fit(matrix(0, 400, 1100)), "Too many channels")
  expect_refused(fogs_fit(matrix(0, 400, 50), lags = 50), "Too many regressors")
})
