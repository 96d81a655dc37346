# Pointwise confidence bands for a function of a model, from its values at drawn models.

#' Check the arguments of bands from drawn models
#'
#' @param model A checked model or fit.
#' @param draws,level The user's values.
#' @param size Number of values that get a band.
#' @return The number of draws: 0 for a model.
#' @noRd
check_draws <- function(model, draws, level, size) {
  draws <- check_count(draws, "draws", 0, limits$replicates) * inherits(model, "folti_fit")
  if (draws > 0) {
    # Each channel's coefficients have a covariance matrix, and each drawn model its own copy of
    # them. R frees the values of past draws late, so those count twice.
    regressors <- length(model$alpha) * lag_count(model) + input_term_count(model)
    models <- length(model$alpha) * regressors * (4 * regressors + 6 * draws)
    values <- size * (6 * tail_count(draws, check_level(level)) + 8)
    check_memory(models + values, "Give `draws = 0` to do without bands.")
  }
  draws
}

#' How many of the least values, or of the greatest, decide the end of a band
#'
#' @param draws Whole number.
#' @param level Number between 0 and 1.
#' @return A whole number.
#' @noRd
tail_count <- function(draws, level) floor((draws - 1) * (1 - level) / 2) + 2

#' Pointwise bands of a measure over drawn models, with progress
#'
#' Only the extremes of the draws so far are kept, so the bands are exact in little memory.
#'
#' @param models List of models.
#' @param measure Function from a model to a numeric vector, or to `NULL` if it overflows.
#' @param level Number between 0 and 1.
#' @param held Number of values that may gather before all but the extremes are dropped.
#' @return A list of the vectors `lower` and `upper`, as [stats::quantile()] defines them, and
#'   `mean`.
#' @noRd
drawn_bands <- function(models, measure, level, held = 1e7) {
  tick <- progress_ticker(length(models))
  tail <- tail_count(length(models), level)
  kept <- list()
  count <- total <- 0
  for (model in models) {
    values <- as.vector(measure(model))
    tick()
    if (is.null(values)) next
    count <- count + 1
    total <- total + values
    kept[[length(kept) + 1]] <- values
    if (length(kept) >= 2 * tail + max(tail, held / length(values))) {
      kept <- unless_failed(core_extremes(kept, tail))
    }
  }
  if (count == 0) {
    abort("unstable", "Every drawn model overflowed. Check the fit with folti_stability().")
  }
  kept <- unless_failed(core_extremes(kept, tail))
  at <- 1 + (count - 1) * (1 - level) / 2
  end <- function(sorted) {
    as.vector(sorted[[floor(at)]] * (1 - at %% 1) + sorted[[ceiling(at)]] * (at %% 1))
  }
  list(lower = end(kept), upper = end(rev(kept)), mean = total / count)
}

#' A measure of a model, with intervals if it is a fit
#'
#' Let b be the mean of the measure over the drawn models, less its value at their mean
#' coefficients. As in the bootstrap, b estimates the bias of the fit's own value, so the draws lie
#' about 2 b above the truth. That correction is exact for a sum of many small squares, and too
#' large for one large square. So each quantile is lowered by b or by 2 b, whichever gives the wider
#' interval.
#'
#' @param model A checked model or fit.
#' @param level,draws The user's values.
#' @param size Number of values in the measure.
#' @param measure Function from a model to a list, perhaps nested, of numeric arrays.
#' @param rough Function like `measure` for the drawn models, which may be less precise.
#' @return The measure of `model`. For a fit, `lower` and `upper` hold lists like it, and `level` is
#'   added.
#' @noRd
with_intervals <- function(model, level, draws, size, measure, rough = measure) {
  level <- check_level(level)
  draws <- check_draws(model, draws, level, size)
  result <- measure(model)
  if (draws == 0) {
    return(result)
  }
  fit <- with_cache(model)
  model <- as_estimated(fit)
  estimate <- unlist(if (is_edited(fit)) measure(model) else result, use.names = FALSE)
  values <- function(system) {
    found <- unlist(unless_refused(rough(system)), use.names = FALSE)
    if (is.finite(sum(found))) found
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
