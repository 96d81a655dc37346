x <- simulated(400, two_channels(cor = matrix(c(1, 0.5, 0.5, 1), 2)))
fit <- one_pass(x, shrink = 5)
edits <- list(
  alpha = c(1.5, 0.7), A = diag(-0.6, 2), sigma = c(3, 1), cor = diag(2), mean = c(4, 0), drift = 1
)

test_that("the likelihood of an edited fit is the density of its errors", {
  for (field in names(edits)) {
    edited <- replace(fit, field, edits[field])
    errors <- residuals(edited)[-1, ]
    covariance <- outer(edited$sigma, edited$sigma) * edited$cor
    squares <- sum(mahalanobis(errors, FALSE, covariance))
    expect_equal(as.vector(logLik(edited)), -(399 * log(det(2 * pi * covariance)) + squares) / 2)
    expect_lt(logLik(edited), logLik(fit))
    expect_identical(glance(edited)$AIC, AIC(summary(edited)$logLik))
  }
  expect_identical(as.vector(logLik(replace(fit, "sigma", 0))), -Inf)
  for (other in list(one_pass(replace(x, 30:40, NA), lags = 2), update(fit, forget = 0.99))) {
    nudged <- replace(other, "alpha", list(other$alpha + 1e-9))
    expect_lt(abs(logLik(nudged) - logLik(other)), 0.2)
  }
  renamed <- fit
  names(renamed$alpha) <- c("p", "q")
  expect_identical(logLik(renamed), logLik(fit))
})

test_that("what describes the data ignores an edit, and what describes the model follows it", {
  seeded <- function(call) function(fit) withr::with_seed(1, call(fit))
  of_data <- lapply(list(
    confint, function(fit) vcov(fit, robust = TRUE), function(fit) profile(fit)$deviance, anova,
    fogs_test_coupling, function(fit) fogs_test_memory(fit, 2), function(fit) coef(update(fit)),
    function(fit) fogs_test_common(fit, 2), function(fit) folti_response(fit, 2, draws = 3)$upper
  ), seeded)
  for (field in names(edits)) {
    edited <- replace(fit, field, edits[field])
    for (call in of_data) expect_identical(call(edited), call(fit))
  }
  edited <- replace(fit, "A", edits["A"])
  model <- do.call(folti, unclass(edited)[model_fields])
  expect_identical(residuals(edited), residuals(model, x))
  expect_identical(predict(edited, 2)$pred, predict(model, 2, x)$pred)
  expect_identical(simulate(edited, seed = 1), simulate(model, seed = 1, steps = 399))
  expect_lt(fogs_test_whiteness(edited)$p.value, 1e-4)
  expect_gt(fogs_test_whiteness(fit)$p.value, 0.01)
  expect_match(printed(summary(edited)), "model was edited.*not white")
})

test_that("an edited fit of a stream has no likelihood", {
  edited <- replace(fogs_fit(update(fogs_stream(), x)), "A", edits["A"])
  expect_refused(logLik(edited), "was edited, and a stream's fit has no rows")
  expect_no_match(printed(summary(edited)), "AIC")
})
