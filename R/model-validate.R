#' Validate a model by a free run
#'
#' Runs the model on the inputs alone, without noise and without a look at the data after its first
#' rows. One-step predictions make any model of a slow plant look perfect; a free run does not.
#'
#' To judge a fit on the later part of a record, give the whole record as `newdata`, and name the
#' later `rows`.
#'
#' The run starts from the first `1 + max(lags, delays)` rows of the data. Before those, the
#' channels are taken to have been at the model's `mean`, and the inputs at `input_start`. If
#' `newdata` does not begin with the fit's first row, the plant may instead be taken to have rested
#' at its first values, whichever predicts those rows better. Missing inputs are interpolated
#' linearly.
#'
#' @param fit A fit, or a model if there is `newdata`.
#' @inheritParams fitted.folti
#' @param rows Numeric vector, the rows of each trial that count in the result's `fit`, or `NULL`
#'   for all.
#' @param x A result of `fogs_validate()`.
#' @param channels Character or numeric vector, or `NULL` for the first few.
#' @param ... Not used.
#' @return A list of class `fogs_validation`. `simulated` is the run, in the class and shape of the
#'   data. `fit` has each channel's `100 * (1 - norm(y - simulated) / norm(y - mean(y)))`: 100 is
#'   perfect, and 0 is no better than a constant. `last` is the last trial, for `plot()`.
#' @seealso [fogs_plants]
#' @examples
#' set.seed(1)
#' u <- rep(rnorm(15), each = 20)
#' y <- folti_simulate(folti(0.7, -0.2, sigma = 0.1, B = 1, input_lag = 3), xreg = u)
#' fit <- fogs_fit(y[1:200], xreg = u[1:200])
#' check <- fogs_validate(fit, y, u, rows = 201:300)
#' check
#' plot(check)
#' @export
fogs_validate <- function(fit, newdata = NULL, newxreg = NULL, rows = NULL) {
  model <- as_predictor(check_object(fit, "fit"))
  data <- model_data(model, newdata, newxreg)
  runs <- lapply(seq_along(data$data), free_run, model = model, data = data)
  scored <- lapply(data$data, placed_rows, rows, "rows")
  pooled <- function(parts) {
    do.call(rbind, Map(function(values, at) unclass(values)[at, , drop = FALSE], parts, scored))
  }
  observed <- pooled(lapply(data$data, `[[`, "values"))
  squares <- function(values) colSums(values^2, na.rm = TRUE)
  share <- squares(observed - pooled(runs)) / squares(scale(observed, scale = FALSE))
  share[!is.finite(share)] <- NA
  last <- length(runs)
  structure(list(
    simulated = restore_trials(runs, data$data),
    fit = stats::setNames(100 * (1 - sqrt(share)), names(model$alpha)),
    last = run_to_draw(model, data, runs[[last]], if (!is.null(rows)) scored[[last]])
  ), class = "fogs_validation")
}

#' The free run of one trial
#'
#' @param trial Whole number.
#' @param model A checked model or fit.
#' @param data A result of `model_data()`.
#' @return A matrix like the trial's values, whose first rows are the data's.
#' @noRd
free_run <- function(trial, model, data) {
  own <- trial_system(model, data, trial)
  values <- unname(unclass(own$values))
  inputs <- if (!is.null(model$B)) bridged(data$inputs[[trial]])
  skipped <- match(TRUE, rowSums(!is.na(values)) > 0, nrow(values)) - 1
  given <- seq_len(skipped + 1 + max(lag_count(model), input_terms_of(model)$delay))
  if (nrow(values) <= length(given)) {
    abort(
      "rows", "A free run of this model starts from ", counted(length(given), "row"), " of data, ",
      "and there are no more. Give a longer `newdata`."
    )
  }
  first <- values[given, , drop = FALSE]
  past <- inputs[given, , drop = FALSE]
  future <- inputs[-given, , drop = FALSE] %||% matrix(0, nrow(values) - length(given), 0)
  system <- bare_model(own$model)
  system[c("ar", "ma")] <- list(NULL)
  starts_as_fitted <- function(series) {
    identical(.subset(series$values, 1, TRUE), .subset(data$data[[trial]]$values, 1, TRUE))
  }
  if (!any(vapply(fit_data(model), starts_as_fitted, NA))) {
    system <- likelier_start(system, first, past)
  }
  driven <- forecast_inputs(system, past, future)
  run <- core_forecast(
    system, noise_covariance(system), first, driven$past, driven$future, FALSE, check_threads()
  )
  rbind(first, unless_forecast_failed(run, data$data[[trial]])$mean) + own$levels
}

#' A model as it is, or at rest before the first row, whichever predicts the first rows better
#'
#' @param model A checked model.
#' @param values Double matrix of those rows.
#' @param inputs Double matrix of their inputs, or `NULL`.
#' @return A model with the same steady states.
#' @noRd
likelier_start <- function(model, values, inputs) {
  rested <- model
  rise <- replace(values[1, ] - model$mean, is.na(values[1, ]), 0)
  rested$mean <- model$mean + rise
  rested$drift <- model$drift - drop(steady_matrix(model) %*% rise)
  if (!is.null(inputs)) rested$input_start <- unname(inputs[1, ])
  units <- sqrt(model$sigma^2 + model$sensor_sd^2)
  loss <- function(system) {
    errors <- unless_failed(core_one_step(
      system, noise_covariance(system), values, core_inputs(system, inputs), FALSE, FALSE, 1
    ))
    sum((t(errors) / replace(units, units == 0, 1))^2, na.rm = TRUE)
  }
  if (loss(rested) < loss(model)) rested else model
}

#' @rdname fogs_validate
#' @export
print.fogs_validation <- function(x, ...) {
  say("Fit of a free run, in percent")
  print_rows(cbind(fit = sprintf("%.1f", x$fit)), colnames(x$last$observed), 16)
  invisible(x)
}

#' @rdname fogs_validate
#' @export
plot.fogs_validation <- function(x, channels = NULL, ...) {
  shown <- shown_channels(channels, colnames(x$last$observed))
  panels <- c(
    run_panels(x$last, shown, sprintf(": a fit of %.1f%%", x$fit)),
    if (!is.null(x$last$inputs)) list(inputs_panel(x$last))
  )
  draw_panels(laid_out(panels, ceiling(length(panels) / 5)))
  invisible(x)
}
