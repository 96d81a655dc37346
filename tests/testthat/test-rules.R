# The default's rules, against their plain versions on the rows themselves.

test_that("each start-up term enters where it gains its charge", {
  seen <- character()
  for (seed in 1:12) {
    set.seed(seed)
    innov <- matrix(rnorm(158), 79)
    if (seed %% 3 == 0) innov[1, ] <- -8
    x <- folti_simulate(two_channels(drift = c(8, -8) * (seed %% 2)), 79, innov = innov)
    fit <- fogs_fit(x, alpha = c(0.3, 0.7), shrink = 0)
    for (i in 1:2) {
      plain <- ref_terms(x, i, fit$alpha[[i]])
      terms <- c(fit$channels$first_dropped[i], fit$channels$start_up[i])
      expect_identical(terms, c(plain$first, plain$shifted))
      expect_near(c(fit$A[i, ], fit$mean[i]), c(plain$A, plain$mean), 1e-6)
      seen <- union(seen, toString(terms))
    }
  }
  expect_length(seen, 4)
})

test_that("the order minimises the deviance with the prior on A[i, i]", {
  grid <- seq(0, 2, length.out = 21)
  moved <- 0
  for (seed in 1:5) {
    x <- simulated(50, seed = seed)
    fit <- fogs_fit(x, grid = 21, shrink = 0)
    for (i in 1:2) {
      deviance <- vapply(grid, ref_posterior, 0, x = x, i = i)
      expect_equal(fit$alpha[[i]], grid[which.min(deviance)])
      rival <- match(round(fit$channels$rival[i], 6), round(grid, 6))
      expect_equal(
        fit$channels$rival_deviance[i], (deviance[rival] - min(deviance)) * 49 / 46,
        tolerance = 1e-5
      )
    }
    moved <- moved + sum(fit$alpha != fogs_fit(x, grid = 21, shrink = 0, prior = FALSE)$alpha)
  }
  expect_gt(moved, 0)
})

test_that("the shrinkage has the best marginal likelihood that held-out rows allow", {
  amounts <- vapply(1:12, function(seed) {
    set.seed(seed)
    coupling <- matrix(rnorm(16, sd = c(0, 0.05, 0.15, 0.25)[1 + seed %% 4]), 4)
    diag(coupling) <- -0.4
    x <- simulated(100, folti(rep(0.4, 4), coupling), seed)
    # Coupling that ends where the held-out rows begin.
    if (seed > 8) x[61:100, ] <- simulated(40, folti(rep(0.4, 4), diag(-0.4, 4)), seed)
    c(fogs_fit(x, alpha = 0.4, sparse = FALSE)$shrink, ref_amount(x, 0.4))
  }, numeric(2))
  expect_identical(amounts[1, ], amounts[2, ])
  expect_gte(length(unique(amounts[1, ])), 3)
})

test_that("the shrinkage goes by equations, not rows", {
  set.seed(1)
  model <- coupled_model(8)
  for (seed in 1:4) {
    x <- simulated(160, model, seed)
    # One gap of any length costs the same equations, wherever it lies among them.
    for (before in c(30, 130)) {
      fits <- lapply(c(300, if (before == 30) 8000 else 1500), function(missing) {
        one_pass(rbind(x[1:before, ], matrix(NA, missing, 8), x[-(1:before), ]), alpha = 1)
      })
      expect_gt(fits[[1]]$shrink, 0)
      expect_identical(fits[[2]]$shrink, fits[[1]]$shrink)
    }
  }
  # Two thirds of these rows come before the first equation of their trial.
  trials <- lapply(1:300, function(k) matrix(rnorm(6), 3))
  expect_gt(one_pass(trials, offsets = FALSE)$shrink, 0)
})

test_that("the chosen lags have the least BIC, given the noise's correlation", {
  chosen <- vapply(1:16, function(seed) {
    x <- simulated(300, two_channels(A_lags = diag(c(0.18, 0))), seed)
    x[31:300, 2] <- NA
    # Zeros before the start, and gaps only at the end, give all lags the same equations.
    fit_with <- function(lags) fogs_fit(x, "paper", lags = lags, max_lags = 3, lag_type = "own")
    criteria <- vapply(1:3, function(lags) {
      fit <- fit_with(lags)
      BIC(fit) - mean(fit$channels$equations) * log(det(fit$cor))
    }, 0)
    c(fit_with("auto")$lags, which.min(criteria))
  }, numeric(2))
  expect_identical(chosen[1, ], chosen[2, ])
  expect_gt(length(unique(chosen[1, ])), 1)
})

test_that("without shrinkage, the effective parameters are the coefficients and the order", {
  x <- simulated(300, coupled_model(3))
  for (type in c("all", "own")) {
    for (shrink in c(0, Inf)) {
      fit <- one_pass(x, lags = 3, lag_type = type, shrink = shrink, xreg = rnorm(300))
      count <- core_coefficient_count(fit$cache$moments, 3, shrink == 0)
      expect_identical(colSums(free_coefficients(fit)) + 1, rep(count, 3))
      with(fit$channels, expect_equal(parameters, count + 1 + start_up + first_dropped))
    }
  }
})
