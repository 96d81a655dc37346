#' The paper's two baselines
#'
#' FO-BS and FO-WT, the two methods that the paper compares FO-GS with. Both return a fit with the
#' same methods as one from [fogs_fit()].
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
#' ridge regression. The order is unbiased only where `A` is near zero. It weighs all rows alike:
#' `forget` acts on the regression alone. As in the authors' experiments, each variance is raised to
#' at least 1e-18. For a channel whose values are all below 1, that floor is multiplied by the
#' square of the largest, so that units do not matter.
#'
#' @section FO-BS as published:
#' `variant = "published"` gives the FO-BS behind the paper's figures. It follows the authors'
#' experiment code (<https://github.com/Eric0312/FO-GS>, commit d2edd47), which was read but not
#' run. Use it to reproduce those figures, and the default variant to estimate.
#'
#' * **The score.** The difference has \eqn{+\alpha} at lag 1, where the model has \eqn{-\alpha}.
#'   Its ridge regression on the previous row gives a row of `B`. The channel is then rebuilt by
#'   recursion from its first value, and the score is the mean squared error of that path.
#' * **`A`** is the first block, less `diag(alpha)`, of the ridge regression of each row on all
#'   `memory` lags of all channels.
#' * **Predictions** do not use `A`. With \eqn{p} the `memory`, they are
#'   \eqn{(B + \mathrm{diag}(\alpha)) x_k - \sum_{j=2}^{p} \psi(\alpha, j) x_{k+1-j}}. The fit holds
#'   this autoregression as the model `predictor`, which `fitted()`, `residuals()`, `predict()` and
#'   [fogs_windows()] use. The regression implies \eqn{B - \mathrm{diag}(\alpha)}, so each
#'   prediction is off by \eqn{2 \alpha x_k}.
#'
#' `sigma` and the intervals come from the default variant's regression. The data must be one series
#' without missing values or inputs, and of the settings in `...` only `ridge`, `alpha` and
#' `threads` apply.
#'
#' @inheritParams fogs_fit
#' @param x A series with time in rows (see [fogs_data]), or a list or 3-D array of trials.
#' @param range Two numbers, or an `n x 2` matrix: where the orders may lie.
#' @param ... Other settings of [fogs_control()], with the defaults of the paper preset. Those that
#'   a baseline cannot obey are refused: `grid` and `estimate`; for FO-WT, `commensurate` and
#'   `prior`; and with `lifted = "free"`, `lags`, `lag_type` and `max_lags`.
#' @param memory Whole number from 2 to 1,000, the last lag of the difference; at most 100 if all
#'   lags are estimated.
#' @param tol Positive number, the length at which the search stops.
#' @param lifted `"structured"` or `"free"`.
#' @param variant `"default"` or `"published"`.
#' @param min_level,max_level Whole numbers, the first and last level. `max_level = NULL` takes the
#'   last with at least 4 details. Below 32 rows it takes the last with 2, and below 16 rows the
#'   default `min_level` gives way to 1.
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
#' fobs_fit(x, variant = "published")$alpha
#' fowt_fit(x)$alpha
#' @export
fobs_fit <- function(x, range = c(0.05, 0.95), ..., memory = 40, tol = 0.01,
                     lifted = c("structured", "free"), variant = c("default", "published"),
                     xreg = NULL, time = NULL, step = NULL) {
  given <- mget(intersect(names(match.call()), c("range", baseline_arguments$bs)))
  arguments <- do.call(new_arguments, c("bs", given, list(...)), quote = TRUE)
  fit_series(x, xreg, arguments, check_timing(time, step))
}

#' @rdname fobs_fit
#' @export
fowt_fit <- function(x, range = c(0.05, 0.95), ..., min_level = 2, max_level = NULL, xreg = NULL,
                     time = NULL, step = NULL) {
  given <- mget(intersect(names(match.call()), c("range", baseline_arguments$wt)))
  arguments <- do.call(new_arguments, c("wt", given, list(...)), quote = TRUE)
  fit_series(x, xreg, arguments, check_timing(time, step))
}

# The arguments that each baseline has besides those of fogs_control().
baseline_arguments <- list(
  bs = c("memory", "tol", "lifted", "variant"), wt = c("min_level", "max_level")
)

