# An input that switches between -1 and 1, at most every `hold` rows.
switching <- function(rows, hold = 10) rep(sample(c(-1, 1), rows / hold, TRUE), each = hold)

# Two coupled channels, with an input at one delay and another at three.
two_by_two <- function(input_lag = list(u = 2, v = c(1, 3, 4)), ...) {
  folti(
    c(a = 0.6, b = 0.9), matrix(c(-0.2, 0.1, 0.05, -0.15), 2),
    B = cbind(u = c(1, 0), v = c(0.3, 0.5)), input_lag = input_lag,
    B_lags = cbind(c(0.2, 0.3), c(-0.1, 0.4)), ...
  )
}
