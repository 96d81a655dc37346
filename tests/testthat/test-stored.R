# Release 0.1.0 took its intervals from only the equations without held values.
interval_tolerance <- function(fit) if (any(fit$channels$missing > 0)) 0.1 else 1e-4

test_that("objects stored in format 1 open and give what they gave", {
  old <- readRDS(test_path("fixtures", "format-1.rds"))
  expect_near(folti_impulse(old$model, 5), old$results$impulse, 1e-10)
  for (name in c("fit", "baseline", "trials_fit", "stream_fit")) {
    fit <- old[[name]]
    future <- if (!is.null(fit$B)) 1:3
    expect_near(as.matrix(predict(fit, 3, newxreg = future)$pred), old$results[[name]]$pred, 1e-8)
    expect_near(confint(fit), old$results[[name]]$ends, interval_tolerance(fit))
    expect_match(printed(summary(fit)), "fit of 2 channels")
    expect_near(coef(update(fit)), coef(fit), 1e-4)
  }
  expect_identical(fitted(old$fit)$date, old$table$date)
  expect_near(predict(old$trials_fit, 1, old$later)$pred, old$results$new_trial, 1e-8)
  continued <- fogs_fit(update(old$stream, old$later))
  expect_near(coef(continued), old$results$continued, 1e-4)
  expect_identical(update(old$empty_stream, old$later)$rows, 2100)
  expect_identical(as.data.frame(old$windows)$alpha_a, old$windows$alpha[, "a"])
})

test_that("format 1 also opens with gaps, dates, inputs, chosen lags and every method", {
  old <- readRDS(test_path("fixtures", "format-1-more.rds"))
  forecast <- function(fit) {
    predict(fit, 3, newxreg = if (!is.null(fit$B)) 1:3)[c("pred", "se", "time")]
  }
  for (name in names(old$fits)) {
    fit <- old$fits[[name]]
    expect_identical(unname(coef(fit)), unname(c(fit$alpha, fit$A, fit$A_lags, fit$B)))
    expect_equal(forecast(fit), old$results$forecasts[[name]], tolerance = 1e-8)
    # That fit was asked for a common order, which FO-WT ignored but its intervals did not.
    ends <- if (name == "wavelet") confint(update(fit)) else old$results$intervals[[name]]
    expect_near(confint(fit), ends, interval_tolerance(fit))
    expect_match(printed(summary(fit)), "fit of 2 channels")
    expect_s3_class(update(fit), class(fit), exact = TRUE)
  }
  kept <- setdiff(names(old$fits$known$control), "baseline")
  expect_identical(check_fit(old$fits$known)$control[kept], old$fits$known$control[kept])
  continued <- fogs_fit(update(old$stream, old$later, old$later_inputs))
  expect_near(coef(continued), old$results$continued, 1e-4)
  expect_equal(forecast(continued), old$results$forecasts$continued, tolerance = 1e-4)
  expect_identical(as.data.frame(old$windows), old$results$table)
  expect_match(printed(old$windows), "^FO-BS on 4 windows")
  expect_refused(print(replace(old$stream, "control", 1)), "\"control\" of `x` was edited or lost")
})

test_that("a cache that is absent, stale or damaged is rebuilt, and the coefficients stay", {
  x <- replace(simulated(300), c(40, 350), NA)
  fits <- list(
    fogs_fit(x, lags = "auto"), fogs_fit(list(x[1:150, ], x[151:300, ] + 9)), fobs_fit(x),
    fogs_fit(update(fogs_stream(), x), shrink = 5)
  )
  for (fit in fits) {
    stale <- damaged <- bent <- fit
    stale$cache$engine <- 0L
    stale$cache$moments$own[] <- 1
    damaged$cache$moments$own[1] <- NaN
    bent$cache$estimate$sigma <- 1:3
    for (other in list(replace(fit, "cache", NULL), stale, damaged, bent)) {
      expect_identical(with_cache(check_fit(other))$cache, fit$cache)
      expect_identical(summary(other), summary(fit))
    }
    stale$A[1] <- 0.01
    expect_identical(with_cache(check_fit(stale))$A, stale$A)
  }
  # An engine that would now choose other lags must keep the stored ones.
  longer <- fogs_fit(x, lags = 3)
  other <- longer
  other$arguments$lags <- "auto"
  expect_identical(update(other)$lags, 1)
  expect_identical(confint(other), confint(longer))
})

