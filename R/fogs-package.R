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
#' @seealso [fogs_fit()] to begin; [fogs_limits] for the limits of size.
#' @useDynLib fogs, .registration = TRUE
#' @importFrom Rcpp sourceCpp
#' @keywords internal
"_PACKAGE"
