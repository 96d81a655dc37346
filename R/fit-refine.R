# What the refinement adds to a fit, and the one-pass fit beneath it.

#' The model's fields in a result of the core
#'
#' @param result What the core returned for a fit.
#' @param from Whole number of a stream's rows before those that it screened.
#' @return A list of all `model_fields`.
#' @noRd
found_model <- function(result, from) {
  found <- result[["refined"]] %||% result$solution
  n <- length(found$alpha)
  lags <- ncol(found$coupling) / n
  sigma <- found[["sigma"]] %||% sqrt(diag(found$covariance))
  cor <- result$cor
  if (!is.null(result[["refined"]])) {
    cor <- pmax(pmin(found$covariance / tcrossprod(replace(sigma, sigma == 0, 1)), 1), -1)
    diag(cor) <- 1
  }
  levels <- result$levels[[length(result$levels)]]
  unless_empty <- function(value) if (length(value) > 0) value
  input_lag <- result$delays$input_lag
  first <- seq_len(ncol(found$gain)) <= if (is.list(input_lag)) length(input_lag) else Inf
  list(
    alpha = found$alpha, A = found$coupling[, seq_len(n), drop = FALSE], sigma = sigma, cor = cor,
    mean = found$mean, drift = found$drift,
    A_lags = if (lags > 1) array(found$coupling[, -seq_len(n)], c(n, n, lags - 1)),
    B = unless_empty(found$gain[, first, drop = FALSE]), input_lag = input_lag,
    sensor_sd = found[["sensor_sd"]] %||% numeric(n),
    ar = unless_empty(found[["ar"]]), ma = unless_empty(found[["ma"]]), trend = levels$trend,
    shift = if (any(levels$shift != 0)) list(row = levels$shift_row + 1, size = levels$shift),
    cycles = cycles_from_waves(levels$frequencies, levels$waves, from),
    B_lags = unless_empty(found$gain[, !first, drop = FALSE]),
    input_start = result$delays$input_start
  )
}

#' What the refinement adds to a fit, besides its model
#'
#' @param result,from As in `found_model()`.
#' @param channels The list `channels` of the one-pass fit.
#' @param model The fit's model.
#' @param rate Number of rows in a unit of time.
#' @return A list of the fields `channels`, `band`, `spikes` and `refinement`.
#' @noRd
found_refinement <- function(result, from, channels, model, rate) {
  refined <- result[["refined"]]
  if (!is.null(refined)) {
    channels[c("rss", "parameters", "rival", "rival_deviance", "dispersion")] <- list(
      refined$error_variance * channels$equations, refined$parameters, refined$rival,
      refined$rival_deviance, refined$dispersion
    )
    if (length(refined$order_se) > 0) channels$order_se <- refined$order_se
  }
  channels$parameters <- channels$parameters + level_parameters(model, length(result$levels))
  spikes <- result$spikes
  list(
    channels = channels, band = result$band / (2 * pi) * rate,
    spikes = if (nrow(spikes) > 0) {
      list2DF(list(trial = spikes[, 1], row = spikes[, 2] + from, channel = spikes[, 3]))
    },
    refinement = c(
      likelihood = !is.null(refined), joint = isTRUE(refined$joint),
      scaled = isTRUE(refined$scaled), failed = result$failed
    )
  )
}

#' How many parameters a model's levels take
#'
#' @param model A model or fit.
#' @param trials Whole number. Each trial has its own waves.
#' @return A numeric vector with a count for each channel.
#' @noRd
level_parameters <- function(model, trials) {
  cycles <- model[["cycles"]]
  waves <- if (is.null(cycles)) 0 else rowSums(cycles$cos != 0 | cycles$sin != 0)
  unname((model$trend != 0) + 2 * ((model[["shift"]]$size %||% 0) != 0) + 2 * waves * trials)
}

#' Did the likelihood replace a fit's one-pass model?
#'
#' @param fit A checked model or fit.
#' @return A flag.
#' @noRd
is_refined <- function(fit) isTRUE(fit[["refinement"]]["likelihood"])

#' Does a fit have the model of a short record with a season or a trend?
#'
#' @param fit A checked model or fit.
#' @return A flag.
#' @noRd
is_short_record <- function(fit) !is.null(fit[["channels"]][["order_se"]])

#' Were a fit's orders learned from only some frequencies?
#'
#' @param fit A checked model or fit.
#' @return A flag.
#' @noRd
has_band <- function(fit) {
  is_refined(fit) && !is.null(fit[["band"]]) &&
    (fit$band[1] > 0 || fit$band[2] < 0.4999 * frequency_scale(sample_series(fit))$rate)
}

#' A fit's settings without the refinement
#'
#' @param fit A checked fit.
#' @return As `new_arguments()`, with every setting stated.
#' @noRd
one_pass_arguments <- function(fit) {
  control <- control_as_chosen(fit)
  if (control$refine) control$range <- one_pass_range(control$range)
  changes <- c(list(method = "gs", refine = FALSE), neutral_terms)
  replace(control, names(changes), changes)
}

#' The orders that the one-pass fit searches before a refinement
#'
#' It stops at 0. A negative order with a strong first lag mimics an order that is 1 higher, and
#' only the refinement can weigh that.
#'
#' @param range Numeric matrix with a column for the lower and the upper ends.
#' @return A matrix like it.
#' @noRd
one_pass_range <- function(range) {
  range[range[, 1] < 0 & range[, 2] > 0, 1] <- 0
  range
}

#' A fit's trials without their spikes and levels
#'
#' @param fit A checked fit with data.
#' @return A list of series.
#' @noRd
cleaned_trials <- function(fit) {
  data <- model_data(fit)
  lapply(seq_along(data$data), function(trial) {
    replace(data$data[[trial]], "values", list(trial_system(fit, data, trial)$values))
  })
}
