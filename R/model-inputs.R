# The delays of a model's inputs.
#
# The core knows one delay for all inputs, and zeros before the first row. For any other model it is
# handed a column for each coefficient, delayed already.

#' Check the fields of a model's inputs
#'
#' @param B,B_lags,input_lag,input_start The user's values, as in `folti()`.
#' @param n Whole number of channels.
#' @return A list of these fields.
#' @noRd
check_input_fields <- function(B, B_lags, input_lag, input_start, n) {
  names <- colnames(B)
  if (!is.null(B)) B <- check_array(B, "B", c(n, NA), limits$regressors)
  m <- ncol(B) %||% 0
  if (m == 0 && !is.null(c(B_lags, input_start))) {
    abort("inputs", "`B_lags` and `input_start` belong to inputs. Give `B` too.")
  }
  input_lag <- delays_by_input(check_delays(input_lag), m, names)
  further <- length(input_terms(input_lag, m)$delay) - m
  if (length(B_lags) != n * further) {
    abort(
      "shape", "`B_lags` must be ", if (further == 0) "NULL" else paste(n, "x", further),
      ": a column for each delay in `input_lag` after an input's first."
    )
  }
  list(
    B = B, input_lag = input_lag,
    B_lags = if (further > 0) check_array(B_lags, "B_lags", c(n, further)),
    input_start = if (!is.null(input_start)) {
      input_start <- in_channel_order(input_start, names, "input_start")
      rep_len(check_numbers(input_start, "input_start", lengths = c(1, m)), m)
    }
  )
}

#' The input and the delay of each coefficient
#'
#' @param input_lag A result of `delays_by_input()`.
#' @param m Whole number of inputs.
#' @return A list of the integer vectors `input` and `delay`, with an element for each column of
#'   `cbind(B, B_lags)`.
#' @noRd
input_terms <- function(input_lag, m) {
  delays <- unname(rep_len(as.list(input_lag), m))
  list(
    input = c(seq_len(m), rep(seq_len(m), lengths(delays) - 1)),
    delay = as.integer(c(vapply(delays, `[`, 0, 1), unlist(lapply(delays, `[`, -1))))
  )
}

#' `input_terms()` of a model, with their coefficients
#'
#' @param model A checked model or fit.
#' @return A list of `input`, `delay` and the matrix `gain`, with a column for each term.
#' @noRd
input_terms_of <- function(model) {
  terms <- input_terms(model$input_lag, ncol(model$B) %||% 0)
  c(terms, list(gain = cbind(unname(model$B), model[["B_lags"]], deparse.level = 0)))
}

#' The number of input coefficients in a channel's equation
#'
#' @param model A checked model or fit.
#' @return A whole number.
#' @noRd
input_term_count <- function(model) {
  (length(model$B) + length(model[["B_lags"]])) / length(model$alpha)
}

#' Sum the columns of each input's terms
#'
#' @param values Numeric or complex matrix with a column for each term.
#' @param terms A result of `input_terms()`.
#' @return A matrix with a column for each input.
#' @noRd
sum_by_input <- function(values, terms) {
  values %*% diag(max(terms$input))[terms$input, , drop = FALSE]
}

#' A model's inputs before the first row
#'
#' @param model A checked model or fit with inputs.
#' @return A numeric vector with a value for each input.
#' @noRd
start_inputs <- function(model) model[["input_start"]] %||% numeric(ncol(model$B))

#' Does the core apply a model's delay itself?
#'
#' @param model A list with `input_lag` and `input_start`.
#' @return A flag.
#' @noRd
has_one_delay <- function(model) !is.list(model$input_lag) && is.null(model[["input_start"]])

#' Inputs as the core takes them for a model
#'
#' @param model As in `has_one_delay()`.
#' @param inputs Double matrix with a column for each input, or `NULL`.
#' @return A double matrix with a column for each term, or `NULL`.
#' @noRd
core_inputs <- function(model, inputs) {
  if (is.null(inputs) || has_one_delay(model)) {
    return(inputs)
  }
  terms <- input_terms(model$input_lag, ncol(inputs))
  delayed_inputs(inputs, terms, model[["input_start"]] %||% numeric(ncol(inputs)))
}

#' A column for each input at each of its delays
#'
#' @param inputs Double matrix with a column for each input.
#' @param terms A result of `input_terms()`.
#' @param start Numeric vector, the inputs before the first row.
#' @return A double matrix.
#' @noRd
delayed_inputs <- function(inputs, terms, start) {
  rows <- nrow(inputs)
  check_limit(as.double(rows) * length(terms$input), "values", "values", "Take fewer delays.")
  column <- function(k, delay) c(rep(start[k], delay), inputs[, k])[seq_len(rows)]
  matrix(unlist(Map(column, terms$input, terms$delay), use.names = FALSE), rows)
}

#' Make a failure of the core name the user's input, and not its delayed column
#'
#' @param result What the core returned.
#' @param model As in `has_one_delay()`.
#' @param m Whole number of inputs.
#' @return `result`.
#' @noRd
in_users_inputs <- function(result, model, m) {
  if (inherits(result, "fogs_failure") && grepl("input", result$kind) && !has_one_delay(model)) {
    terms <- input_terms(model$input_lag, m)
    result$row <- result$row - terms$delay[result$channel]
    result$channel <- terms$input[result$channel]
  }
  result
}

#' The inputs of a trial and of its forecasts, as the core takes them
#'
#' @param model A checked model or fit.
#' @param past Double matrix, or `NULL` for a model without inputs.
#' @param future A result of `future_inputs()`.
#' @return A list of `past` and `future`.
#' @noRd
forecast_inputs <- function(model, past, future) {
  if (has_one_delay(model)) {
    return(list(past = past, future = future))
  }
  all <- core_inputs(model, rbind(past, future))
  future <- all[-seq_len(nrow(past)), , drop = FALSE]
  if (anyNA(future)) {
    input <- input_terms_of(model)$input[which(is.na(colSums(future)))[1]]
    unless_failed(structure(list(kind = "last_input", channel = input), class = "fogs_failure"))
  }
  list(past = all[seq_len(nrow(past)), , drop = FALSE], future = future)
}

#' The number of forecasts that the user has given inputs for
#'
#' @param model A checked model or fit.
#' @param newdata,newxreg The user's values.
#' @return A whole number, at least 1. A vector for several inputs is one row.
#' @noRd
input_horizon <- function(model, newdata, newxreg) {
  one_row <- is.null(model$B) || (is_bare_vector(newxreg) && ncol(model$B) > 1)
  if (one_row) 1 else max(1, NROW(newxreg) - NROW(newdata))
}

#' Refuse a model without inputs
#'
#' @param model A checked model or fit.
#' @noRd
require_inputs <- function(model) {
  if (is.null(model$B)) {
    abort("inputs", "The model has no inputs. Fit it with `xreg`, or give folti() a `B`.")
  }
}
