# Settings that every route takes, where a stream is to equal the fit of all its rows.
stream_settings <- list()

choices <- list(
  preset = list("default", "paper"),
  range = list(c(0.1, 1.4), rbind(c(0, 1), c(0.2, 2), c(0, 0.6))),
  grid = list(NULL, 21), include_mean = list(TRUE, FALSE), shrink = list("auto", 0, 20, Inf),
  ridge = list(0, 0.5), alpha = list(0.4, c(c = NA, a = 0.3, b = NA)), commensurate = list(TRUE),
  lags = list(2, 3, "auto"), lag_type = list("own"), max_lags = list(3), input_lag = list(0, 2),
  estimate = list("mean"), prior = list(TRUE, FALSE), forget = list(0.995), gaps = list("drop"),
  threads = list(1)
)

# A random value for each of the named settings.
random_settings <- function(names) {
  settings <- lapply(choices[names], function(values) values[[sample(length(values), 1)]])
  if (isTRUE(settings$commensurate) && is.matrix(settings$range)) settings$range <- c(0, 1)
  settings
}

cases <- lapply(1:60, function(seed) {
  set.seed(seed)
  rows <- sample(c(120, 300, 700), 1)
  model <- coupled_model(3, mean = sample(c(0, 3), 1), A_lags = diag(sample(c(0, -0.2), 1), 3))
  x <- simulated(rows, model, seed)
  if (runif(1) < 0.5) x[sample(3:(rows - 1), 6), sample(3, 1)] <- NA
  settings <- random_settings(sample(names(choices), sample(5, 1)))
  xreg <- if (runif(1) < 0.4) cbind(u = rnorm(rows))
  list(x = x, xreg = xreg, settings = settings, label = paste(seed, deparse1(settings)))
})

with_case <- function(call, case, ...) {
  do.call(call, c(list(case$x, ..., xreg = case$xreg), case$settings))
}

# Windows and streams do not choose delays. Nor have they an `input_start`, which a delay of 2 meets
# in one row.
loosened <- function(case, tolerance) {
  if (!is.null(case$xreg) && case$settings$input_lag > 1) 0.01 else tolerance
}

with_one_delay <- function(case) {
  if (is.null(case$settings$input_lag)) case$settings$input_lag <- 1
  case
}

test_that("update() equals a fresh call, from any earlier settings", {
  for (case in cases) {
    fit <- with_case(fogs_fit, case)
    plain <- fogs_fit(case$x, xreg = case$xreg)
    expect_identical(coef(do.call(update, c(list(plain), case$settings))), coef(fit))
    case$settings <- random_settings(names(case$settings))
    changed <- do.call(update, c(list(fit), case$settings))
    fresh <- with_case(fogs_fit, case)
    expect_identical(changed[c(model_fields, "control")], fresh[c(model_fields, "control")])
  }
  # The default of `prior` depends on these two.
  y <- cases[[1]]$x
  expect_false(update(fogs_fit(y), include_mean = FALSE, shrink = 0)$control$prior)
})

test_that("one window equals the fit", {
  for (case in lapply(cases, with_one_delay)) {
    fit <- with_case(fogs_fit, case)
    window <- with_case(fogs_windows, case, width = nrow(case$x))
    expect_equal(
      c(window$alpha, window$A, window$sigma), unname(c(fit$alpha, fit$A, fit$sigma)),
      tolerance = loosened(case, 1e-5), info = case$label
    )
  }
  for (method in c("bs", "wt")) {
    fit <- get(paste0("fo", method, "_fit"))(cases[[1]]$x, preset = "default")
    window <- fogs_windows(cases[[1]]$x, nrow(cases[[1]]$x), method = method, preset = "default")
    expect_equal(window$alpha[1, ], fit$alpha, tolerance = 1e-5)
  }
})

test_that("a stream in random chunks equals the fit", {
  for (case in lapply(cases, with_one_delay)) {
    case$settings[names(stream_settings)] <- stream_settings
    # The documented exception: a stream cannot fit again at the lags that it chose.
    if (identical(case$settings$lags, "auto")) case$x[is.na(case$x)] <- 0
    stream <- do.call(fogs_stream, case$settings)
    rows <- seq_len(nrow(case$x))
    for (chunk in split(rows, findInterval(rows, sort(sample(5:100, 3))))) {
      stream <- update(stream, case$x[chunk, , drop = FALSE], case$xreg[chunk, , drop = FALSE])
    }
    expect_same_fit(fogs_fit(stream), with_case(fogs_fit, case), loosened(case, 1e-4))
  }
})

test_that("a cluster equals one process", {
  skip_if_not_installed("future.apply")
  work <- function(case) {
    set.seed(1)
    fit <- with_case(fogs_fit, case)
    case$x <- list(case$x, case$x[, 3:1])
    list(fogs_bootstrap(fit, 2), with_case(fogs_windows, case, width = 100))
  }
  alone <- lapply(cases[1:8], work)
  local_workers()
  expect_identical(lapply(cases[1:8], work), alone)
})
