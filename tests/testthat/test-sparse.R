between <- function(A) A[row(A) != col(A)]

one_coupling <- function(n = 8, size = 0.2) {
  folti(seq(0.3, 0.8, length.out = n), replace(diag(-0.2, n), 2, size))
}

test_that("one coupling among many is found at its size, and the rest are dropped", {
  fits <- lapply(1:6, function(seed) fogs_fit(simulated(1000, one_coupling(), seed)))
  expect_equal(mean(vapply(fits, function(fit) fit$A[2, 1], 0)), 0.2, tolerance = 0.15)
  fit <- fits[[1]]
  expect_equal(which(fit$probability > 0.5), 2)
  expect_gt(mean(between(fit$A) == 0), 0.9)
  expect_equal(folti_edges(fit)[c("from", "to")], data.frame(from = "a", to = "b"))
  expect_equal(fogs_test_coupling(fit)$probability[1], fit$probability[2, 1])
  expect_match(printed(fit), "probably real: 1 of 56")
  table <- tidy(fit, conf.int = TRUE)
  expect_equal(table$probability[table$term == "A[b,a]"], fit$probability[2, 1])
  expect_true(all(table$conf.low <= table$estimate & table$estimate <= table$conf.high))
  expect_null(update(fit, sparse = FALSE)$probability)
  expect_true(all(update(fit, shrink = 100)$A != 0))
})

test_that("the selection does not depend on the channels' units, sequence or threads", {
  x <- simulated(400, one_coupling(5, 0.3))
  fit <- fogs_fit(x, threads = 1)
  units <- 10^(-2:2)
  other <- fogs_fit(sweep(x, 2, units, "*")[, 5:1] + 3, threads = 2)
  expect_equal(other$probability[5:1, 5:1], fit$probability, tolerance = 1e-3)
  expect_equal(other$A[5:1, 5:1] / outer(units, units, "/"), fit$A, tolerance = 1e-3)
})

test_that("a sure coupling is that of least squares on its sender alone", {
  x <- simulated(4000, one_coupling(4, 0.3))
  alpha <- one_coupling(4)$alpha
  fit <- fogs_fit(x, alpha = alpha, include_mean = FALSE, refine = FALSE, sparse = TRUE)
  plain <- lm.fit(x[-4000, 1:2], gl_diff(x, alpha)[-1, 2])$coefficients
  expect_equal(fit$A[2, ], c(plain, c = 0, d = 0), tolerance = 0.01)
})

test_that("dense weak coupling keeps its ridge, and more channels than rows work", {
  set.seed(1)
  dense <- folti(0.4, matrix(rnorm(100, sd = 0.05), 10) - diag(0.4, 10))
  x <- simulated(500, dense)
  error <- function(model, x, ...) sum(between(fogs_fit(x, refine = FALSE, ...)$A - model$A)^2)
  expect_lt(error(dense, x, sparse = TRUE), 1.05 * error(dense, x))
  A <- replace(diag(-0.4, 60), cbind(2 * 1:30, 2 * 1:30 - 1), 0.8)
  wide <- folti(0.4, A)
  expect_lt(error(wide, simulated(50, wide), sparse = TRUE), 0.3 * sum(between(A)^2))
})

test_that("random walks and a burst of variance show no coupling", {
  set.seed(1)
  noise <- function() matrix(rnorm(1200), 300)
  walks <- function() apply(noise(), 2, cumsum)
  burst <- function() apply(noise() * rep(c(1, 5, 1), c(120, 60, 120)), 2, filter, 0.6, "recursive")
  for (generate in c(walks, burst)) {
    found <- replicate(10, {
      fit <- fogs_fit(generate())
      p <- c(fogs_test_coupling(fit)$p.adjusted[1], anova(fit)[2, "Pr(>Chisq)"])
      c(any(between(fit$A) != 0), p < 0.05)
    })
    expect_lte(max(rowSums(found)), 2)
  }
})

test_that("autocorrelation inflates a coupling's variance as theory says", {
  set.seed(1)
  x <- replicate(2, c(arima.sim(list(ar = c(0, 0.7)), 8000)))
  fit <- fogs_fit(x, alpha = 0, arma = c(0, 0), sensor_noise = FALSE, band = NULL, season = NULL)
  parts <- c(variance = TRUE, orders = FALSE, correlated = TRUE, wandering = FALSE)
  expect_equal(variance_ratios(fit, parts)[3, 1], (1 + 0.49) / (1 - 0.49), tolerance = 0.15)
})

