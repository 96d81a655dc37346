inside <- function(...) folti_stability(folti(...))$inside
stable <- function(...) folti_stability(folti(...))$stable

test_that("whole orders follow the VAR's eigenvalue rule", {
  set.seed(1)
  for (case in 1:150) {
    n <- sample(5, 1)
    alpha <- sample(0:2, n, TRUE)
    first <- matrix(rnorm(n^2, sd = 0.4), n) - diag(alpha^2 / 3, n)
    second <- matrix(rnorm(n^2, sd = 0.15), n) + diag(0.5 * (alpha == 2), n)
    companion <- rbind(
      cbind(first + diag(alpha, n), second - diag(alpha == 2, n)), diag(1, n, 2 * n)
    )
    expect_identical(inside(alpha, first, A_lags = second), sum(Mod(eigen(companion)$values) > 1))
  }
})

test_that("one channel has its closed form, however near 1 the root lies", {
  for (alpha in c(1e-4, 0.05, 0.5, 1, 1.5, 1.95)) {
    for (a in c(1e-200, 1e-3, 0.5, 40)) expect_identical(inside(alpha, a), 1L)
    for (a in c(1e-9, 1e-3, 0.999 * 2^alpha)) expect_true(stable(alpha, -a))
    expect_identical(inside(alpha, -1.001 * 2^alpha), 1L)
  }
  expect_equal(folti_stability(folti(0.05, -0.001))$margin, 0.001, tolerance = 1e-6)
  expect_equal(
    folti_stability(folti(0, -0.7))[c("margin", "frequency")], list(margin = 0.3, frequency = 0.5),
    tolerance = 1e-6
  )
  mixed <- folti_stability(folti(c(0.05, 0.5), diag(c(0.1, 0.1))))
  expect_identical(c(mixed$inside, mixed$slow), 2:1)
  expect_match(printed(folti_stability(folti(0.05, 0.1))), "growth takes over 100,000 rows")
  expect_true(stable(-0.4, 0.2))
})

test_that("a common order follows the closed-form region of the eigenvalues", {
  set.seed(2)
  for (case in 1:100) {
    alpha <- runif(1, 0.05, 1.9)
    coupling <- matrix(rnorm(16, sd = 0.4), 4) - diag(0.5, 4)
    values <- eigen(coupling)$values
    angle <- abs(Arg(values))
    within <- angle > alpha * pi / 2 & Mod(values) < (2 * cos((angle - pi) / (2 - alpha)))^alpha
    expect_identical(inside(alpha, coupling), sum(!within))
  }
})

test_that("roots on the circle fail the assumption without counting as inside", {
  singular <- matrix(c(-0.2, 0.2, 0.2, -0.2), 2)
  cases <- list(
    folti(0.3, 0), folti(0, 1), folti(c(0.05, 1.5), singular), folti(1, singular), folti(0, -1),
    folti(2, -0.5), folti(c(0.001, 2), diag(c(-0.1, 0)))
  )
  for (model in cases) {
    expect_identical(
      folti_stability(model)[1:4], list(stable = FALSE, inside = 0L, slow = 0L, margin = 0)
    )
  }
  expect_identical(inside(c(0.3, 0.6), -singular), 1L)
  expect_true(stable(c(0, 0.5), diag(c(0, -0.2))))
})

test_that("units and one-way coupling of any size do not matter", {
  expect_true(stable(c(0.3, 0.7), matrix(c(-0.3, 0, 1e12, -0.2), 2)))
  model <- two_channels()
  units <- c(1e-9, 1e9)
  scaled <- folti(model$alpha, model$A * outer(units, 1 / units), units)
  expect_equal(folti_stability(scaled)$margin, folti_stability(model)$margin)
  expect_match(printed(folti_stability(model)), "^Stable")
  expect_match(printed(folti_stability(folti(0.5, 0.1))), "^Unstable: 1 root")
  expect_match(printed(folti_stability(folti(0.5, 0))), "on the unit circle")
  expect_identical(panels(plot(folti_stability(model))), 2L)
  expect_refused(stable(0.5, matrix(c(1, 1, -1, -1), 2) * 1e9), "cannot be counted")
})

test_that("slightly negative orders beside a channel without a lag of its own can be counted", {
  A <- rbind(c(0.95, -0.07, -0.03), c(-0.008, -0.05, 0), c(-0.016, -0.017, 0))
  # With z = 1 - d, the determinant is real for real d, and changes sign at each real root.
  for (sign in c(1, -1)) {
    A[1, 3] <- -0.03 * sign
    alpha <- c(-0.03, 1.28, 0.3)
    values <- vapply(10^seq(0, -200, by = -0.05), function(d) det(diag(d^alpha) - (1 - d) * A), 0)
    expect_identical(inside(alpha, A), sum(diff(values > 0) != 0))
  }
})
