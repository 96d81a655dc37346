#' A fractional-order linear time-invariant system
#'
#' Writes a model down, to simulate or analyse it. [fogs_fit()] estimates one.
#'
#' The system's state `x`, with `z = x - mean`, follows
#' \deqn{\Delta^\alpha z_{s+1} = A z_s + \sum_{k=2}^p A_k z_{s+1-k} + \sum_d B_d u_{s+1-d} +
#'   drift + e_s,}{D^alpha z[s+1] = A z[s] + sum_k A_k z[s+1-k] + sum_d B_d u[s+1-d] +
#'   drift + e[s],}
#' where \eqn{\Delta^\alpha}{D^alpha} is the operator of [gl_diff()], with one order for each
#' channel. Before the first row `z` and `e` are zero, and the inputs `u` are `input_start`. The
#' matrix of the first lag is `A + diag(alpha)`, so orders 0 and 1 both give a VAR. The noise is
#' Gaussian and white, unless a channel has ARMA terms:
#'
#'     e[s] = sum_k ar[k] e[s - k] + eta[s] + sum_k ma[k] eta[s - k]
#'
#' So one channel with `A = 0` is ARFIMA, with `d = alpha`. What is recorded in row `s` is
#'
#'     y[s] = x[s] + sensor noise + trend * (s - 1) + shift + cycles
#'
#' and none of these further terms drives the system.
#'
#' A model is plain R data with a format version, so what [saveRDS()] stores opens in every later
#' release. A fit is a model: every function that takes one takes the other.
#'
#' @param alpha Numeric vector of `n` orders from -2 to 2, or one order for all channels. Its names,
#'   or else the column names of `A`, name the channels.
#' @param A Numeric `n x n` matrix: `A[i, j]` is the effect of channel `j` on channel `i`.
#' @param sigma Numeric vector of length 1 or `n`: the standard deviations of `eta`.
#' @param cor Numeric `n x n` correlation matrix of `eta`, or `NULL` for none.
#' @param mean,drift Numeric vectors of length 1 or `n`.
#' @param A_lags Numeric `n x n x (p - 1)` array for lags 2 to `p`, or `NULL`.
#' @param B Numeric `n x m` matrix for `m` inputs, each at its first delay, or `NULL`.
#' @param input_lag The delays `d` of the inputs: rising whole numbers for all of them, or a list
#'   with those of each. A delay of 1 is as in control, and 0 as in [arima()]. The field is one
#'   number if all inputs have that one delay, and otherwise a list.
#' @param B_lags Numeric matrix with a row for each channel, and a column for each further delay:
#'   those of the first input, then those of the second, and so on. Or `NULL`.
#' @param input_start Numeric vector of length 1 or `m`: the inputs before the first row. `NULL`
#'   means zero.
#' @param sensor_sd Numeric vector of length 1 or `n`: the standard deviations of the sensor noise,
#'   which is white and independent between channels.
#' @param ar,ma Numeric matrices with a row for each channel and a column for each lag, or `NULL`.
#'   The signs are those of [arima()].
#' @param trend Numeric vector of length 1 or `n`: the rise in each row.
#' @param shift List of `row` and `size`, each of length 1 or `n`: from that row on, a channel is
#'   higher by that size. Or `NULL`.
#' @param cycles List of `period` (`k` numbers of rows) and the `n x k` matrices `cos` and `sin`,
#'   which multiply the cosine and sine of `2 * pi * (s - 1) / period`. Or `NULL`.
#' @return A list of class `folti` with these arguments as fields, and `format`.
#' @examples
#' folti(alpha = c(0.3, 0.7), A = matrix(c(-0.3, 0.1, 0, -0.2), 2))
#' folti(alpha = 0.3, A = 0, ar = 0.5, sensor_sd = 0.2)
#' folti(alpha = 0.8, A = -0.1, B = 1, input_lag = 3:4, B_lags = 0.5)
#' @export
folti <- function(alpha, A, sigma = 1, cor = NULL, mean = 0, drift = 0, A_lags = NULL, B = NULL,
                  input_lag = 1, sensor_sd = 0, ar = NULL, ma = NULL, trend = 0, shift = NULL,
                  cycles = NULL, B_lags = NULL, input_start = NULL) {
  channels <- names(alpha)
  alpha <- check_numbers(alpha, "alpha", -2, 2, NULL)
  n <- if (length(alpha) == 1 && is.matrix(A)) max(nrow(A), 1L) else length(alpha)
  check_limit(n, "channels", "channels in `alpha` and `A`", "Model fewer channels.")
  if (length(channels) != n) {
    channels <- if (is.matrix(A) && ncol(A) == n) colnames(A)
  }
  per_channel <- function(value, arg, lower = -Inf) {
    rep_len(check_numbers(value, arg, lower, lengths = c(1, n)), n)
  }
  inputs <- check_input_fields(B, B_lags, input_lag, input_start, n)
  new_model(
    list(
      alpha = rep_len(alpha, n),
      A = check_array(A, "A", c(n, n)),
      sigma = per_channel(sigma, "sigma", 0),
      cor = if (!is.null(cor)) check_correlation(cor, n),
      mean = per_channel(mean, "mean"),
      drift = per_channel(drift, "drift"),
      A_lags = if (!is.null(A_lags)) check_array(A_lags, "A_lags", c(n, n, NA), limits$lags - 1),
      B = inputs$B, input_lag = inputs$input_lag,
      sensor_sd = per_channel(sensor_sd, "sensor_sd", 0),
      ar = if (!is.null(ar)) check_array(ar, "ar", c(n, NA), limits$lags),
      ma = if (!is.null(ma)) check_array(ma, "ma", c(n, NA), limits$lags),
      trend = per_channel(trend, "trend"),
      shift = if (!is.null(shift)) check_shift(shift, n),
      cycles = if (!is.null(cycles)) check_cycles(cycles, n),
      B_lags = inputs$B_lags, input_start = inputs$input_start
    ),
    distinct_names(channels), distinct_names(colnames(B), "u")
  )
}

