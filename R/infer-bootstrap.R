#' A parametric bootstrap
#'
#' Simulates the fit with Gaussian noise, from the first row of each trial and with the data's own
#' inputs and missing values, and fits each replicate with the same settings. Where the fit chose
#' its lags, or whether trials have offsets, the replicates keep that choice. They choose their
#' noise terms, trend, shift, cycles and band anew.
#'
#' Shrinkage that was chosen from the data would set a weak coupling to zero in the model and in
#' every replicate. So, like [confint.folti_fit()], both do without it where the rows allow.
#'
#' Replicates are shared among the workers of the user's [future::plan()] and report progress
#' through the progressr package. They obey [set.seed()], with the same results under any plan.
#'
#' @param fit A fit with data.
#' @param replicates Whole number.
#' @param statistic Function from a fit to a numeric vector.
#' @param object,x A result of `fogs_bootstrap()`.
#' @param parm Character or numeric vector of elements of the statistic, or `NULL` for all.
#' @param level Number between 0 and 1.
#' @param ... Not used.
#' @return A list of class `fogs_bootstrap`: the `estimate`; the statistic of the model that was
#'   simulated, `truth`; and the matrix `replicates` with a row for each. A row is `NA` if its
#'   trajectory overflowed. `confint()` gives percentile intervals.
#' @examples
#' set.seed(1)
#' fogs_bootstrap(fogs_fit(Nile), 50, function(fit) c(order = fit$alpha))
#' @export
fogs_bootstrap <- function(fit, replicates = 200, statistic = coef) {
  fit <- check_fit(fit)
  check_function(statistic, "statistic")
  estimate <- statistic(fit)
  check_returned_numbers(estimate, "statistic")
  plain <- without_chosen_shrinkage(fit)
  values <- simulate_statistic(plain, plain, replicates, statistic, length(estimate))
  colnames(values) <- names(estimate)
  truth <- if (identical(plain, fit)) estimate else statistic(plain)
  structure(list(estimate = estimate, truth = truth, replicates = values), class = "fogs_bootstrap")
}

#' A statistic of fits to simulated data
#'
#' @param model A checked model, which makes the data.
#' @param fit A checked fit, whose data and settings are imitated.
#' @param replicates The user's value.
#' @param statistic Function from a fit to `size` numbers.
#' @param size Whole number.
#' @return A `replicates x size` matrix.
#' @noRd
simulate_statistic <- function(model, fit, replicates, statistic, size = 1) {
  replicates <- check_count(replicates, "replicates", 1, limits$replicates)
  check_limit(as.double(replicates) * size, "values", "values", "Lower `replicates`.")
  data <- model_data(fit)
  outlines <- lapply(seq_along(data$data), function(trial) {
    series <- data$data[[trial]]
    values <- series$values
    mean <- trial_model(model, model[["offsets"]], trial)$mean
    states <- trial_system(fit, data, trial)$values
    first <- vapply(seq_len(ncol(values)), function(j) stats::na.omit(column_of(states, j))[1], 0)
    list(
      mean = mean, x0 = ifelse(is.na(first), mean, first), steps = nrow(values) - 1,
      missing = which(is.na(values)), names = series$names,
      step = 1 / frequency_scale(series)$rate
    )
  })
  plan <- list(
    model = bare_model(model), outlines = outlines, inputs = data$inputs,
    fitter = replicate_fitter(fit), statistic = statistic, size = size
  )
  values <- map_parallel(seq_len(replicates), simulate_replicate, plan, random = TRUE)
  values <- do.call(rbind, values)
  if (all(is.na(values))) {
    abort("unstable", "Every simulation overflowed. Check the fit with folti_stability().")
  }
  values
}

#' One replicate
#'
#' @param number Whole number, not used.
#' @param plan List, as `simulate_statistic()` makes it.
#' @return A numeric vector.
#' @noRd
simulate_replicate <- function(number, plan) {
  fit <- unless_refused({
    trials <- Map(function(outline, inputs) {
      if (!is.null(inputs)) inputs <- bridged(inputs)
      model <- replace(plan$model, "mean", list(outline$mean))
      values <- recorded(model, simulate_model(model, outline$steps, outline$x0, NULL, inputs))
      values[outline$missing] <- NA
      plain_series(values, outline$names, outline$step)
    }, plan$outlines, plan$inputs %||% list(NULL))
    plan$fitter(trials)
  })
  if (is.null(fit)) {
    return(rep(NA_real_, plan$size))
  }
  value <- plan$statistic(fit)
  if (!is.numeric(value) || length(value) != plan$size) {
    abort(
      "argument", "`statistic` must return ", plan$size, " number(s) for every replicate, not ",
      describe(value), "."
    )
  }
  as.vector(value)
}

#' @rdname fogs_bootstrap
#' @export
confint.fogs_bootstrap <- function(object, parm = NULL, level = 0.95, ...) {
  level <- check_level(level)
  labels <- colnames(object$replicates) %||% seq_along(object$estimate)
  values <- object$replicates[, check_channels(parm, labels, "parm"), drop = FALSE]
  ends <- t(apply(values, 2, stats::quantile, (1 + c(-1, 1) * level) / 2, na.rm = TRUE))
  colnames(ends) <- percent_labels(level)
  ends
}

#' @rdname fogs_bootstrap
#' @export
print.fogs_bootstrap <- function(x, ...) {
  failed <- sum(is.na(x$replicates[, 1]))
  say(
    "Parametric bootstrap with ", counted(nrow(x$replicates), "replicate"),
    if (failed > 0) paste0(", of which ", failed, " failed")
  )
  table <- cbind(
    estimate = as.vector(x$estimate),
    bias = colMeans(x$replicates, na.rm = TRUE) - as.vector(x$truth %||% x$estimate),
    se = apply(x$replicates, 2, stats::sd, na.rm = TRUE), stats::confint(x)
  )
  labels <- colnames(x$replicates) %||% as.character(seq_along(x$estimate))
  print_rows(replace(table, TRUE, format_value(table)), labels, 20)
  invisible(x)
}
