# The paper's EEG study (section 6.2). Files that the folder lacks are downloaded:
#   Rscript inst/studies/eeg.R [folder]
library(fogs)

own_past <- list(lag_type = "own", shrink = Inf)
predictors <- list(
  "FO-GS" = list(preset = "paper"),
  "FO-BS" = list(method = "bs"),
  "FO-WT" = list(method = "wt", max_level = 4),
  "VAR(1)" = list(preset = "paper", alpha = 0),
  "AR(1)" = c(own_past, alpha = 0),
  "AR(2)" = c(own_past, alpha = 0, lags = 2),
  "AR(8)" = c(own_past, alpha = 0, lags = 8),
  "Default" = list(),
  "Default with 8 own lags" = list(lags = 8, lag_type = "own")
)

#' One subject's errors on the first minute, and orders on the whole file
#'
#' @param subject Whole number.
#' @param ... The folder, for `eegmat_read()`.
#' @return A list of the data frames `errors` and `orders`, and of each window's mean order.
subject_study <- function(subject, ...) {
  whole <- eegmat_read(subject, trim = FALSE, ...)
  windows <- function(x, settings) {
    do.call(fogs_windows, c(list(x, 150, train = 0.7, threads = 1), settings))
  }
  minute <- whole[1:30000, ]
  errors <- t(vapply(predictors, function(settings) {
    colMeans(windows(minute, settings)$nmse[c("train", "test", "last_value")])
  }, numeric(3)))
  alpha <- windows(whole, predictors[["FO-GS"]])$alpha
  ends <- apply(alpha, 1, range)
  list(
    errors = data.frame(subject, predictor = names(predictors), errors),
    orders = data.frame(
      subject,
      wide = mean(ends[2, ] - ends[1, ] > 0.5), small = mean(ends[1, ] < 0.1),
      at_lower = mean(alpha == 0.05), at_upper = mean(alpha == 0.95), t(colMeans(alpha))
    ),
    means = rowMeans(alpha)
  )
}

if (sys.nframe() == 0) {
  source("inst/studies/common.R")
  folder <- c(commandArgs(TRUE), eval(formals(eegmat_read)$dir))[1]
  subjects <- future.apply::future_lapply(0:35, subject_study, dir = folder, future.seed = NULL)
  store("eeg_errors", lapply(subjects, `[[`, "errors"))
  store("eeg_orders", lapply(subjects, `[[`, "orders"))
  means <- unlist(lapply(subjects, `[[`, "means"))
  store("eeg_quantiles", list(data.frame(p = 0:20 / 20, order = stats::quantile(means, 0:20 / 20))))
}
