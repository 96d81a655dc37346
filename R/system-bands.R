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
    regressors <- length(model$alpha) * lag_count(model) + term_count(model)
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
