#' The paper's two baselines
#'
#' Reconstructions of FO-BS and FO-WT. The paper gives their settings but not their steps, so these
#' follow its description and may differ from the code behind its figures. Both run on the moments
#' of [fogs_fit()] and return a fit with the same methods.
#'
#' **FO-BS** cuts the difference at `memory` lags. For each channel it compares the least-squares
#' loss at both ends of the range, moves the worse end to the middle, and stops when the range is
#' shorter than `tol`. `A` is the first block of the lifted system, less `diag(alpha)`. By default
#' the lifted matrix keeps its known structure. With `lifted = "free"` all its `memory` blocks are
#' estimated, as the fit's `A_lags`. Predictions use the full memory, as for any model.
#'
#' **FO-WT** removes each channel's linear trend and takes its orthonormal Haar pyramid, with
#' level 1 the finest. It regresses the base-2 logarithm of the details' variance on the level,
#' weighted by their number. The order is half the slope, clipped to the range, and `A` follows by
#' ridge regression. The order is unbiased only where `A` is near zero.
#'
#' @inheritParams fogs_fit
#' @param x A series with time in rows (see [fogs_data]), or a list or 3-D array of trials.
#' @param range Two numbers, or an `n x 2` matrix: where the orders may lie.
#' @param ... Other settings of [fogs_control()], with the defaults of the paper preset.
#' @param memory Whole number from 2 to 1,000, the last lag of the difference.
#' @param tol Positive number, the length at which the search stops.
#' @param lifted `"structured"` or `"free"`.
#' @param min_level,max_level Whole numbers, the first and last level. `max_level = NULL` takes the
#'   last with at least 4 details.
#' @return A fit: see [fogs_fit()].
#' @references Chatterjee S, Pequito S (2022). On learning discrete-time fractional-order dynamical
#'   systems. *American Control Conference*.
#'
#'   Flandrin P (1992). Wavelet analysis and synthesis of fractional Brownian motion.
#'   *IEEE Transactions on Information Theory* 38(2).
#' @examples
#' set.seed(1)
#' x <- folti_simulate(folti(c(0.3, 0.7), diag(-0.02, 2)), 5000)
#' fobs_fit(x)$alpha
#' fowt_fit(x)$alpha
#' @export
fobs_fit <- function(x, range = c(0.05, 0.95), ..., memory = 40, tol = 0.01,
                     lifted = c("structured", "free"), xreg = NULL) {
  control <- method_control("bs", range = range, ..., memory = memory, tol = tol, lifted = lifted)
  fit_series(x, xreg, control)
}

#' @rdname fobs_fit
#' @export
fowt_fit <- function(x, range = c(0.05, 0.95), ..., min_level = 2, max_level = NULL, xreg = NULL) {
  control <- method_control("wt", range = range, ..., min_level = min_level, max_level = max_level)
  fit_series(x, xreg, control)
}

#' The settings of any of the three methods
#'
#' @param method `"gs"`, `"bs"` or `"wt"`.
#' @param ... The arguments of its fitting function, but for `x` and `xreg`.
#' @return A result of `fogs_control()`, with a baseline's own settings in `$baseline`.
#' @noRd
method_control <- function(method, ...) {
  switch(method,
    gs = fogs_control(...),
    bs = bisection_control(...),
    wt = wavelet_control(...)
  )
}

#' The settings of FO-BS
#'
#' @param ...,memory,tol,lifted As in `fobs_fit()`.
#' @return As `method_control()`.
#' @noRd
bisection_control <- function(..., memory = 40, tol = 0.01, lifted = "structured") {
  lifted <- check_choice(lifted, "lifted", c("structured", "free")) == "free"
  control <- baseline_control(..., refused = if (lifted) "lags")
  control$baseline <- list(
    method = "bs", memory = check_count(memory, "memory", 2, if (lifted) limits$lags else 1000),
    tol = check_numbers(tol, "tol", 1e-10, 2), lifted = lifted
  )
  if (lifted) control$lag_type <- "all"
  control
}

#' The settings of FO-WT
#'
#' @param ...,min_level,max_level As in `fowt_fit()`.
#' @return As `method_control()`.
#' @noRd
wavelet_control <- function(..., min_level = 2, max_level = NULL) {
  control <- baseline_control(..., refused = "commensurate")
  first <- check_count(min_level, "min_level", 1, 30)
  last <- if (is.null(max_level)) 0L else check_count(max_level, "max_level", first + 1, 31)
  control$baseline <- list(method = "wt", min_level = first, max_level = last)
  control
}

#' The settings that a baseline shares with FO-GS
#'
#' @param ...,preset Arguments of `fogs_control()`.
#' @param refused Character vector of further arguments that mean nothing to this baseline.
#' @return A result of `fogs_control()`.
#' @noRd
baseline_control <- function(..., preset = "paper", refused) {
  given <- intersect(...names(), c("grid", "estimate", refused))
  if (length(given) > 0) {
    abort("argument", "This baseline has no setting ", enumerate(given), ". Leave it out.")
  }
  fogs_control(preset, grid = NULL, ...)
}
