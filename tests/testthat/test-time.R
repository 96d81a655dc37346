x <- simulated(400)
n <- nrow(x)
clean <- fogs_fit(x)
days <- as.Date("2023-01-02") + 1:n - 1
months <- seq(days[1] - 1, by = "month", length.out = n)
holed <- replace(x, cbind(rep(201:230, 2), rep(1:2, each = 30)), NA)

with_time <- function(columns, ..., rows = TRUE) fogs_fit(data.frame(columns, x)[rows, ], ...)
expect_rows <- function(fit, values) {
  testthat::expect_identical(unname(fit$data[[1]]$values[, ]), unname(values))
}
local_clock <- function(start, step, zone = "Europe/Berlin") {
  as.POSIXct(start, zone) + step * (1:n - 1)
}
row_by_row <- function(table, ...) {
  Reduce(update, split(table, seq_len(nrow(table))), fogs_stream(...))
}

test_that("a rounded clock invents no rows, and still shows a hole", {
  for (rate in c(128, 256, 300, 400, 512, 600, 667, 750, 800, 900, 960, 1200, 1250, 2048)) {
    time <- round(17.0003 + 1:n / rate, 3)
    forms <- list(
      list(time = time), list(t = time), list(time_ms = round(1000 * time)),
      list(timestamp = 1.7e12 + round(1000 * time)), list(at = .POSIXct(1.7e9 + time, "UTC"))
    )
    if (rate > 1000) forms[[2]] <- NULL
    for (form in forms) expect_rows(with_time(form), x)
    fit <- with_time(forms[[1]], rows = -(201:230))
    expect_lte(abs(fit$rows - n), 2)
    expect_equal(series_sampling(fit$data[[1]])$rate, rate, tolerance = 0.01)
  }
})

test_that("lost rows are holes, and where they may be rounding `step` decides", {
  set.seed(1)
  for (share in c(0.01, 0.05, 0.2, 0.35)) {
    lost <- sample(2:(n - 1), share * n)
    expected <- x
    expected[lost, ] <- NA
    for (time in list(1:n, 1:n / 1000, 1:n / 256, 1:n + rnorm(n, sd = 0.03), days, months)) {
      expect_rows(with_time(list(time = time), rows = -lost), expected)
    }
  }
  fifth <- -seq(3, n, 5)
  expect_identical(with_time(list(date = days), rows = fifth)$rows, n)
  expect_refused(with_time(list(time = 1:n), rows = fifth), "`step = 1`.*`step = 1.25")
  expect_identical(with_time(list(time = 1:n), rows = fifth, step = 1)$rows, n)
  expect_identical(with_time(list(time = 1:n), rows = fifth, step = 1.25)$rows, 320L)
  coarse <- list(time = (1:n - 1) %/% 10)
  expect_refused(with_time(coarse), "coarser than the rows.*`step`")
  expect_rows(with_time(coarse, step = 0.1), x)
  expect_refused(with_time(list(time = 1:n / 10), rows = sort(c(1:n, 50))), "5 more than once")
  ticks <- list(time = floor(1.28 * 1:n) / 64)
  expect_refused(with_time(ticks), "skips at regular intervals")
  expect_rows(with_time(ticks, step = 0.02), x)
  jittery <- list(time = round(1:n / 1000 + runif(n, -6e-4, 6e-4), 3))
  expect_rows(with_time(jittery, step = 0.001), x)
  bursts <- list(time = 70 * (1:n %/% 10) + 1:n %% 10)
  expect_refused(with_time(bursts), "very uneven steps")
  expect_refused(with_time(list(time = 1:n), step = 2), "does not advance by `step`")
})

