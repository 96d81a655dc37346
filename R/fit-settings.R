# The checked settings in the core's terms.

#' Settings for the core, for data of a known shape
#'
#' @param arguments A result of `new_arguments()`.
#' @param n,inputs Whole numbers of channels and inputs.
#' @param names Character vector of the channels' names, or `NULL`.
#' @param rows Numeric vector, the number of rows in each trial.
#' @param control `control_of(arguments)`, if the caller has it.
#' @return A list. Most fields are those of `control`, and these are not.
#'   * `range` is `n x 2`, with equal ends for a known order. The refinement may go below it, down
#'     to `least_orders`.
#'   * `points` has the size of each channel's grid, or 0 for a continuous search.
#'   * `first_equation`, `reach` and `complete` are as in `equation_rule()`. The core raises them as
#'     far as the fit needs.
#'   * `input_lag` is 0, for inputs that are delayed already.
#'   * `NA` in `shrink` or `offsets` leaves that choice to the data.
#' @noRd
core_settings <- function(arguments, n, names, inputs, rows, control = control_of(arguments)) {
  check_limit(n, "channels", "channels in `x`", "Select some, or transpose `x` if time is across.")
  baseline <- baseline_settings(arguments)
  own_lags <- control$lag_type == "own"
  lags <- control$lags
  if (lags == "auto") {
    lags <- control$max_lags %||% max(1, min(
      constants$auto_lags, max(rows) %/% constants$rows_per_auto_lag,
      if (!own_lags) constants$auto_regressors %/% n
    ))
  }
  widest <- max(if (own_lags) 1 else lags, if (isTRUE(baseline$lifted)) baseline$memory)
  check_limit(
    n * widest + inputs, "regressors", "regressors (channels times lags, plus inputs)",
    "Take fewer lags, or `lag_type = \"own\"`."
  )
  search <- order_search(control, n, names)
  least_orders <- search$range[, 1]
  if (control$refine) search$range <- one_pass_range(search$range)
  c(baseline, search, list(
    least_orders = least_orders,
    channels = n, inputs = inputs, lags = lags, own_lags = own_lags,
    drop_gaps = control$gaps == "drop", first_equation = 1, reach = 1, complete = 0,
    input_lag = 0, include_mean = control$include_mean,
    offsets = control$include_mean && length(rows) > 1 && as.logical(control$offsets),
    forget = control$forget, commensurate = control$commensurate,
    average = control$estimate == "mean", choose_lags = control$lags == "auto",
    prior = control$prior, sparse = control$sparse, ridge = control$ridge,
    shrink = if (control$shrink == "auto") NA_real_ else control$shrink
  ))
}

#' Each channel's range and grid
#'
#' @param control,n,names As in `core_settings()`.
#' @return A list of `range` (`n x 2`) and `points` (length `n`).
#' @noRd
order_search <- function(control, n, names) {
  for_each_channel <- function(value, arg) {
    if (NROW(value) == 1 && is.null(names(value))) {
      return(matrix(as.double(value), n, length(value), byrow = TRUE))
    }
    if (!NROW(value) %in% c(1, n)) {
      abort(
        "shape", "`", arg, "` is given for ", NROW(value), " channels, but `x` has ", n,
        ". Give it once for all, or once for each."
      )
    }
    value <- in_channel_order(value, names, arg)
    matrix(as.double(value), n, NCOL(value), byrow = NROW(value) == 1)
  }
  range <- for_each_channel(control$range, "range")
  points <- for_each_channel(control$grid %||% 0, "grid")[, 1]
  if (!is.null(control$alpha)) {
    alpha <- for_each_channel(control$alpha, "alpha")[, 1]
    range[!is.na(alpha), ] <- alpha[!is.na(alpha)]
  }
  if (control$commensurate) {
    searched <- cbind(range, points)[range[, 1] < range[, 2], , drop = FALSE]
    if (nrow(unique(searched)) > 1) {
      abort("argument", "`commensurate = TRUE` needs one `range` and `grid` for all channels.")
    }
  }
  list(range = range, points = points)
}
