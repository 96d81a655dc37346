hostile <- list(
  NULL, NA, NaN, Inf, -1, 0, 1L, 2, 0.5, 1e300, -1e300, 1e-300, 2e9, TRUE, "", "\u00e9t\u00e9",
  NA_character_, character(), numeric(), c(0.2, 0.4), 1:3, factor(c("a", "b")), list(),
  list(1, "a"),
  matrix(0, 0, 2), matrix(1, 1, 2), matrix(NA, 2, 2), matrix(1e300, 30, 2), diag(2), sum, 1i,
  array(1, c(2, 2, 2)), data.frame(a = 1:2, a = 2:3, check.names = FALSE), Sys.Date(), as.raw(1)
)

# The problem with a call, or NULL if it gives a result that prints or one of our own errors.
problem_with <- function(call, arguments) {
  tryCatch(
    {
      result <- do.call(call, arguments, quote = TRUE)
      if (any(startsWith(class(result), "fo"))) capture.output(print(result))
      if (inherits(result, "folti") && !all(is.finite(coef(result)))) "coefficients are not finite"
    },
    fogs_error = function(error) NULL, fogs_warning = function(warning) NULL,
    error = conditionMessage, warning = conditionMessage
  )
}

x <- simulated(40)
model <- two_channels()
fit <- fogs_fit(x)
stream <- update(fogs_stream(), x)
windows <- fogs_windows(x, 20)
settings <- sapply(setdiff(names(formals(fogs_control)), "..."), function(name) fit$control[[name]])

calls <- list(
  gl_coef = list(alpha = 0.4, lag.max = 5), gl_diff = list(x = x, alpha = 0.4, threads = 1),
  folti = unclass(two_channels(cor = diag(2), A_lags = diag(2), B = 1:2))[model_fields],
  folti_random = list(n = 2, orders = c(0.1, 0.5), eigenvalues = c(-0.5, 0), stable = TRUE),
  folti_simulate = list(
    model = model, steps = 5, x0 = 0, innov = NULL, burn_in = 0, xreg = NULL, noise = TRUE,
    controller = NULL
  ),
  simulate = list(fit, nsim = 1, seed = 1, steps = 3, xreg = NULL),
  folti_smooth = list(model = fit, newdata = x, newxreg = NULL),
  fogs_epochs = list(x = x, onsets = c(5, 20), from = 0, to = 5),
  fogs_compare = list(
    a = rep(list(fit), 3), b = rep(list(one_pass(x[-1, ])), 3), paired = FALSE, permutations = 9
  ),
  fogs_rolling = list(object = fit, n.ahead = 2, newdata = x, newxreg = NULL, origins = 30),
  folti_directed = list(model = fit, measure = "pdc", frequency = 0.1, level = 0.9, draws = 2),
  folti_connectedness = list(
    model = fit, horizon = 3, bands = NULL, generalized = TRUE, level = 0.9, draws = 2
  ),
  folti_edges = list(model = fit, probability = 0.5),
  folti_impulse = list(model = model, horizon = 3),
  fogs_fit = c(list(x = x, xreg = NULL, time = NULL, step = NULL), settings),
  fobs_fit = list(x = x, range = c(0, 1), memory = 4, tol = 0.1, lifted = "free"),
  fowt_fit = list(x = x, range = c(0, 1), min_level = 1, max_level = 3),
  fitted = list(fit, newdata = x, newxreg = NULL),
  predict = list(fit, n.ahead = 2, newdata = x, newxreg = NULL, level = 0.9),
  confint = list(fit, parm = "A", level = 0.9, robust = FALSE), vcov = list(fit, robust = TRUE),
  summary = list(fit, level = 0.9, robust = TRUE), profile = list(fit, level = 0.9),
  anova = list(fit, other = fit),
  tidy = list(fit, conf.int = TRUE, conf.level = 0.9, robust = FALSE),
  augment = list(fit, newdata = x), plot = list(fit, which = "fitted", channels = 1),
  fogs_windows = list(
    x = x, width = 20, stride = 10, train = 0.7, method = "gs", channels = 1:2, xreg = NULL
  ),
  as.data.frame = list(windows, features = "A"), fogs_nmse = list(observed = x, predicted = x),
  fogs_stream = list(preset = "paper", channels = 2, time = NULL, step = NULL),
  update = list(stream, rows = x, xreg = NULL),
  fogs_study = list(
    models = model, steps = 20, sigma = 1, x0_sd = 1, trials = 1, methods = list(fogs_fit)
  ),
  fogs_bootstrap = list(fit = fit, replicates = 2),
  fogs_test_memory = list(fit = fit, replicates = 2),
  fogs_test_common = list(fit = fit, replicates = 2),
  fogs_test_coupling = list(fit = fit, adjust = "BH", robust = FALSE),
  fogs_test_whiteness = list(fit = fit, lag.max = 3), folti_stability = list(model = model),
  folti_response = list(
    model = fit, horizon = 2, shock = "unit", cumulative = TRUE, level = 0.9, draws = 2
  ),
  folti_fevd = list(model = model, horizon = 2, generalized = FALSE),
  folti_spectrum = list(model = fit, frequency = 0.1),
  folti_autocovariance = list(model = fit, lag.max = 2),
  folti_gramian = list(model = model, steps = 3),
  folti_bounds = list(model = model, steps = 9, delta = 0.1, k = 2, range = c(0.1, 0.9), grid = 5),
  folti_sample_size = list(model = model, precision = 0.1, level = 0.9),
  fogs_validate = list(fit = model, newdata = x, newxreg = NULL, rows = 5:9),
  folti_bode = list(model = two_by_two(), frequency = 0.1, level = 0.9, draws = 2),
  folti_lqr = list(model = two_by_two(), Q = 1, R = 1, target = 0, horizon = 50, tolerance = 1e-3),
  folti_state_space = list(model = model, horizon = 9, tolerance = 1e-3),
  read_edf = list(path = example_edf, channels = 1, gaps = "error", from = 1, to = 2),
  read_edf_events = list(path = example_edf), read_edf_channels = list(path = example_edf)
)

