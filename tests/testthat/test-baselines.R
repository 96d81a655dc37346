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
  expect_refused(fowt_fit(x[1:20, ]), "too few rows for two wavelet levels")
})