test_that("several times must agree, and rows are not sorted on a doubtful guess", {
  set.seed(1)
  updated <- as.POSIXct("2025-01-01", "UTC") + sample(n)
  both <- list(updated = updated, date = days)
  expect_refused(with_time(both), "\"date\", \"updated\".*`time = \"date\"`")
  expect_rows(with_time(both, time = "date"), x)
  expect_rows(with_time(both, time = FALSE), x)
  expect_refused(with_time(both[1]), "\"updated\", is out of order.*`time = \"updated\"`")
  expect_rows(with_time(both[1], time = "updated"), x[order(updated), ])
  hours <- local_clock("2024-01-01", 3600)
  agreeing <- list(
    list(saved = days[1], date = days), list(start = days, end = days + 1),
    list(date = as.Date(hours), stamp = hours), list(X = sample(n), time = 1:n, t = 1:n)
  )
  for (columns in agreeing) expect_rows(with_time(columns, rows = -(201:230)), holed)
  expect_refused(with_time(list(time = replace(1:n, 70, 0))), "is out of order")
  expect_refused(with_time(list(date = replace(days, 70, days[1] - 9))), "is out of order")
  minutes <- format(local_clock("2024-01-01 10:55", 1), "%M:%S")
  for (time in list(minutes, (2200 + 1:n) %% 2400 / 100)) {
    expect_refused(with_time(list(time = time)), "is out of order")
  }
  expect_rows(with_time(list(date = days), rows = c(201:n, 1:200)), x)
  race <- list(date = days, time = rnorm(n, 50))
  expect_refused(with_time(race), "several columns")
  expect_named(with_time(race, time = "date")$alpha, c("time", "a", "b"))
  expect_refused(with_time(race[2]), "`time = FALSE`")
  expect_named(with_time(race[2], time = FALSE)$alpha, c("time", "a", "b"))
  expect_refused(with_time(list(date = rep(days[1:200], 2), saved = hours)), "several columns")
})

test_that("dates and times in parts or packed into digits are read", {
  hours <- local_clock("2023-12-25", 3600, "UTC")
  seconds <- local_clock("2023-12-31 23:55", 2, "UTC")
  weeks <- as.Date("2014-06-02") + 7 * 1:n
  parts <- function(.x, ...) lapply(list(...), function(code) as.numeric(format(.x, code)))
  forms <- list(
    parts(months, month = "%Y%m"), parts(months, time = "%Y%m"), parts(days, day = "%Y%m%d"),
    parts(hours, timestamp = "%Y%m%d%H%M"), parts(hours, date = "%Y%m%d%H"),
    parts(weeks, year = "%G", week = "%V"), list(Year = 2000 + 1:n %/% 52, Week = 1:n %% 52 + 1),
    parts(days, year = "%Y", doy = "%j"), parts(days, year = "%Y", day = "%j"),
    parts(days, yr = "%Y", mon = "%m", day = "%d", week = "%V"),
    parts(hours, year = "%Y", yday = "%j", hour = "%H"),
    parts(hours, date = "%Y%m%d", time = "%H%M"),
    parts(seconds, year = "%Y", month = "%m", day = "%d", hour = "%H", min = "%M", sec = "%S"),
    list(day = 1:n %/% 24, hour = 1:n %% 24), list(time = format(seconds, "%T")),
    list(time = format(hours, "%H:%M")),
    list(Date = format(seconds, "%F"), Time = format(seconds, "%T")),
    list(time = as.numeric(seconds) %% 86400),
    list(at = as.difftime(as.numeric(seconds) %% 86400 / 3600, units = "hours")),
    list(date = as.Date(seconds), clock = as.difftime(as.numeric(seconds) %% 86400, units = "secs"))
  )
  for (form in forms) {
    expect_rows(with_time(form), x)
    expect_rows(with_time(form, rows = n:1), x)
    if (!identical(form, list(time = format(hours, "%H:%M")))) {
      expect_rows(with_time(form, rows = -(201:230)), holed)
    }
  }
  expect_rows(with_time(forms[[8]], time = c("year", "doy")), x)
  expect_refused(with_time(forms[[10]], time = c("mon", "week")), "do not make one time")
  expect_refused(with_time(parts(weeks, year = "%Y", week = "%U")), "no week 0 in the ISO calendar")
  expect_refused(with_time(parts(weeks[1] + 7 * 300 + 7 * 1:n, year = "%Y", week = "%V")), "ISO")
  unclear <- list(
    parts(weeks, time = "%G%V"), parts(days, date = "%Y%j"), parts(months, time = "%Y.%m"),
    parts(seconds + 3600, time = "%H%M%S"), list(time = 19900 + 10 * (1:n %/% 4) + 1:n %% 4 + 1)
  )
  for (form in unclear) expect_refused(with_time(form), "pack a date or a time of day")
  expect_named(fogs_fit(beaver2[1:3])$alpha, "temp")
  expect_identical(fogs_fit(beaver1[1:3])$rows, 115L)
})

