x <- simulated(700, coupled_model(3))

test_that("each window is the fit of its first rows, scored on the rest", {
  for (method in c("gs", "bs", "wt")) {
    windows <- fogs_windows(x, 200, 150, 0.7, method, preset = "paper")
    expect_identical(windows$nmse$start, c(1, 151, 301, 451))
    window <- x[301:500, ]
    fit <- get(paste0("fo", method, "_fit"))(window[1:140, ], preset = "paper")
    expect_equal(windows$alpha[3, ], fit$alpha)
    expect_equal(windows$A[, , 3], fit$A)
    predicted <- fitted(fit, window)
    expect_equal(unlist(windows$nmse[3, 3:5], use.names = FALSE), c(
      fogs_nmse(window[1:140, ], predicted[1:140, ]),
      sum((window - predicted)[141:200, ]^2) / sum(window[141:200, ]^2),
      fogs_nmse(window[141:200, ], window[140:199, ])
    ))
  }
  driven <- fogs_windows(x[, 1:2], 300, xreg = x[, 3], lags = 2)
  expect_equal(driven$A[, , 2], fogs_fit(x[301:600, 1:2], xreg = x[301:600, 3], lags = 2)$A)
  expect_identical(driven$nmse$test, c(NA_real_, NA_real_))
})

test_that("with gaps, a window is fitted again at its chosen lags, as a fit is", {
  gappy <- replace(x, seq(20, 2100, 97), NA)
  for (gaps in c("hold", "drop")) {
    fit <- fogs_fit(gappy, lags = "auto", gaps = gaps)
    expect_same_fit(fit, fogs_fit(gappy, lags = fit$lags, gaps = gaps))
    windows <- fogs_windows(gappy, 700, lags = "auto", gaps = gaps)
    expect_equal(windows$alpha[1, ], fit$alpha)
    expect_equal(windows$A[, , 1], fit$A)
  }
})

test_that("a window that cannot be fitted costs no other", {
  spoiled <- replace(x, c(150, 301:400), rep(c(Inf, NA), c(1, 100)))
  windows <- fogs_windows(spoiled, 100)
  expect_identical(which(!is.na(windows$reason)), c(2L, 4L))
  expect_match(windows$reason[2], "infinite at row 150 in channel \"a\"")
  expect_identical(windows$alpha[-c(2, 4), ], fogs_windows(x, 100)$alpha[-c(2, 4), ])
  expect_match(printed(windows), "7 windows of 100 rows.*2 windows without a fit")
})

test_that("recordings stack in order, matched by name, and make a table of features", {
  windows <- fogs_windows(list(p = x, q = x[1:400, 3:1]), 200, train = 0.8)
  expect_identical(windows$nmse$recording, c("p", "p", "p", "q", "q"))
  expect_equal(windows$A[, , 4:5], windows$A[, , 1:2], tolerance = 1e-5)
  table <- as.data.frame(windows)
  expect_identical(dim(table), c(5L, 18L))
  expect_identical(table$A_a_c, windows$A["a", "c", ])
  expect_identical(as.data.frame(windows, features = "diagonal")$diagonal_b, windows$A[2, 2, ])
  expect_match(
    printed(fogs_windows(x, 200, range = c(1.8, 2), refine = FALSE)),
    "100% of the orders lie on a bound"
  )
  expect_identical(panels(plot(windows)), 2L)
  single <- fogs_windows(ts(x, frequency = 100), 200, channels = 2)
  expect_identical(single$time, c(1, 3, 5))
  expect_identical(panels(plot(single, "errors")), 1L)
})

test_that("bad requests are refused", {
  expect_refused(fogs_windows(x, 800), "fewer rows than `width`")
  expect_warning(fogs_windows(list(x, x[1:50, ]), 300), "Recording \"2\" has fewer rows")
  expect_refused(fogs_windows(list(x, x[, 1:2]), 300), "other channels than the first")
  expect_refused(fogs_windows(x, 300, read = "csv"), "`read` must be a function")
  expect_refused(fogs_windows(matrix(0, 2000, 1000), 10, 1), "Raise `stride`")
  expect_refused(fogs_nmse(x, x[-1, ]), "`predicted` is 699 x 3")
})

