test_that("objects stored in format 1 open and give what they gave", {
  old <- readRDS(test_path("fixtures", "format-1.rds"))
  expect_near(folti_impulse(old$model, 5), old$results$impulse, 1e-10)
  for (name in c("fit", "baseline", "trials_fit", "stream_fit")) {
    fit <- old[[name]]
    future <- if (!is.null(fit$B)) 1:3
    expect_near(as.matrix(predict(fit, 3, newxreg = future)$pred), old$results[[name]]$pred, 1e-8)
    expect_near(confint(fit), old$results[[name]]$ends, 1e-4)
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

test_that("stored objects are plain data, and a newer format is refused", {
  x <- simulated(50)
  plain <- function(value) {
    parts <- c(unname(attributes(value)), if (is.list(value)) unclass(value))
    (is.null(value) || is.atomic(value) || is.list(value)) && all(vapply(parts, plain, NA))
  }
  for (object in list(two_channels(), fogs_fit(x), update(fogs_stream(), x), fogs_windows(x, 25))) {
    expect_true(plain(object))
    object$format <- 2L
    expect_refused(
      print(object), "format version 2, but this release of fogs reads versions up to 1"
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
