#' @section Where to begin:
#' [fogs_fit()] fits a time series, and `vignette("fogs")` walks through a fit. Functions named
#' `fogs_` work on data or on a fit. Those named `folti_` work on a model, a *fractional-order
#' linear time-invariant* system, whether it was fitted or written down with [folti()].
#'
#' Time runs down the *rows* of the data, and each column is a *channel*. A channel's *order* is the
#' power of its fractional difference, as `d` is in ARFIMA. *Trials* are separate recordings of one
#' system.
#'
#' @section Threads:
#' Long computations use two threads. Set `options(fogs.threads = )`, or the argument `threads`,
#' for another number. Results do not depend on it, and forked children such as those of
#' [parallel::mclapply()] are safe.
#'
#' @section Errors:
#' Every error has the class `fogs_error`, and one more that starts with `fogs_error_`.
#'
#' @references Zhang X, Zhang Z, Zhao Z, Tu S, Qu G, Nakahira Y, Bogdan P (2026). Learning
#'   fractional-order dynamics from a single trajectory. \doi{10.48550/arXiv.2609.18127}
#' @seealso [fogs_limits] for the limits of size, and for progress bars.
#' @useDynLib fogs, .registration = TRUE
#' @importFrom Rcpp sourceCpp
#' @keywords internal
"_PACKAGE"
