# The numbers behind one curve of a model's first panel.
curve_of <- function(model, which, k, channels = NULL, rows = NULL) {
  model_panels(check_object(model), which, channels, rows)[[1]]$curves[[k]]$points
}

test_that("the default panels suit the channels, and leave the device as it was", {
  expect_identical(panels(plot(fogs_fit(Nile))), 3L)
  expect_identical(panels(plot(fogs_fit(simulated(200)))), 4L)
  fit <- fogs_fit(simulated(200, coupled_model(9)))
  expect_identical(panels(plot(fit)), 4L)
  expect_identical(panels(plot(fit, channels = 2:4)), 5L)
  expect_identical(panels(plot(fit, c("profile", "orders", "coupling", "fitted"), 1:3)), 6L)
  expect_identical(panels(plot(folti(0.5, 0))), 2L)
  expect_identical(panels(plot(predict(fit, 5))), 4L)
  expect_refused(plot(two_channels(), "profile"), "one of \"spectrum\", \"orders\", \"coupling\"")
  expect_refused(plot(predict(fit), 1:9), "room for 8 `channels`")
  expect_refused(plot(fit, "orders", "z"), "unknown channel")
})

test_that("the model's curve is its one-sided density in the axis' unit", {
  model <- two_channels(
    sigma = 1:2, cor = matrix(c(1, 0.5, 0.5, 1), 2), sensor_sd = 0.3, ar = 1:2 / 4
  )
  curve <- curve_of(model, "spectrum", 1, 2)
  plain <- vapply(exp(-2i * pi * curve$x), function(z) {
    h <- solve(diag((1 - z)^model$alpha) - z * model$A) %*% diag(1 / (1 - z * c(model$ar)))
    Re(h %*% noise_covariance(model) %*% Conj(t(h)))[2, 2] + 0.09
  }, 0)
  expect_equal(curve$y, 2 * plain)
  set.seed(1)
  white <- fogs_fit(ts(rnorm(4000, sd = 3), frequency = 200))
  for (k in 1:2) expect_equal(median(curve_of(white, "spectrum", k)$y), 9 / 100, tolerance = 0.1)
  expect_equal(max(curve_of(white, "spectrum", 2)$x), 100)
})

test_that("the data's curve is Welch's estimate, and its ribbon covers the truth", {
  x <- simulated(64)
  taper <- sin(pi * (1:32 - 0.5) / 32)^2
  plain <- rowMeans(vapply(c(0, 16, 32), function(start) {
    part <- x[start + 1:32, 2]
    Mod(fft(taper * (part - mean(part))))[2:17]^2 / sum(taper^2)
  }, numeric(16)))
  curve <- curve_of(one_pass(x), "spectrum", 1, 2)
  expect_equal(curve$y[1:4], 2 * plain[1:4])
  expect_equal(curve$y[nrow(curve)], 2 * mean(plain[13:16]))
  set.seed(1)
  welch <- welch_transforms(list(matrix(rnorm(4e5), 1000)), 2, 8192)
  power <- t(rowMeans(Mod(welch$transforms)^2, dims = 2))
  data <- pooled_frequencies(welch$frequency, power, welch$segments)
  shares <- pchisq(data$values * data$degrees, data$degrees)
  expect_near(mean(abs(shares - 0.5) < 0.475), 0.95, 0.015)
  expect_lt(abs(mean(log(log_unbiased(data))[-1, ])), 0.02)
})

test_that("the misfit is near 0 under the right model, and shows a rhythm that it lacks", {
  x <- simulated(8000, coupled_model(5))
  misfit <- function(x) model_panels(one_pass(x), "misfit")[[1]]
  expect_lt(abs(mean(misfit(x)$values[, 150:300])), 0.3)
  x[, 3] <- x[, 3] + stats::filter(
    rnorm(8000, sd = 0.1), c(1.96 * cos(0.2 * pi), -0.96), "recursive"
  )
  found <- misfit(x)
  peak <- arrayInd(which.max(found$values[, 150:300]), c(5, 151)) + c(0, 149)
  expect_equal(peak[1], 3)
  expect_equal(
    found$xlim[1] * (found$xlim[2] / found$xlim[1])^(peak[2] / 300), 0.1, tolerance = 0.1
  )
})

