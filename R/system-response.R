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
  if (shock == "input" && is.null(model$B)) {
    abort("inputs", "The model has no inputs. Choose another `shock`, or fit with `xreg`.")
  }
  size <- length(model$alpha) * max(length(model$alpha), term_count(model)) * (horizon + 1)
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
folti_fevd <- function(model, horizon = 20, generalized = FALSE) {
  model <- check_model(model)
  horizon <- check_count(horizon, "horizon", 1, limits$horizon)
  n <- length(model$alpha)
  shocks <- fevd_shocks(model, check_flag(generalized, "generalized"))
  variance <- running_sums(shock_response(model, horizon - 1, shocks)^2)
  total <- colSums(aperm(variance, c(2, 1, 3)))
  share <- variance / as.vector(total[rep(seq_len(n), n), ])
  dimnames(share) <- list(channel_labels(model), channel_labels(model), NULL)
  structure(list(share = share), class = "folti_fevd")
}

#' The shocks among which a forecast's variance is split
#'
#' @param model A model.
#' @param generalized Flag, as in `folti_fevd()`.
#' @return An `n x n` matrix with a column for each shock.
#' @noRd
fevd_shocks <- function(model, generalized) {
  if (!generalized) {
    return(noise_cholesky(model))
  }
  n <- length(model$sigma)
  model$sigma * (model$cor %||% diag(n)) * rep(model$sigma > 0, each = n)
}

#' The response to mixtures of noise
#'
#' @param model A model.
#' @param horizon Whole number.
#' @param shocks Numeric matrix with a column for each mixture, or `NULL` for the identity.
#' @return An array of channel by shock by step.
#' @noRd
shock_response <- function(model, horizon, shocks = NULL) {
  check_limit(length(model$A) * (horizon + 1), "values", "values", "Lower `horizon`.")
  shocks <- shocks %||% diag(length(model$alpha))
  unless_failed(core_impulse(model, shocks, horizon, check_threads()))
}

#' The response to a unit pulse in each input
#'
#' @param model A model with inputs.
#' @param horizon Whole number.
#' @return An array of channel by input by step.
#' @noRd
input_response <- function(model, horizon) {
  model[c("ar", "ma")] <- list(NULL)
  terms <- model_terms(model)
  parts <- shock_response(model, horizon, terms$gain)
  response <- array(0, c(dim(model$B), horizon + 1))
  for (j in seq_along(terms$input)) {
    k <- terms$input[j]
    own <- delayed(parts[, j, , drop = FALSE], terms$delay[j])
    response[, k, ] <- response[, k, , drop = FALSE] + own
  }
  response
}

#' Delay an array along its steps
#'
#' @param response Array of channel by shock by step.
#' @param steps Whole number.
#' @return An array like it.
#' @noRd
delayed <- function(response, steps) {
  array(c(numeric(steps * prod(dim(response)[1:2])), response)[seq_along(response)], dim(response))
}

#' Running sums of an array along its steps
#'
#' @param response Array of channel by shock by step.
#' @return An array like it.
#' @noRd
running_sums <- function(response) {
  size <- prod(dim(response)[1:2])
  array(stats::diffinv(c(response, 0), size)[size + seq_along(response)], dim(response))
}

#' The Cholesky factor of a model's noise covariance, which may be singular
#'
#' @param model A model.
#' @return A lower triangular `n x n` matrix.
#' @noRd
noise_cholesky <- function(model) {
  n <- length(model$sigma)
  model$sigma * if (is.null(model$cor)) diag(n) else t(chol(model$cor + diag(1e-13 * n, n)))
}

#' @rdname folti_response
#' @export
print.folti_response <- function(x, ...) {
  last <- dim(x$response)[3] - 1
  say(
    "Responses to ", x$shock, " shocks over ", counted(last, "step"),
    if (!is.null(x$lower)) paste0(", with ", 100 * x$level, "% bands in $lower and $upper")
  )
  print_steps(
    x$response,
    paste(rownames(x$response), "from", rep(colnames(x$response), each = nrow(x$response)))
  )
  invisible(x)
}

#' Print some steps of an array
#'
#' @param values Array of channel by channel or shock by step.
#' @param labels Character vector that names the pairs.
#' @noRd
print_steps <- function(values, labels) {
  count <- dim(values)[3]
  steps <- unique(pmin(c(1, 2, 3, 6, 11, count), count))
  table <- matrix(format_value(values[, , steps]), ncol = length(steps))
  colnames(table) <- steps - 1
  print_rows(table, labels, 16)
}

#' @rdname folti_response
#' @export
print.folti_fevd <- function(x, ...) {
  say("Percent of each channel's forecast variance at step ", dim(x$share)[3], ", by shock")
  print_square(last_percent(x), "%.1f")
  invisible(x)
}

#' @rdname folti_response
#' @export
plot.folti_response <- function(x, channels = NULL, shocks = NULL, ...) {
  draw_panels(response_panels(x, channels, shocks))
  invisible(x)
}

#' @rdname folti_response
#' @export
plot.folti_fevd <- function(x, ...) {
  title <- paste("Forecast variance at step", dim(x$share)[3])
  draw_panels(list(between_panel(last_percent(x), title, "Percent")))
  invisible(x)
}

#' A variance decomposition at its last step
#'
#' @param x A result of `folti_fevd()`.
#' @return A matrix of channel by shock, in percent, with names.
#' @noRd
last_percent <- function(x) {
  matrix(100 * x$share[, , dim(x$share)[3]], nrow(x$share), dimnames = dimnames(x$share)[1:2])
}
