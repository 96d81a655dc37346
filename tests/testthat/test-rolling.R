model <- two_channels(
  mean = c(3, -1), drift = c(0.1, 0), B = cbind(u = c(1, -1)), sensor_sd = c(0.5, 0),
  ar = rbind(0.3, 0), trend = c(0.01, 0), cycles = list(period = 7, cos = 1:2, sin = 0:1)
)
u <- cos(1:120)
x <- simulated(120, model, xreg = u)
x[c(40, 58:60), 1] <- NA

test_that("each origin has the forecasts of predict() from the rows up to it", {
  rolling <- fogs_rolling(model, 4, x, u, origins = c(60, 10, 118))
  for (origin in c(10, 60, 118)) {
    steps <- min(4, 120 - origin)
    expected <- predict(model, steps, x[1:origin, ], u[1:(origin + steps)])$pred
    own <- rolling[rolling$origin == origin, ]
    expect_near(own$pred, as.vector(expected), 1e-5)
    expect_identical(own$value, as.vector(x[origin + 1:steps, ]))
    expect_equal(own$time, own$origin + own$step)
  }
  expect_identical(levels(rolling$channel), c("a", "b"))
  expect_near(fogs_rolling(model, 1, x, u)$error, as.vector(residuals(model, x, u)[-1, ]), 1e-5)
})

test_that("origins begin where the fit's data ends", {
  fit <- fogs_fit(window(Nile, 1881, 1940))
  expect_equal(range(fogs_rolling(fit, 2, Nile)$origin), c(1940, 1969))
  expect_equal(range(fogs_rolling(fit)$origin), c(1881, 1939))
  expect_identical(nrow(fogs_rolling(fit, 1e6, origins = 58)), 2L)
  expect_identical(nrow(fogs_rolling(fit, origins = 60)), 0L)
  expect_refused(fogs_rolling(fit, origins = 61), "`origins` must be")
  expect_refused(fogs_rolling(fit, newdata = list(Nile, Nile)), "takes one series")
})
