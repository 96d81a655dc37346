#' How many rows the orders need
#'
#' The number of rows at which each order's confidence interval has a wanted half-width, from the
#' Fisher information of the stationary system. The channel's coefficients count as unknown too. If
#' the model has sensor noise or ARMA terms, all its other parameters count as unknown as well.
#'
#' This is a large-sample, local answer. It leaves out the likelihood's other maxima, which matter
#' at short lengths, and the information in inputs and in a large first state. It takes the model's
#' terms as known, and the default fit's intervals are wider for choosing them. Check it with
#' [fogs_study()].
#'
#' @param model A model from [folti()], or a fit. It must not explode.
#' @param precision Positive number, the half-width.
#' @param level Number between 0 and 1, the interval's coverage.
#' @param x A result of `folti_sample_size()`.
#' @param ... Not used.
#' @return A list of class `folti_sample_size`. `steps` and `information`, which is for one row,
#'   have a value for each channel. They are `NA` for a channel without noise.
#' @examples
#' folti_sample_size(folti(c(0.3, 0.7), matrix(c(-0.3, 0.1, 0, -0.2), 2)), precision = 0.05)
#' @export
folti_sample_size <- function(model, precision = 0.05, level = 0.95) {
  model <- check_object(model, "model")
  precision <- check_numbers(precision, "precision", 1e-12, 2)
  level <- check_level(level)
  check_stationary(model, "stationary information", "Use fogs_study() to plan by simulation.")
  scaled <- in_noise_units(model)
  scaled$sigma <- as.double(model$sigma > 0)
  information <- if (has_noise_terms(model)) {
    free <- t(free_coefficients(model)[seq_len(length(model$alpha) * lag_count(model)), ]) + 0
    # The information matrix has a row for every parameter of every channel.
    parameters <- sum(free, 2 * nrow(free), length(model$ar), length(model$ma))
    check_memory(4 * parameters^2, "Take fewer channels, or plan by simulation with fogs_study().")
    unless_failed(core_order_information(scaled, noise_covariance(scaled), free, check_threads()))
  } else {
    regression_information(scaled)
  }
  information <- stats::setNames(
    ifelse(model$sigma > 0, pmax(information, 0), NA), channel_labels(model)
  )
  steps <- ceiling((stats::qnorm((1 + level) / 2) / precision)^2 / information)
  structure(
    list(steps = steps, information = information, precision = precision, level = level),
    class = "folti_sample_size"
  )
}

#' The information on each order in its own channel's regression
#'
#' It is the variance of the difference's slope in that order, less the part of it that the
#' regressors explain.
#'
#' @param model A checked model or fit with white noise of size 1.
#' @return A numeric vector.
#' @noRd
regression_information <- function(model) {
  n <- length(model$alpha)
  lags <- lag_count(model)
  moments <- unless_failed(
    core_autocovariance(model, noise_root(model), lags, TRUE, check_threads())
  )
  dim(moments) <- c(2 * n, 2 * n, lags + 1)
  state <- seq_len(n)
  block <- function(lag) {
    values <- matrix(moments[state, state, abs(lag) + 1], n)
    if (lag < 0) t(values) else values
  }
  past <- do.call(rbind, lapply(seq_len(lags), function(k) {
    do.call(cbind, lapply(seq_len(lags) - k, block))
  }))
  used <- free_coefficients(model)[seq_len(n * lags), , drop = FALSE]
  shared <- if (all(used)) qr(past, tol = constants$information_rank)
  vapply(state, function(i) {
    along <- as.vector(moments[n + i, state, -1])[used[, i]]
    factors <- shared %||% qr(past[used[, i], used[, i]], tol = constants$information_rank)
    moments[n + i, n + i, 1] - sum(along * qr.coef(factors, along), na.rm = TRUE)
  }, 0)
}

#' @rdname folti_sample_size
#' @export
print.folti_sample_size <- function(x, ...) {
  say("Rows for ", 100 * x$level, "% intervals of +-", x$precision, " around the orders")
  table <- cbind(rows = format_count(x$steps), information = format_value(x$information))
  print_rows(table, names(x$steps), 16)
  invisible(x)
}

#' @rdname folti_sample_size
#' @export
plot.folti_sample_size <- function(x, ...) {
  ends <- range(x$steps[is.finite(x$steps)], 100) * c(0.1, 10)
  curves <- column_curves(ends, x$precision * sqrt(outer(1 / ends, x$steps)))
  draw_panels(list(curve_panel(
    curves, "Precision of the orders", "Rows", "Half-width of the interval", "xy",
    hlines = x$precision
  )))
  invisible(x)
}