test_that("a spectrum shows the band that was fitted, and leaves out the inputs' part", {
  fit <- fogs_fit(ts(simulated(3000), frequency = 100), band = c(2, 20))
  panel <- model_panels(fit, "spectrum", 1)[[1]]
  expect_equal(panel$band, c(2, 20), tolerance = 0.02)
  expect_equal(folti_spectrum(fit)$band, panel$band)
  expect_true(all(abs(log(model_panels(fit, "misfit")[[1]]$xlim / c(2, 20))) < 0.2))
  set.seed(1)
  u <- rep(rnorm(50, sd = 20), each = 20)
  driven <- one_pass(folti_simulate(folti(0.5, -0.2, B = 1), xreg = u), xreg = u)
  data <- folti_spectrum(driven)$data
  expect_near(mean(data$spectrum / folti_spectrum(driven, data$frequency)$spectrum), 1, 0.15)
})

test_that("the coupling's colours leave out the diagonal, and a lone coupling survives", {
  panel <- coupling_panel(two_channels(sigma = c(1, 4)))
  expect_equal(panel$values, matrix(c(NA, 0.1 / 4, two_channels()$A[1, 2] * 4, NA), 2))
  expect_equal(panel$limits, c(-1, 1) * max(abs(panel$values), na.rm = TRUE))
  A <- diag(-0.5, 300)
  A[299, 2] <- -0.1
  values <- coupling_panel(folti(0.5, A))$values
  expect_equal(which(values != 0, arr.ind = TRUE), cbind(row = 128, col = 1))
  expect_equal(curve_of(folti(0.5, diag(c(-0.1, -0.3))), "coupling", 1)$x, c(-0.1, -0.3))
})

test_that("a map of profiles has each channel's deviance", {
  found <- profile(one_pass(simulated(2000, coupled_model(6))))
  panel <- profile_panel(found, NULL)
  grid <- panel$xlim[1] + diff(panel$xlim) * (1:200 - 0.5) / 200
  for (i in 1:6) {
    sets <- found$sets[as.integer(found$sets$channel) == i, ]
    inside <- vapply(grid, function(alpha) any(sets$lower < alpha & alpha < sets$upper), NA)
    expect_lte(sum(inside != (panel$values[i, ] < found$cutoff[i])), 2)
  }
  expect_length(profile_panel(found, 1:6)$curves, 12)
})

test_that("predictions show the last rows, and a long stretch keeps its peaks and gaps", {
  x <- simulated(1e5)[, 1]
  x[c(31417, 77777, 5000:5200, 99990, 99992)] <- c(50, -60, rep(NA, 203))
  fit <- one_pass(x)
  expect_equal(curve_of(fit, "fitted", 2)$y, as.vector(tail(fitted(fit), 200)))
  whole <- curve_of(fit, "fitted", 1, rows = c(1, 1e5))
  expect_lt(nrow(whole), 7000)
  expect_identical(range(whole$y, na.rm = TRUE), c(-60, 50))
  expect_true(anyNA(whole$y))
  late <- curve_of(fit, "fitted", 1, rows = 99000:1e5)
  expect_equal(late$x[late$dot], 99991)
  expect_refused(plot(one_pass(data.frame(a = c(NA, x[1:99]))), "fitted", rows = 1), "are empty")
})

test_that("many channels get a map and their strongest pairs", {
  A <- diag(-0.3, 6)
  A[cbind(c(2, 5), c(6, 1))] <- c(-0.4, 0.2)
  model <- folti(0.5, A)
  response <- folti_response(model, 8)
  found <- response_panels(response, NULL, NULL)
  expect_equal(found[[1]]$values[2, 6], min(response$response[2, 6, ]))
  expect_identical(vapply(found[[2]]$curves, `[[`, "", "name"), c("x6 to x2", "x1 to x5"))
  expect_equal(found[[2]]$curves[[2]]$points$y, response$response[5, 1, ])
  expect_length(response_panels(response, 1:2, 6), 2)
  directed <- folti_directed(model, "pdc", c(0.3, 0.1))
  pair <- directed_panels(directed, c(6, 2))[[2]]
  expect_identical(pair$title, "x6 to x2")
  expect_equal(pair$curves[[1]]$points$y, directed$value[2, 6, 2:1])
})

