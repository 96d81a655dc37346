#' Diebold and Yilmaz's connectedness, and its split by frequency
#'
#' The table gives the percent of each channel's forecast variance that comes from shocks to each
#' channel: the generalised decomposition of [folti_fevd()], with the full memory. Correlated noise
#' counts as connectedness, even without any coupling. Sensor noise does not count.
#'
#' A band's table is the part of that variance that lies in the band (Baruník and Křehlík), from the
#' exact integral of the responses' squared Fourier transform. So bands that cover all frequencies
#' add up to the whole table. They resolve about `1 / horizon` cycles per row.
#'
#' @section Intervals:
#' A fit's intervals come from models drawn as in [folti_response()], and obey [set.seed()]. These
#' measures are sums of squares, so the error of the estimates biases them upwards. The draws give
#' an estimate of that bias, by which their quantiles are corrected. The interval is then widened,
#' if need be, to hold the fit's own value.
#'
#' @param model A model from [folti()], or a fit.
#' @param horizon Whole number, the steps ahead of the forecast.
#' @param bands Numeric vector of the frequencies at which to cut, or a list of pairs, such as
#'   `list(alpha = c(8, 13))`, or `NULL`. They are in cycles per unit of the data's time, so in Hz
#'   for [read_edf()], and otherwise in cycles per row.
#' @param generalized Flag. `FALSE` takes the orthogonal shocks of the Cholesky factor, which depend
#'   on the channels' sequence.
#' @param level,draws As in [folti_response()].
#' @param x A result of `folti_connectedness()`. Its plot has a map of each table, without colour
#'   on the diagonal, and each channel's `net`.
#' @param ... Not used.
#' @return A list of class `folti_connectedness`, in percent.
#'
#'   | Field | Meaning |
#'   |---|---|
#'   | `table` | `n x n`, to by from. Each row sums to 100 |
#'   | `from` | What each channel gets from the others: its row's sum without the diagonal |
#'   | `to` | What it gives to the others: the same for its column |
#'   | `net` | `to - from` |
#'   | `total` | The mean of `from` |
#'   | `pairwise` | `table - t(table)`: what the column gives the row, less what it gets from it |
#'   | `bands` | A list of these for each band, and `within`: `total` over the band's own variance |
#'   | `lower`, `upper` | For a fit, lists of all these fields: the ends of the intervals |
#'
#'   The package frequencyConnectedness divides `to`, `from`, `net` and `pairwise` by `n`, and its
#'   `n.ahead` is `horizon - 1`.
#' @references Diebold FX, Yilmaz K (2012). Better to give than to receive: predictive directional
#'   measurement of volatility spillovers. *International Journal of Forecasting* 28, 57-66.
#'
#'   Baruník J, Křehlík T (2018). Measuring the frequency dynamics of financial connectedness and
#'   systemic risk. *Journal of Financial Econometrics* 16, 271-296.
#' @seealso [folti_directed()], and `features` in [fogs_windows()].
#' @examples
#' fit <- fogs_fit(abs(diff(log(EuStockMarkets))))
#' set.seed(1)
#' folti_connectedness(fit, horizon = 50, bands = 12) # Slower and faster than 12 cycles per year
#' @export
folti_connectedness <- function(model, horizon = 20, bands = NULL, generalized = TRUE,
                                level = 0.95, draws = 200) {
  model <- check_object(model, "model")
  horizon <- check_count(horizon, "horizon", 1, limits$horizon)
  generalized <- check_flag(generalized, "generalized")
  scale <- frequency_scale(sample_series(model))
  bands <- check_bands(bands, scale)
  size <- 4 * length(model$A) * (horizon + length(bands))
  check_limit(size + 4 * horizon * length(bands), "values", "values", "Lower `horizon`.")
  weights <- vapply(bands, band_weights, numeric(2 * stats::nextn(horizon)), scale$rate, horizon)
  tables <- 2 * length(model$A) * (1 + length(bands))
  result <- with_intervals(model, level, draws, tables, function(system) {
    connectedness(system, horizon, weights, generalized)
  })
  if (!is.null(result$lower)) {
    result$lower <- within_percent(result$lower)
    result$upper <- within_percent(result$upper)
  }
  structure(c(result, list(horizon = horizon, unit = scale$unit)), class = "folti_connectedness")
}

#' The weights that integrate a squared Fourier transform over a band
#'
#' For a sequence h of H terms with the lagged products r, the share of sum(h^2) between the
#' frequencies a and b is sum_k r[k] (sin(k b) - sin(k a)) / (pi k), over |k| < H. The transform of
#' h on 2 H frequencies or more determines r.
#'
#' @param band Two numbers, in cycles per unit of time.
#' @param rate Number of rows in that unit.
#' @param horizon Whole number H.
#' @return A numeric vector with a weight for each of `2 * nextn(horizon)` Fourier frequencies.
#' @noRd
band_weights <- function(band, rate, horizon) {
  size <- 2 * stats::nextn(horizon)
  ends <- 2 * band / rate
  k <- seq_len(horizon - 1)
  sines <- 2 * (sinpi(k * ends[2]) - sinpi(k * ends[1])) / (pi * k)
  Re(stats::fft(c(diff(ends), sines, numeric(size - horizon)))) / size
}

