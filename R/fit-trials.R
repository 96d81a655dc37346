# From checked trials, through the core, to a fit.

#' Fit checked trials
#'
#' @param trials List of series.
#' @param inputs List of a matrix for each trial, or `NULL`.
#' @param arguments A result of `new_arguments()`.
#' @param rule A result of `equation_rule()`, or `NULL`. The fit leaves out the equations that this
#'   rule does, besides those that its own settings cost.
#' @return A fit.
#' @noRd
fit_trials <- function(trials, inputs, arguments, rule = NULL) {
  control <- control_of(arguments)
  result <- run_on_trials(trials, inputs, arguments, control, rule)
  # The one-pass fit gives each channel with a gap a group of its own, which saves a search here.
  missing <- if (control$refine || any(result$moments$group > 0)) {
    trial_gaps(trials)
  } else {
    numeric(length(result$moments$group))
  }
  rows <- vapply(trials, function(series) nrow(series$values), 0L, USE.NAMES = FALSE)
  source <- list(rows = rows, data = trials, inputs = inputs, stream = NULL)
  new_fit(result, arguments, control, missing, colnames(inputs[[1]]), source)
}

#' The number of missing values in each channel of some trials
#'
#' @param trials List of series.
#' @return A numeric vector.
#' @noRd
trial_gaps <- function(trials) {
  Reduce(`+`, lapply(trials, function(series) missing_counts(series$values)))
}

#' The number of missing values in each column
#'
#' @param values Double matrix.
#' @return A numeric vector.
#' @noRd
missing_counts <- function(values) {
  if (anyNA(values)) unname(colSums(is.na(values))) else numeric(ncol(values))
}

#' Run the core on trials
#'
#' @param trials,inputs,arguments,rule As in `fit_trials()`.
#' @param control `control_of(arguments)`.
#' @param wanted `"estimate"`, or with it the evidence on the `"orders"` or on `"all"` coefficients.
#'   `"channels"` stops at each channel's own profile.
#' @param delays The result of `fit_delays()`, or `NULL` to find it.
#' @return The core's result, with `delays`.
#' @noRd
run_on_trials <- function(trials, inputs, arguments, control, rule = NULL, wanted = "estimate",
                          delays = NULL) {
  if (is.null(delays)) {
    control <- with_structure(trials, inputs, arguments, control)
    delays <- fit_delays(inputs, control)
  }
  values <- lapply(trials, `[[`, "values")
  rows <- vapply(values, nrow, 0L, USE.NAMES = FALSE)
  first <- trials[[1]]
  m <- ncol(inputs[[1]]) %||% 0L
  inputs <- lapply(inputs %||% vector("list", length(values)), core_inputs, model = delays)
  terms <- ncol(inputs[[1]]) %||% 0L
  settings <- core_settings(arguments, ncol(first$values), first$names, terms, rows, control)
  if (has_one_delay(delays)) {
    settings$input_lag <- delays$input_lag
  } else if (control$include_mean) {
    settings$first_equation <- max(1, unlist(delays$input_lag))
  }
  settings <- with_refining(settings, control, first, max(rows), sum(as.double(rows)))
  if (!is.null(rule)) settings[names(rule)] <- Map(max, settings[names(rule)], rule)
  check_gap_memory(settings, if (is.na(settings$shrink)) 5 else 3, sum(trial_gaps(trials) > 0))
  tick <- if (control$refine) late_ticker(6) # The stages of refine().
  result <- core_fit(values, inputs, settings, wanted, check_threads(control$threads), tick)
  c(unless_failed(in_users_inputs(result, delays, m), trials), list(delays = delays))
}

#' The probability that each coupling is real
#'
#' @param found The core's `solution`.
#' @param model The fit's model.
#' @return A matrix like `model$A`, or `NULL`.
#' @noRd
coupling_probability <- function(found, model) {
  chance <- found$probability
  if (length(chance) > 0) replace(model$A, TRUE, replace(chance, is.na(chance), NA))
}

#' Build a fit from the core's result
#'
#' @param result What the core returned.
#' @param arguments,control Results of `new_arguments()` and `control_of()`.
#' @param missing Numeric vector: each channel's number of missing values.
#' @param input_names Character vector, or `NULL`.
#' @param source List of `rows`, `data`, `inputs` and `stream`.
#' @return A fit.
#' @noRd
new_fit <- function(result, arguments, control, missing, input_names, source) {
  found <- result$solution
  names <- data_names(source)
  from <- source$stream$dropped %||% 0
  model <- new_model(found_model(result, from), names, input_names)
  channels <- list(
    equations = result$moments$count, missing = missing, rss = found$rss,
    parameters = found$parameters, start_up = found$shift != 0, first_dropped = found$first != 0,
    constant = found$constant, dependent = found$dependent, rival = found$rival,
    rival_deviance = found$rival_deviance
  )
  offsets <- result[["offsets"]]
  fit <- c(model, source, list(
    arguments = arguments, control = control, shrink = found$shrink,
    lags = ncol(found$coupling) / length(found$alpha), nobs = max(result$moments$count),
    offsets = if (!is.null(offsets)) structure(t(offsets), dimnames = list(NULL, names)),
    offset_prior = result[["offset_prior"]], probability = coupling_probability(found, model)
  ), if (control$refine) {
    found_refinement(result, from, channels, model, frequency_scale(sample_series(source))$rate)
  } else {
    list(channels = channels, band = NULL, spikes = NULL, refinement = NULL)
  })
  fit$predictor <- published_predictor(model, result[["predictor"]])
  fit$cache <- list(
    engine = engine_version, arguments = arguments, estimate = fit[estimate_fields()],
    moments = result$moments, shrinkage = found$shrinkage, least_shrinkage = found$least_shrinkage,
    selected = found$selected, wandering = found$wandering,
    error_cor = result[["refined"]]$error_correlation
  )
  class(fit) <- c(paste0("fo", arguments$method, "_fit"), "folti_fit", "folti")
  fit
}