model_fields <- names(formals(folti))

#' Put names, format version and class on checked fields
#'
#' @param fields List with the elements `model_fields`, each in its full shape or `NULL`.
#' @param channels,inputs Character vectors of names, or `NULL`.
#' @return A model.
#' @noRd
new_model <- function(fields, channels, inputs) {
  if (!is.null(channels)) {
    for (field in c("alpha", "sigma", "mean", "drift", "sensor_sd", "trend")) {
      names(fields[[field]]) <- channels
    }
    if (!is.null(fields$ar)) rownames(fields$ar) <- channels
    if (!is.null(fields$ma)) rownames(fields$ma) <- channels
    dimnames(fields$A) <- list(channels, channels)
    if (!is.null(fields$cor)) dimnames(fields$cor) <- list(channels, channels)
    if (!is.null(fields$A_lags)) dimnames(fields$A_lags) <- list(channels, channels, NULL)
  }
  if (!is.null(fields$B) && !is.null(c(channels, inputs))) {
    dimnames(fields$B) <- list(channels, inputs)
  }
  fields$format <- format_version
  class(fields) <- "folti"
  fields
}

#' Check a matrix or array of coefficients
#'
#' @param value The user's value. Trailing dimensions of 1 may be left out.
#' @param arg String, the argument's name.
#' @param shape Integer vector of dimensions; the last may be `NA` for any size.
#' @param most Number, the largest size of a free dimension.
#' @return A double array without names.
#' @noRd
check_array <- function(value, arg, shape, most = Inf) {
  given <- dim(value) %||% if (shape[1] == 1) c(shape[-length(shape)], length(value))
  given <- given %||% length(value)
  given <- c(given, rep(1L, max(0, length(shape) - length(given))))
  if (!is.numeric(value) || length(given) != length(shape) || any(given != shape, na.rm = TRUE)) {
    abort(
      "shape", "`", arg, "` must be numeric and ",
      paste(ifelse(is.na(shape), "k", shape), collapse = " x "),
      ", with a row for each order in `alpha`, not ", describe(value), "."
    )
  }
  check_count(given[length(given)], paste0("dim(", arg, ")[", length(given), "]"), 1, most)
  array(check_numbers(value, arg, lengths = NULL), given)
}

#' Check a correlation matrix
#'
#' @param cor The user's value.
#' @param n Integer, the number of channels.
#' @return A double `n x n` matrix.
#' @noRd
check_correlation <- function(cor, n) {
  cor <- check_array(cor, "cor", c(n, n))
  valid <- max(abs(cor - t(cor)), abs(diag(cor) - 1), abs(cor) - 1) < 1e-8 &&
    !is.null(tryCatch(chol(cor + diag(1e-8, n)), error = function(e) NULL))
  if (!valid) {
    abort(
      "argument", "`cor` is not a correlation matrix: it must be symmetric and positive ",
      "semi-definite, with ones on its diagonal. Use cov2cor() on a covariance matrix."
    )
  }
  cor
}

#' Names to show for a model's channels
#'
#' @param model A model.
#' @return A character vector of length `n`.
#' @noRd
channel_labels <- function(model) {
  names_or_numbers(names(model$alpha), length(model$alpha))
}

#' Names to show for a model's inputs
#'
#' @param model A model with inputs.
#' @return A character vector.
#' @noRd
input_labels <- function(model) names_or_numbers(colnames(model$B), ncol(model$B), "u")

#' The number of short-memory lags
#'
#' @param model A model.
#' @return A whole number.
#' @noRd
lag_count <- function(model) 1 + length(model$A_lags) / length(model$A)

#' A fit as a model, without its data
#'
#' @param model A checked model or fit.
#' @return A model.
#' @noRd
bare_model <- function(model) {
  structure(unclass(model)[c(model_fields, "format")], class = "folti")
}
