# The paper's synthetic study (section 6.1), with the settings of the authors' experiments:
#   Rscript inst/studies/synthetic.R [--default]
library(fogs)

figure_seeds <- 1:20
table_seeds <- 1:4
axes <- list(
  horizon = c(50, 100, 150, 200, 300, 400, 500), noise = c(0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4),
  grid = c(3, 5, 10, 13, 16, 20, 25)
)

#' Five systems
#'
#' @param seed Whole number.
#' @param ... Passed to `folti_random()`.
#' @return A list of models.
draw_systems <- function(seed, ...) {
  set.seed(seed)
  lapply(1:5, function(system, ...) folti_random(..., symmetric = FALSE), ...)
}

#' Each method's mean errors, on the trajectories that all methods can fit
#'
#' @param study A result of `fogs_study()` for one length and noise level.
#' @param measures Character vector of its columns.
#' @return A data frame with a row for each method, and the share of trajectories `refused`.
mean_errors <- function(study, measures = c("alpha_mse", "A_mse")) {
  refused <- stats::ave(is.na(study$alpha_mse), study$system, study$trial, FUN = any)
  means <- stats::aggregate(study[!refused, measures], study[!refused, ]["method"], mean)
  data.frame(method = as.character(means$method), means[measures], refused = mean(refused))
}

#' The paper's three methods, our FO-BS, the likelihood mean, and a guess
#'
#' @return A named list of functions.
paper_methods <- function() {
  range <- c(0.05, 0.55)
  list(
    "FO-GS" = function(x) fogs_fit(x, "paper", range = range, grid = 20),
    "FO-BS published" = function(x) fobs_fit(x, range, variant = "published"),
    "FO-WT" = function(x) fowt_fit(x, range),
    "FO-BS" = function(x) fobs_fit(x, range),
    "FO-GS mean" = function(x) fogs_fit(x, "paper", range = range, grid = 20, estimate = "mean"),
    "Always 0.3" = function(x) fogs_fit(x, "paper", alpha = 0.3)
  )
}

#' One seed's errors at one point of figure 2
#'
#' @param seed Whole number.
#' @param stable Flag, as in `folti_random()`.
#' @param panel A name of `axes`.
#' @param value Number on that axis.
#' @param methods,trials As in `fogs_study()`.
#' @return A data frame with a row for each method.
figure_point <- function(seed, stable, panel, value, methods = paper_methods(), trials = 20) {
  study <- fogs_study(
    draw_systems(seed, 2, stable = stable),
    steps = switch(panel, horizon = value, noise = 200, grid = 100),
    sigma = switch(panel, horizon = 0.1, noise = value, grid = 0.01),
    x0_sd = if (panel == "grid") 2 else 4, trials = trials, methods = methods
  )
  data.frame(seed, stable, panel, value, mean_errors(study))
}

#' One seed's figure 2
#'
#' @param seed,stable,methods,trials As in `figure_point()`.
#' @return A data frame.
figure <- function(seed, stable, methods = paper_methods(), trials = 20) {
  point <- function(panel, value, methods) figure_point(seed, stable, panel, value, methods, trials)
  # Only FO-GS has a grid, and in this panel it searches a wider range than the baselines.
  gridless <- point("grid", NA, methods[!startsWith(names(methods), "FO-GS")])
  grid <- lapply(axes$grid, function(size) {
    search <- list("FO-GS" = function(x) fogs_fit(x, "paper", range = c(0.05, 0.95), grid = size))
    rbind(
      if ("FO-GS" %in% names(methods)) point("grid", size, search), replace(gridless, "value", size)
    )
  })
  do.call(rbind, c(
    lapply(axes$horizon, point, panel = "horizon", methods),
    lapply(axes$noise, point, panel = "noise", methods), grid
  ))
}

# The default fit takes longer, so it has fewer trajectories of the same systems.
default_method <- list(Default = fogs_fit)
default_trials <- 4