test_that("daylight saving neither repeats nor skips rows", {
  changes <- list(
    c("2023-10-28 22:00", "Europe/Berlin"), c("2023-03-25 22:00", "Europe/London"),
    c("2023-11-04 23:00", "America/New_York"), c("2023-03-11 23:00", "America/Chicago"),
    c("2023-04-01 23:00", "Australia/Sydney")
  )
  for (change in changes) {
    for (step in c(60, 900, 3600, 7200, 21600)) {
      time <- local_clock(change[1], step, change[2])
      text <- format(time, "%F %T")
      forms <- list(
        list(time = time), list(time = text), list(time = as.POSIXct(text, change[2])),
        list(date = format(time, "%F"), time = format(time, "%H:%M"))
      )
      for (form in forms) expect_rows(with_time(form), x)
    }
  }
  autumn <- format(local_clock("2023-10-28 22:00", 900), "%F %T")
  expect_identical(fogs_fit(row_by_row(data.frame(time = autumn, x)[1:60, ]))$rows, 60)
  universal <- list(time = local_clock("2023-03-26", 3600, "UTC"))
  expect_identical(with_time(universal, rows = -c(3, 50))$rows, n)
  expect_identical(with_time(universal, rows = -3, step = "hour")$rows, n)
})

test_that("a fixed number of days is not a month, and a month is one wherever in it", {
  for (step in c(14, 28, 30, 31, 91, 364, 365)) {
    for (rows in list(1:20, -50)) {
      fit <- with_time(list(date = days[9] + step * 1:n), rows = rows)
      expect_identical(as.numeric(diff(predict(fit, 3)$time)), c(step, step))
    }
  }
  last_weekday <- months - 1 - pmax(as.numeric(format(months - 1, "%u")) - 5, 0)
  third_friday <- months + 14 + (5 - as.numeric(format(months, "%u"))) %% 7
  for (date in list(last_weekday, third_friday)) {
    expect_rows(with_time(list(date = date), rows = -(201:230)), holed)
  }
})

test_that("ids and trial numbers become neither channels nor holes", {
  for (name in c("id", "ID", "row_id", "obs", "trial", "X", "index", "Unnamed..0")) {
    column <- stats::setNames(list(1:n), name)
    expect_rows(with_time(column), x)
    expect_refused(with_time(column, rows = -(201:230)), paste0("`time = \"", name, "\"`"))
    expect_rows(with_time(column, rows = -(201:230), time = name), holed)
  }
  for (name in c("trial", "Subject", "run", "epoch", "block_no", "k")) {
    table <- data.frame(x, stats::setNames(list(rep(1:4, each = 100)), name))
    expect_refused(fogs_fit(table), paste0(name, "\" of `x` seems to number.*split"))
    expect_refused(fogs_fit(as.matrix(table)), "seems to number")
    expect_length(fogs_fit(table, time = FALSE)$alpha, 3)
    if (name != "k") expect_named(fogs_fit(split(table, table[[3]]))$alpha, c("a", "b"))
  }
  expect_match(printed(with_time(list(id = 7, date = days))), "Set aside as a label: \"id\"")
  expect_refused(with_time(list(subject = c(107, 31))), "seems to number")
  expect_refused(with_time(list(sample = 1:100)), "more than once")
  expect_refused(fogs_fit(ChickWeight[1:2]), "more than once.*split")
  for (column in list(1:n / 250, 1:n, as.numeric(format(months, "%Y%m")))) {
    expect_refused(with_time(list(Zeit = column)), "`time = \"Zeit\"`")
    expect_rows(with_time(list(Zeit = column), time = "Zeit"), x)
  }
  expect_named(with_time(list(Id = sin(1:n), on = 1:n %/% 300))$alpha, c("Id", "on", "a", "b"))
  expect_identical(gl_diff(cbind(a = 1:30, b = 30:1), 1)[-1, "a"], rep(1, 29))
})

