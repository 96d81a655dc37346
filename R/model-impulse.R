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
