#' Check finite numbers
#'
#' @param value The user's value.
#' @param arg String, the argument's name.
#' @param lower,upper Numbers, the inclusive bounds.
#' @param lengths Integer vector of allowed lengths, or `NULL` for any but zero.
#' @param whole Flag: must the numbers be whole?
#' @return `value` as a plain double vector.
#' @noRd
check_numbers <- function(value, arg, lower = -Inf, upper = Inf, lengths = 1L, whole = FALSE) {
  fits <- is.numeric(value) && length(value) %in% (lengths %||% max(1, length(value)))
  if (fits) {
    good <- is.finite(value) & value >= lower & value <= upper & (!whole | value == round(value))
    if (all(good)) {
      return(as.double(value))
    }
    value <- value[!good][1]
  }
  abort(
    "argument", "`", arg, "` must be ", describe_numbers(lower, upper, lengths, whole),
    ", not ", describe(value), "."
  )
}

#' Say in words what `check_numbers()` accepts
#'
#' @param lower,upper,lengths,whole As in `check_numbers()`.
#' @return A string.
#' @noRd
describe_numbers <- function(lower, upper, lengths, whole) {
  single <- length(lengths) > 0 && all(lengths == 1)
  count <- if (single) "one" else paste(unique(lengths), collapse = " or ")
  bounds <- if (is.finite(upper)) {
    paste("from", format(lower), "to", format(upper))
  } else if (is.finite(lower)) {
    paste("of at least", format(lower))
  }
  words <- c(count, if (whole) "whole" else "finite", if (single) "number" else "numbers", bounds)
  trimws(paste(words, collapse = " "))
}

#' Check one whole number
#'
#' @param value The user's value.
#' @param arg String, the argument's name.
#' @param lower,upper Numbers, the inclusive bounds.
#' @return `value` as an integer.
#' @noRd
check_count <- function(value, arg, lower = 1, upper = .Machine$integer.max) {
  as.integer(check_numbers(value, arg, lower, upper, whole = TRUE))
}

#' Check `TRUE` or `FALSE`
#'
#' @param value The user's value.
#' @param arg String, the argument's name.
#' @return A flag.
#' @noRd
check_flag <- function(value, arg) {
  if (!isTRUE(value) && !isFALSE(value)) {
    abort("argument", "`", arg, "` must be TRUE or FALSE, not ", describe(value), ".")
  }
  isTRUE(value)
}

#' Check one of several strings
#'
#' @param value The user's value; all of `choices` means the first.
#' @param arg String, the argument's name.
#' @param choices Character vector.
#' @return A string.
#' @noRd
check_choice <- function(value, arg, choices) {
  if (identical(value, choices)) {
    return(choices[1])
  }
  if (!is.character(value) || length(value) != 1 || !value %in% choices) {
    abort(
      "argument", "`", arg, "` must be one of ", enumerate(choices, 10), ", not ",
      describe(value), "."
    )
  }
  value
}

#' Check some of several strings
#'
#' @param values The user's value.
#' @param arg,choices As in `check_choice()`.
#' @return A character vector.
#' @noRd
check_choices <- function(values, arg, choices) {
  if (!is.character(values) || length(values) == 0) check_choice(values, arg, choices)
  vapply(unique(values), check_choice, "", arg, choices, USE.NAMES = FALSE)
}

#' Check a function
#'
#' @param value The user's value.
#' @param arg String, the argument's name.
#' @noRd
check_function <- function(value, arg) {
  if (!is.function(value)) {
    abort("argument", "`", arg, "` must be a function, not ", describe(value), ".")
  }
}

#' Check that ranges have their lower ends first
#'
#' @param ends Numeric vector of the lower ends, then the upper ones.
#' @param arg String, the argument's name.
#' @return `ends`.
#' @noRd
check_ends <- function(ends, arg) {
  pairs <- matrix(ends, ncol = 2)
  reversed <- which(pairs[, 1] > pairs[, 2])
  if (length(reversed) > 0) {
    abort(
      "argument", "`", arg, "` is reversed: ", describe(pairs[reversed[1], ]), ". Put the lower ",
      "end first."
    )
  }
  ends
}

#' Check a confidence level
#'
#' @param level The user's value.
#' @return A number strictly between 0 and 1.
#' @noRd
check_level <- function(level) {
  check_numbers(level, "level", 1e-6, 1 - 1e-6)
}

#' Refuse arguments that a method would silently ignore
#'
#' @param ... The method's dots.
#' @noRd
check_dots_empty <- function(...) {
  if (...length() > 0) {
    given <- ...names() %||% rep("", ...length())
    abort(
      "argument", "Unknown argument: ", enumerate(ifelse(nzchar(given), given, "<unnamed>")),
      ". Check the spelling against the help page."
    )
  }
}
