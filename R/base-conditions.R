#' Stop with a classed error
#'
#' @param kind String. The error has the classes `fogs_error_<kind>` and `fogs_error`.
#' @param ... Pieces of the message: the argument, its value and the remedy.
#' @noRd
abort <- function(kind, ...) {
  stop(errorCondition(paste0(...), class = c(paste0("fogs_error_", kind), "fogs_error")))
}

#' Give a classed warning
#'
#' @param kind String. The warning has the classes `fogs_warning_<kind>` and `fogs_warning`.
#' @param ... Pieces of the message.
#' @noRd
warn <- function(kind, ...) {
  classes <- c(paste0("fogs_warning_", kind), "fogs_warning")
  warning(warningCondition(paste0(...), class = classes))
}

#' Describe a value in a few words, for a message
#'
#' @param value Any object.
#' @return A string.
#' @noRd
describe <- function(value) {
  if (is.null(value)) {
    return("NULL")
  }
  if (!is.atomic(value) || is.object(value)) {
    return(paste0("an object of class ", class(value)[1]))
  }
  if (length(dim(value)) > 1) {
    shape <- if (is.matrix(value)) "matrix" else "array"
    return(paste("a", paste(dim(value), collapse = " x "), mode(value), shape))
  }
  if (length(value) == 0 || length(value) > 4) {
    return(paste0("a ", mode(value), " vector of length ", length(value)))
  }
  if (is.character(value)) enumerate(value) else toString(vapply(value, format, ""))
}

#' List names in quotes, for a message
#'
#' @param names Character vector.
#' @param most Number of names to show.
#' @return A string.
#' @noRd
enumerate <- function(names, most = 6) {
  shown <- toString(encodeString(as.character(utils::head(names, most)), quote = "\""))
  if (length(names) > most) paste(shown, "and", length(names) - most, "more") else shown
}

#' Write a count in full, with thousands separators
#'
#' @param count Numeric vector of whole numbers.
#' @return A character vector.
#' @noRd
format_count <- function(count) {
  formatC(count, format = "f", digits = 0, big.mark = ",", decimal.mark = ".")
}

#' Stop unless a suggested package is installed
#'
#' @param package String, the package's name.
#' @param purpose String that completes "... needs the package".
#' @noRd
need_package <- function(package, purpose) {
  if (!requireNamespace(package, quietly = TRUE)) {
    abort(
      "package", purpose, " needs the package ", package, ". Install it with ",
      "install.packages(\"", package, "\")."
    )
  }
}

#' The first argument, or the second where the first is NULL
#'
#' @param value,otherwise Any objects.
#' @noRd
`%||%` <- function(value, otherwise) if (is.null(value)) otherwise else value

#' The value of an expression on fields that may be damaged
#'
#' @param value An expression.
#' @return Its value, or `NULL` if it gave an error or a warning.
#' @noRd
value_or_null <- function(value) {
  tryCatch(value, error = function(error) NULL, warning = function(warning) NULL)
}
