x <- simulated(120)
days <- as.Date("2024-01-01") + 0:119
clean <- fogs_fit(x)

test_that("every class gives the same fit, and gets its class and index back", {
  skip_if_not_installed("xts")
  skip_if_not_installed("tibble")
  forms <- list(
    ts(x, 2000, frequency = 12), as.data.frame(x), data.frame(a = x[, 1], day = days, b = x[, 2]),
    tibble::tibble(date = days, a = x[, 1], b = x[, 2]), zoo::zoo(x, days), xts::xts(x, days),
    zoo::zoo(x, zoo::as.yearmon(2000 + 0:119 / 12)), cbind(time = 1:120, x)
  )
  for (form in forms) {
    fit <- fogs_fit(form)
    expect_same_fit(fit, clean, 1e-12)
    back <- fitted(fit)
    expect_mapequal(attributes(back), attributes(form))
    expect_equal(as.vector(as.matrix(back[, c("a", "b")])), as.vector(fitted(clean)))
    forecast <- predict(fit, 3)
    expect_identical(class(forecast$se), class(form))
    expect_equal(as.vector(as.matrix(forecast$pred)), as.vector(predict(clean, 3)$pred))
  }
  expect_identical(attributes(fitted(fogs_fit(Nile))), attributes(Nile))
  expect_null(attributes(fitted(fogs_fit(as.integer(Nile)))))
  expect_equal(tsp(predict(fogs_fit(mdeaths), 2)$pred), c(1980, 1980 + 1 / 12, 12))
})

test_that("a time column is never a channel, however it is written", {
  clock <- as.POSIXct("2024-03-30", "UTC") + 3600 * 0:119
  columns <- list(
    list(when = format(days)), list(when = factor(format(days, "%Y/%m/%d "))),
    list(when = format(clock, "%Y-%m-%dT%H:%M:%SZ")), list(when = as.POSIXlt(clock)),
    list(when = format(clock, "%Y-%m-%d %H:%M%z", tz = "Europe/Paris")),
    list(day = format(clock, "%F"), clock = format(clock, "%T")),
    list(Date = as.integer(format(days, "%Y%m%d"))), list(Time..s. = 0:119 / 250),
    list(X = 1:120), list(t = 0:119 / 10), list(Year = 1901:2020), list(X = 1:120, time = 0:119),
    list(year = rep(2001:2010, each = 12), month = rep(1:12, 10)),
    list(year = rep(2001:2030, each = 4), quarter = rep(1:4, 30)),
    list(date = as.Date(clock), hour = rep(0:23, 5)), list(month = rep(1:12, 10)),
    list(when = format(seq(days[1], by = "month", length.out = 120), "%Y-%m")), list(stray = NA)
  )
  for (column in columns) {
    fit <- fogs_fit(data.frame(column, x))
    expect_named(fit$alpha, c("a", "b"))
    expect_same_fit(fit, clean, 1e-12)
  }
  expect_named(fogs_fit(data.frame(x = x[, 1], t = x[, 2]))$alpha, c("x", "t"))
  expect_same_fit(fogs_fit(data.frame(x, row.names = format(days))[120:1, ]), clean)
  expect_same_fit(fogs_fit(data.frame(z = I(x))), clean)
})

test_that("rows are put in time order, and results return in the user's", {
  set.seed(1)
  for (rows in list(120:1, sample(120))) {
    fit <- fogs_fit(data.frame(date = days, x)[rows, ])
    expect_same_fit(fit, clean, 1e-12)
    expect_equal(fitted(fit)$a, fitted(clean)[rows, "a"])
    expect_identical(predict(fit, 2)$time, days[120] + 1:2)
    inputs <- fogs_fit(data.frame(date = days, x)[rows, ], xreg = sin(rows))
    expect_same_fit(inputs, fogs_fit(x, xreg = sin(1:120)), 1e-12)
  }
})

test_that("a hole in any calendar is missing rows, and forecasts continue the calendar", {
  weekdays <- Filter(function(day) format(day, "%u") < 6, days[1] + 0:200)
  noon <- seq(as.POSIXct("2024-02-01 12:00", "Europe/Paris"), by = "DSTday", length.out = 123)
  calendars <- list(
    days[1] + 0:122, days[1] + 7 * 0:122, weekdays[1:123], 0:122 / 500, noon, noon[1] + 60 * 0:122,
    seq(days[1], by = "month", length.out = 123) - 1,
    seq(days[15], by = "quarter", length.out = 123)
  )
  holed <- x
  holed[50:56, ] <- NA
  for (time in calendars) {
    fit <- fogs_fit(data.frame(time = time[1:120], x)[-(50:56), ])
    expect_same_fit(fit, fogs_fit(holed), 1e-12)
    expect_equal(predict(fit, 3)$time, time[121:123])
    expect_identical(nrow(fitted(fit)), 113L)
  }
  expect_same_fit(fogs_fit(data.frame(date = weekdays[-c(10, 40:42)][1:120], x)), clean)
})

test_that("a jittery clock keeps its rows, and still shows a clear hole", {
  set.seed(2)
  time <- 0:119 + rep(rnorm(10, sd = 1.2), each = 12) + runif(120, 0, 0.1)
  expect_true(is.unsorted(time))
  expect_same_fit(fogs_fit(data.frame(time, x)), clean)
  expect_same_fit(fogs_fit(data.frame(time, x)[120:1, ]), clean)
  gappy <- fogs_fit(data.frame(time, x)[-(40:79), ])
  expect_lt(abs(gappy$channels$missing[1] - 40), 5)
})

