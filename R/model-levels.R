# A model's *levels* are its trend, shift and cycles. They are added to the system's states when
# those are recorded, and do not drive it.

#' Check a model's level shift
#'
#' @param shift The user's value.
#' @param n Whole number of channels.
#' @return A list of `row` and `size`, with a value for each channel.
#' @noRd
check_shift <- function(shift, n) {
  if (!is.list(shift)) {
    abort("argument", "`shift` must be a list of `row` and `size`, not ", describe(shift), ".")
  }
  list(
    row = rep_len(check_numbers(shift[["row"]], "shift$row", 1, 1e15, c(1, n), TRUE), n),
    size = rep_len(check_numbers(shift[["size"]], "shift$size", lengths = c(1, n)), n)
  )
}

#' Check a model's cycles
#'
#' @param cycles The user's value.
#' @param n Whole number of channels.
#' @return A list of `period` (length `k`), and `cos` and `sin` (`n x k`).
#' @noRd
check_cycles <- function(cycles, n) {
  if (!is.list(cycles)) {
    abort(
      "argument", "`cycles` must be a list of `period`, `cos` and `sin`, not ", describe(cycles),
      "."
    )
  }
  period <- check_numbers(cycles[["period"]], "cycles$period", 2, lengths = NULL)
  shape <- c(n, length(period))
  list(
    period = period, cos = check_array(cycles[["cos"]], "cycles$cos", shape),
    sin = check_array(cycles[["sin"]], "cycles$sin", shape)
  )
}

#' Does a model have a trend, a shift or cycles?
#'
#' @param model A checked model or fit.
#' @return A flag.
#' @noRd
has_levels <- function(model) {
  any(model$trend != 0) || !is.null(model[["shift"]]) || !is.null(model[["cycles"]])
}

#' A model's levels in some rows
#'
#' @param model A checked model or fit.
#' @param from Whole number of rows before the first of them.
#' @param rows Whole number.
#' @return A `rows x n` matrix, or 0 if the model has no levels.
#' @noRd
levels_at <- function(model, from, rows) {
  if (!has_levels(model)) {
    return(0)
  }
  n <- length(model$alpha)
  cycles <- model[["cycles"]]
  count <- length(cycles$period)
  waves <- t(cbind(matrix(0, n, 0), cycles$cos, cycles$sin))
  unless_failed(core_levels(list(
    trend = model$trend, shift = model[["shift"]]$size %||% numeric(n),
    shift_row = (model[["shift"]]$row %||% rep(1, n)) - 1,
    frequencies = 2 * pi / as.double(cycles$period),
    waves = waves[order(rep(seq_len(count), 2)), , drop = FALSE]
  ), from, rows))
}

#' Cycles from the core's waves
#'
#' @param frequencies Numeric vector, in radians a row.
#' @param waves Matrix with the cosine and sine of each frequency in turn, and a column for each
#'   channel.
#' @param from Whole number of rows before the one at which their phase is zero.
#' @return As `check_cycles()`, or `NULL` for none.
#' @noRd
cycles_from_waves <- function(frequencies, waves, from = 0) {
  if (length(frequencies) > 0) {
    cosines <- waves[c(TRUE, FALSE), , drop = FALSE]
    sines <- waves[c(FALSE, TRUE), , drop = FALSE]
    amplitude <- (cosines + 1i * sines) * exp(1i * frequencies * from)
    list(period = 2 * pi / frequencies, cos = t(Re(amplitude)), sin = t(Im(amplitude)))
  }
}