test_that("names stay apart on an axis, and lose only a word that all share", {
  expect_identical(
    axis_labels(paste("EEG", c("Fz", "Cz", "Pz", "O1", "O2"))), c("Fz", "Cz", "Pz", "O1", "O2")
  )
  mixed <- c(paste("EEG", 1:4), "ECG 1")
  expect_identical(axis_labels(mixed), mixed)
  expect_false(anyDuplicated(axis_labels(paste0("Cingulum_Anterior_", c("L", "R")))) > 0)
})

test_that("every panel draws awkward data in silence, also on a small device and in ggplot2", {
  x <- simulated(300, coupled_model(6))
  odd <- `colnames<-`(x, c("a b", "%s", "x[1]", strrep("long", 30), "new\nline", "`"))
  gappy <- replace(x, c(100:140, 280:300, 901:1190), NA)
  dated <- data.frame(date = as.Date("2020-01-01") + 0:299, x[, 1:5])[-(50:55), ]
  fits <- list(
    one_pass(odd), fogs_fit(gappy[, 1:2]), one_pass(gappy), one_pass(dated), one_pass(x[1:9, 1]),
    one_pass(list(x[1:120, ], x[121:300, ])), one_pass(cbind(x[, 1:4], flat = 1), alpha = 0.5),
    fogs_fit(update(fogs_stream(refine = FALSE), x)), one_pass(cbind(x[, 1], 1)),
    one_pass(x * 1e-30),
    folti(0.3, diag(0, 5), sigma = 0)
  )
  objects <- c(fits, list(
    predict(fits[[4]], 1), folti_spectrum(fits[[7]], 0.1, NULL),
    folti_response(fits[[5]], 0, draws = 5),
    folti_response(fits[[11]]), folti_directed(fits[[1]], frequency = 0.1, draws = 5),
    folti_directed(fits[[5]], draws = 0), folti_connectedness(fits[[5]], draws = 0),
    folti_connectedness(fits[[1]], bands = 0.1, draws = 5),
    fogs_windows(dated, 100, refine = FALSE), fogs_windows(x, 300, refine = FALSE),
    fogs_windows(list(gappy, x), 60, refine = FALSE)
  ))
  withr::local_pdf(NULL, width = 3, height = 2.5)
  for (object in objects) {
    expect_silent(plot(object))
    if (inherits(object, "folti")) expect_silent(plot(object, allowed_panels(object)))
  }
  skip_if_not_installed("ggplot2")
  built <- function(...) expect_silent(ggplot2::ggplot_build(ggplot2::autoplot(...)))
  for (object in objects[-(1:5)]) built(object)
  for (which in allowed_panels(objects[[4]])) built(objects[[4]], which)
})

test_that("fits that an earlier release stored can be plotted", {
  stored <- lapply(list.files(test_path("fixtures"), "[.]rds$", full.names = TRUE), readRDS)
  models <- Filter(function(one) inherits(one, "folti"), c(stored, unlist(stored, FALSE)))
  expect_gt(length(models), 2)
  for (model in models) expect_gte(panels(plot(model)), 2)
})

test_that("autoplot() draws the numbers of the base plots", {
  skip_if_not_installed("ggplot2")
  # The last layer with this geometry.
  layer <- function(geom, ...) {
    plot <- ggplot2::autoplot(...)
    ggplot2::layer_data(plot, Position(function(one) inherits(one$geom, geom), plot$layers, TRUE))
  }
  fit <- fogs_fit(simulated(200))
  expect_equal(tail(layer("GeomPath", fit, "fitted", "b")$y, 199), as.vector(fitted(fit)[-1, "b"]))
  expect_equal(layer("GeomPoint", fit, "orders")$x, unname(fit$alpha))
  expect_equal(
    10^layer("GeomRibbon", fit, "spectrum", "a")$ymax, curve_of(fit, "spectrum", 1, 1)$upper
  )
  expect_identical(nrow(layer("GeomRaster", two_channels(), "coupling")), 4L)
  forecast <- predict(fit, 3)
  expect_equal(layer("GeomRibbon", forecast, "b")$ymax[-1], as.vector(forecast$upper[, "b"]))
  response <- folti_response(fit, 5, draws = 10)
  expect_equal(layer("GeomRibbon", response, "b", "a")$ymin, response$lower["b", "a", ])
  expect_refused(ggplot2::autoplot(two_channels(), "fitted"), "`which` must be")
})
