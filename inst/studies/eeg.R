# The paper's EEG study (section 6.2), with the settings of the authors' experiments. Files that the
# folder lacks are downloaded:
#   Rscript inst/studies/eeg.R [--default] [folder]
library(fogs)

ridge <- 1e-8
# Least squares with a mean, on each channel's own past.
own_past <- list(
  preset = "paper", include_mean = TRUE, prior = FALSE, ridge = 0, shrink = Inf, lag_type = "own",
  range = c(0, 2), grid = NULL
)
predictors <- list(
  "FO-GS" = list(preset = "paper", ridge = ridge),
  "FO-WT" = list(method = "wt", ridge = ridge),
  "FO-BS" = list(method = "bs", ridge = ridge),
  "VAR(1)" = list(preset = "paper", alpha = 0, ridge = ridge),
  "AR(1)" = c(own_past, alpha = 0),
  "AR(2)" = c(own_past, alpha = 0, lags = 2),
  "AR(8)" = c(own_past, alpha = 0, lags = 8),
  "Fractional AR(1)" = own_past,
  "Fractional AR(8)" = c(own_past, lags = 8)
)

#' Fit the first 105 rows of each window of 150
#'
#' @param x A recording.
#' @param settings List of arguments of `fogs_windows()`.
#' @return Its result.
windows <- function(x, settings) {
  do.call(fogs_windows, c(list(x, 150, train = 0.7, threads = 1), settings))
}

#' The errors of FO-BS as published in each window, and with the sign of its prediction mended
#'
#' @param x Numeric matrix, a recording.
#' @return A list of two data frames of `train` and `test` NMSE.
published_errors <- function(x) {
  errors <- vapply(seq_len(nrow(x) %/% 150), function(k) {
    window <- x[150 * (k - 1) + 1:150, ]
    fit <- fobs_fit(window[1:105, ], variant = "published", ridge = ridge, threads = 1)
    published <- fitted(fit, window)
    mended <- published - rbind(NA, window[-150, ] %*% diag(2 * fit$alpha))
    vapply(list(published, mended), function(predicted) {
      nmse <- function(rows) sum((predicted - window)[rows, ]^2) / sum(window[rows, ]^2)
      c(train = nmse(2:105), test = nmse(106:150))
    }, numeric(2))
  }, matrix(0, 2, 2))
  list(
    "FO-BS published" = data.frame(t(errors[, 1, ])), "FO-BS mended" = data.frame(t(errors[, 2, ]))
  )
}

#' A subject's mean errors
#'
#' @param subject Whole number.
#' @param errors Named list with a data frame of `train` and `test` NMSE for each predictor.
#' @return A data frame of the means over all 206 windows and over the 200 of the first minute, and
#'   the test error in window 204, which holds the step between the two stages of padding.
subject_means <- function(subject, errors) {
  do.call(rbind, Map(function(predictor, nmse) {
    data.frame(
      subject, predictor,
      train_all = mean(nmse$train), test_all = mean(nmse$test), train = mean(nmse$train[1:200]),
      test = mean(nmse$test[1:200]), step = nmse$test[204]
    )
  }, names(errors), errors, USE.NAMES = FALSE))
}

#' One subject's errors and orders
#'
#' @param subject Whole number.
#' @param ... The folder, for `eegmat_read()`.
#' @return A list of the data frames `errors` and `orders`, and of each window's mean order.
subject_study <- function(subject, ...) {
  x <- eegmat_read(subject, trim = FALSE, ...)
  fits <- lapply(predictors, windows, x = x)
  errors <- c(lapply(fits, `[[`, "nmse"), published_errors(matrix(x, nrow(x))))
  errors[["Last value"]] <- data.frame(train = NA, test = errors[["FO-GS"]]$last_value)
  alpha <- fits[["FO-GS"]]$alpha
  ends <- apply(alpha, 1, range)
  list(
    errors = subject_means(subject, errors),
    orders = data.frame(
      subject,
      wide = mean(ends[2, ] - ends[1, ] > 0.5), small = mean(ends[1, ] < 0.1),
      at_lower = mean(alpha == 0.05), at_upper = mean(alpha == 0.95), t(colMeans(alpha))
    ),
    means = rowMeans(alpha)
  )
}

#' One subject's errors under the default fit, on the first minute
#'
#' @inheritParams subject_study
#' @return A data frame with one row.
subject_default <- function(subject, ...) {
  nmse <- windows(eegmat_read(subject, ...), NULL)$nmse
  data.frame(subject, train = mean(nmse$train), test = mean(nmse$test))
}

if (sys.nframe() == 0) {
  source("inst/studies/common.R")
  folder <- c(setdiff(commandArgs(TRUE), "--default"), eval(formals(eegmat_read)$dir))[1]
  each_subject <- function(study) {
    future.apply::future_lapply(0:35, study, dir = folder, future.seed = NULL)
  }
  store("eeg_default", each_subject(subject_default))
  if (only_default) quit()

  subjects <- each_subject(subject_study)
  store("eeg_errors", lapply(subjects, `[[`, "errors"))
  store("eeg_orders", lapply(subjects, `[[`, "orders"))
  means <- unlist(lapply(subjects, `[[`, "means"))
  p <- 0:20 / 20
  store("eeg_quantiles", list(data.frame(p, order = stats::quantile(means, p))))
}
