#' Check the features of windows
#'
#' @param features The user's value.
#' @return A list of strings and functions.
#' @noRd
check_features <- function(features) {
  lapply(c(features), function(feature) {
    known <- c("connectedness", names(directed_measures))
    if (is.function(feature)) feature else check_choice(feature, "features", known)
  })
}

#' The features of one window
#'
#' @param series A result of `as_series()`.
#' @param inputs Numeric matrix with as many rows, or `NULL`.
#' @param rows Numeric vector, the rows to fit.
#' @param arguments,features Results of `new_arguments()` and `check_features()`.
#' @return A named numeric vector, or `NULL` if the window's model overflows.
#' @noRd
window_features <- function(series, inputs, rows, arguments, features) {
  window <- list(series_rows(series, rows))
  unless_refused({
    fit <- fit_trials(window, if (!is.null(inputs)) list(inputs[rows, , drop = FALSE]), arguments)
    found <- unlist(lapply(features, function(feature) {
      as_features(arg = "features", if (is.function(feature)) {
        feature(fit)
      } else if (feature == "connectedness") {
        folti_connectedness(fit, draws = 0)
      } else {
        folti_directed(fit, feature, draws = 0)
      })
    }))
    stats::setNames(found, distinct_names(names(found)))
  })
}

#' Some rows of a series, with its sampling
#'
#' @param series A result of `as_series()`.
#' @param rows Numeric vector of consecutive rows.
#' @return A series that holds a plain matrix.
#' @noRd
series_rows <- function(series, rows) {
  values <- .subset(series$values, rows, seq_len(ncol(series$values)), drop = FALSE)
  part <- plain_series(values, series$names, series$frame$timing$step)
  tsp <- series$frame$attributes$tsp
  if (!is.null(tsp)) part$frame$attributes$tsp <- c(series_time(series, range(rows)), tsp[3])
  part$frame <- c(part$frame, series$frame[intersect(c("calendar", "index"), names(series$frame))])
  c(part, list(time = series$time[rows]))
}

#' The features of all windows as a matrix
#'
#' @param parts List with a list of results of `window_features()` for each recording.
#' @return A matrix with a row for each window, and `NA` where a window lacks a feature.
#' @noRd
stack_features <- function(parts) {
  windows <- unlist(parts, recursive = FALSE, use.names = FALSE)
  terms <- unique(unlist(lapply(windows, names)))
  table <- matrix(NA_real_, length(windows), length(terms), dimnames = list(NULL, terms))
  for (k in which(lengths(windows) > 0)) table[k, ] <- windows[[k]][terms]
  table
}
