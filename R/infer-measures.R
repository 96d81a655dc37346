#' A measure of a model, with intervals if it is a fit
#'
#' Let b be the mean of the measure over the draws, less its value at their centre. The centre's
#' error raises that value by about b too, so the draws lie 2 b above the truth. That is exact for a
#' sum of many small squares, and too much for one large one. So each end of the interval is moved
#' by b or 2 b, whichever widens it.
#'
#' @param model A checked model or fit.
#' @param level,draws The user's values.
#' @param size Number of values in the measure.
#' @param measure Function from a model to a list, perhaps nested, of numeric arrays.
#' @return The measure of `model`. For a fit, `lower` and `upper` hold lists like it, and `level` is
#'   added.
#' @noRd
with_intervals <- function(model, level, draws, size, measure) {
  level <- check_level(level)
  draws <- check_draws(model, draws, level, size)
  result <- measure(model)
  if (draws == 0) {
    return(result)
  }
  model <- as_estimated(with_cache(model))
  estimate <- unlist(measure(model), use.names = FALSE)
  values <- function(system) {
    found <- unlist(unless_refused(measure(system)), use.names = FALSE)
    if (all(is.finite(found))) found
  }
  models <- plausible_models(model, draws)
  ends <- drawn_bands(models, values, level)
  sums <- 0
  for (drawn in models) sums <- sums + unlist(drawn[coefficient_fields], use.names = FALSE)
  bias <- ends$mean - (values(with_coefficients(model, sums / draws)) %||% estimate)
  c(result, list(
    lower = refilled(result, pmin(ends$lower - pmax(bias, 2 * bias), estimate)),
    upper = refilled(result, pmax(ends$upper - pmin(bias, 2 * bias), estimate)), level = level
  ))
}

#' Draw models for intervals
#'
#' Shrinkage would bias them, so their coefficients do without it. The noise's covariance is drawn
#' too, as that of as many Gaussian rows as the fit has residual degrees of freedom.
#'
#' @param fit A checked fit.
#' @param count Whole number.
#' @return A list of models.
#' @noRd
plausible_models <- function(fit, count) {
  fit <- with_cache(fit)
  estimate <- as_estimated(fit)
  n <- length(fit$alpha)
  degrees <- max(min(estimate$channels$equations - estimate$channels$parameters), n)
  root <- covariance_root(estimate$cor)
  lapply(draw_models(fit, count, shrunk = FALSE), function(model) {
    drawn <- core_product(
      root, core_product(stats::rWishart(1, degrees, diag(n) / degrees), t(root))
    )
    model$sigma[] <- estimate$sigma * sqrt(diag(drawn))
    model$cor[] <- stats::cov2cor((drawn + t(drawn)) / 2)
    model
  })
}

#' A nested list of arrays with other numbers
#'
#' @param like List, perhaps nested, of numeric arrays.
#' @param values Numeric vector in the sequence of `unlist(like)`.
#' @return A list like `like`.
#' @noRd
refilled <- function(like, values) {
  used <- 0
  rapply(like, how = "replace", function(part) {
    used <<- used + length(part)
    replace(part, TRUE, values[used - length(part) + seq_along(part)])
  })
}
