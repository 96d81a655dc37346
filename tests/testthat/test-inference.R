x <- simulated(400)

test_that("with known orders, intervals, covariances, tests and the likelihood are lm()'s", {
  fit <- fogs_fit(x, "paper", alpha = 0.4, ridge = 0)
  y <- gl_diff(x, 0.4)[-1, ]
  past <- x[-400, ]
  both <- lm(y ~ 0 + past)
  in_coef_order <- c(1, 3, 2, 4)
  expect_near(confint(fit, "A", 0.9), confint(both, level = 0.9)[in_coef_order, ], 1e-7)
  expect_near(vcov(fit)[3:6, 3:6], vcov(both)[in_coef_order, in_coef_order], 1e-7)
  expect_identical(unname(confint(fit, "alpha")), matrix(0.4, 2, 2))
  first <- lm(y[, 1] ~ 0 + past)
  tests <- fogs_test_coupling(fit)
  expect_equal(tests$p.value[tests$to == "a"], coef(summary(first))[2, 4], tolerance = 1e-6)
  expect_equal(tests$p.adjusted, p.adjust(tests$p.value, "BH"))
  expected <- -399 / 2 * (log(det(2 * pi * crossprod(residuals(both)) / 399)) + 2)
  expect_equal(BIC(fit), -2 * expected + 7 * log(399), tolerance = 1e-8)

  weights <- solve(crossprod(past), t(past))
  squares <- residuals(first)^2 / (1 - hatvalues(first))
  expect_near(diag(vcov(fit, robust = TRUE))[c(3, 5)], weights^2 %*% squares, 1e-3)

  lagged <- embed(rbind(0, past), 2)
  block <- anova(lm(y[, 1] ~ 0 + lagged[, c(1, 3)]), lm(y[, 1] ~ 0 + lagged))
  tests <- fogs_test_coupling(update(fit, lags = 2))
  expect_equal(tests$statistic[tests$to == "a"], block$F[2], tolerance = 1e-6)
})

test_that("interval ends lie where the profiled loss crosses the F test's level", {
  x <- simulated(400, folti(c(0.3, 1.2), matrix(c(-0.3, 0.1, 0.15, -0.2), 2)))
  fit <- fogs_fit(x, "paper", ridge = 0, grid = NULL, range = c(0.3, 1.5))
  level <- fit$channels$rss[2] * (1 + qf(0.95, 1, 396) / 396)
  for (end in confint(fit, "alpha[b]")) expect_equal(
    ref_row(x, 2, end, 0)$loss, level, tolerance = 1e-6
  )
  differences <- sapply(seq(0.3, 1.5, 0.005), function(alpha) gl_diff(x[, 2], alpha)[-1])
  for (end in confint(fit, "A[b,b]")) {
    loss <- colSums(lm.fit(x[-400, 1, drop = FALSE], differences - end * x[-400, 2])$residuals^2)
    expect_equal(min(loss), level, tolerance = 2e-4)
  }
})

test_that("a set in two pieces is shown, and its hull is the interval", {
  fit <- fogs_fit(simulated(2000, folti(0, 0.5)))
  sets <- profile(fit)$sets
  expect_identical(nrow(sets), 2L)
  expect_equal(as.vector(confint(fit, "alpha")), c(sets$lower[1], sets$upper[2]))
  expect_gt(diff(as.vector(confint(fit, "A"))), 1)
  expect_match(printed(summary(fit)), "95% interval except .*weak: weakly identified")
  ends <- sprintf("%.3f", c(sets$lower[1], sets$upper[2], sets$upper[1], sets$lower[2]))
  expect_match(printed(profile(fit)), do.call(sprintf, c("%s to %s %s to %s", as.list(ends))))
  bars <- model_panels(fit, "orders")[[1]]$curves[[2]]$points
  expect_equal(bars$x[!is.na(bars$y)], c(rbind(sets$lower, sets$upper)))
  expect_identical(panels(plot(profile(fit))), 1L)
})