test_that("worker processes read their own files and change no result", {
  skip_if_not_installed("future.apply")
  skip_if_not_installed("progressr")
  folder <- withr::local_tempdir()
  paths <- vapply(1:2, function(k) {
    write_edf(round(100 * simulated(300, seed = k)), file.path(folder, paste0("s", k, ".edf")))
  }, "")
  work <- function() {
    set.seed(1)
    list(
      fogs_windows(paths, 100, channels = "b")[1:4], fogs_study(two_channels(), 80, trials = 4),
      fogs_bootstrap(fogs_fit(x), 4), runif(1)
    )
  }
  alone <- work()
  expect_identical(unique(alone[[1]]$nmse$recording), c("s1", "s2"))
  expect_identical(fogs_windows(paths, 100, read = read_edf, channels = "b")[1:4], alone[[1]])
  local_workers()
  steps <- 0
  progressr::with_progress(
    withCallingHandlers(
      expect_identical(work(), alone),
      progression = function(event) steps <<- steps + (event$type == "update")
    ),
    handlers = progressr::handler_void(), enable = TRUE
  )
  expect_gte(steps, 10)
  seen <- map_parallel(1:2, function(k) c(Sys.getpid(), getOption("fogs.threads")))
  expect_false(seen[[1]][1] == Sys.getpid())
  expect_equal(seen[[1]][2], 1)
})

test_that("only estimated orders are said to lie on a bound, each of its own range", {
  expect_no_match(printed(fogs_windows(x, 200, alpha = 0)), "bound")
  expect_no_match(printed(fogs_windows(cbind(x[, 1], 1, 2, 3), 700, range = c(0, 0.99))), "bound")
  ranges <- rbind(c(1.7, 2), c(1.8, 2), c(1.9, 2))
  expect_match(printed(fogs_windows(x, 200, range = ranges, refine = FALSE)), "100% of the orders")
  expect_match(printed(fogs_windows(x, 200, range = ranges, alpha = c(1, 1, NA))), "100% of the")
})

test_that("the user's functions keep their globals and packages on workers", {
  skip_if_not_installed("future.apply")
  paths <- withr::local_tempfile(fileext = c(".csv", ".csv"))
  for (path in paths) write.csv(x[1:100, ], path, row.names = FALSE)
  withr::local_package("tools")
  session <- evalq(list(
    fogs_k = 2, fogs_pick = function(values) values[fogs_k], fogs_lags = 2, fogs_rows = 80
  ), globalenv())
  list2env(session, globalenv())
  withr::defer(rm(list = names(session), envir = globalenv()))
  users <- evalq(list(
    statistic = function(fit) fogs_pick(fit$alpha),
    method = function(x) fogs_fit(x, lags = fogs_lags),
    read = function(path) if (file_ext(path) == "csv") head(read.csv(path), fogs_rows),
    # A local variable hides the global one of the same name.
    closure = local({
      fogs_lags <- 3
      function(x) fogs_fit(x, lags = fogs_lags)
    })
  ), globalenv())
  work <- function() {
    set.seed(1)
    list(
      fogs_bootstrap(fogs_fit(x), 4, users$statistic), fogs_windows(paths, 40, read = users$read),
      fogs_study(two_channels(), 80, trials = 2, methods = users[c("closure", "method")])
    )
  }
  alone <- work()
  local_workers()
  expect_identical(work(), alone)
})

test_that("the windows of one recording report their progress, and so do their features", {
  skip_if_not_installed("progressr")
  steps_of <- function(...) {
    steps <- 0
    progressr::with_progress(
      withCallingHandlers(
        fogs_windows(simulated(1000), 100, preset = "paper", ...),
        progression = function(event) if (event$type == "update") steps <<- steps + event$amount
      ),
      handlers = progressr::handler_void(), enable = TRUE
    )
    steps
  }
  expect_equal(steps_of(), 10)
  expect_equal(steps_of(features = function(fit) fit$alpha), 20)
})