#' The connectedness of one model
#'
#' @param model A model.
#' @param horizon,generalized As in `folti_connectedness()`.
#' @param weights Numeric matrix with a named column of `band_weights()` for each band.
#' @return A list of the measures.
#' @noRd
connectedness <- function(model, horizon, weights, generalized) {
  labels <- channel_labels(model)
  n <- length(labels)
  response <- matrix(shock_response(model, horizon - 1, fevd_shocks(model, generalized)), n^2)
  variance <- matrix(rowSums(response^2), n, dimnames = list(labels, labels))
  # A channel without variance is connected to none.
  silent <- rowSums(variance) == 0
  diag(variance)[silent] <- 1
  percent <- 100 / rowSums(variance)
  result <- table_margins(variance * percent)
  if (ncol(weights) > 0) {
    response[seq(1, n^2, n + 1)[silent], 1] <- 1
    padded <- rbind(t(response), matrix(0, nrow(weights) - horizon, n^2))
    parts <- pmax(crossprod(Mod(stats::mvfft(padded))^2, weights), 0)
    result$bands <- lapply(stats::setNames(nm = colnames(weights)), function(band) {
      found <- table_margins(replace(variance, TRUE, parts[, band]) * percent)
      c(found, list(within = 100 * sum(found$from) / max(sum(found$table), 1e-300)))
    })
  }
  result
}

#' A table of connectedness with its sums
#'
#' @param table Numeric `n x n` matrix, to by from.
#' @return A list of `table`, `total`, `to`, `from`, `net` and `pairwise`.
#' @noRd
table_margins <- function(table) {
  others <- table * (row(table) != col(table))
  from <- rowSums(others)
  to <- colSums(others)
  list(
    table = table, total = mean(from), to = to, from = from, net = to - from,
    pairwise = table - t(table)
  )
}

#' Keep the ends of intervals within the values that the measures can take
#'
#' @param ends A list like the result of `connectedness()`.
#' @return A list like it.
#' @noRd
within_percent <- function(ends) {
  for (field in intersect(c("table", "total", "from", "within"), names(ends))) {
    ends[[field]] <- pmin(pmax(ends[[field]], 0), 100)
  }
  ends$to <- pmax(ends$to, 0)
  if (!is.null(ends$bands)) ends$bands <- lapply(ends$bands, within_percent)
  ends
}

#' The total of each band and the sums of each channel, as one vector
#'
#' @param x A result of `folti_connectedness()`.
#' @return A named numeric vector.
#' @noRd
connectedness_features <- function(x) {
  bands <- vapply(x$bands, `[[`, 0, "total")
  labels <- paste0(rep(c("to", "from", "net"), each = length(x$to)), "[", names(x$to), "]")
  stats::setNames(
    c(x$total, bands, x$to, x$from, x$net), c("total", sprintf("total[%s]", names(bands)), labels)
  )
}

#' @rdname folti_connectedness
#' @export
print.folti_connectedness <- function(x, ...) {
  total <- function(pick) {
    ends <- sprintf("%.1f", c(pick(x$lower)$total, pick(x$upper)$total))
    interval <- if (length(ends) > 0) {
      paste0(" (", 100 * x$level, "% interval ", ends[1], " to ", ends[2], ")")
    }
    paste0(sprintf("%.1f%%", pick(x)$total), interval)
  }
  say("Connectedness at step ", x$horizon, ": ", total(identity))
  n <- length(x$to)
  shown <- seq_len(min(n, 8))
  table <- rbind(cbind(x$table, x$from)[shown, , drop = FALSE], c(x$to, NA), c(x$net, NA))
  table <- table[, c(shown, n + 1)]
  text <- matrix(ifelse(is.na(table), "", sprintf("%.1f", table)), nrow(table))
  colnames(text) <- c(short_labels(names(x$to)[shown], max(8, 48 %/% n)), "From others")
  print_rows(text, c(names(x$to)[shown], "To others", "Net"), 10)
  if (n > 8) say("... and ", counted(n - 8, "more channel"))
  if (!is.null(x$bands)) say("By band, in ", x$unit, ":")
  for (band in names(x$bands)) {
    writeLines(paste0("  ", short_labels(band, 30), ": ", total(function(all) all$bands[[band]])))
  }
  invisible(x)
}

#' @rdname folti_connectedness
#' @export
plot.folti_connectedness <- function(x, ...) {
  draw_panels(connectedness_panels(x))
  invisible(x)
}
