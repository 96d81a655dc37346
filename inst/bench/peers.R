# The peers, the data and the clock of the benchmark.

#' The least time of a few runs, in seconds
#'
#' @param run Function without arguments.
#' @param budget Number of seconds to spend, after at least two runs.
#' @return A number.
best_time <- function(run, budget = 0.6) {
  times <- numeric()
  gc()
  while (length(times) < 2 || (sum(times) < budget && length(times) < 2000)) {
    start <- unclass(Sys.time())
    run()
    times <- c(times, unclass(Sys.time()) - start)
  }
  min(times)
}

#' The ratio of two functions' least times, taken in turns so that both meet the same noise
#'
#' @param top,bottom Functions without arguments.
#' @return A number.
time_ratio <- function(top, bottom) {
  times <- replicate(3, c(best_time(top, 0.2), best_time(bottom, 0.2)))
  min(times[1, ]) / min(times[2, ])
}

#' A stable system with mild coupling
#'
#' @param n Whole number of channels.
#' @return A model.
bench_model <- function(n) {
  coupling <- matrix(stats::rnorm(n^2, sd = 0.08 / sqrt(n)), n)
  diag(coupling) <- -stats::runif(n, 0.2, 0.4)
  fogs::folti(stats::runif(n, 0.2, 0.9), coupling)
}

#' Run the NumPy peer, with the Python that the variable `FOGS_PYTHON` names
#'
#' @param x Numeric matrix.
#' @param window Numeric vector of the width and the training rows, or `NULL`.
#' @return A list of its best `time` and the orders `alpha`.
numpy_peer <- function(x, window = NULL) {
  file <- tempfile()
  on.exit(unlink(file))
  writeBin(as.vector(x), file)
  script <- system.file("bench", "numpy_fogs.py", package = "fogs")
  python <- Sys.getenv("FOGS_PYTHON", "python3")
  lines <- system2(python, c(shQuote(c(script, file)), ncol(x), window), stdout = TRUE)
  if (length(lines) != 2) stop("The NumPy peer needs a Python with SciPy: set FOGS_PYTHON.")
  list(time = as.numeric(lines[1]), alpha = scan(text = lines[2], quiet = TRUE))
}

#' Algorithm 1 in vectorised R: batches of FFTs and one matrix product for each channel
#'
#' @param x Numeric matrix.
#' @return A numeric vector of the orders.
plain_r_peer <- function(x) {
  grid <- seq(0.05, 0.95, length.out = 50)
  steps <- nrow(x) - 1
  size <- stats::nextn(2 * steps + 1)
  pad <- function(values) c(values, numeric(size - length(values)))
  psi <- function(alpha) pad(cumprod(c(1, (seq_len(steps) - 1 - alpha) / seq_len(steps))))
  # Two real kernels share one complex transform.
  kernels <- stats::mvfft(sapply(grid[1:25], psi) + 1i * sapply(grid[26:50], psi)) / size
  past <- x[-nrow(x), , drop = FALSE]
  basis <- past %*% solve(chol(crossprod(past) + diag(1e-6, ncol(x))))
  apply(x, 2, function(channel) {
    y <- stats::mvfft(kernels * stats::fft(pad(channel)), inverse = TRUE)[1 + seq_len(steps), ]
    y <- cbind(Re(y), Im(y))
    grid[which.min(colSums(y^2) - colSums(crossprod(basis, y)^2))]
  })
}

#' Base R's least squares for a VAR(1)
#'
#' @param x Numeric matrix.
#' @return Its result.
var_peer <- function(x) stats::.lm.fit(x[-nrow(x), ], x[-1, ])

# The benchmark times the one-pass fit, which is what these peers compute.
fogs_fit <- function(...) fogs::fogs_fit(..., refine = FALSE)
fogs_stream <- function(...) fogs::fogs_stream(..., refine = FALSE)
fogs_windows <- function(...) fogs::fogs_windows(..., refine = FALSE)