test_that("the covariance matches the scatter of estimates", {
  model <- folti(
    c(0.8, 0.9), matrix(c(-0.15, 0.05, 0, -0.1), 2), cor = matrix(c(1, 0.7, 0.7, 1), 2)
  )
  fit <- one_pass(simulated(5000, model))
  set.seed(1)
  bootstrap <- fogs_bootstrap(fit, 400)
  scatter <- cov(bootstrap$replicates)
  expect_lt(max(abs(log(diag(vcov(fit)) / diag(scatter)))), 0.3)
  expect_lt(max(abs(cov2cor(vcov(fit)) - cov2cor(scatter))), 0.2)
  expect_equal(tidy(fit)$std.error, unname(sqrt(diag(vcov(fit)))))
  expect_match(printed(bootstrap), "400 replicates.*A\\[b,a\\]")
  expect_near(confint(bootstrap, "alpha[a]"), confint(fit, 1), 0.02)
})

test_that("robust intervals widen where large values bring large noise", {
  set.seed(2)
  noise <- matrix(rnorm(8000), 4000) * rep(c(1, 1, 1, 6), each = 250)
  fit <- one_pass(folti_simulate(folti(0.8, diag(-0.2, 2)), innov = noise))
  widths <- function(...) apply(confint(fit, ...), 1, diff)
  expect_true(all(widths(robust = TRUE) > 1.4 * widths()))
})

test_that("a common order has one interval, narrower than each channel's own", {
  fit <- one_pass(simulated(3000, folti(0.8, diag(-0.15, 4))), commensurate = TRUE)
  ends <- confint(fit, "alpha")
  expect_identical(nrow(unique(ends)), 1L)
  own <- apply(confint(update(fit, commensurate = FALSE), "alpha"), 1, diff)
  expect_equal(diff(ends[1, ]), mean(own) / 2, tolerance = 0.2, ignore_attr = TRUE)
  expect_equal(cov2cor(vcov(fit))[1, 2], 1)
})

test_that("the tests find what is there, and not what is absent", {
  set.seed(3)
  long <- fogs_fit(simulated(3000, folti(c(0.4, 0.9), matrix(c(-0.02, 0.1, 0, -0.2), 2))))
  expect_identical(fogs_test_memory(long, 19)$p.value, 1 / 20)
  expect_identical(fogs_test_common(long, 19)$p.value, 1 / 20)
  expect_identical(fogs_test_coupling(long)$p.adjusted < 0.05, c(TRUE, FALSE))
  expect_identical(unlist(fogs_test_coupling(long)[1, 1:2]), c(from = "a", to = "b"))
  expect_gt(fogs_test_whiteness(long)$p.value, 0.01)
  expect_lt(anova(long)[2, "Pr(>Chisq)"], 1e-6)
  expect_gt(anova(long, update(long, lags = 3))[2, "Pr(>Chisq)"], 0.01)
  short <- fogs_fit(simulated(1000, folti(0, diag(0.4, 2))))
  expect_gt(fogs_test_memory(short, 19)$p.value, 0.05)
  expect_gt(
    fogs_test_common(fogs_fit(simulated(1000, folti(0.6, diag(-0.1, 2)))), 19)$p.value, 0.05
  )
  ringing <- one_pass(simulated(1000, folti(0.3, -0.1, A_lags = c(0, -0.5))))
  expect_match(printed(summary(ringing)), "not white.*lags")
  expect_lt(AIC(update(ringing, lags = 3)), AIC(ringing) - 100)
})

test_that("for one channel the whiteness test is near Ljung and Box's", {
  fit <- fogs_fit(x[, 1], "paper")
  expected <- Box.test(residuals(fit)[-1], 11, "Ljung-Box", fitdf = 2)
  expect_equal(fogs_test_whiteness(fit)[1:3], expected[1:3], tolerance = 0.02, ignore_attr = TRUE)
})

