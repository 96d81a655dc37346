test_that("a fit prints on one screen, with what was chosen", {
  x <- simulated(300, coupled_model(64), burn_in = 50)
  lines <- capture.output(print(fogs_fit(x)))
  expect_lte(length(lines), 24)
  expect_lte(max(nchar(lines)), 80)
  expect_match(printed(fogs_fit(x)), "64 channels to 300 rows.*56 more.*chosen from the data")
  fit <- fogs_fit(simulated(2000), "paper", range = c(0.8, 0.9), alpha = c(0.3, NA))
  expect_match(printed(fit), "Order given: \"a\". Order on a bound of its range: \"b\"")
  expect_match(printed(fogs_fit(simulated(2000, folti(0, 0.5)))), "rival order fits about as well")
  expect_match(
    printed(update(fit, forget = 0.99, estimate = "mean", commensurate = TRUE)),
    "0.99.*share one value.*means"
  )
  expect_match(
    printed(two_channels(B = 1:2)), "x2 0.700 1 0.1 -0.2 delays B steady gain u1 -> x1 1 1 "
  )
})

test_that("plots have their panels and leave the device as it was", {
  fit <- fogs_fit(simulated(200, coupled_model(9)))
  expect_identical(panels(plot(fit)), 4L)
  expect_identical(panels(plot(fit, "fitted", 1:3)), 3L)
  expect_identical(panels(plot(folti(0.5, 0))), 2L)
  expect_identical(panels(plot(predict(fit, 5))), 4L)
  expect_refused(plot(two_channels(), "profile"), "one of \"orders\", \"coupling\"")
  expect_refused(plot(predict(fit), 1:9), "room for 8")
})

test_that("long series are thinned and keep their peaks", {
  x <- simulated(1e5)[, 1]
  x[c(31417, 77777, 5000:5200)] <- c(50, -60, rep(NA, 201))
  curves <- lapply(drawn(plot(fogs_fit(x), "fitted"))$C_plotXY, `[[`, 1)
  expect_lt(length(curves[[2]]$y), 4000)
  expect_identical(range(curves[[2]]$y, na.rm = TRUE), c(-60, 50))
  expect_true(anyNA(curves[[2]]$y))
})

test_that("forecasts print and plot on their own time axis", {
  table <- data.frame(date = as.Date("2020-01-01") + 0:99, simulated(100))
  forecast <- predict(fogs_fit(table), 20)
  expect_match(printed(forecast), "95% intervals a b 2020-04-10")
  band <- drawn(plot(forecast, "b"))$C_polygon[[1]]
  expect_equal(range(band[[1]]), as.numeric(table$date[100]) + c(0, 20))
  expect_equal(range(band[[2]]), range(forecast$lower$b, forecast$upper$b))
})
