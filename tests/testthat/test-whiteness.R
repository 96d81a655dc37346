# A forgetting factor that forgets nothing sends the data through the whole search.
searched <- function(x) fogs_fit(x, forget = 1 - 1e-12, trend = FALSE)

test_that("the tests of the one-pass errors hide next to nothing that the search would find", {
  set.seed(1)
  flawed <- function(size) {
    x <- c(folti_simulate(folti(0.7, -0.1), 999))
    list(
      x + rnorm(1000, sd = 0.8 * size), x + 0.5 * size * sin(1:1000),
      replace(x, 400, x[400] + 10 * size), c(stats::filter(x, c(1, 0.3 * size), circular = TRUE))
    )
  }
  acted <- function(fit) is_refined(fit) || has_levels(fit) || !is.null(fit$spikes)
  found <- vapply(unlist(lapply(1:10 / 10, flawed), recursive = FALSE), function(x) {
    c(acted(fogs_fit(x, trend = FALSE)), acted(searched(x)))
  }, logical(2))
  expect_gt(sum(found[2, ]), 10)
  expect_gt(sum(!found[2, ]), 10)
  expect_lte(sum(found[2, ] & !found[1, ]), 1)
})

test_that("long clean data keeps the one-pass fit, and its intervals allow for further terms", {
  x <- simulated(20000, folti(c(0.3, 0.6, 1.2), diag(-0.2, 3)))
  fit <- fogs_fit(x)
  rowwise <- one_pass(x, sparse = TRUE)
  expect_same_fit(fit, rowwise, 1e-12)
  widths <- function(fit) unname(diff(t(confint(fit, "alpha"))))
  expect_true(all(widths(fit) >= widths(rowwise) - 1e-3))
  expect_gt(mean(widths(fit)), 1.05 * mean(widths(rowwise)))
})

test_that("in long data they see a weak line at any frequency, and weak sensor noise", {
  x <- c(simulated(1e5, folti(0.4, -0.2)))
  expect_null(fogs_fit(x)$cycles)
  # These periods show in segments of the rows, in segments of their sums, and in the longest sums.
  for (period in c(4.3, 63.7, 171, 2900)) {
    size <- 0.06 / Mod((1 - exp(2i * pi / period))^0.4 + 0.2 * exp(2i * pi / period))
    found <- fogs_fit(x + size * sinpi(2 * seq_along(x) / period))$cycles$period
    expect_equal(found, period, tolerance = 0.01)
  }
  expect_true(is_refined(fogs_fit(c(simulated(1e5, folti(0.9, -0.05, sensor_sd = 0.5))))))
})

test_that("a negative order is not left as its mirror image", {
  set.seed(1)
  orders <- replicate(12, fogs_fit(tail(gl_diff(rnorm(1000), 0.3), 500))$alpha)
  expect_lt(max(abs(orders + 0.3)), 0.2)
})

test_that("data too large for the search is refused only if it needs the search", {
  withr::local_options(fogs.memory = 1e-3)
  x <- simulated(20000, folti(0.6, -0.2))
  expect_identical(confint(fogs_fit(x), "alpha"), confint(one_pass(x), "alpha"))
  expect_refused(fogs_fit(x + sin(1:20000)), "more than 0.001 GB of memory. Feed it to fogs_stream")
})

test_that("a mask holds on data that the refinement would leave alone", {
  set.seed(1)
  for (a in list(1.5^(1:60) + rnorm(60), rep(c(0, 0, 0, 1), 15), sin(1:60), (1:60)^2)) {
    fit <- fogs_fit(cbind(a, b = c(0, a[-60]) + rnorm(60)), mask = diag(2) == 1, time = FALSE)
    expect_identical(fit$A[2:3], c(0, 0))
  }
})
