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
      " matrix, not ", describe(unclass(table) %||% value),
      ". Its rows must match the steps asked for."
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
  if (!is.null(xreg)) {
    if (is_bare_vector(xreg) && rows[1] == 1) xreg <- t(xreg)
    check_rows(as_table(xreg, arg, colnames(model$B), NULL, TRUE)$values, arg, rows, ncol(model$B))
  }
}

#' The inputs of each trial, on the trial's axis
#'
#' @param xreg The user's value, or `NULL`. One table serves all trials.
#' @param trials A result of `as_trials()`.
#' @param arg String, the argument's name.
#' @param names Character vector of the inputs to take, or `NULL`.
#' @param width Whole number of inputs that it must have, or `NULL`.
#' @return A list of double matrices with column names, or `NULL`.
#' @noRd
as_trial_inputs <- function(xreg, trials, arg, names = NULL, width = NULL) {
  if (is.null(xreg)) {
    return(NULL)
  }
  parts <- inputs_by_trial(xreg, length(trials), arg)
  inputs <- vector("list", length(parts))
  for (k in seq_along(parts)) {
    table <- as_table(parts[[k]], arg, names, shared_timing(parts[[k]], trials[[k]], names), TRUE)
    names <- names %||% table$names
    width <- width %||% ncol(table$values)
    check_alignment(table, trials[[k]], arg, width)
    inputs[[k]] <- unclass(move_rows(table$values, trials[[k]]$frame$rows))
    if (!identical(colnames(inputs[[k]]), names)) colnames(inputs[[k]]) <- names
  }
  inputs
}

#' The time column that inputs share with their series
#'
#' A numeric column of inputs is their time only if the series has its time under that name, the
#' name says time, and there are other inputs.
#'
#' @param inputs The user's table.
#' @param series A result of `as_series()`.
#' @param names Character vector of the inputs to take, or `NULL`.
#' @return As `check_timing()`.
#' @noRd
shared_timing <- function(inputs, series, names) {
  time <- series$frame$index$columns
  shared <- length(time) == 1 && time %in% setdiff(colnames(inputs), names) && NCOL(inputs) > 1 &&
    !inherits(inputs, c("ts", "zoo")) && grepl(column_names[["time"]], plain_names(time))
  if (shared) list(time = time) else if (isFALSE(series$frame$timing$time)) list(time = FALSE)
}

#' Refuse inputs that do not line up with their series
#'
#' @param table The inputs, from `as_table()`.
#' @param series A result of `as_series()`.
#' @param arg String, the argument's name.
#' @param width Whole number of inputs.
#' @noRd
check_alignment <- function(table, series, arg, width) {
  positions <- series$frame$rows %||% seq_len(nrow(series$values))
  if (nrow(table$values) != length(positions) || ncol(table$values) != width) {
    abort(
      "shape", "`", arg, "` is ", paste(dim(table$values), collapse = " x "), ", but must be ",
      length(positions), " x ", width, ": one row for each row of the data."
    )
  }
  differ <- function(own, other) {
    length(own) > 0 && identical(oldClass(own), oldClass(other)) && length(other) > 0 &&
      any(abs(as.numeric(own) - as.numeric(other)) > 1e-5, na.rm = TRUE)
  }
  if (differ(table$time, series$time[positions]) ||
    differ(table$frame$attributes$tsp, series$frame$attributes$tsp)) {
    abort(
      "time", "`", arg, "` and the data have different times in the same row. Merge them by time ",
      "first; for a delay, use `input_lag`."
    )
  }
}

#' The user's inputs for each trial
#'
#' @param xreg,arg As in `as_trial_inputs()`.
#' @param count Whole number of trials.
#' @return A list of length `count`.
#' @noRd
inputs_by_trial <- function(xreg, count, arg) {
  parts <- split_trials(xreg, arg) %||% rep(list(xreg), count)
  if (length(parts) != count) {
    abort(
      "shape", "`", arg, "` has ", length(parts), " trial(s), but the data has ", count,
      ". Give inputs for each trial, or one table for all."
    )
  }
  parts
}
