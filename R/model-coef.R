#' Coefficients and the number of observations
#'
#' @param object A model or fit.
#' @param complete Flag, as in [stats::coef()]. It changes nothing, since no coefficient is `NA`.
#' @param ... Must be empty.
#' @return `coef()`: a named vector of the orders, then `as.vector()` of `A`, `A_lags`, `B` and
#'   `B_lags`. `"B[y,u]"` is the effect of input `u` at its first delay, and `"B5[y,u]"` that at a
#'   further delay of 5.
#'   `"A[y,x]"` is the effect of channel `x` on channel `y`, and `"A2[y,x]"` the same at lag 2.
#'   The mean and drift are the fields `mean` and `drift`.
#'
#'   `sigma()`: the noise's standard deviation in each channel.
#'
#'   `nobs()`: the number of observations in [logLik.folti_fit()] and [BIC()]. These are the values
#'   after each trial's first row in the channel that has most, or their total weight under a
#'   forgetting factor. The field `nobs` counts the equations fitted: fewer, with lags or gaps.
#' @examples
#' fit <- fogs_fit(cbind(mdeaths, fdeaths))
#' coef(fit)
#' nobs(fit)
#' @importFrom stats coef
#' @export
coef.folti <- function(object, complete = TRUE, ...) {
  check_dots_empty(...)
  check_flag(complete, "complete")
  model <- check_model(object, "object")
  stats::setNames(unlist(unclass(model)[coefficient_fields]), coefficient_names(model))
}

coefficient_fields <- c("alpha", "A", "A_lags", "B", "B_lags")

#' @rdname coef.folti
#' @importFrom stats nobs
#' @export
nobs.folti_fit <- function(object, ...) max(observation_counts(check_fit(object, "object")))

#' @rdname coef.folti
#' @importFrom stats sigma
#' @export
sigma.folti <- function(object, ...) check_model(object, "object")$sigma

#' The names of `coef()`
#'
#' @param model A checked model.
#' @return A character vector.
#' @noRd
coefficient_names <- function(model) {
  channels <- channel_labels(model)
  n <- length(channels)
  block <- function(symbol, columns) {
    paste0(symbol, "[", channels, ",", rep(columns, each = n), "]")
  }
  further <- seq_len(lag_count(model))[-1]
  c(
    paste0("alpha[", channels, "]"),
    unlist(lapply(c("A", sprintf("A%d", further)), block, channels)),
    if (!is.null(model$B)) {
      terms <- input_terms_of(model)
      symbols <- paste0("B", ifelse(duplicated(terms$input), terms$delay, ""))
      block(rep(symbols, each = n), input_labels(model)[terms$input])
    }
  )
}

#' Which coefficients does a model not hold at zero?
#'
#' @param model A checked model or fit.
#' @param coupled Flag: is there coupling? A `shrink` that the user set to `Inf` says not.
#' @return A logical matrix with a column for each channel's equation. Its rows are the lags of all
#'   channels, then the inputs.
#' @noRd
free_coefficients <- function(model, coupled = !identical(model$control$shrink, Inf)) {
  n <- length(model$alpha)
  mask <- t(full_mask(model$control$mask %||% TRUE, n, data_names(model)))
  first <- (diag(n) == 1 | coupled) & mask
  later <- if (identical(model$control$lag_type, "own")) first & diag(n) == 1 else first
  rbind(
    first, do.call(rbind, rep(list(later), lag_count(model) - 1)),
    matrix(TRUE, input_term_count(model), n)
  )
}

#' A model with other coefficients
#'
#' @param model A checked model.
#' @param values Numeric vector in the sequence of `coef()`.
#' @return A model.
#' @noRd
with_coefficients <- function(model, values) {
  for (field in coefficient_fields) {
    size <- length(model[[field]])
    if (size > 0) model[[field]][] <- values[seq_len(size)]
    values <- values[seq_along(values) > size]
  }
  model
}

#' The sizes of the fields that `coef()` reads
#'
#' @param model A model or fit.
#' @return A named integer vector.
#' @noRd
coefficient_sizes <- function(model) lengths(unclass(model)[coefficient_fields])
