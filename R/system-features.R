#' What a user's function returned, as named numbers
#'
#' @param value Numeric vector or array, or a result of `folti_connectedness()` or
#'   `folti_directed()`.
#' @param arg String, the argument that gave the function.
#' @return A double vector with distinct names.
#' @noRd
as_features <- function(value, arg) {
  if (inherits(value, "folti_connectedness")) value <- connectedness_features(value)
  if (inherits(value, "folti_directed")) value <- directed_features(value)
  check_returned_numbers(value, arg)
  labels <- names(value) %||% character(length(value))
  if (is.matrix(value) && all(lengths(dimnames(value) %||% list(NULL)) > 0)) {
    labels <- pair_names("", rownames(value), colnames(value))
  }
  stats::setNames(as.double(value), distinct_names(labels, "value"))
}

#' Names such as `pdc[to,from]`
#'
#' @param symbol String.
#' @param to,from Character vectors.
#' @return A character matrix, to by from.
#' @noRd
pair_names <- function(symbol, to, from = to) {
  outer(to, from, function(i, j) paste0(symbol, "[", i, ",", j, "]"))
}

#' Refuse a user's function that returned no numbers
#'
#' @param value What it returned.
#' @param arg String, the argument that gave the function.
#' @noRd
check_returned_numbers <- function(value, arg) {
  if (!is.numeric(value) || length(value) == 0) {
    abort("argument", "`", arg, "` must return numbers, not ", describe(value), ".")
  }
}
