#' Impulse responses with bands, and the forecast variance decomposition
#'
#' `folti_response()` gives each channel's response to a shock. For a fit it adds pointwise bands:
#' each draw takes the orders from their profile likelihood, the coefficients from their Gaussian
#' distribution given those orders, and the noise's covariance from its Wishart distribution. As in
#' [confint.folti_fit()] the draws are not shrunk, and a band is widened to hold the fit's own
#' response. They obey [set.seed()].
#'
#' `folti_fevd()` splits each channel's forecast variance among orthogonal shocks. If the noise is
#' correlated, the split depends on which channel comes first, unless `generalized = TRUE`.
#'
#' @param model A model from [folti()], or a fit.
#' @param horizon Whole number, the last step.
#' @param shock `"unit"` for one unit of noise in one channel; `"orthogonal"` for one standard
#'   deviation of the noise's Cholesky factor; or `"input"` for a unit pulse in one input.
#' @param cumulative Flag: sum the responses, which gives the response to a step?
#' @param level Number between 0 and 1, the coverage of the bands.
#' @param draws Whole number of draws for the bands of a fit, or 0 for none.
#' @param generalized Flag: shock each channel as if it were the first, and scale the shares to sum
#'   to one? This does not depend on the channels' sequence.
#' @param x A result of either function.
#' @param channels,shocks Character or numeric vectors of at most 8 each: every pair gets a panel.
#'   `NULL` means the first four. If both are `NULL` and there are more channels, the plot shows a
#'   map of each pair's largest response, and the three strongest pairs.
#' @param ... Not used.
#' @return `folti_response()`: a list whose `response`, `lower` and `upper` are arrays of channel by
#'   shock by step, from step 0. `folti_fevd()`: a list whose `share` is an array of channel by
#'   shock by forecast step, from step 1.
#' @examples
#' fit <- fogs_fit(cbind(mdeaths, fdeaths), shrink = 0)
#' set.seed(1)
#' plot(folti_response(fit, 12))
#' folti_fevd(fit, 12)
#' @export
folti_response <- function(model, horizon = 20, shock = c("unit", "orthogonal", "input"),
                           cumulative = FALSE, level = 0.95, draws = 200) {
  model <- check_object(model, "model")
  horizon <- check_count(horizon, "horizon", 0, limits$horizon)
  shock <- check_choice(shock, "shock", c("unit", "orthogonal", "input"))
  cumulative <- check_flag(cumulative, "cumulative")
  level <- check_level(level)
  if (shock == "input") require_inputs(model)
  size <- length(model$alpha) * max(length(model$alpha), input_term_count(model)) * (horizon + 1)
  check_limit(size, "values", "values", "Lower `horizon`.")
  draws <- check_draws(model, draws, level, size)
  respond <- function(system) {
    root <- if (shock == "orthogonal") noise_cholesky(system)
    response <- if (shock == "input") {
      input_response(system, horizon)
    } else {
      shock_response(system, horizon, root)
    }
    if (cumulative) running_sums(response) else response
  }
  result <- list(response = respond(model))
  labels <- channel_labels(model)
  dimnames(result$response) <- list(
    labels, if (shock == "input") input_labels(model) else labels, NULL
  )
  if (draws > 0) {
    models <- plausible_models(model, draws)
    ends <- drawn_bands(models, function(system) unless_refused(respond(system)), level)
    estimate <- respond(as_estimated(with_cache(model)))
    result$lower <- replace(result$response, TRUE, pmin(ends$lower, estimate))
    result$upper <- replace(result$response, TRUE, pmax(ends$upper, estimate))
  }
  structure(c(result, list(shock = shock, level = level)), class = "folti_response")
}

#' @rdname folti_response
#' @export
print.folti_response <- function(x, ...) {
  last <- dim(x$response)[3] - 1
  say("Responses to ", x$shock, " shocks over ", counted(last, "step"), bands_note(x))
  print_steps(
    x$response,
    paste(rownames(x$response), "from", rep(colnames(x$response), each = nrow(x$response)))
  )
  invisible(x)
}

#' @rdname folti_response
#' @export
plot.folti_response <- function(x, channels = NULL, shocks = NULL, ...) {
  draw_panels(response_panels(x, channels, shocks))
  invisible(x)
}
