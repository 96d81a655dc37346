# R's own checks come first, so these call the core directly, with each field damaged in turn.
damaged <- function(value) {
  if (is.list(value)) {
    each <- lapply(names(value), function(name) {
      lapply(damaged(value[[name]]), function(bad) replace(value, name, list(bad)))
    })
    return(c(list(1, list()), unlist(each, recursive = FALSE)))
  }
  if (!is.numeric(value) && !is.logical(value)) {
    return(list())
  }
  list(
    NULL, "a", value[-1], c(value, value), rbind(c(value)), value * NA, value * 0, -value - 1,
    value + 3, value + 1e12, if (is.matrix(value)) value[-1, , drop = FALSE], cbind(value, value)
  )
}

# The share of the damaged objects that each call refuses.
refused_shares <- function(object, calls) {
  vapply(calls, function(call) {
    refused <- function(object) inherits(try(call(object), TRUE), c("try-error", "fogs_failure"))
    testthat::expect_false(refused(object))
    mean(vapply(damaged(object), refused, NA))
  }, 0)
}

x <- simulated(60)
u <- matrix(rnorm(60))
model <- unclass(two_channels(A_lags = diag(0.1, 2), B = matrix(1:2)))

test_that("no damaged model crashes the core", {
  read <- model[c("alpha", "A", "A_lags", "B", "mean", "drift", "input_lag")]
  noisy <- c(read, list(ar = cbind(c(0.5, 0)), ma = cbind(c(0, 0.3)), sensor_sd = c(1, 0)))
  expect_gt(min(refused_shares(noisy, list(
    function(model) core_one_step(model, diag(2), x, u, FALSE, FALSE, 1L),
    function(model) core_forecast(model, diag(2), x, u, u, FALSE, 1L),
    function(model) core_smooth(model, diag(2), x, u),
    function(model) core_state_space(model, 60, 1e-4)
  ))), 0.4)
  shares <- refused_shares(read, list(
    function(model) core_one_step(model, diag(2), x, u, TRUE, FALSE, 1L),
    function(model) core_regressors(model, x, u),
    function(model) core_forecast(model, diag(2), x, u, u, TRUE, 1L),
    function(model) core_simulate(model, c(0, 0), x[-1, ], diag(2), u),
    function(model) core_impulse(model, diag(2), 5L, 1L),
    function(model) core_gramians(model, 5L, 1L),
    function(model) core_power(model, diag(2), 0.1, 1L),
    function(model) core_forecast_variance(model, diag(2), 0, 5L, 1L),
    function(model) core_spectrum(model, diag(2), 1, 1L)
  ))
  expect_gt(min(shares), 0.5)
})

test_that("no damaged stream or settings crash the core", {
  long <- replace(simulated(4200), 100, NA)
  stream <- update(fogs_stream(lags = 2, refine = FALSE), long, xreg = rnorm(4200))
  settings <- stream_settings(stream)
  refining <- with_refining(settings, fogs_control(mask = diag(2) == 1), list(), 60)
  read <- unclass(stream)[c("state", "values", "inputs", "before", "filled", "begin", "dropped")]
  shares <- c(
    refused_shares(read, list(
      function(stream) core_stream_fit(stream, settings, "estimate", 1L),
      function(stream) core_stream_absorb(stream, 1000, 10L, 1L),
      function(stream) core_stream_forecast(model, stream, u, 1L)
    )),
    refused_shares(refining, list(
      function(settings) core_fit(list(x, x), list(u, u), settings, "estimate", 1L),
      function(settings) core_windows(x, u, c(40L, 20L, 30L), settings, 1L)
    ))
  )
  expect_gt(min(shares), 0.4)
})
