#' Run the core on a fit's data or stream again, for its evidence
#'
#' That takes at least as long as the fit, and users ask one fit many questions in a row. So the
#' results for the latest fit are remembered.
#'
#' @param fit A result of `as_estimated()`.
#' @param wanted As in `run_on_trials()`.
#' @return The core's result.
#' @noRd
run_again <- function(fit, wanted) {
  # The estimates identify the data, and neither that nor the moments are kept alive here.
  key <- list(fit$cache$estimate, fit$arguments, fit$rows, equation_rule(fit), allowed_memory())
  if (!identical(key, latest_runs$key)) list2env(list(key = key, results = list()), latest_runs)
  result <- latest_runs$results[[wanted]]
  if (is.null(result)) {
    result <- if (is.null(fit$stream)) {
      arguments <- arguments_as_chosen(fit)
      rule <- equation_rule(fit)
      run_on_trials(fit$data, fit$inputs, arguments, control_of(arguments), rule, wanted)
    } else {
      run_on_stream(fit$stream, fit$arguments, fit$control, wanted)
    }
    if (identical(result$moments, fit$cache$moments)) result$moments <- NULL
    latest_runs$results[[wanted]] <- result
  }
  result$moments <- result[["moments"]] %||% fit$cache$moments
  result
}

latest_runs <- new.env()