#' Pool the seeds
#'
#' @param errors Data frame with rows from `figure_point()`.
#' @return A data frame with each measure's mean over the seeds, and its standard error.
pool <- function(errors) {
  keys <- c("stable", "panel", "value", "method")
  key <- do.call(paste, errors[keys])
  do.call(rbind, lapply(split(errors, factor(key, unique(key))), function(seeds) {
    se <- function(values) stats::sd(values) / sqrt(length(values))
    data.frame(
      seeds[1, keys], t(colMeans(seeds[c("alpha_mse", "A_mse", "refused")])),
      alpha_se = se(seeds$alpha_mse), A_se = se(seeds$A_mse)
    )
  }))
}

#' Which of the paper's claims hold in one seed's figure?
#'
#' @param errors A result of `figure()`.
#' @return A data frame with one row.
claims <- function(errors) {
  # A row for each point of the axis, and a column for the orders and for A.
  curve <- function(panel, method = "FO-GS") {
    as.matrix(errors[errors$panel == panel & errors$method == method, c("alpha_mse", "A_mse")])
  }
  lead <- function(panel) {
    pmin(curve(panel, "FO-BS published"), curve(panel, "FO-WT")) - curve(panel)
  }
  falls <- function(values) all(values[nrow(values), ] < values[1, ])
  rises <- function(method) falls(-curve("noise", method))
  data.frame(
    errors[1, c("seed", "stable")],
    best_horizon = all(lead("horizon") > 0), best_noise = all(lead("noise") > 0),
    short_lead = falls(lead("horizon")), falls_horizon = falls(curve("horizon")),
    rises_noise = all(vapply(c("FO-GS", "FO-BS published", "FO-WT"), rises, NA)),
    falls_grid = falls(curve("grid")), ten_points = lead("grid")[axes$grid == 10, 1] > 0,
    five_points = lead("grid")[axes$grid == 5, 2] > 0
  )
}

#' One point of tables 1 and 2
#'
#' @param orders `"small"` or `"large"`.
#' @param n,steps Whole numbers.
#' @return A data frame with one row, pooled over the seeds.
table_point <- function(orders, n, steps) {
  range <- switch(orders, small = c(0.01, 0.2), large = c(0.5, 0.99))
  eigenvalues <- switch(orders, small = c(0.1, 0.2), large = c(-0.1, 0.1))
  systems <- do.call(c, lapply(table_seeds, draw_systems, n, range, eigenvalues, stable = FALSE))
  method <- list("FO-GS" = function(x) fogs_fit(x, "paper", range = range, grid = 20))
  study <- fogs_study(systems, steps, 0.1, x0_sd = 4, trials = 20, methods = method)
  errors <- mean_errors(study, c("alpha_max", "alpha_mse", "A_norm", "A_mse"))
  data.frame(orders, n, steps, errors[-1])
}

if (sys.nframe() == 0) {
  source("inst/studies/common.R")
  runs <- expand.grid(seed = figure_seeds, stable = c(FALSE, TRUE))
  figures <- function(...) {
    future.apply::future_Map(
      figure, runs$seed, runs$stable, MoreArgs = list(...), future.seed = NULL
    )
  }
  default <- figures(methods = default_method, trials = default_trials)
  store("synthetic_default", list(pool(do.call(rbind, default))))
  if (only_default) quit()

  found <- figures()
  errors <- do.call(rbind, found)
  store("synthetic", list(pool(errors)))
  store("synthetic_seeds", list(errors[errors$panel == "horizon" & errors$value == 200, ]))
  store("synthetic_claims", lapply(found, claims))
  points <- rbind(
    expand.grid(orders = "small", n = c(10, 20), steps = c(1:4 * 100, 800 * 2^(0:5))),
    expand.grid(orders = "large", n = 2, steps = 1:4 * 100)
  )
  store("synthetic_tables", Map(table_point, as.character(points$orders), points$n, points$steps))
}
