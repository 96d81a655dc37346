feed <- function(stream, x, sizes, xreg = NULL) {
  chunk <- rep(seq_len(NROW(x)), rep_len(sizes, NROW(x)))[seq_len(NROW(x))]
  for (rows in split(seq_len(NROW(x)), chunk)) {
    stream <- update(stream, x[rows, , drop = FALSE], xreg[rows, , drop = FALSE])
  }
  stream
}

test_that("chunks of any size give the batch fit and its forecasts", {
  u <- cbind(u = cos(1:9000)^3)
  x <- simulated(9000, coupled_model(3, mean = 100, B = c(1, 0, -1)), xreg = u, burn_in = 20)
  x[c(5:7, 2040:2050, 3000:3600, 9000 + c(1700:2060, 4090:4100), 18000 + 1000:6200)] <- NA
  settings <- list(
    list(), list(preset = "paper"), list(lags = 3, lag_type = "own"), list(forget = 0.999),
    list(commensurate = TRUE), list(gaps = "drop", lags = 2)
  )
  for (setting in lapply(settings, c, refine = FALSE)) {
    for (rows in c(300, 9000)) {
      batch <- do.call(fogs_fit, c(list(x[1:rows, ], xreg = u[1:rows, , drop = FALSE]), setting))
      for (sizes in list(rows, c(1, 700, 33, 5000))) {
        fit <- fogs_fit(feed(do.call(fogs_stream, setting), x[1:rows, ], sizes, u))
        expect_same_fit(fit, batch, 1e-4)
        expect_identical(fit$channels$missing, batch$channels$missing)
        expect_near(
          predict(fit, 5, newxreg = 1:5)$pred, predict(batch, 5, newxreg = 1:5)$pred, 1e-6
        )
      }
    }
  }
})

test_that("single rows, as bare vectors, work across a flush", {
  x <- simulated(4200, coupled_model(12))
  stream <- update(fogs_stream(channels = colnames(x)), x[1:4080, ])
  for (row in 4081:4200) stream <- update(stream, x[row, 12:1])
  expect_gt(one_pass(x)$shrink, 0)
  expect_same_fit(one_pass(stream), one_pass(x), 1e-4)
  single <- update(fogs_stream(channels = 1), c(NA, x[, 1]))
  expect_same_fit(one_pass(single), one_pass(x[, 1]), 1e-4)
  expect_identical(predict(one_pass(single))$time, 4202)
})

test_that("the state does not grow, survives saving, and is untouched by a bad chunk", {
  x <- simulated(30000)
  early <- update(fogs_stream(), x[1:10, ])
  stream <- feed(early, x[-(1:10), ], 3000)
  expect_identical(object.size(stream), object.size(early))
  copy <- unserialize(serialize(stream, NULL))
  expect_refused(update(stream, replace(x[1:5, ], 3, Inf)), "`rows` is infinite at row 3")
  expect_refused(update(stream, x[1:5, ] * 1e200), "too large")
  expect_identical(stream, copy)
  expect_identical(update(copy, x), update(stream, x))
  expect_identical(update(stream, x[0, ]), stream)
  expect_identical(update(fogs_stream(), x[1:2, ] * NA)$rows, 0)
  expect_match(printed(stream), "30,000 rows of 2 channels")
})

test_that("a timed stream sees holes and continues its index", {
  table <- data.frame(date = as.Date("2001-01-01") + 0:4999, simulated(5000))[-(2001:2010), ]
  stream <- feed(fogs_stream(), table, 1000)
  expect_same_fit(fogs_fit(stream), fogs_fit(table), 1e-4)
  expect_identical(predict(fogs_fit(stream), 2)$time, max(table$date) + 1:2)
  expect_refused(update(stream, table[1:5, ]), "most rows would be missing|before the stream's")
  expect_refused(
    update(feed(fogs_stream(), table[9:99, ], 50), table[1:8, ]), "before the stream's"
  )
  expect_refused(update(stream, table[1:5, -1]), "tells the time in another way")
})

test_that("a forgetting stream follows a change", {
  x <- rbind(simulated(6000, folti(0.8, -0.1)), simulated(6000, folti(0.8, -0.6), seed = 2))
  stream <- feed(fogs_stream(alpha = 0.8, forget = 0.998), x, 2500)
  expect_lt(abs(fogs_fit(stream)$A + 0.6), 0.1)
  expect_match(printed(stream), "remembering about 500")
})

test_that("a stream's fit may change only what its moments allow", {
  x <- simulated(500)
  stream <- update(fogs_stream(), x)
  changed <- update(fogs_fit(stream, range = c(0.2, 1)), shrink = 0)
  expect_same_fit(changed, fogs_fit(x, range = c(0.2, 1), shrink = 0), 1e-4)
  batch <- fogs_fit(x, range = c(0.2, 1), shrink = 0)
  expect_near(confint(changed, robust = FALSE), confint(batch, robust = FALSE), 1e-4)
  expect_match(printed(summary(changed)), "of a stream")
  expect_refused(fogs_fit(stream, lags = 2), "do not allow this \"lags\"")
  expect_refused(fogs_fit(stream, "paper"), "do not allow this \"include_mean\"")
  plain <- update(fogs_stream(refine = FALSE), x)
  expect_refused(fogs_fit(plain, range = c(-0.4, 1)), "do not allow this \"range\"")
  expect_refused(fogs_fit(plain, refine = TRUE), "do not allow this \"refine\"")
  expect_refused(fogs_fit(stream, xreg = 1), "takes its `xreg` in update")
  expect_refused(fogs_fit(fogs_stream()), "no rows")
  expect_refused(update(fogs_stream(), 1:3), "one row or one channel")
  expect_refused(update(stream, x, xreg = 1:500), "but the stream has 0")
  expect_refused(residuals(changed), "This needs data")
})

test_that("a counter is the time in chunks of any size, and lags are chosen as in a batch", {
  table <- data.frame(t = 1:300, simulated(300, two_channels(A_lags = diag(-0.4, 2))))
  stream <- feed(fogs_stream(channels = c("a", "b"), lags = "auto"), table, c(1, 1, 40))
  expect_same_fit(fogs_fit(stream), fogs_fit(table, lags = "auto"), 1e-4)
  expect_refused(update(fogs_stream(), table[1, ]), "\"t\" of `rows` may be the time or a channel")
  expect_refused(update(stream, table[201:300, ]), "repeats times that the stream has")
})
