# Long plain rows, rows with weights or gaps, and short records take different routes to the same
# moments.

test_that("long records equal least squares, for few and many channels, lags and inputs", {
  set.seed(1)
  for (n in c(2, 9, 27)) {
    x <- simulated(2500 + n, coupled_model(n))
    u <- matrix(rnorm(nrow(x)))
    on_each_instruction_set(function() {
      expect_least_squares(fogs_fit(x, "paper", ridge = 0), x)
      expect_least_squares(fogs_fit(x, "paper", ridge = 0, lags = 2, xreg = u), x, u, 2)
    })
  }
})

test_that("long records give the correlation of their residuals, without forming them", {
  set.seed(5)
  model <- coupled_model(3, cor = 0.5 + diag(0.5, 3))
  x <- 2 + simulated(12000, model)
  u <- matrix(rnorm(2 * nrow(x)), ncol = 2)
  fits <- list(
    fogs_fit(x, "paper"), fogs_fit(x, "paper", lags = 8, xreg = u, input_lag = 3),
    fogs_fit(x, "paper", lags = 3, lag_type = "own"),
    fogs_fit(list(x[1:5000, ], x[5001:5300, ], x[5301:12000, ]), "paper", range = c(-0.5, 2))
  )
  for (fit in fits) {
    errors <- residuals(fit)
    if (is.list(errors)) errors <- do.call(rbind, errors)
    expect_near(fit$cor, cov2cor(crossprod(na.omit(errors))), 1e-7)
    expect_near(fit$channels$rss, colSums(na.omit(errors)^2), 1e-7)
    expect_identical(fit$cor, update(fit, threads = 1)$cor)
  }
})

test_that("an outlier in the last row costs no digits, and makes no channel seem dependent", {
  x <- simulated(3000, coupled_model(3))
  x[nrow(x), 3] <- 1e7
  fit <- fogs_fit(x, "paper", ridge = 0)
  expect_least_squares(fit, x)
  expect_false(any(fit$channels$dependent))
})

test_that("each channel loses its own equations, wherever the gaps lie", {
  set.seed(2)
  for (n in c(3, 30)) {
    x <- simulated(3600, coupled_model(n))
    later <- which(row(x) > 1)
    holes <- list(
      scattered = sample(later, length(x) / 30), early = 200:230, last = 3600,
      most = setdiff(2:3600, 1000:1400)
    )
    for (where in holes) {
      gappy <- replace(x, where, NA)
      expect_least_squares(fogs_fit(gappy, "paper", ridge = 0), gappy)
    }
  }
})

test_that("an outlier in a lost equation costs the channel no digits", {
  x <- simulated(2000, coupled_model(3))
  x[500, 2] <- 1e9
  x[501, 1] <- NA
  fit <- fogs_fit(x, "paper", ridge = 0)
  used <- setdiff(2:2000, 501:502)
  direct <- lm.fit(x[used - 1, ], gl_diff(x[, 1], fit$alpha[1])[used])
  expect_near(fit$A[1, ], direct$coefficients, 1e-7)
})

test_that("with a mean, trials and gaps, the routes agree with each other and for any threads", {
  set.seed(3)
  for (n in c(1, 3, 12)) {
    model <- coupled_model(n)
    trials <- lapply(1:3, function(k) 5 + simulated(c(7000, 300, 2400)[k], model, k, x0 = 9))
    trials[[3]][100, 1] <- NA
    for (x in list(trials[[1]], trials)) {
      fit_with <- function(...) one_pass(x, shrink = 0, offsets = FALSE, ...)
      fit <- fit_with(threads = 1)
      # Any weights, however near 1, take the route through the kernels' columns.
      expect_same_fit(fit, fit_with(forget = 1 - 1e-15), 1e-6)
      expect_identical(bare_model(fit), bare_model(fit_with(threads = 3)))
    }
  }
})

test_that("a ridge on many regressors equals its normal equations, with gaps and copies", {
  set.seed(4)
  x <- simulated(400, coupled_model(60))
  x[, 60] <- x[, 59]
  x[200, 1] <- NA
  fit <- fogs_fit(x, "paper", ridge = 3)
  past <- replace(x, 200, x[199, 1])[-400, ]
  y <- gl_diff(x, fit$alpha)[-1, ]
  for (i in 1:2) {
    used <- if (i == 1) -(199:200) else 1:399
    direct <- solve(crossprod(past[used, ]) + diag(3, 60), crossprod(past[used, ], y[used, i]))
    expect_near(fit$A[i, ], direct, 1e-7)
  }
})
