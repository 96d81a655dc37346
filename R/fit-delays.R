# The lags and the delays of a fit with inputs.

#' Does a fit choose its lags along with the delays?
#'
#' @param arguments,control Results of `new_arguments()` and `control_of()`.
#' @return A flag.
#' @noRd
chooses_structure <- function(arguments, control) {
  identical(control$input_lag, "auto") && identical(arguments[["lags"]] %||% "auto", "auto")
}

#' Settings in which the delays, and the lags that go with them, have been chosen
#'
#' @param trials,inputs,arguments As in `fit_trials()`.
#' @param control `control_of(arguments)`.
#' @return `control`, with an `input_lag` as from `delays_by_input()`.
#' @noRd
with_structure <- function(trials, inputs, arguments, control) {
  m <- ncol(inputs[[1]]) %||% 0L
  if (!identical(control$input_lag, "auto") || m == 0) {
    given <- if (is.character(control$input_lag)) 1L else control$input_lag
    control$input_lag <- delays_by_input(given, m, colnames(inputs[[1]]))
    return(control)
  }
  searched <- replace(control, "refine", TRUE)
  part <- searched_rows(trials, inputs)
  rows <- vapply(part$values, nrow, 0L)
  first <- trials[[1]]
  if (chooses_structure(arguments, control)) {
    searched$lags <- "auto"
    most <- min(constants$plant_lags, max(rows) %/% constants$rows_per_auto_lag)
    searched$max_lags <- control$max_lags %||% max(1, most)
    if (ncol(first$values) > limits$plant_channels) searched$max_lags <- 1
  }
  settings <- core_settings(arguments, ncol(first$values), first$names, m, rows, searched)
  settings <- with_refining(settings, searched, first, max(vapply(trials, trial_rows, 0L)))
  start <- if (control$include_mean) input_history(part$inputs) else list(numeric(m), TRUE)
  found <- unless_failed(core_structure(
    part$values, part$inputs, start[[1]], start[[2]], settings, check_threads(control$threads)
  ), trials)
  delays <- Map(function(first, count) as.integer(first + 1:count - 1), found$first, found$count)
  control$input_lag <- delays_by_input(delays, m, colnames(inputs[[1]]))
  if (ncol(first$values) <= limits$plant_channels) control$lags <- found$lags
  control
}

#' The number of rows in a trial
#'
#' @param series A result of `as_series()`.
#' @return An integer.
#' @noRd
trial_rows <- function(series) nrow(series$values)

#' The part of long data in which the delays are sought
#'
#' A long trial gives the stretch in which its inputs vary most.
#'
#' @param trials,inputs As in `fit_trials()`.
#' @return A list of `values` and `inputs`, each with a matrix for each trial taken.
#' @noRd
searched_rows <- function(trials, inputs) {
  most <- constants$searched_rows
  rows <- pmin(vapply(trials, trial_rows, 0L), most)
  taken <- which(cumsum(rows) - rows < most)
  parts <- Map(function(series, u) {
    if (nrow(u) <= most) {
      return(list(series$values, u))
    }
    starts <- round(seq(0, nrow(u) - most, length.out = 2 * ceiling(nrow(u) / most)))
    variances <- function(values) apply(values, 2, stats::var, na.rm = TRUE)
    overall <- variances(u)
    variation <- function(start) sum(sqrt(variances(u[start + 1:most, , drop = FALSE]) / overall))
    kept <- starts[order(-vapply(starts, variation, 0))[1]] + 1:most
    list(.subset(series$values, kept, TRUE, drop = FALSE), u[kept, , drop = FALSE])
  }, trials[taken], inputs[taken])
  list(values = lapply(parts, `[[`, 1), inputs = lapply(parts, `[[`, 2))
}

#' What inputs were before the first row
#'
#' An input that holds still in the first rows has done so before. Of any other, only its mean is
#' known.
#'
#' @param inputs List of a matrix for each trial.
#' @return A list of the numeric vector `start`, and the flag `at_rest`: do all hold still?
#' @noRd
input_history <- function(inputs) {
  first <- do.call(rbind, lapply(inputs, utils::head, constants$resting_rows))
  still <- apply(first, 2, function(values) isTRUE(all(values == values[1])))
  start <- ifelse(still, first[1, ], colMeans(do.call(rbind, inputs), na.rm = TRUE))
  list(start = unname(replace(start, !is.finite(start), 0)), at_rest = all(still))
}

#' The fields `input_lag` and `input_start` of a fit
#'
#' @param inputs List of a matrix for each trial, or `NULL`.
#' @param control A result of `with_structure()`.
#' @return A list. Up to a delay of 1, no equation needs the inputs before the first row.
#' @noRd
fit_delays <- function(inputs, control) {
  reaches_back <- !is.null(inputs) && max(unlist(control$input_lag)) > 1 && control$include_mean &&
    (control$refine || is.list(control$input_lag))
  list(input_lag = control$input_lag, input_start = if (reaches_back) input_history(inputs)$start)
}

#' The one delay of a stream or of windows
#'
#' @param control A result of `fogs_control()`.
#' @return A whole number.
#' @noRd
one_delay <- function(control) {
  delays <- if (is.character(control$input_lag)) 1L else unique(unlist(control$input_lag))
  if (length(delays) > 1) {
    abort(
      "argument", "Streams and windows take one `input_lag` for all inputs. For more, give `xreg` ",
      "a column for each delay."
    )
  }
  delays
}

#' A fit's settings, with the lags and delays that it chose together
#'
#' @param fit A checked fit.
#' @return As `fogs_control()`.
#' @noRd
control_as_chosen <- function(fit) {
  control <- fit$control
  if (!is.null(fit$B) && identical(control$input_lag, "auto")) {
    control[c("lags", "input_lag")] <- list(fit$lags, fit$input_lag)
  }
  control
}
