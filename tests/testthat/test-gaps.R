# Channel a drives c. Channel b only resembles a.
relay <- folti(
  c(0.4, 0.4, 0.5), rbind(c(-0.3, 0, 0), c(0, -0.3, 0), c(0.3, 0, -0.3)),
  cor = rbind(c(1, 0.7, 0), c(0.7, 1, 0), c(0, 0, 1))
)
x <- simulated(8000, relay)
scattered <- replace(x, sample(8000, 1600), NA)
blocks <- replace(x, which(rep(1:200, 40) > 120), NA)

test_that("dropping is least squares on the equations with observed regressors", {
  short <- scattered[1:500, ]
  short[1:2, ] <- x[1:2, ]
  for (lags in 1:2) {
    fit <- fogs_fit(short, "paper", alpha = 0.5, ridge = 0, gaps = "drop", lags = lags)
    past <- embed(rbind(matrix(0, lags - 1, 3), short), lags + 1)[, -(1:3)]
    direct <- lm(apply(short[, 2:3], 2, ref_diff, 0.5)[-1, ] ~ 0 + past)
    expect_near(fit$A[2:3, ], t(coef(direct))[, 1:3], 1e-7)
    expect_equal(fit$channels$equations[3], nobs(direct))
    expect_near(fit$cor[2, 3], cov2cor(crossprod(residuals(direct)))[1, 2], 1e-6)
  }
})

test_that("a missing sender's coupling goes to no other channel in any test or interval", {
  for (gappy in list(scattered, blocks)) {
    fit <- fogs_fit(gappy)
    expect_gt(one_pass(gappy)$A["c", "b"], 0.07)
    expect_lt(max(abs(fit$A["c", 1:2] - c(0.3, 0))), 0.04)
    expect_lt(max(abs(update(fit, gaps = "drop")$A["c", 1:2] - c(0.3, 0))), 0.04)
    tests <- fogs_test_coupling(fit)
    expect_identical(with(tests, paste(from, to)[p.adjusted < 0.01]), "a c")
    ends <- confint(fit, c("A[c,a]", "A[c,b]"), 0.99)
    expect_true(all(ends[, 1] < c(0.3, 0) & c(0.3, 0) < ends[, 2]))
  }
})

test_that("long gaps do not make white residuals look correlated", {
  p <- vapply(1:30, function(seed) {
    values <- simulated(1500, seed = seed)
    values[rep(1:150, 10) > 60, ] <- NA
    fogs_test_whiteness(fogs_fit(values))$p.value
  }, 0)
  expect_gt(median(p), 0.25)
  expect_lt(median(p), 0.75)
})

test_that("a summary says so where a one-pass fit holds values", {
  apart <- x[1:400, ]
  apart[1:200, 1] <- apart[201:400, 2] <- NA
  stream <- update(fogs_stream(refine = FALSE), scattered)
  for (fit in list(one_pass(apart), one_pass(stream))) {
    expect_match(printed(summary(fit)), "last known value for a missing one")
  }
  expect_refused(fogs_fit(apart, gaps = "drop"), "too few rows.*gaps = \"hold\"")
  expect_refused(one_pass(stream, gaps = "drop"), "do not allow this \"gaps\"")
})

test_that("scattered gaps do not smooth a rough channel's memory away", {
  rough <- simulated(3e4, folti(0.4, -0.3))
  holes <- replace(rough, sample(3e4, 6e3), NA)
  expect_lt(abs(fogs_fit(holes)$alpha - fogs_fit(rough)$alpha), 0.06)
})

test_that("a refinement that goes astray on exact relations is dropped, also with gaps", {
  for (seed in 1:6) {
    levels <- apply(simulated(91, folti(c(1, 0.9, 0.5), diag(-0.02, 3)), seed), 2, cumsum)
    steps <- diff(levels)
    x <- cbind(levels[-(1:2), 1:2], steps[-1, ], steps[-90, c(1, 3)])
    x[c(40, 41, 300)] <- NA
    squares <- function(fit) colMeans(residuals(fit)[-(1:50), ]^2) / apply(x, 2, var, na.rm = TRUE)
    fit <- suppressWarnings(fogs_fit(unname(x), prior = FALSE))
    expect_true(all(squares(fit) < 4 * squares(one_pass(unname(x), prior = FALSE)) + 1e-6))
  }
})