test_that("every argument survives hostile values", {
  withr::local_pdf(NULL)
  set.seed(1)
  problems <- character()
  for (call in names(calls)) {
    # A call that is refused as it stands would never reach its other arguments.
    expect_no_error(do.call(call, calls[[call]], quote = TRUE))
    for (argument in setdiff(names(calls[[call]]), "")) {
      for (value in hostile) {
        if (argument == "methods" && is.function(value)) next
        problem <- problem_with(call, replace(calls[[call]], argument, list(value)))
        problems <- c(
          problems, sprintf("%s(%s = %s): %s", call, argument, describe(value), problem)
        )
      }
    }
  }
  expect_identical(problems, character())
  exported <- grep("^(fogs_|fol|fo.._fit|gl_|read_)", getNamespaceExports("fogs"), value = TRUE)
  expect_setequal(setdiff(exported, names(calls)), "fogs_control")
})

test_that("objects with a field edited or lost give a result or a clear error", {
  withr::local_pdf(NULL)
  table <- data.frame(date = as.Date("2020-01-01") + 0:39, x)[-9, ]
  dated <- one_pass(list(table, replace(table, "a", table$a + 9)), xreg = sin(1:39), offsets = TRUE)
  flawed <- fogs_fit(
    replace(simulated(300, folti(0.8, -0.1)) + sin(1:300) * 3 + 9 * (1:300 > 150), 70, 40),
    arma = c(1, 1), band = c(0, 0.4)
  )
  flawed$cache <- NULL
  stream_fit <- one_pass(update(fogs_stream(), table))
  uses <- list(
    list(model, list(print, folti_stability, function(m) predict(m, 2, x))),
    list(one_pass(x), list(print, summary, predict, fitted, vcov, update, plot)),
    list(flawed, list(print, predict)),
    list(dated, list(residuals, simulate, function(f) predict(f, newxreg = 1), logLik)),
    list(stream_fit, list(print, predict, confint)),
    list(stream, list(print, function(s) predict(one_pass(update(s, x))))),
    list(windows, list(print, as.data.frame, plot))
  )
  paths <- function(object) {
    inner <- lapply(seq_along(object), function(k) {
      # `control` is derived anew at each use, and `estimate` has the next test.
      repeated <- isTRUE(names(object)[k] %in% c("control", "estimate"))
      if (!is.list(object[[k]]) || repeated) {
        return(NULL)
      }
      lapply(paths(object[[k]]), function(path) c(k, path))
    })
    c(as.list(seq_along(object)), unlist(inner, recursive = FALSE))
  }
  problems <- character()
  for (use in uses) {
    for (call in use[[2]]) expect_no_error(capture.output(call(use[[1]])))
    for (path in paths(use[[1]])) {
      for (value in list(NULL, NA, "a", 1e9, -1, matrix(0.5, 3, 3), list(1))) {
        edited <- unclass(use[[1]])
        suppressWarnings(try(edited[[path]] <- value, silent = TRUE))
        class(edited) <- class(use[[1]])
        found <- lapply(use[[2]], function(call) {
          problem_with(function() capture.output(call(edited)), list())
        })
        problems <- c(
          problems, sprintf("%s <- %s: %s", toString(path), describe(value), unlist(found))
        )
      }
    }
  }
  expect_identical(problems, character())
  expect_refused(
    predict(replace(fit, "lags", 2)), "The field \"lags\" of `object` was edited or lost"
  )
  stream$state$moments$own[1] <- NaN
  expect_refused(one_pass(stream), "edited or damaged")
})

