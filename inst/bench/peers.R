# What the benchmark compares with.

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

#' KFAS's smoother, on the state-space form of a model with sensor noise
#'
#' @param model A model.
#' @param x Numeric matrix.
#' @return A function without arguments, whose value has the state in `muhat`.
kfas_peer <- function(model, x) {
  form <- fogs::folti_state_space(model, nrow(x))
  SSMcustom <- KFAS::SSMcustom # nolint: object_usage_linter. KFAS finds it by this name.
  space <- KFAS::SSModel(
    x ~ -1 + SSMcustom(form$C, form$F, form$H, form$Q, P1inf = crossprod(form$C)), H = form$R
  )
  function() KFAS::KFS(space, filtering = "none", smoothing = "mean")
}