test_that("empty first and last rows are dropped, and come back empty", {
  padded <- ts(rbind(NA, NA, x, NA), start = 1)
  fit <- fogs_fit(padded)
  expect_same_fit(fit, clean, 1e-12)
  expect_equal(as.vector(fitted(fit)), as.vector(rbind(NA, NA, fitted(clean), NA)))
  expect_identical(predict(fit)$time, 123)
  expect_same_fit(fogs_fit(data.frame(date = c(format(days), ""), rbind(x, NA))), clean)
})

test_that("newdata is matched by name", {
  expected <- fitted(clean)
  expect_identical(fitted(clean, x[, 2:1]), expected[, 2:1])
  expect_identical(fitted(clean, unname(x)), unname(expected))
  expect_equal(fitted(clean, data.frame(b = x[, 2], note = "z", a = x[, 1]))$a, expected[, "a"])
  expect_equal(fitted(clean, as.data.frame(unname(x)))$V2, expected[, "b"])
  expect_refused(fitted(clean, cbind(a = 1:9, c = 1:9)), "lacks the column \"b\"")
  expect_refused(fitted(clean, 1:9), "has 1 channel\\(s\\), where 2 are needed")
})

test_that("odd names stay text", {
  odd <- cbind(x, x^2)
  colnames(odd) <- c("\u03b1 %d `x`", "\u03b1 %d `x`", "", "a\nb")
  fit <- fogs_fit(odd)
  expect_named(fit$alpha, c("\u03b1 %d `x`", "\u03b1 %d `x`.1", "x3", "a\nb"))
  expect_identical(colnames(fitted(fit, odd)), colnames(odd))
  expect_match(printed(fit), "a\\nb", fixed = TRUE)
})

test_that("what is not a series gets its cause and remedy", {
  with_column <- function(...) fogs_fit(data.frame(x, ...))
  expect_refused(fogs_fit(t(x)), "time seems to run across")
  expect_refused(fogs_fit("data.csv"), "Read a file first")
  expect_refused(fogs_fit(as.matrix(data.frame(days, x))), "give the data frame itself")
  expect_refused(fogs_fit(factor(1:9)), "not an object of class factor")
  expect_refused(fogs_fit(x[0, ]), "is empty")
  expect_refused(fogs_fit(list()), "has no trials")
  expect_refused(fogs_fit(x * NA), "only missing values")
  expect_refused(fogs_fit(data.frame(days)), "no column to fit")
  expect_refused(fogs_fit(list(a = 1:9, b = 1:9)), "may be channels or trials")
  expect_refused(fogs_fit(list(x, cbind(x, c = 1))), "columns that the first lacks: \"c\"")
  expect_refused(with_column(flag = TRUE), "\"flag\" of `x` is logical")
  expect_refused(with_column(id = "left"), "split\\(\\)")
  expect_refused(with_column(v = c(1:4, "n/a", 6:120)), "row 5 has \"n/a\".*na.strings")
  expect_refused(with_column(v = "1,5"), "dec = ")
  expect_refused(with_column(v = "1.5;2.5"), "another separator")
  expect_refused(with_column(v = format(days, "%d/%m/%Y")), "giving the `format`")
  expect_refused(with_column(v = c("2023-02-30", format(days[-1]))), "Row 1 .* \"2023-02-30\"")
  expect_refused(with_column(v = c(NA, days[-1]) + days[1]), "Row 1 of `x` has values but no time")
  expect_refused(with_column(v = rep(days[1:60], 2), id = "p"), "\"id\".*reshape")
  expect_refused(with_column(v = rep(days[1:60], 2)), "2024-01-01 more than once, in rows 1 and 61")
  expect_refused(with_column(v = c(days[-1], days[1] + 1e5)), "jumps from 2024-04-29")
  expect_refused(fogs_fit(ts(x), xreg = ts(x[, 1], start = 2)), "different times in the same row")
  expect_refused(
    need_package("no.such.package", "This"), "install.packages\\(\"no.such.package\"\\)"
  )
})

test_that("what only looks like time stays in the model, and print says what did not", {
  set.seed(1)
  expect_named(fogs_fit(data.frame(x, hour = rpois(120, 8)))$alpha, c("a", "b", "hour"))
  inputs <- data.frame(date = days, day = rep(0:1, each = 12, length.out = 120))
  expect_identical(colnames(fogs_fit(x, xreg = inputs)$B), "day")
  expect_match(
    printed(fogs_fit(data.frame(date = days, x, ramp = 1:120)[120:1, ])),
    "time, or an empty column: \"date\". The rows were put in time order. Without noise.*\"ramp\""
  )
})

test_that("uneven or mismatched sampling is refused", {
  set.seed(1)
  for (time in list(c(1:60, 60 + 5 * 1:60), cumsum(rexp(120)^2), runif(120)^2)) {
    expect_refused(fogs_fit(data.frame(time, x)), "very uneven steps")
  }
  slow <- ts(x, frequency = 100)
  fast <- ts(x, frequency = 500)
  expect_refused(fogs_fit(list(fast, slow)), "time step of 0.01, but the other data 0.002")
  expect_refused(predict(fogs_fit(fast), newdata = slow), "`newdata` has a time step")
})