#' A baseline's argument as given, or else its default
#'
#' @param name String.
#' @param given Named list of the arguments that were given.
#' @param method `"bs"` or `"wt"`.
#' @return Its value, not yet checked.
#' @noRd
baseline_argument <- function(name, given, method) {
  if (name %in% names(given)) {
    return(given[[name]])
  }
  eval(formals(if (method == "bs") fobs_fit else fowt_fit)[[name]], baseenv())
}

#' What a baseline passes to `fogs_control()`
#'
#' @param given,method As in `baseline_argument()`.
#' @return A named list.
#' @noRd
shared_arguments <- function(given, method) {
  given["range"] <- list(baseline_argument("range", given, method))
  given[c("grid", "refine")] <- list(NULL, FALSE)
  given[!names(given) %in% baseline_arguments[[method]]]
}

#' A baseline's own settings, for the core
#'
#' @param arguments A result of `new_arguments()`.
#' @return A list, or `NULL` for FO-GS.
#' @noRd
baseline_settings <- function(arguments) {
  method <- arguments$method
  value <- function(name) baseline_argument(name, arguments, method)
  if (method == "bs") {
    published <- is_published(arguments)
    lifted <- check_choice(value("lifted"), "lifted", c("structured", "free")) == "free"
    lifted <- lifted || published
    memory <- check_count(value("memory"), "memory", 2, if (lifted) limits$lags else 1000)
    tol <- check_numbers(value("tol"), "tol", 1e-10, 2)
    list(method = method, memory = memory, tol = tol, lifted = lifted, published = published)
  } else if (method == "wt") {
    first <- check_count(value("min_level"), "min_level", 1, 30)
    last <- value("max_level")
    last <- if (is.null(last)) 0L else check_count(last, "max_level", first + 1, 31)
    list(method = method, min_level = first, max_level = last)
  }
}

#' The settings of `fogs_control()` that mean nothing to a method
#'
#' @param arguments A result of `new_arguments()`.
#' @return A named list of the one value of each that asks for nothing.
#' @noRd
ignored_settings <- function(arguments) {
  published <- is_published(arguments)
  lifted <- published || identical(arguments[["lifted"]], "free")
  c(
    if (arguments$method != "gs") {
      c(list(grid = NULL, estimate = "min", refine = FALSE), neutral_terms)
    },
    if (arguments$method == "wt") list(commensurate = FALSE, prior = FALSE),
    if (lifted) list(lags = 1, lag_type = "all", max_lags = NULL),
    if (published) {
      list(
        preset = "paper", lifted = "free", include_mean = FALSE, shrink = 0, prior = FALSE,
        commensurate = FALSE, forget = 1
      )
    }
  )
}

#' Refuse settings that a method would silently ignore
#'
#' @param arguments A list like the result of `new_arguments()`.
#' @return `arguments`.
#' @noRd
refuse_ignored <- function(arguments) {
  neutral <- ignored_settings(arguments)
  for (name in names(neutral)[names(neutral) %in% names(arguments)]) {
    if (!isTRUE(all.equal(neutral[[name]], arguments[[name]]))) {
      abort("argument", "This baseline has no setting ", enumerate(name), ". Leave it out.")
    }
  }
  arguments
}

#' Do some arguments ask for FO-BS as published?
#'
#' @param arguments A list like the result of `new_arguments()`.
#' @return A flag.
#' @noRd
is_published <- function(arguments) {
  variants <- c("default", "published")
  arguments$method == "bs" &&
    check_choice(baseline_argument("variant", arguments, "bs"), "variant", variants) == "published"
}

#' The autoregression by which FO-BS as published predicts
#'
#' @param model The fitted model.
#' @param blocks Double `n x (n * memory)` matrix of its coefficients, or `NULL` for other fits.
#' @return A model with orders of zero, or `NULL`.
#' @noRd
published_predictor <- function(model, blocks) {
  if (!is.null(blocks)) {
    n <- nrow(blocks)
    blocks <- array(blocks, c(n, n, ncol(blocks) / n))
    folti(
      0 * model$alpha, matrix(blocks[, , 1], n), model$sigma, model$cor,
      A_lags = blocks[, , -1, drop = FALSE]
    )
  }
}

#' A fit with the model that makes its predictions
#'
#' @param object A checked model or fit.
#' @return `object`, which changes only if it has a `predictor`.
#' @noRd
as_predictor <- function(object) {
  if (is.null(object[["predictor"]])) {
    return(object)
  }
  predictor <- check_model(object$predictor, "object$predictor")
  check_intact("object", c(predictor = length(predictor$alpha) == length(object$alpha)))
  replace(object, model_fields, predictor[model_fields])
}
