# Stored objects are plain R data. Within a format, fields may be added: a reader ignores those that
# it does not know, and takes an absent optional one at its default.
format_version <- 2L

#' Check a stored object's class and format, and bring it to today's format
#'
#' @param object The user's value.
#' @param arg String, the argument's name.
#' @param class String, the class it must have.
#' @param source String: what it must be and where to get one.
#' @return `object`, in the format `format_version`.
#' @noRd
open_stored <- function(object, arg, class, source) {
  if (!inherits(object, class) || !is.list(object)) {
    abort("argument", "`", arg, "` must be ", source, ", not ", describe(object), ".")
  }
  if (identical(object[["format"]], format_version)) {
    return(object)
  }
  format <- check_count(object[["format"]], paste0(arg, "$format"))
  if (format > format_version) {
    abort(
      "format", "`", arg, "` has format version ", format, ", but this release of fogs reads ",
      "versions up to ", format_version, ". Update the package."
    )
  }
  if (format == 1) upgrade_format_1(object, arg) else object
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
