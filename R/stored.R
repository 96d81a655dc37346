format_version <- 1L

#' Check a stored or edited object's class and format version
#'
#' @param object The user's value.
#' @param arg String, the argument's name.
#' @param class String, the class it must have.
#' @param source String: what it must be and where to get one.
#' @noRd
check_stored <- function(object, arg, class, source) {
  if (!inherits(object, class) || !is.list(object)) {
    abort("argument", "`", arg, "` must be ", source, ", not ", describe(object), ".")
  }
  format <- check_count(object[["format"]], paste0(arg, "$format"))
  if (format > format_version) {
    abort(
      "format", "`", arg, "` has format version ", format, ", but this release of fogs reads ",
      "versions up to ", format_version, ". Update the package."
    )
  }
}

#' Refuse an object whose fields were edited
#'
#' @param arg String, the argument's name.
#' @param intact Logical vector, named by the fields.
#' @noRd
check_intact <- function(arg, intact) {
  if (!all(intact)) {
    abort(
      "object", "The field ", enumerate(names(intact)[!intact]), " of `", arg,
      "` was edited or lost. Make the object again."
    )
  }
}

#' Is this one number that is not negative?
#'
#' @param value Any object.
#' @return A flag.
#' @noRd
is_amount <- function(value) is.numeric(value) && length(value) == 1 && isTRUE(value >= 0)

#' Is this a result of `fogs_control()`?
#'
#' @param value Any object.
#' @return A flag.
#' @noRd
is_control <- function(value) {
  is.list(value) && all(c("preset", "range", "shrink", "lags", "forget") %in% names(value))
}