test_that("sensor noise on correlated channels does not pass for coupling", {
  model <- folti(c(0.4, 0.6, 0.9), diag(-0.1, 3), cor = 0.6 + diag(0.4, 3), sensor_sd = 1)
  edges <- vapply(1:4, function(seed) nrow(folti_edges(fogs_fit(simulated(2000, model, seed)))), 0)
  expect_lte(sum(edges > 0), 1)
  # Given one fit, anova() gives a score statistic: chi-squared without coupling, and large with it.
  statistic <- function(model, seed) anova(fogs_fit(simulated(3000, model, seed)))[2, "Chisq"]
  null <- vapply(1:4, statistic, 0, model = model)
  expect_true(all(null > 0) && mean(null) < 11)
  model$A[2, 1] <- 0.3
  expect_gt(statistic(model, 1), qchisq(0.999, 6))
})

test_that("channels settle which of two minima each other's orders take", {
  x <- simulated(250, folti(0.9, diag(-0.5, 30)))
  low <- function(...) sum(fogs_fit(x, refine = FALSE, ...)$alpha < 0.45)
  expect_gt(low(), 3)
  expect_lte(low(sparse = TRUE), 1)
  # Clear evidence still sets a channel apart.
  apart <- folti(c(rep(1.4, 11), 0.3), diag(-0.1, 12))
  expect_equal(fogs_fit(simulated(2000, apart))$alpha[[12]], 0.3, tolerance = 0.3)
})

test_that("channels that were dependent before rounding are named, and get small couplings", {
  x <- simulated(3000, folti(c(1.2, 1.4, 1.3), diag(-0.05, 3)))
  x <- round(cbind(x, d = -rowSums(x)), 2)
  fit <- fogs_fit(x, refine = FALSE)
  expect_true(all(fit$channels$dependent))
  expect_lt(max(abs(fit$A)), 0.3)
})

test_that("real EEG has no edges between people, and the same couplings in both halves", {
  people <- sapply(0:18, function(subject) eeg_task(subject)[1:5000, subject + 1])
  expect_lte(nrow(folti_edges(fogs_fit(people))), 2)
  x <- eegmat_read(13, "rest", outside_file("eegmat"))
  rows <- seq_len(nrow(x))
  halves <- lapply(split(rows, rows > nrow(x) / 2), function(rows) fogs_fit(x[rows, ]))
  expect_true(all(halves[[1]]$channels$dependent))
  expect_gt(cor(between(halves[[1]]$A), between(halves[[2]]$A)), 0.6)
})

test_that("weak sensor noise in many channels is found in all, and chance terms in none", {
  model <- folti(seq(0.7, 1.2, length.out = 24), diag(-0.1, 24))
  noisy <- simulated(500, replace(model, "sensor_sd", list(rep(0.6, 24))))
  expect_lt(mean(apply(noisy, 2, function(x) fogs_fit(x)$sensor_sd > 0)), 0.5)
  fit <- fogs_fit(noisy)
  expect_true(all(fit$sensor_sd > 0))
  error <- function(fit) mean((fit$alpha - model$alpha)^2)
  expect_lt(error(fit), 0.8 * error(fogs_fit(noisy, sensor_noise = FALSE, arma = c(0, 0))))
  clean <- simulated(500, model)
  expect_false(is_refined(fogs_fit(clean)))
  # One channel with plain evidence is an exception.
  clean[, 24] <- clean[, 24] + rnorm(500, sd = 2)
  expect_identical(unname(which(fogs_fit(clean)$sensor_sd > 0)), 24L)
})

test_that("a common factor with a longer memory does not give all channels the contrasts' order", {
  common <- c(simulated(1500, folti(0.6, -0.02), 2))
  x <- simulated(1500, folti(0.1, diag(0, 12), 0.4)) + common
  fit <- fogs_fit(x[1:1000, ])
  error <- function(fit) mean(residuals(fit, x)[1001:1500, ]^2)
  expect_lt(error(fit), 1.03 * error(one_pass(x[1:1000, ])))
})

test_that("many channels with shared noise and sensor noise get a model that is stable", {
  common <- c(simulated(900, folti(1.3, -0.05), 2))
  x <- simulated(900, folti(1.2, diag(-0.1, 66), 0.5, sensor_sd = 1)) + common
  fit <- fogs_fit(x[1:600, ])
  expect_true(folti_stability(fit)$stable)
  error <- function(fit) mean(residuals(fit, x)[601:900, ]^2)
  expect_lt(error(fit), 1.05 * error(one_pass(x[1:600, ])))
})
