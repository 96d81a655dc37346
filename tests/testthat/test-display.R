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

test_that("forecasts print and plot on their own time axis", {
  table <- data.frame(date = as.Date("2020-01-01") + 0:99, simulated(100))
  forecast <- predict(fogs_fit(table), 20)
  expect_match(printed(forecast), "95% intervals a b 2020-04-10")
  band <- drawn(plot(forecast, "b"))$C_polygon[[1]]
  expect_equal(range(band[[1]]), as.numeric(table$date[100]) + c(0, 20))
  expect_equal(range(band[[2]]), range(forecast$lower$b, forecast$upper$b))
})

test_that("summary() advises only what the fit has not done", {
  advice <- function(x, ...) sub(".*not white", "", printed(summary(fogs_fit(x, ...))))
  x <- log(lynx)
  expect_match(advice(x, "paper"), "Try `lags = \"auto\"`")
  expect_match(advice(x, "paper", lags = "auto", max_lags = 2), "higher `max_lags`")
  set.seed(1)
  echo <- stats::filter(rnorm(1000), c(numeric(11), 0.4), "recursive")
  chosen <- advice(echo[-1], refine = FALSE, lags = "auto")
  expect_match(chosen, "chosen the lags already")
  expect_no_match(chosen, "Try")
  both <- cbind(echo[-1], rnorm(999) + echo[c(993:1000, 1:991)])
  expect_match(advice(both, refine = FALSE, lags = "auto", lag_type = "own"), "lag_type = \"all\"")
  expect_match(whiteness_advice(fogs_fit(simulated(2000), band = c(0.01, 0.2))), "band alone")
  expect_match(whiteness_advice(fobs_fit(x)), "Try fogs_fit")
})

test_that("a table of orders names only the widest gap, and only a wide one", {
  sets <- data.frame(
    channel = factor(c("a", "a", "a", "b", "b", "c")), lower = c(0, 0.25, 0.9, 0, 0.21, 0.3),
    upper = c(0.1, 0.5, 1.1, 0.2, 0.4, 0.5)
  )
  table <- order_table(c(0, 0.1, 0.6), sets, 0.9)
  expect_identical(table[, "90% interval"], c("0.000 to 1.100", "0.000 to 0.400", "0.300 to 0.600"))
  expect_identical(table[, "except"], c("0.500 to 0.900", "", ""))
  expect_false("except" %in% colnames(order_table(c(0.1, 0.6), droplevels(sets[4:6, ]), 0.9)))
})
