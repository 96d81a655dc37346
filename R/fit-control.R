#' Settings of a fit
#'
#' [fogs_fit()] and the functions like it pass their `...` here. A preset only chooses defaults:
#' an explicit argument always wins.
#'
#' | Argument | `"default"` | `"paper"` |
#' |---|---|---|
#' | `refine` | `TRUE` | `FALSE` |
#' | `sensor_noise`, `arma`, `trend`, `season`, `spikes`, `band` | `"auto"` | none |
#' | `range` | -0.5 to 2; from 0 without `refine` | 0.05 to 0.95 |
#' | `input_lag` | `"auto"`; 1 without `refine` | 1 |
#' | `grid` | `NULL` | 50 |
#' | `include_mean` | `TRUE` | `FALSE` |
#' | `shrink` | `"auto"` | 0 |
#' | `sparse` | as `refine` | as `refine` |
#' | `ridge` | 0 | 1e-6 |
#'
#' [fogs_rules] gives the reason for each default.
#'
#' @param preset `"default"` for real data, or `"paper"` for Algorithm 1 with nothing added.
#' @param ... Must be empty.
#' @param range Two numbers from -0.5 to 2, or an `n x 2` matrix with a row for each channel: where
#'   to search for the orders.
#' @param grid Whole number of equally spaced orders to try, including both ends, or one for each
#'   channel. `NULL` finds the global minimum over the whole range.
#' @param include_mean Flag: estimate each channel's mean and drift?
#' @param shrink `"auto"`, or a number from 0 to `Inf` that pulls the coupling between channels to
#'   zero. It counts as that many rows that show no coupling, each the size of the noise, so it
#'   does not depend on units. A channel's own lags and the inputs are never shrunk.
#' @param sparse Flag: with `shrink = "auto"`, may the couplings have a spike-and-slab prior, which
#'   sets most to zero, and the orders a prior that is learned from all channels? `FALSE` shrinks
#'   all alike.
#' @param ridge Number added to the diagonal of \eqn{X'X}, in the data's units. Orders are
#'   still compared by the plain residual sum of squares, unless there is shrinkage.
#' @param alpha Numeric vector of length 1 or `n` of known orders, from -0.5 to 2. `NA` is
#'   estimated.
#' @param commensurate Flag: do the estimated orders share one value?
#' @param lags Whole number `p` of short-memory lags, or `"auto"` to choose it by [BIC()].
#'   The candidates use the same equations, and are taken to share one correlation of the noise.
#' @param lag_type `"all"` for lags 2 to `p` of every channel, or `"own"` for each channel's own.
#' @param max_lags Whole number, the most lags that `lags = "auto"` tries. `NULL` means 10, or fewer
#'   for short or very wide data. The equations before that row are left out.
#' @param input_lag `"auto"` to choose each input's delays, and with them the `lags` unless those
#'   are given: see [fogs_plants]. Or rising whole numbers, the delays of all inputs; or a list with
#'   those of each. A delay of 1 is as in control, and 0 as in [arima()]. Streams and windows take
#'   one delay, and `"auto"` means 1 there.
#' @param estimate `"min"` for least squares, or `"mean"` for the orders and coefficients averaged
#'   over the profile likelihood. The mean takes `range` as a prior: `vignette("synthetic")` says
#'   when to prefer it.
#' @param prior Flag: where two orders fit about equally, prefer the one with the smaller
#'   `A[i, i]`? By default it is on unless the
#'   fit is plain least squares, with no mean and no automatic shrinkage.
#' @param forget Number from 0.5 to 1. An equation `k` rows before the last has the weight
#'   `forget^k`, so that the fit follows a drifting system over about `1 / (1 - forget)` rows.
#' @param gaps What other channels do after a missing value: `"hold"` takes the last known value in
#'   its place, and `"drop"` leaves the equation out. See "Awkward data" in [fogs_rules].
#' @param offsets Flag, or `"auto"` to let the data decide: does each of several trials have a mean
#'   of its own? This needs `include_mean`.
#' @param refine Flag, or `NULL` for the default: refine the one-pass fit by a likelihood, with
#'   the terms below? Asking for one of them turns it on. Otherwise the settings that shape only the
#'   one-pass fit turn it off: `grid`, `ridge`, `estimate = "mean"` and `gaps = "drop"`.
#' @param sensor_noise,trend,spikes `"auto"` to let the data decide, or a flag. `spikes = TRUE` is
#'   the same as `"auto"`.
#' @param arma `"auto"`, or the two whole numbers of AR and MA terms in each channel's noise.
#' @param season `"auto"` to find cycles, `NULL` for none, or a numeric vector of periods in rows,
#'   each of which gets its harmonics.
#' @param band `"auto"` to find where a filter cuts the spectrum off, `NULL` for all frequencies, or
#'   two numbers: the frequencies that `alpha` and `A` are learned from. They are in cycles per unit
#'   of the data's time, so in Hz for [read_edf()], and otherwise in cycles per row.
#' @param mask Flag, or logical `n x n` matrix: which elements of `A` are free? The rest are zero,
#'   at every lag. `FALSE` gives ARFIMA.
#' @param threads Whole number, or `NULL` for the option `fogs.threads`, itself 2 by default.
#' @return A list of the checked arguments.
#' @examples
#' str(fogs_control("paper", grid = 20))
#' @export
fogs_control <- function(preset = c("default", "paper"), ...,
                         range = if (preset == "paper") c(0.05, 0.95) else c(-0.5 * refine, 2),
                         grid = if (preset == "paper") 50,
                         include_mean = preset != "paper",
                         shrink = if (preset == "paper") 0 else "auto",
                         ridge = if (preset == "paper") 1e-6 else 0,
                         alpha = NULL, commensurate = FALSE, lags = 1,
                         lag_type = c("all", "own"), max_lags = NULL,
                         input_lag = if (refine) "auto" else 1,
                         estimate = c("min", "mean"),
                         prior = include_mean || identical(shrink, "auto"),
                         forget = 1, gaps = c("hold", "drop"), offsets = "auto",
                         refine = NULL, sensor_noise = "auto", arma = "auto", trend = "auto",
                         season = "auto", spikes = "auto", band = "auto", mask = TRUE,
                         sparse = refine, threads = NULL) {
  check_dots_empty(...)
  preset <- check_choice(preset, "preset", c("default", "paper"))
  terms <- check_terms(mget(names(neutral_terms)))
  estimate <- check_choice(estimate, "estimate", c("min", "mean"))
  gaps <- check_choice(gaps, "gaps", c("hold", "drop"))
  ridge <- check_numbers(ridge, "ridge", 0, limits$magnitude)
  if (preset == "paper" && !isTRUE(refine)) {
    unnamed <- setdiff(names(terms), names(match.call()))
    terms[unnamed] <- neutral_terms[unnamed]
  }
  plain <- preset == "default" && is.null(grid) && ridge == 0 && estimate == "min" && gaps == "hold"
  refine <- check_refine(refine, terms, plain)
  if (is.array(grid)) dim(grid) <- NULL
  if (!is.null(grid)) check_numbers(grid, "grid", 2, limits$grid, NULL, whole = TRUE)
  if (!is.null(threads)) check_threads(threads)
  if (isTRUE(offsets) && isFALSE(include_mean)) {
    abort("argument", "`offsets = TRUE` gives each trial a mean. Set `include_mean = TRUE` too.")
  }
  check_offsets <- if (is.character(offsets)) check_auto else check_flag
  c(list(
    preset = preset,
    refine = refine,
    range = check_range(range),
    grid = grid,
    include_mean = check_flag(include_mean, "include_mean"),
    shrink = if (identical(shrink, Inf)) Inf else check_auto(shrink, "shrink", 0, 1e50),
    sparse = check_flag(sparse, "sparse"),
    ridge = ridge,
    alpha = check_known_orders(alpha),
    commensurate = check_flag(commensurate, "commensurate"),
    lags = check_auto(lags, "lags", 1, limits$lags, whole = TRUE),
    lag_type = check_choice(lag_type, "lag_type", c("all", "own")),
    max_lags = if (!is.null(max_lags)) check_count(max_lags, "max_lags", 1, limits$lags),
    input_lag = check_wanted_delays(input_lag),
    estimate = estimate,
    prior = check_flag(prior, "prior"),
    forget = check_numbers(forget, "forget", 0.5, 1),
    gaps = gaps,
    offsets = check_offsets(offsets, "offsets"),
    threads = threads
  ), if (refine) terms else neutral_terms)
}

