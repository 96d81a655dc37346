#' Check a complete numeric table of a known shape
#'
#' @param value The user's vector, matrix or data frame.
#' @param arg String, the argument's name.
#' @param rows Numeric vector of the allowed numbers of rows.
#' @param cols Whole number of columns.
#' @return A double matrix.
#' @noRd
check_rows <- function(value, arg, rows, cols) {
  table <- if (is.data.frame(value) || is.numeric(value) || is.logical(value)) as.matrix(value)
  if (is.logical(table) || is.integer(table)) storage.mode(table) <- "double"
  if (!is.double(table) || !nrow(table) %in% rows || ncol(table) != cols) {
    abort(
      "shape", "`", arg, "` must be a numeric ", format_count(rows[1]), " x ", cols,
      " matrix, not ", describe(table %||% value), "."
    )
  }
  if (!is.finite(sum(table)) && !all(is.finite(table))) {
    abort(
      "argument", "`", arg, "` is missing or infinite in row ",
      min(row(table)[!is.finite(table)]), ". Give a number there."
    )
  }
  table
}

#' Check that inputs come exactly when a model has them
#'
#' @param xreg The user's value.
#' @param model A model.
#' @param arg String, the argument's name.
#' @noRd
check_input_presence <- function(xreg, model, arg) {
  if (is.null(model$B) && !is.null(xreg)) {
    abort("inputs", "`", arg, "` is given, but the model has no inputs. Leave it out.")
  }
  if (!is.null(model$B) && is.null(xreg)) {
    abort("inputs", "The model has ", ncol(model$B), " input(s). Give their values in `", arg, "`.")
  }
}

#' Check complete inputs for a model, matched by name where both have names
#'
#' @param xreg The user's value.
#' @param model A model.
#' @param rows Numeric vector of the allowed numbers of rows.
#' @param arg String, the argument's name.
#' @return A double matrix, or `NULL` for a model without inputs.
#' @noRd
check_inputs <- function(xreg, model, rows, arg) {
  check_input_presence(xreg, model, arg)
  if (!is.null(xreg)) check_rows(select_inputs(xreg, model, arg), arg, rows, ncol(model$B))
}

#' Select a model's inputs by name
#'
#' @param xreg Vector, matrix or data frame.
#' @param model A model with inputs.
#' @param arg String, the argument's name.
#' @return `xreg`, with the model's columns where it has any of their names.
#' @noRd
select_inputs <- function(xreg, model, arg) {
  wanted <- colnames(model$B)
  if (!any(wanted %in% colnames(xreg)) || identical(wanted, colnames(xreg))) {
    return(xreg)
  }
  if (!all(wanted %in% colnames(xreg))) {
    abort(
      "inputs", "`", arg, "` lacks the input ", enumerate(setdiff(wanted, colnames(xreg))),
      ". Give a column for each of ", enumerate(wanted), "."
    )
  }
  xreg[, wanted, drop = FALSE]
}