test_that("unknown fields are harmless, and absent optional ones take their defaults", {
  x <- simulated(100)
  extra <- list(streaming = 1, rows_note = "a", banded = list())
  fit <- fogs_fit(x)
  marked <- replace(replace(fit, c("A_lags", "B", "stream", "control"), NULL), names(extra), extra)
  expect_identical(predict(marked, 2), predict(fit, 2))
  expect_identical(summary(marked), summary(fit))
  model <- replace(replace(two_channels(), c("cor", "B"), NULL), names(extra), extra)
  expect_identical(predict(model, 2, x), predict(two_channels(), 2, x))
  expect_identical(folti_spectrum(model), folti_spectrum(two_channels()))
  stream <- update(replace(fogs_stream(), names(extra), extra), x)
  expect_identical(coef(fogs_fit(stream)), coef(fogs_fit(update(fogs_stream(), x))))
})

test_that("stored objects are plain data, and a newer format is refused", {
  x <- simulated(50)
  plain <- function(value) {
    parts <- c(unname(attributes(value)), if (is.list(value)) unclass(value))
    (is.null(value) || is.atomic(value) || is.list(value)) && all(vapply(parts, plain, NA))
  }
  for (object in list(two_channels(), fogs_fit(x), update(fogs_stream(), x), fogs_windows(x, 25))) {
    expect_true(plain(object))
    object$format <- 3L
    expect_refused(
      print(object), "format version 3, but this release of fogs reads versions up to 2"
    )
  }
})

test_that("a model that does not add up is refused", {
  expect_refused(folti(c(0.3, 0.4), diag(3)), "`A` must be numeric and 2 x 2, .* not a 3 x 3")
  expect_refused(folti(0.3, diag(2), cor = matrix(2, 2, 2)), "not a correlation matrix")
  expect_refused(
    folti(0.3, diag(2), sigma = -1), "`sigma` must be 1 or 2 finite numbers of at least 0"
  )
  expect_refused(
    print(replace(two_channels(), "A", NULL)), "The field \"A\" of `x` was edited or lost"
  )
})

test_that("objects stored in format 2 open and give what they gave", {
  old <- readRDS(test_path("fixtures", "format-2.rds"))
  expect_near(folti_impulse(old$model, 5), old$results$impulse, 1e-10)
  kinds <- names(old$fits)
  if (!suppressWarnings(requireNamespace("tsibble", quietly = TRUE))) {
    kinds <- setdiff(kinds, "tsibble")
  }
  for (name in kinds) {
    fit <- old$fits[[name]]
    expect_identical(coef(fit), old$results$coefficients[[name]])
    forecast <- predict(fit, 3, newxreg = if (!is.null(fit$B)) 1:3)
    expect_equal(forecast[c("pred", "time")], old$results$forecasts[[name]], tolerance = 1e-6)
    if (is.null(fit$stream)) {
      last <- unlist(tail(residuals(fit), 2))
      expect_equal(c(last), c(unlist(old$results$last_residuals[[name]])), tolerance = 1e-5)
    }
    expect_match(printed(summary(fit)), "fit of [12] channel")
    expect_s3_class(update(fit), class(fit), exact = TRUE)
  }
  continued <- update(old$stream, old$later)
  expect_near(coef(fogs_fit(continued, refine = FALSE)), old$results$continued, 1e-4)
  expect_near(fogs_fit(continued)$alpha, old$fits$stream$alpha, 0.05)
  expect_identical(update(old$dated_stream, old$dated_later)$rows, old$results$dated_rows)
  expect_identical(as.data.frame(old$windows), old$results$table)
})