test_that("differences in AIC do not depend on units", {
  change <- function(x) AIC(fogs_fit(x, lags = 4, shrink = 0)) - AIC(fogs_fit(x, shrink = 0))
  expect_equal(change(x * 1e6), change(x), tolerance = 1e-6)
})

test_that("awkward fits still have their inference", {
  set.seed(4)
  u <- cbind(u = rnorm(400))
  awkward <- list(
    fogs_fit(cbind(x, flat = 1, copy = x[, 1])), fogs_fit(simulated(30, coupled_model(25))),
    fogs_fit(replace(x, c(1, 50:55, 600), NA), xreg = u, lags = 2, lag_type = "own"),
    fogs_fit(list(x[1:150, ], x[151:400, ]), shrink = Inf), fogs_fit(x, forget = 0.99),
    fogs_fit(x[, 1]), fogs_fit(rep(1, 20))
  )
  for (fit in awkward) {
    table <- tidy(fit, conf.int = TRUE, robust = TRUE)
    expect_true(all(is.finite(table$std.error) & table$conf.low <= table$conf.high))
    expect_true(
      all(is.finite(c(vcov(fit), glance(fit)$AIC, folti_response(fit, 3, draws = 5)$upper)))
    )
    expect_match(printed(summary(fit)), "Log-likelihood")
    expect_true(all(is.finite(fogs_bootstrap(fit, 2)$replicates)))
    expect_equal(augment(fit)$.resid, unlist(residuals(fit)), ignore_attr = TRUE)
  }
})

test_that("impossible requests are refused", {
  fit <- fogs_fit(x)
  expect_refused(confint(fit, "B"), "`parm` must be among \"alpha\", \"A\"")
  expect_refused(confint(fit, level = 95), "`level` must be")
  expect_refused(anova(fit, fogs_fit(x + 1)), "same data")
  expect_refused(fogs_test_common(fogs_fit(x[, 1])), "fewer than two estimated orders")
  expect_refused(fogs_test_memory(two_channels()), "must be a fit from fogs_fit")
  expect_refused(fogs_bootstrap(fit, 2, class), "must return numbers")
  expect_refused(
    fogs_bootstrap(fit, 2, function(f) numeric(1 + identical(f$A, fit$A))), "for every replicate"
  )
  fit$A[] <- 50
  expect_refused(fogs_bootstrap(fit, 2), "Every simulation overflowed")
})

test_that("missing values favour no model in a comparison", {
  gappy <- replace(x, c(30, 100, 170, 450, 520, 700), NA)
  fit <- fogs_fit(gappy, shrink = 0)
  longer <- update(fit, lags = 3)
  expect_gt(anova(fit, longer)[2, "Pr(>Chisq)"], 0.05)
  expect_gt(BIC(longer), BIC(fit))
  tenfold <- lapply(c(1, 3), function(lags) fogs_fit(10 * gappy, shrink = 0, lags = lags))
  expect_equal(do.call(anova, tenfold)$Chisq, anova(fit, longer)$Chisq, tolerance = 1e-6)
  expect_equal(AIC(tenfold[[2]]) - AIC(tenfold[[1]]), AIC(longer) - AIC(fit), tolerance = 1e-6)
  expect_refused(anova(fit, fogs_fit(gappy, xreg = replace(sin(1:400), 9, NA))), "same equations")
})

test_that("a bootstrap keeps the terms that the fit chose", {
  set.seed(1)
  fit <- fogs_fit(LakeHuron, lags = "auto")
  expect_identical(dim(fogs_bootstrap(fit, 60)$replicates), c(60L, length(coef(fit))))
  terms <- fogs_bootstrap(fit, 60, function(fit) c(fit$lags, fit$nobs))$replicates
  expect_identical(unique(terms), cbind(fit$lags, fit$nobs))
})
