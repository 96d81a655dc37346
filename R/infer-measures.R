#' A measure of a model, with intervals if it is a fit
#'
#' Let b be the mean of the measure over the draws, less its value at their centre. The centre's
#' error raises that value by about b too, so the draws lie 2 b above the truth. That is exact for a
#' sum of many small squares, and too much for one large one. So each end of the interval is moved
#' by b or 2 b, whichever widens it.
#'
#' @param model A checked model or fit.
#' @param level,draws The user's values.
#' @param measure Function from a model to a list, perhaps nested, of numeric arrays.
#' @return The measure of `model`. For a fit, `lower` and `upper` hold lists like it, and `level` is
#'   added.
#' @noRd
with_intervals <- function(model, level, draws, measure) {
  level <- check_level(level)
  draws <- check_count(draws, "draws", 0, limits$replicates) * inherits(model, "folti_fit")
  result <- measure(model)
  if (draws == 0) {
    return(result)
  }
  model <- as_estimated(with_cache(model))
  estimate <- unlist(measure(model), use.names = FALSE)
  check_limit(as.double(length(estimate)) * draws, "values", "values", "Lower `draws`.")
  values <- function(system) unlist(unless_refused(measure(system)), use.names = FALSE)
  models <- plausible_models(model, draws)
  sample <- Filter(function(one) length(one) > 0 && all(is.finite(one)), lapply(models, values))
  if (length(sample) == 0) {
    abort("unstable", "Every drawn model overflowed. Check the fit with folti_stability().")
  }
  sample <- do.call(cbind, sample)
  centre <- with_coefficients(model, rowMeans(vapply(models, stats::coef, stats::coef(model))))
  bias <- rowMeans(sample) - (values(centre) %||% estimate)
  ends <- row_quantiles(sample, (1 + c(-1, 1) * level) / 2)
  c(result, list(
    lower = refilled(result, pmin(ends[, 1] - pmax(bias, 2 * bias), estimate)),
    upper = refilled(result, pmax(ends[, 2] - pmin(bias, 2 * bias), estimate)), level = level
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
    drawn <- root %*% matrix(stats::rWishart(1, degrees, diag(n) / degrees), n) %*% t(root)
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