test_that("numeric columns of `xreg` are inputs, but for the data's own time", {
  u <- sin(1:n)
  for (name in c("t", "time", "index", "X", "year", "trial", "date")) {
    inputs <- stats::setNames(data.frame(u, 1:n), c("u", name))
    fit <- fogs_fit(x, xreg = inputs)
    expect_identical(colnames(fit$B), names(inputs))
    expect_length(predict(fit, 2, newxreg = inputs[1:2, ])$time, 2)
  }
  expect_identical(colnames(with_time(list(t = 1:n), xreg = cbind(u, t = 1:n))$B), c("u", "t"))
  expect_identical(colnames(with_time(list(time = 1:n), xreg = cbind(u, time = 1:n))$B), "u")
  expect_refused(with_time(list(time = 1:n), xreg = cbind(u, time = 1:n + 1)), "different times")
})

test_that("arrays with time on another axis get the remedy", {
  set.seed(1)
  for (shape in list(c(160, 8, 15), c(100, 19, 150), c(40, 64, 30), c(30, 2, 200))) {
    trials <- apply(array(rnorm(prod(shape)), shape), 2:3, stats::filter, 0.9, "recursive")
    dimnames(trials) <- list(NULL, if (shape[2] > shape[1]) paste0("c", 1:shape[2]), NULL)
    expect_length(as_trials(trials), shape[3])
    for (axes in list(c(2, 1, 3), c(3, 2, 1))) {
      wrong <- aperm(trials, axes)
      expect_refused(fogs_fit(wrong), "EEGLAB.*aperm\\(x, c\\(2, 1, 3\\)\\).*MNE")
      expect_refused(fogs_windows(wrong, 10), "EEGLAB")
    }
  }
  noise <- array(rnorm(8000), c(20, 4, 100))
  expect_refused(fogs_fit(noise), "`time = FALSE`")
  expect_length(fogs_fit(noise, time = FALSE)$rows, 100)
  walks <- apply(matrix(rnorm(6000), 100), 2, cumsum)
  expect_refused(fogs_fit(t(walks)), "time seems to run across")
})

test_that("trials, new data and chunks must share a step, in any units", {
  table <- function(time, rows = TRUE) data.frame(time, x)[rows, ]
  hours <- local_clock("2024-01-01", 3600)
  pairs <- list(
    list(table(days), table(months)), list(table(days, 1:15), table(days[1] + 7 * 1:n, 1:15)),
    list(table(days), table(hours)), list(ts(x, frequency = 250), ts(x, frequency = 256)),
    list(table(1:n / 200), table(1:n / 250)),
    list(data.frame(time_s = 1:n, x), data.frame(time_ms = 1:n, x))
  )
  for (pair in pairs) {
    expect_refused(fogs_fit(pair), "has a time step of")
    expect_refused(fitted(fogs_fit(pair[[1]]), pair[[2]]), "`newdata` has a time step of")
    expect_refused(fitted(fogs_fit(update(fogs_stream(), pair[[1]])), pair[[2]]), "time step of")
  }
  same <- list(table(days), table(as.POSIXct(format(days), "UTC")), x)
  expect_length(fogs_fit(same)$rows, 3)
})

