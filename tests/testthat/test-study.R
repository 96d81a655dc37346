test_that("random models have the orders and eigenvalues asked for", {
  set.seed(1)
  model <- folti_random(6, c(0.2, 0.3), sigma = 2)
  expect_true(all(model$alpha > 0.2 & model$alpha < 0.3 & abs(eigen(model$A)$values + 0.25) < 0.25))
  expect_true(folti_stability(model)$stable)
  literal <- replicate(200, folti_stability(folti_random(2, stable = FALSE))$stable)
  expect_lt(abs(mean(literal) - 0.25), 0.1)
  expect_true(folti_stability(folti_random(2, c(1, 1.5), c(-3, 0)))$stable)
  expect_refused(folti_random(2, eigenvalues = c(0.1, 0.5)), "No stable system")
})

test_that("a nonsymmetric draw has real eigenvalues and well conditioned eigenvectors", {
  set.seed(1)
  for (n in c(1, 2, 20)) {
    A <- folti_random(n, eigenvalues = c(0.1, 0.2), stable = FALSE, symmetric = FALSE)$A
    expect_true(all(abs(eigen(A)$values - 0.15) < 0.05))
    expect_identical(isSymmetric(A), n == 1)
    expect_lt(norm(A, "2"), 20 * 0.2)
  }
  # The eigenvectors' cosine is at most (k^2 - 1) / (k^2 + 1), for the condition number k.
  cosines <- replicate(300, {
    abs(crossprod(eigen(folti_random(2, stable = FALSE, symmetric = FALSE)$A)$vectors)[1, 2])
  })
  expect_lt(max(cosines), 399 / 401)
  expect_gt(max(cosines), 0.98)
  stable <- replicate(20, folti_stability(folti_random(3, symmetric = FALSE))$stable)
  expect_true(all(stable))
  expect_refused(folti_random(31, symmetric = FALSE), "at most 30 channels, not 31")
})

test_that("a study measures each method's errors", {
  set.seed(2)
  guess <- function(x) folti(0.5, diag(0, 2))
  study <- fogs_study(
    two_channels(), c(100, 8000), c(1, 2), trials = 5, methods = list(fit = fogs_fit, guess)
  )
  means <- summary(study)
  expect_equal(means$mean[means$method == "method2"], rep(0.04, 4))
  expect_equal(study$A_norm[2], norm(two_channels()$A, "2"))
  errors <- tapply(study$A_mse, list(study$method, study$steps), mean)["fit", ]
  expect_lt(errors[[2]], errors[[1]] / 3)
  expect_identical(panels(plot(study, "A_mse", "sigma")), 1L)
  expect_identical(summary(fogs_study(folti(0.5, 3), 2000, trials = 2))$failed, 2)
  expect_refused(fogs_study(two_channels(), 50, methods = nrow), "must return a fit")
})
