#' A Monte Carlo study of estimators
#'
#' Simulates each model at each length and noise level, fits each trajectory by each method, and
#' records the errors. Use it to plan a sample size, or to rerun the paper's synthetic study.
#'
#' Replicates are shared among the workers of the user's [future::plan()] and report progress
#' through the progressr package. The study obeys [set.seed()], with the same results under any
#' plan.
#'
#' @param models A model or fit without inputs, or a list of them.
#' @param steps Numeric vector of lengths.
#' @param sigma Numeric vector of the noise's standard deviations, or `NULL` for the models' own.
#' @param x0_sd Number, the standard deviation of the first state around the mean.
#' @param trials Whole number of trajectories for each model, length and noise level.
#' @param methods Named list of functions from a matrix to a fit or model.
#' @param object,x A study.
#' @param measure String, the column to average.
#' @param level Number between 0 and 1, the coverage of the band around that mean.
#' @param along `"steps"` or `"sigma"`, for the horizontal axis.
#' @param ... Not used.
#' @return `fogs_study()`: a data frame with a row for each fit. It has the `system`, `steps`,
#'   `sigma`, `trial` and `method`; the mean squared errors `alpha_mse` and `A_mse`; the largest
#'   error in an order, `alpha_max`; and the operator norm of the error in `A`, `A_norm`. Errors are
#'   `NA` where the trajectory overflowed or the method refused it.
#'
#'   `summary()`: for each length, noise level and method, the `mean` of the measure, its `lower`
#'   and `upper` limits, and the number of fits that `failed`.
#' @examples
#' set.seed(1)
#' study <- fogs_study(folti_random(2), steps = c(200, 2000), trials = 10)
#' summary(study)
#' plot(study)
#' @export
fogs_study <- function(models, steps, sigma = NULL, x0_sd = 0, trials = 20,
                       methods = list(default = fogs_fit)) {
  if (inherits(models, "folti") || !is.list(models) || length(models) == 0) models <- list(models)
  models <- lapply(models, check_model, "models")
  for (model in models) check_input_presence(NULL, model, "folti_simulate(xreg)")
  if (!is.list(methods) || length(methods) == 0) methods <- list(method = methods)
  for (method in methods) check_function(method, "methods")
  names(methods) <- distinct_names(names(methods) %||% character(length(methods)), "method")
  cells <- list(
    trial = seq_len(check_count(trials, "trials", 1, limits$replicates)),
    sigma = if (is.null(sigma)) NA_real_ else check_numbers(sigma, "sigma", 0, lengths = NULL),
    steps = check_numbers(steps, "steps", 1, limits$values, NULL, whole = TRUE),
    system = seq_along(models)
  )
  check_limit(prod(lengths(cells)), "replicates", "trajectories", "Lower `trials`.")
  cells <- expand.grid(cells, KEEP.OUT.ATTRS = FALSE)[4:1]
  x0_sd <- check_numbers(x0_sd, "x0_sd", 0)
  errors <- map_parallel(asplit(cells, 1), study_trial, models, x0_sd, methods, random = TRUE)
  study <- data.frame(
    cells[rep(seq_len(nrow(cells)), each = length(methods)), ],
    method = factor(names(methods), names(methods)), do.call(rbind, errors), row.names = NULL
  )
  class(study) <- c("fogs_study", "data.frame")
  study
}

study_measures <- c(
  alpha_mse = "MSE of the orders", A_mse = "MSE of A", alpha_max = "Largest error in an order",
  A_norm = "Norm of the error in A"
)

#' One trajectory of a study
#'
#' @param cell Named numeric vector of `system`, `steps` and `sigma`.
#' @param models,x0_sd,methods As in `fogs_study()`, checked.
#' @return A matrix with a row for each method and a column for each measure.
#' @noRd
study_trial <- function(cell, models, x0_sd, methods) {
  model <- models[[cell[["system"]]]]
  if (!is.na(cell[["sigma"]])) model$sigma[] <- cell[["sigma"]]
  x0 <- model$mean + stats::rnorm(length(model$alpha), sd = x0_sd)
  x <- unless_refused(folti_simulate(model, cell[["steps"]], x0))
  t(vapply(methods, function(method) {
    fit <- if (!is.null(x)) unless_refused(method(x))
    if (is.null(fit)) {
      return(rep(NA_real_, 4))
    }
    if (!is.list(fit) || !identical(dim(fit[["A"]]), dim(model$A))) {
      abort(
        "argument", "Each of `methods` must return a fit of all channels, not ", describe(fit), "."
      )
    }
    order <- fit$alpha - model$alpha
    coupling <- fit$A - model$A
    c(mean(order^2), mean(coupling^2), max(abs(order)), norm(coupling, "2"))
  }, c(alpha_mse = 0, A_mse = 0, alpha_max = 0, A_norm = 0)))
}

#' @rdname fogs_study
#' @export
summary.fogs_study <- function(object, measure = c("alpha_mse", "A_mse", "alpha_max", "A_norm"),
                               level = 0.95, ...) {
  measure <- check_choice(measure, "measure", names(study_measures))
  keys <- c("steps", "sigma", "method")
  check_intact("object", vapply(c(keys, measure), `%in%`, NA, names(object)))
  quantile <- stats::qnorm((1 + check_level(level)) / 2)
  cell <- do.call(paste, object[keys])
  rows <- lapply(split(object[[measure]], factor(cell, unique(cell))), function(errors) {
    known <- errors[!is.na(errors)]
    margin <- quantile * stats::sd(known) / sqrt(length(known))
    c(mean(known) + c(mean = 0, lower = -margin, upper = margin), failed = sum(is.na(errors)))
  })
  data.frame(object[!duplicated(cell), keys], do.call(rbind, rows), row.names = NULL)
}

#' @rdname fogs_study
#' @export
plot.fogs_study <- function(x, measure = c("alpha_mse", "A_mse", "alpha_max", "A_norm"),
                            along = c("steps", "sigma"), ...) {
  measure <- check_choice(measure, "measure", names(study_measures))
  along <- check_choice(along, "along", c("steps", "sigma"))
  means <- summary(x, measure)
  other <- means[[setdiff(c("steps", "sigma"), along)]]
  curve <- if (length(unique(other)) > 1) paste(means$method, other) else means$method
  at <- replace(means[[along]], is.na(means[[along]]), 1)
  by_curve <- function(column) tapply(means[[column]], list(at, curve), mean)
  curves <- column_curves(
    sort(unique(at)), by_curve("mean"), pmax(by_curve("lower"), by_curve("mean") / 10),
    by_curve("upper"), type = "o"
  )
  labels <- c(steps = "Steps", sigma = "Standard deviation of the noise", study_measures)
  draw_panels(list(curve_panel(
    curves, "Mean error, with 95% bands", labels[[along]], labels[[measure]],
    log = if (all(at > 0)) "xy" else "y"
  )))
  invisible(x)
}
