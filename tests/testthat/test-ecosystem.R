deaths <- cbind(mdeaths, fdeaths)

test_that("forecast() serves the forecast package", {
  suppressMessages(skip_if_not_installed("forecast"))
  fit <- fogs_fit(window(nottem, end = c(1937, 12)))
  found <- forecast(fit)
  own <- predict(fit, 24, level = 0.8)
  expect_equal(found$mean, own$pred[, 1])
  expect_equal(found$lower[, "80%"], own$lower[, 1])
  expect_equal(found$residuals, residuals(fit))
  expect_identical(forecast(fit, 1, level = 0.9)$level, 90)
  expect_length(forecast(fit, 1, fan = TRUE)$level, 17)
  errors <- window(nottem, 1938) - found$mean
  expect_equal(forecast::accuracy(found, nottem)["Test set", "RMSE"], sqrt(mean(errors^2)))
  expect_output(expect_no_warning(forecast::checkresiduals(found, plot = FALSE)), "Ljung-Box")
  # Older versions of forecast call functions that ggplot2 has deprecated.
  withr::local_options(lifecycle_verbosity = "quiet")
  expect_s3_class(ggplot2::ggplot_build(forecast::autoplot(found)), "ggplot_built")
  errors <- forecast::tsCV(Nile, function(y, h) forecast(fogs_fit(y), h), initial = 97)
  expect_equal(errors[99], Nile[100] - predict(fogs_fit(Nile[1:99]))$pred[1])
  expect_refused(forecast(fit, level = 100), "`level` must be")
})

test_that("forecast() takes several channels, inputs, new data and streams", {
  suppressMessages(skip_if_not_installed("forecast"))
  fit <- fogs_fit(window(deaths, end = c(1978, 12)))
  found <- forecast(fit, 12)
  expect_s3_class(found, "mforecast")
  expect_equal(found$forecast$fdeaths$mean, predict(fit, 12)$pred[, 2])
  table <- forecast::accuracy(found, deaths, d = 0, D = 1)
  expect_identical(rownames(table)[4], "fdeaths Test set")
  driven <- fogs_fit(as.vector(mdeaths), xreg = as.vector(fdeaths))
  expect_equal(as.vector(time(forecast(driven, xreg = 1:3)$mean)), 73:75)
  later <- forecast(driven, xreg = fdeaths[1:52], newdata = mdeaths[1:50])
  expect_equal(c(later$mean), c(predict(driven, 2, mdeaths[1:50], fdeaths[1:52])$pred))
  streamed <- forecast(fogs_fit(update(fogs_stream(), Nile)), 2)
  expect_equal(as.vector(time(streamed$mean)), 1971:1972)
})

test_that("tsibble's periods are read as their first days", {
  steps <- c(yearmonth = "month", yearquarter = "quarter", yearweek = "week")
  for (class in names(steps)) {
    days <- seq(as.Date("2001-01-01"), by = steps[[class]], length.out = 98)
    dated <- data.frame(when = days, level = as.vector(LakeHuron))[-50, ]
    table <- dated
    table$when <- structure(as.double(dated$when), class = class)
    fit <- fogs_fit(table)
    expect_identical(predict(fit, 2), predict(fogs_fit(dated), 2))
    expect_identical(fitted(fit)$when, table$when)
  }
})

test_that("a tsibble is data, with its own index and at most one key", {
  # Loading it asks the system for its time zone, which warns in some containers.
  suppressWarnings(skip_if_not_installed("tsibble"))
  long <- tsibble::as_tsibble(deaths)
  wide <- tsibble::as_tsibble(deaths, pivot_longer = FALSE)
  fit <- fogs_fit(wide)
  expect_same_fit(fit, fogs_fit(deaths))
  expect_identical(residuals(fit, wide)$index, wide$index)
  expect_identical(predict(fit)$time, as.Date("1980-01-01"))
  expect_same_fit(fogs_fit(long[long$key == "mdeaths", ]), fogs_fit(mdeaths))
  expect_same_fit(fogs_fit(tsibble::tsibble(k = 1:100, y = c(Nile), index = k)), fogs_fit(c(Nile)))
  expect_identical(update(fogs_stream(), wide)$rows, 72)
  expect_refused(fogs_fit(long), "holds 2 series, by \"key\"")
})

test_that("FOGS() is a fable model of one response", {
  suppressWarnings(skip_if_not_installed("fabletools"))
  fits <- fabletools::model(tsibble::as_tsibble(deaths), fogs = FOGS(log(value)))
  fit <- fogs_fit(log(fdeaths))
  own <- predict(fit, 3)
  found <- forecast(fits, h = 3)
  expect_near(median(found$value)[1:3], exp(own$pred), 1e-3)
  expect_equal(fitted(fits)$.fitted[1:72], exp(c(fitted(fit))), tolerance = 1e-6)
  expect_equal(residuals(fits)$.resid[1:72], c(residuals(fit)), tolerance = 1e-5)
  expect_equal(tidy(fits)$estimate[1:2], unname(coef(fit)), tolerance = 1e-6)
  expect_equal(glance(fits)$AIC[1], AIC(fit), tolerance = 1e-6)
  expect_output(fabletools::report(fits[1, ]), "Model: FOGS\\(.*FO-GS fit of 1 channel")
  expect_true(all(fabletools::accuracy(fits)$MASE < 1))
  for (bootstrap in c(FALSE, TRUE)) {
    paths <- generics::generate(fits[1, ], h = 3, times = 400, seed = 1, bootstrap = bootstrap)
    last <- log(paths$.sim[paths$index == max(paths$index)])
    expect_near(c(mean(last), sd(last)), c(own$pred[3], own$se[3]), 0.2 * own$se[3])
  }
})

test_that("FOGS() takes several responses, inputs and empty last rows", {
  suppressWarnings(skip_if_not_installed("fabletools"))
  wide <- tsibble::as_tsibble(deaths, pivot_longer = FALSE)
  fits <- fabletools::model(wide, FOGS(vars(mdeaths, fdeaths)))
  own <- predict(fogs_fit(deaths), 2, covariance = TRUE)
  found <- forecast(fits, h = 2)$.distribution
  expect_near(mean(found), own$pred, 1e-3)
  expect_equal(distributional::covariance(found)[[2]], own$covariance[, , 2], tolerance = 1e-5)
  expect_equal(residuals(fits)$fdeaths, c(residuals(fogs_fit(deaths))[, 2]), tolerance = 1e-5)
  paths <- generics::generate(fits, h = 2, times = 200, seed = 1)
  expect_near(mean(paths$fdeaths), mean(own$pred[, 2]), 15)

  driven <- fabletools::model(wide[1:70, ], FOGS(mdeaths ~ fdeaths))
  fit <- fogs_fit(wide[1:70, 1:2], xreg = fdeaths[1:70], input_lag = 0)
  expected <- predict(fit, 2, newxreg = fdeaths[71:72])$pred$mdeaths
  expect_equal(forecast(driven, wide[71:72, ])$.mean, expected)
  expect_identical(nrow(generics::generate(driven, wide[71:72, ], times = 3)), 6L)
  expect_refused(forecast(driven, wide[72, ]), "must begin right after the fitted rows")

  wide$mdeaths[71:72] <- NA
  found <- forecast(fabletools::model(wide, FOGS(mdeaths)), h = 1)
  expect_equal(found$.mean, predict(fogs_fit(wide[1:70, 1:2]), 3)$pred$mdeaths[3])
  expect_error(fabletools::estimate(wide[-9, ], FOGS(mdeaths)), "fill_gaps")
})