#' Check a number that may be left to the data
#'
#' @param value The user's value.
#' @param arg String, the argument's name.
#' @param ... Passed to `check_numbers()`.
#' @return `"auto"` or a number.
#' @noRd
check_auto <- function(value, arg, ...) {
  if (is.character(value)) check_choice(value, arg, "auto") else check_numbers(value, arg, ...)
}

#' Check a range of orders
#'
#' @param range The user's value.
#' @return A double matrix with two columns.
#' @noRd
check_range <- function(range) {
  by_channel <- is.matrix(range) && ncol(range) == 2
  ends <- check_numbers(range, "range", -0.5, 2, if (!by_channel) 2)
  dim(ends) <- c(length(ends) / 2, 2)
  if (by_channel) rownames(ends) <- rownames(range)
  check_ends(ends, "range")
}

#' Check known orders
#'
#' @param alpha The user's value, with `NA` for orders to estimate, or `NULL`.
#' @return `alpha`.
#' @noRd
check_known_orders <- function(alpha) {
  if (is.array(alpha)) dim(alpha) <- NULL
  if (!is.null(alpha)) {
    known <- if (is.numeric(alpha) || is.logical(alpha)) alpha[!is.na(alpha)] else alpha
    if (length(known) > 0 || length(alpha) == 0) check_numbers(known, "alpha", -0.5, 2, NULL)
  }
  alpha
}
