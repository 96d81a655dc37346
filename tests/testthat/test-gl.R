test_that("the coefficients have their closed form", {
  expect_equal(gl_coef(0.3, 20), (-1)^(0:20) * choose(0.3, 0:20))
  expect_identical(gl_coef(c(a = 1, b = 2), 3), cbind(a = c(1, -1, 0, 0), b = c(1, -2, 1, 0)))
  expect_identical(gl_coef(0.5, 0), 1)
  expect_error(gl_coef(-100, 1e5), "coefficients overflow")
  expect_error(gl_coef(1:4 / 5, 5e8), "Too many values")
})

test_that("the tail's exponentials match the coefficients up to the horizon", {
  for (alpha in c(-0.5, 0.05, 0.5, 1.3, 1.99)) {
    for (horizon in c(50, 2e4)) {
      kernel <- core_short_kernel(alpha, horizon, 1e-9)
      tail <- exp(outer(3:horizon - 3, log(kernel$ratios))) %*% kernel$weights
      psi <- ref_coef(alpha, horizon)
      expect_lt(sum(abs(c(kernel$exact, tail) - psi)) / sum(abs(psi)), 1e-9)
    }
  }
})

test_that("gl_diff is the direct sum, at every length and on every instruction set", {
  on_each_instruction_set(function() {
    set.seed(1)
    for (rows in c(1, 2, 15, 16, 17, 287, 288, 289, 1201)) {
      alpha <- c(-2, -1, 0, 1, 2, -0.5, 0.5, 1 + 1e-9, runif(4, -2, 2))
      x <- matrix(rnorm(rows * 12, 3), rows)
      if (rows < 20) x <- lapply(1:12, function(i) x[, i])
      y <- if (is.list(x)) mapply(gl_diff, x, alpha) else gl_diff(x, alpha)
      x <- matrix(unlist(x), rows)
      for (i in 1:12) expect_near(matrix(y, rows)[, i], ref_diff(x[, i], alpha[i]), 1e-11)
    }
  })
})

test_that("long series keep the full memory, and orders add", {
  set.seed(2)
  x <- rnorm(4e5)
  for (alpha in c(-0.7, 0.02, 0.45)) {
    y <- gl_diff(x, alpha)
    direct <- sum(ref_coef(alpha, length(x) - 1) * rev(x))
    expect_lt(abs(y[length(x)] - direct), 1e-11 * max(abs(y)))
    expect_near(gl_diff(y, 0.3 - alpha), gl_diff(x, 0.3), 1e-9)
  }
})

test_that("late large values do not disturb early small ones", {
  x <- 1.5^(0:400)
  expect_lt(max(abs(gl_diff(x, 0.4) / ref_diff(x, 0.4) - 1)), 1e-12)
})

test_that("gl_diff keeps the class, matches names and ignores the thread count", {
  y <- gl_diff(EuStockMarkets, c(FTSE = 1, DAX = 0, SMI = 0, CAC = 0))
  expect_identical(attributes(y)[names(attributes(EuStockMarkets))], attributes(EuStockMarkets))
  expect_equal(y[-1, "FTSE"], as.vector(diff(EuStockMarkets[, "FTSE"])))
  expect_error(gl_diff(EuStockMarkets, c(FTSE = 1)), "Name each channel once")
  x <- matrix(sin(1:9e4), ncol = 3)
  expect_identical(gl_diff(x, 0.4, threads = 1), gl_diff(x, 0.4, threads = 2))
})

test_that("a missing value stays missing and is bridged for later rows", {
  y <- gl_diff(c(1, 2, NA, NA, 8, 3), 0.4)
  expect_near(y, replace(ref_diff(c(1, 2, 4, 6, 8, 3), 0.4), 3:4, NA), 1e-14)
})

test_that("gl_diff refuses bad input", {
  expect_error(gl_diff(1:5, 2.5), "`alpha` must be one finite number from -2 to 2, not 2.5")
  expect_error(gl_diff(list(1:3, c(1, Inf)), 0.5), "infinite at row 2 of trial 2 in channel 1")
  expect_error(gl_diff(rep(1e308, 9), -1), "overflows in channel 1")
})
