test_that("epochs are cut at the same rows on every kind of time", {
  values <- cbind(a = sin(1:500), b = cos(1:500 / 3))
  wanted <- values[96:120, ]
  same <- function(trials) expect_equal(matrix(trials[[1]], ncol = 2), unname(wanted))
  same(fogs_epochs(values, 101, -5, 20))
  same(fogs_epochs(values, 1, -0.05, 0.2, step = 0.01))
  same(fogs_epochs(ts(values, 0, frequency = 100), 1.004, -0.05, 0.2))
  same(fogs_epochs(data.frame(time_ms = 10 * 0:499, values), 1000, -50, 200))
  days <- as.Date("2020-01-01") + 0:499
  same(fogs_epochs(data.frame(days, values), days[101], -5, 20))
  clock <- as.POSIXct("2020-01-01", tz = "UTC") + 0:499 * 2
  same(fogs_epochs(data.frame(clock, values), clock[101], -10, 40))

  parts <- list(ts(values, 0, frequency = 100), ts(values, 60, frequency = 100))
  events <- data.frame(onset = c(61, 4.9, 2), label = c("go", "lost", "stop"))
  expect_warning(trials <- fogs_epochs(parts, events, -0.05, 0.2), "1 of the 3 .* number 2")
  same(trials)
  expect_named(trials, c("go", "stop"))
  expect_equal(tsp(trials$go), c(-0.05, 0.19, 100))
  expect_refused(fogs_epochs(parts, 1000, 0, 1), "Check their unit")
  expect_refused(fogs_epochs(parts[c(1, 1)], 1, 0, 1), "overlap")
  expect_refused(fogs_epochs(values, 100, 0, 0.5), "fewer than two rows")
  expect_refused(fogs_epochs(values, data.frame(at = 1), 0, 5), "no column")
  expect_refused(fogs_epochs(data.frame(days, values), 100, 0, 5), "class of the data's time")
})

# Models whose orders are given numbers, so that the test alone is tested.
with_orders <- function(orders) apply(orders, 1, folti, diag(0, ncol(orders)))

test_that("the comparison is the exact permutation test of t", {
  set.seed(1)
  a <- matrix(runif(12), 6) + 0.3
  b <- matrix(runif(12), 6)
  for (paired in c(FALSE, TRUE)) {
    found <- fogs_compare(with_orders(a), with_orders(b), paired)
    welch <- function(x, y) unname(t.test(x, y, paired = paired)$statistic)
    expect_equal(found$term[1:3], c("alpha[x1]", "alpha[x2]", "A[x1,x1]"))
    expect_equal(found$difference[1:2], colMeans(a - b))
    expect_equal(found$statistic[1:3], c(welch(a[, 1], b[, 1]), welch(a[, 2], b[, 2]), 0))
    expect_equal(found$p.value[3:6], rep(1, 4))
  }
  signs <- as.matrix(expand.grid(rep(list(c(1, -1)), 6)))
  sizes <- abs(apply(a - b, 2, function(d) apply(signs, 1, function(s) t.test(s * d)$statistic)))
  expect_equal(found$p.value[1:2], colMeans(sizes >= rep(sizes[1, ], each = 64)))
  expect_equal(min(found$p.adjusted), mean(apply(sizes, 1, max) >= max(sizes[1, ])))
  named <- function(orders) setNames(with_orders(orders), letters[1:6])
  expect_equal(fogs_compare(named(a), rev(named(b)), TRUE), found)
})

test_that("it holds its level over many terms, where units differ among themselves", {
  set.seed(2)
  rejected <- replicate(100, {
    values <- matrix(rexp(18 * 30), 18) + rnorm(18)
    min(permutation_tests(unpaired_design(values, 1:18 <= 7, 199))$p.adjusted) <= 0.1
  })
  expect_true(sum(rejected) %in% 3:17)
})

test_that("it finds a coupling that differs between trials, under any plan", {
  trials <- function(coupling, seeds) {
    model <- folti(c(0.4, 0.7), matrix(c(-0.2, coupling, 0, -0.2), 2))
    lapply(seeds, simulated, rows = 200, model = model)
  }
  a <- trials(0.2, 1:10)
  b <- trials(0, 11:20)
  compare <- function() withr::with_seed(1, fogs_compare(a, simplify2array(b), permutations = 999))
  found <- compare()
  expect_equal(found$term[found$p.adjusted < 0.05], "A[b,a]")
  pdc <- function(fit) folti_directed(fit, "pdc", draws = 0)
  expect_equal(fogs_compare(a, b, statistic = pdc)$p.adjusted < 0.05, c(TRUE, FALSE))

  expect_refused(fogs_compare(a[[1]], b), "at least two trials")
  expect_refused(fogs_compare(a, b[-1], TRUE), "not pairs")
  expect_refused(fogs_compare(a, lapply(b, unname)), "Only one of `a\\[\\[1")
  expect_refused(fogs_compare(a, c(b, list(b[[1]][1:3, ]))), "In `b\\[\\[11")
  fits <- lapply(a[1:2], fogs_fit)
  expect_refused(fogs_compare(fits, fits, lags = 2), "fits already")
  skip_if_not_installed("future.apply")
  skip_if_not(future::supportsMulticore())
  before <- future::plan("multicore", workers = 2)
  withr::defer(future::plan(before))
  expect_equal(compare(), found)
})
