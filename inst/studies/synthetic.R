# The paper's synthetic study (appendix A.1), at full size:
#   Rscript inst/studies/synthetic.R
library(fogs)

#' The paper's estimators, FO-BS with a free lifted matrix, the likelihood mean, and a guess
#'
#' @return A named list of functions.
paper_methods <- function() {
  range <- c(0.05, 0.55)
  list(
    "FO-GS" = function(x) fogs_fit(x, "paper", range = range, grid = 20),
    "FO-BS" = function(x) fobs_fit(x, range),
    "FO-BS free" = function(x) fobs_fit(x, range, lifted = "free"),
    "FO-WT" = function(x) fowt_fit(x, range),
    "FO-GS mean" = function(x) fogs_fit(x, "paper", range = range, grid = 20, estimate = "mean"),
    "Always 0.3" = function(x) fogs_fit(x, "paper", alpha = 0.3)
  )
}

#' One point of a curve: five systems with 20 trials each
#'
#' @param draw List of arguments of `folti_random()`.
#' @param ... Passed to `fogs_study()`.
#' @param measures Character vector of its columns to average.
#' @return A data frame with a row for each method and measure.
study_point <- function(draw, ..., measures = c("alpha_mse", "A_mse")) {
  set.seed(1)
  systems <- replicate(5, do.call(folti_random, draw), simplify = FALSE)
  study <- fogs_study(systems, ..., trials = 20)
  do.call(rbind, lapply(measures, function(measure) cbind(measure, summary(study, measure))))
}

#' One point of figure 2
#'
#' @param panel `"horizon"`, `"noise"` or `"grid"`.
#' @param value Number on that panel's axis.
#' @param stable Flag, as in `folti_random()`.
#' @return A data frame.
figure_point <- function(panel, value, stable) {
  methods <- paper_methods()
  if (panel == "grid") {
    methods[["FO-GS"]] <- function(x) fogs_fit(x, "paper", range = c(0.05, 0.55), grid = value)
    methods[["FO-GS mean"]] <- NULL
  }
  point <- study_point(
    list(n = 2, stable = stable),
    steps = switch(panel, horizon = value, noise = 200, grid = 100),
    sigma = switch(panel, horizon = 0.1, noise = value, grid = 0.01),
    x0_sd = if (panel == "grid") 2 else 4, methods = methods
  )
  cbind(stable, panel, value, point)
}

#' One point of tables 1 and 2
#'
#' @param n,steps Whole numbers.
#' @return A data frame.
small_order_point <- function(n, steps) {
  method <- list("FO-GS" = function(x) fogs_fit(x, "paper", range = c(0.005, 0.25)))
  draw <- list(n = n, orders = c(0.01, 0.2))
  cbind(n, study_point(draw, steps, 0.1, methods = method, measures = c("alpha_max", "A_norm")))
}

if (sys.nframe() == 0) {
  source("inst/studies/common.R")
  axes <- list(
    horizon = c(50, 100, 150, 200, 300, 400, 500), noise = c(0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4),
    grid = c(3, 5, 10, 13, 16, 20, 25)
  )
  points <- merge(utils::stack(axes), data.frame(stable = c(TRUE, FALSE)))
  store("synthetic", Map(figure_point, as.character(points$ind), points$values, points$stable))
  points <- expand.grid(n = c(10, 20), steps = c(1:4 * 100, 800 * 2^(0:5)))
  store("small_orders", Map(small_order_point, points$n, points$steps))
}
