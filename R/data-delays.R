# The argument `input_lag`.

#' Check delays of inputs
#'
#' @param input_lag The user's value: whole numbers, or a list of them.
#' @return The same as rising integers.
#' @noRd
check_delays <- function(input_lag) {
  check <- function(delays) {
    delays <- as.integer(check_numbers(delays, "input_lag", 0, limits$lags, NULL, whole = TRUE))
    if (is.unsorted(delays, strictly = TRUE)) {
      abort(
        "argument", "The delays of an input in `input_lag` must rise, as in 1:3. For a delay of ",
        "each input's own, give a list, as in list(3, 1)."
      )
    }
    delays
  }
  if (is.list(input_lag) && length(input_lag) > 0) lapply(input_lag, check) else check(input_lag)
}

#' Check delays that may be left to the data
#'
#' @param input_lag The user's value.
#' @return `"auto"`, or as `check_delays()`.
#' @noRd
check_wanted_delays <- function(input_lag) {
  if (is.character(input_lag)) check_auto(input_lag, "input_lag") else check_delays(input_lag)
}

#' The delays of each input
#'
#' @param input_lag A result of `check_delays()`.
#' @param m Whole number of inputs.
#' @param names Character vector of their names, or `NULL`.
#' @return A whole number if all inputs have that one delay, and otherwise a list of `m` vectors.
#' @noRd
delays_by_input <- function(input_lag, m, names) {
  if (!is.list(input_lag)) input_lag <- rep(list(input_lag), max(m, 1))
  if (m == 0) {
    return(input_lag[[1]][1])
  }
  given <- names(input_lag)
  named <- !is.null(given) && !is.null(names)
  if (length(input_lag) != m || (named && !setequal(given, names))) {
    abort(
      "shape", "A list in `input_lag` must have an element for each of the ", counted(m, "input"),
      if (named) paste0(", under the names ", enumerate(names)), "."
    )
  }
  if (named) input_lag <- input_lag[names]
  delays <- unique(unlist(input_lag, use.names = FALSE))
  if (length(delays) == 1) delays else stats::setNames(input_lag, names)
}