test_that("`time` and `step` reach every entry, and are remembered", {
  table <- data.frame(Zeit = 1:n, x, saved = days[c(2:n, 1)])[-seq(3, n, 5), ]
  expected <- replace(x, seq(3, 2 * n, 5), NA)
  timed <- function(call, ...) call(table, ..., time = "Zeit", step = 1)
  fit <- timed(fogs_fit, xreg = sin(table$Zeit))
  expect_rows(fit, expected)
  expect_rows(timed(fobs_fit), expected)
  expect_identical(fitted(fit, table, sin(table$Zeit)), fitted(fit))
  expect_identical(dim(fitted(fit, x, sin(1:n))), dim(x))
  expect_rows(update(fit, x = table, xreg = NULL), expected)
  expect_identical(
    coef(update(fit, step = 1.25)), coef(fogs_fit(table[2:3], xreg = sin(table$Zeit)))
  )
  expect_identical(timed(fogs_windows, 200)$alpha, fogs_windows(expected, 200)$alpha)
  expect_identical(timed(gl_diff, 0.5)$a, gl_diff(expected, 0.5)[table$Zeit, "a"])
  expect_identical(
    fogs_nmse(table, fitted(fit), time = "Zeit"), fogs_nmse(table[2:3], fitted(fit)[2:3])
  )
  stream <- row_by_row(table, time = "Zeit", step = 1)
  expect_same_fit(fogs_fit(stream), fogs_fit(expected), 1e-4)
  expect_identical(predict(fogs_fit(stream), 1, table)$time, n + 1)
  expect_refused(fogs_fit(stream, step = 2), "in fogs_stream\\(\\)")
  expect_refused(fogs_fit(table, time = "zeit"), "names \"zeit\", but `x` has \"Zeit\"")
  expect_refused(fogs_fit(table, time = TRUE), "`time` must be the name")
  expect_refused(fogs_fit(ts(x), time = "a"), "index of its own")
  expect_refused(fogs_fit(ts(x), step = 2), "is a ts with the step 1")
  expect_refused(fogs_fit(x, step = "fortnight"), "`step` must be one positive number")
  expect_refused(fogs_fit(table, time = "Zeit", step = "min"), "no known unit")
})

test_that("a series tells its sampling", {
  sampling <- function(data, ...) unname(series_sampling(fogs_fit(data, ...)$data[[1]]))
  timed <- function(..., step = NULL) sampling(data.frame(..., x), step = step)
  business <- Filter(function(day) format(day, "%u") < 6, days[1] + 0:600)[1:n]
  expect_null(sampling(x))
  expect_equal(sampling(x, step = "4 ms"), list(250, "second", 7))
  expect_equal(sampling(ts(x, frequency = 12)), list(12, "ts", 7))
  expect_equal(timed(time = 1:n / 4), list(4, "own", 7))
  expect_equal(timed(Time..ms. = 4 * 1:n), list(250, "second", 7))
  expect_equal(timed(t_s = 1:n / 4), list(4, "second", 7))
  expect_equal(timed(at = as.difftime(1:n, units = "mins")), list(1 / 60, "second", 7))
  expect_equal(timed(at = local_clock("2024-01-01", 10)), list(0.1, "second", 7))
  expect_equal(timed(at = days[1] + 7 * 1:n), list(1 / 7, "day", 7))
  expect_equal(timed(at = months), list(1, "month", 7))
  expect_equal(timed(at = months, step = "month"), list(1, "month", 7))
  expect_equal(timed(year = 1600 + 1:n), list(1 / 12, "month", 7))
  expect_equal(timed(at = business), list(1, "day", 5))
  expect_equal(timed(at = business, step = "weekday"), list(1, "day", 5))
  expect_equal(timed(at = business, step = "day"), list(1, "day", 7))
})

