x <- simulated(300)
fit <- fogs_fit(x)

test_that("methods take the standard arguments of their generics", {
  expect_identical(coef(fit, complete = FALSE), coef(fit))
  expect_identical(vcov(fit, complete = FALSE), vcov(fit))
  expect_identical(logLik(fit, REML = FALSE), logLik(fit))
  expect_refused(logLik(fit, REML = TRUE), "no restricted likelihood")
  longer <- update(fit, lags = 2)
  expect_identical(anova(fit, longer, test = "Chisq"), anova(fit, longer))
  expect_refused(anova(fit, longer, test = "F"), "`test` must be one of \"Chisq\", \"LRT\"")
  expect_identical(residuals(fit, type = "pearson"), residuals(fit))
  expect_refused(residuals(fit, type = "partial"), "`type` must be one of")
  expect_identical(predict(fit, se.fit = TRUE, type = "response"), predict(fit))
  expect_equal(AIC(fit, k = log(nobs(fit, use.fallback = TRUE))), BIC(fit))
  one <- profile(fit, which = "b")
  expect_identical(one$deviance, profile(fit)$deviance[, "b", drop = FALSE])
  expect_match(printed(one), "interval( except)? b [-0-9. to]+(\\(|$)")
  expect_identical(rownames(as.data.frame(predict(fit), c("p", "q"))), c("p", "q"))
  expect_identical(rownames(as.data.frame(fogs_windows(x, 150), c("p", "q"))), c("p", "q"))
})

test_that("confint() takes groups and names together", {
  expect_identical(confint(fit, c("A[a,b]", "alpha")), confint(fit)[c(5, 1, 2), ])
  expect_refused(confint(fit, c("alpha", "A[a,z]")), "not \"A\\[a,z\\]\"")
})

test_that("every count of observations is that of the likelihood", {
  gappy <- replace(x, c(20, 400), NA)
  fits <- list(
    update(fit, lags = 3), fogs_fit(gappy, lags = "auto"), fogs_fit(list(x, gappy)),
    update(fit, forget = 0.99), fogs_fit(update(fogs_stream(lags = 2), gappy))
  )
  for (other in fits) {
    expect_identical(c(nobs(other), glance(other)$nobs), rep(nobs(logLik(other)), 2))
  }
  expect_identical(c(nobs(fits[[1]]), fits[[1]]$nobs), c(299, 297))
})

test_that("update() takes other data and inputs", {
  u <- cbind(u = sin(1:300))
  table <- data.frame(date = as.Date("2020-01-01") + 299:0, x)[-100, ]
  driven <- update(fogs_fit(table, lags = 2), xreg = u[-100, ])
  expect_identical(coef(driven), coef(fogs_fit(table, lags = 2, xreg = u[-100, ])))
  expect_identical(coef(update(driven, xreg = NULL)), coef(fogs_fit(table, lags = 2)))
  expect_identical(coef(update(driven, x = x, xreg = u)), coef(fogs_fit(x, lags = 2, xreg = u)))
  expect_refused(update(driven, x = x), "Give their values in `xreg`")
  stream <- update(fogs_stream(), x)
  expect_identical(coef(update(fit, x = stream, shrink = 0)), coef(fogs_fit(stream, shrink = 0)))
  expect_refused(update(fogs_fit(stream), xreg = u), "takes its `xreg` in update")
  expect_refused(update(fobs_fit(x), x = stream), "baseline cannot fit a stream")
})
