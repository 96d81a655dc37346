# Fits, streams and windowed fits store their `arguments`: the method, the preset, and only those
# settings that the user gave. All else is derived from them, so changing one argument and fitting
# again equals a fresh call.

#' Record the arguments of a call
#'
#' @param .method `"gs"`, `"bs"` or `"wt"`.
#' @param preset The user's value. The baselines start from the paper's settings.
#' @param ... The settings that the user gave.
#' @return A list of `method`, `preset` and those settings.
#' @noRd
new_arguments <- function(.method, preset = if (.method == "gs") "default" else "paper", ...) {
  preset <- check_choice(preset, "preset", c("default", "paper"))
  refuse_ignored(list(method = .method, preset = preset, ...))
}

#' Change some arguments at the user's request
#'
#' @param .arguments A result of `new_arguments()`.
#' @param ... The user's changes.
#' @return As `new_arguments()`.
#' @noRd
change_arguments <- function(.arguments, ...) {
  kept <- .arguments[setdiff(names(.arguments), c("method", ...names()))]
  do.call(new_arguments, c(list(.arguments$method), kept, list(...)), quote = TRUE)
}

#' All settings of `fogs_control()`, with the defaults that some arguments imply
#'
#' @param arguments A result of `new_arguments()`.
#' @return A result of `fogs_control()`.
#' @noRd
control_of <- function(arguments) {
  given <- arguments[-match("method", names(arguments))]
  if (arguments$method != "gs") {
    given <- shared_arguments(given, arguments$method)
  } else if (length(given) == 1) {
    return(presets[[given$preset]])
  }
  if (!identical(given, latest_control$given, num.eq = FALSE)) {
    control <- do.call(fogs_control, given, quote = TRUE)
    list2env(list(given = given, control = control), latest_control)
  }
  latest_control$control
}

# Checking the settings takes as long as a small fit, and loops and methods repeat the same ones.
latest_control <- new.env()
