x <- simulated(400)

test_that("FO-BS bisects the truncated loss", {
  regression <- function(i, alpha, memory) {
    y <- stats::filter(c(numeric(memory), x[, i]), ref_coef(alpha, memory), sides = 1)
    lm.fit(x[-400, ], y[memory + 2:400])
  }
  for (memory in c(5, 40)) {
    fit <- fobs_fit(x, memory = memory)
    for (i in 1:2) {
      ends <- c(0.05, 0.95)
      while (diff(ends) >= 0.01) {
        loss <- vapply(ends, function(alpha) sum(regression(i, alpha, memory)$residuals^2), 0)
        ends[which.max(loss)] <- mean(ends)
      }
      expect_equal(fit$alpha[[i]], mean(ends))
      expect_near(fit$A[i, ], regression(i, mean(ends), memory)$coefficients, 1e-6)
    }
  }
})

test_that("the free lifted system is a long VAR", {
  fit <- fobs_fit(x, memory = 4, lifted = "free")
  direct <- lm.fit(embed(rbind(matrix(0, 3, 2), x[-400, ]), 4), x[-1, ])
  expect_near(fit$A + diag(fit$alpha), t(direct$coefficients[1:2, ]), 1e-6)
})

test_that("FO-WT is half the slope of the Haar variances", {
  order_of <- function(v, levels) {
    v <- residuals(lm(v ~ seq_along(v)))
    details <- list()
    while (length(v) > 1) {
      pairs <- matrix(v[seq_len(length(v) %/% 2 * 2)], 2)
      details <- c(details, list((pairs[1, ] - pairs[2, ]) / sqrt(2)))
      v <- colSums(pairs) / sqrt(2)
    }
    variances <- log2(vapply(details[levels], var, 0))
    coef(lm(variances ~ levels, weights = lengths(details[levels])))[[2]] / 2
  }
  wide <- c(-0.5, 2)
  expect_equal(fowt_fit(x, wide)$alpha, apply(x, 2, order_of, 2:6))
  expect_equal(fowt_fit(x, wide, min_level = 1, max_level = 3)$alpha, apply(x, 2, order_of, 1:3))
  for (rows in c(8, 15, 16, 31, 32)) {
    levels <- if (rows < 16) 1:2 else 2:3
    orders <- apply(x[1:rows, ], 2, order_of, levels)
    expect_equal(fowt_fit(x[1:rows, ], wide)$alpha, pmin(pmax(orders, -0.5), 2))
  }
  expect_refused(fowt_fit(x[1:20, ], min_level = 3), "too few rows for two wavelet levels")
  expect_equal(fowt_fit(x * 1e-13, wide)$alpha, fowt_fit(x, wide)$alpha)
  # All details of a step between two blocks are equal, so only the floor is left of their variance.
  expect_equal(fowt_fit(rep(c(7.3, 0.001), c(64, 41)), wide)$alpha, 0)
  fit <- fowt_fit(simulated(2e4, folti(c(0.3, 0.99), diag(0, 2))), c(0.05, 0.8))
  expect_near(fit$alpha, c(0.3, 0.8), 0.05)
})

test_that("baselines have the methods of a fit, and refuse what means nothing to them", {
  for (fit in list(fobs_fit(x), fowt_fit(x))) {
    expect_match(printed(summary(fit)), "^FO-(BS|WT) fit of 2 channels")
    expect_near(fitted(fit), ref_fitted(fit, x), 1e-10)
    expect_s3_class(update(fit, ridge = 1), class(fit), exact = TRUE)
  }
  expect_refused(fobs_fit(x, grid = 5), "no setting \"grid\"")
  expect_refused(fowt_fit(x[1:7, ]), "too few rows for two wavelet levels")
})

test_that("every setting changes a baseline's fit or is refused, by any route", {
  ringing <- simulated(400, two_channels(A_lags = diag(-0.5, 2)))
  gappy <- replace(ringing, c(30, 31, 150, 460, 700), NA)
  trials <- list(gappy[1:200, ], gappy[201:400, ] + 5)
  start <- list(trials, include_mean = TRUE, prior = FALSE, xreg = sin(1:200))
  changes <- list(
    preset = "default", range = c(0.6, 0.9), grid = 7, include_mean = FALSE, shrink = 30,
    ridge = 50, alpha = c(0.1, NA), commensurate = TRUE, lags = 3, input_lag = 3, estimate = "mean",
    prior = TRUE, forget = 0.97, gaps = "drop", offsets = FALSE, lag_type = "own", max_lags = 1
  )
  outcome <- function(value) tryCatch(coef(value), fogs_error_argument = conditionMessage)
  baselines <- list(
    list(fobs_fit, list(), c("grid", "estimate")),
    list(fowt_fit, list(), c("grid", "commensurate", "estimate", "prior")),
    list(
      fobs_fit, list(lifted = "free", memory = 3),
      c("grid", "lags", "estimate", "lag_type", "max_lags")
    )
  )
  for (baseline in baselines) {
    for (name in names(changes)) {
      refused <- name %in% baseline[[3]]
      given <- c(start, baseline[[2]])
      if (!refused && name == "lag_type") given$lags <- 2
      if (!refused && name == "max_lags") given$lags <- "auto"
      fit <- do.call(baseline[[1]], given)
      fresh <- outcome(do.call(baseline[[1]], replace(given, name, changes[name])))
      expect_identical(outcome(do.call(update, c(list(fit), changes[name]))), fresh)
      if (refused) expect_match(fresh, paste0("no setting \"", name))
      if (!refused) expect_true(is.double(fresh) && !identical(fresh, coef(fit)), label = name)
    }
  }
  expect_identical(coef(update(fobs_fit(x), memory = 5)), coef(fobs_fit(x, memory = 5)))
  expect_refused(fogs_windows(x, 200, method = "wt", prior = TRUE), "no setting \"prior\"")
})