test_that("a stream places single rows as a fit places them all", {
  for (start in 0:6) {
    open <- Filter(function(day) format(day, "%u") < 6, days[1] + start + 0:99)
    for (date in list(open[1:40], open[-c(3, 20)][1:40], open[-(21:30)][1:40])) {
      table <- data.frame(date, x[1:40, ])
      expect_equal(row_by_row(table)$rows, fogs_fit(table)$rows)
    }
  }
  parts <- data.frame(day = 1:n %/% 24, hour = 1:n %% 24, x)
  expect_identical(update(update(fogs_stream(), x), parts)$rows, 2 * n)
  midnight <- format(local_clock("2023-12-31 20:00", 3600), "%T")
  for (time in list(midnight, round(1:n / 800, 3), months - 1, days[1] + 28 * 1:n)) {
    expect_identical(row_by_row(data.frame(time, x)[1:70, ])$rows, 70)
  }
})

test_that("a stream's ts chunks must follow each other", {
  whole <- ts(x, 3, frequency = 250)
  chunk <- function(rows) ts(x[rows, ], time(whole)[rows[1]], frequency = 250)
  stream <- update(fogs_stream(), chunk(1:200))
  for (rows in list(200:n, 1:200)) {
    expect_refused(update(stream, chunk(rows)), "next row is at 3.8.*`time = FALSE`")
  }
  expect_refused(update(stream, ts(x, 3.8, frequency = 500)), "time step of 0.002")
  expect_refused(update(stream, ts(x, 1e6, frequency = 250)), "begins at 1e\\+06")
  expect_same_fit(fogs_fit(update(stream, chunk(201:n))), clean, 1e-4)
  expect_same_fit(fogs_fit(update(stream, chunk(231:n))), fogs_fit(holed), 1e-4)
  joined <- Reduce(update, list(ts(x[1:200, ]), ts(x[201:n, ])), fogs_stream(time = FALSE))
  expect_same_fit(fogs_fit(joined), clean, 1e-4)
})

test_that("any mix of time columns gives every row once, or a clear error", {
  names <- c("time", "date", "t", "X", "id", "year", "month", "week", "day", "hour", "min", "when")
  kinds <- alist(
    i, i / 7, -i, 0 * i, i %% 12 + 1, 2000 + i %/% 12, 1e308 * i, 199000 + i, rnorm(size), i^2,
    days[i], months[i], days[1] + i / 3, format(days[i]), local_clock("2023-03-25", 3600)[i],
    as.difftime(4000 * i, units = "secs"), sprintf("%d:00", i %% 24), NA_real_, days[NA][1], 0 / 0
  )
  set.seed(1)
  read <- replicate(300, {
    size <- sample(c(1:4, 30, 60), 1)
    i <- seq_len(size)
    columns <- lapply(sample(kinds, sample(3, 1), TRUE), eval, environment())
    table <- data.frame(stats::setNames(columns, sample(names, length(columns))), y = x[i, 1])
    if (runif(1) < 0.2) table[sample(size, 1), 1] <- NA
    orders <- list(i, rev(i), sample(i), i[i != 9], sample(i, replace = TRUE))
    table <- table[orders[[sample(5, 1)]], ]
    time <- list(NULL, NULL, FALSE, names(table)[1], head(names(table), -1))[[sample(5, 1)]]
    step <- list(NULL, NULL, NULL, 1, "month", "weekday", "hour")[[sample(7, 1)]]
    timing <- check_timing(time, step)
    series <- tryCatch(expect_silent(as_trials(table, timing = timing)[[1]]), fogs_error = class)
    if (is.list(series)) {
      expect_identical(restore_series(series$values, series)$y, table$y)
      expect_true(can_continue(series))
    }
    is.list(series)
  })
  expect_gt(mean(read), 0.3)
})