test_that("a refined fit survives the loss of any field of its cached estimate", {
  refined <- fogs_fit(replace(simulated(100), 9, NA))
  expect_true(is_refined(refined))
  for (field in estimate_fields()) {
    edited <- refined
    edited$cache$estimate[[field]] <- NULL
    expect_null(problem_with(confint, list(edited)))
  }
})

test_that("random awkward data gives a finite fit whose errors are its own, or a clear error", {
  set.seed(2)
  fitted <- 0
  for (case in 1:300) {
    rows <- sample(c(1:12, 40, 300, 700), 1)
    n <- sample(4, 1)
    data <- matrix(switch(sample(5, 1),
      rnorm(rows * n), cumsum(rnorm(rows * n)), sample(0:1, rows * n, TRUE), seq_len(rows * n),
      c(numeric(rows * n - 1), 1)
    ), rows) * 10^sample(c(-90, 0, 0, 90), 1)
    data[runif(rows * n) < sample(c(0, 0, 0.1, 0.5), 1)] <- NA
    result <- tryCatch(
      fogs_fit(
        data, sample(c("default", "paper"), 1), lags = sample(c(1, 1, 3), 1),
        estimate = sample(c("min", "mean"), 1)
      ),
      fogs_error = function(error) NULL
    )
    # Forty complete rows allow any of these settings.
    if (rows >= 40 && !anyNA(data)) expect_s3_class(result, "folti_fit")
    if (is.null(result)) next
    fitted <- fitted + 1
    expect_true(all(is.finite(c(coef(result), result$sigma, result$cor, predict(result, 1)$pred))))
    expect_null(problem_with(summary, list(result)))
  }
  expect_gt(fitted, 50)
})

test_that("an interrupt stops the work and leaves no thread", {
  skip_on_cran()
  skip_if_not(dir.exists("/proc/self/task"))
  big <- coupled_model(30)
  threads <- list.files("/proc/self/task")
  system2("sh", c("-c", shQuote(paste("sleep 0.3; kill -INT", Sys.getpid()))), wait = FALSE)
  outcome <- tryCatch(
    for (k in 1:100) core_forecast_variance(big, diag(30), 0, 2e5, 2L),
    interrupt = function(condition) "interrupted"
  )
  expect_identical(outcome, "interrupted")
  expect_identical(list.files("/proc/self/task"), threads)
})
