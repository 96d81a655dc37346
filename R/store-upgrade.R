# Settings that format 1 did not have, at the values that give its estimator. An upgraded object
# takes them as arguments, so a fit's cache is rebuilt, and a stream goes on, as they were made.
format_1_settings <- list(refine = FALSE)

#' Bring a model, fit, stream or windowed fit of format 1 to format 2
#'
#' Coefficients, documented fields, data and a stream's state stay. A fit loses its moments, which
#' `with_cache()` rebuilds. The stream inside a fit is upgraded when it is checked.
#'
#' @param object A list of format 1.
#' @param arg String, the argument's name.
#' @return The object.
#' @noRd
upgrade_format_1 <- function(object, arg) {
  if (inherits(object, c("folti_fit", "fogs_stream", "fogs_windows"))) {
    object$arguments <- value_or_null(format_1_arguments(object[["control"]]))
    check_intact(arg, c(control = !is.null(object[["arguments"]])))
  }
  if (inherits(object, "fogs_stream")) names(object)[names(object) == "offset"] <- "dropped"
  object[c("seal", "settings", "method", "moments", "shrinkage", "least_shrinkage")] <- NULL
  if (!inherits(object, "folti_fit")) object$control <- NULL
  object$format <- 2L
  object
}

#' The fewest arguments that give the settings of format 1
#'
#' That format kept all settings, and not which of them the user gave.
#'
#' @param control List of the settings of `fogs_control()`, and perhaps those of a `baseline`.
#' @return As `new_arguments()`.
#' @noRd
format_1_arguments <- function(control) {
  own <- control[["baseline"]] %||% list(method = "gs")
  if (own$method == "bs") own$lifted <- if (own$lifted) "free" else "structured"
  if (own$method == "wt" && own$max_level == 0) own$max_level <- NULL
  arguments <- c(own, control["preset"], format_1_settings)
  # Each default depends only on the settings before it.
  for (name in setdiff(names(control), c("baseline", names(ignored_settings(arguments))))) {
    if (!identical(control_of(arguments)[[name]], control[[name]])) arguments[name] <- control[name]
  }
  arguments
}
