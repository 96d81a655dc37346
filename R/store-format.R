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

#' Record the outline of the fields that users must not edit
#'
#' @param object A list.
#' @param fields Character vector.
#' @return `object`, with the field `seal`.
#' @noRd
seal <- function(object, fields) {
  object$seal <- core_seal(.subset(object, fields))
  object
}

#' Refuse an object whose sealed fields were edited
#'
#' @param object,fields As in `seal()`.
#' @param arg String, the argument's name.
#' @noRd
check_seal <- function(object, fields, arg) {
  now <- core_seal(.subset(object, fields))
  then <- object[["seal"]]
  if (!identical(now, then)) {
    comparable <- is.integer(then) && length(then) == length(now) && !anyNA(then)
    check_intact(arg, if (comparable) stats::setNames(now == then, fields) else c(seal = FALSE))
  }
}
