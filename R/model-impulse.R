#' The impulse response of a model
#'
#' The matrices \eqn{G_s}{G_s} of the paper's equation 4: `G[i, j, s + 1]` is channel `i`, `s` steps
#' after a unit of noise in channel `j`. The response to input `k` is `G[, , s + 1] %*% B[, k]`,
#' `input_lag` steps later.
#'
#' @param model A model from [folti()], or a fit.
#' @param horizon Whole number, the last step.
#' @return An `n x n x (horizon + 1)` array.
#' @seealso [folti_response()] for bands, inputs and plots.
#' @examples
#' model <- folti(c(0.3, 0.7), matrix(c(-0.3, 0.1, 0, -0.2), 2))
#' folti_impulse(model, 2)
#' @export
folti_impulse <- function(model, horizon = 20) {
  model <- check_model(model)
  response <- shock_response(model, check_count(horizon, "horizon", 0, limits$horizon))
  channels <- names(model$alpha)
  if (!is.null(channels)) dimnames(response) <- list(channels, channels, NULL)
  response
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
  terms <- input_terms_of(model)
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
