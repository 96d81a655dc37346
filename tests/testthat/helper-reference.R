# Plain, slow versions of the equations.

ref_coef <- function(alpha, lag_max) {
  cumprod(c(1, (seq_len(lag_max) - 1 - alpha) / seq_len(lag_max)))
}

ref_diff <- function(x, alpha) {
  psi <- ref_coef(alpha, length(x) - 1)
  vapply(seq_along(x), function(s) sum(psi[seq_len(s)] * x[s:1]), 0)
}

# The model's prediction of row s from the rows of z before it, less the mean.
ref_step <- function(model, z, s, psi, xreg) {
  value <- model$drift + model$A %*% z[s - 1, ] -
    colSums(psi[2:s, , drop = FALSE] * z[(s - 1):1, , drop = FALSE])
  for (k in seq_len(min(s - 2, if (is.null(model$A_lags)) 0 else dim(model$A_lags)[3]))) {
    value <- value + matrix(model$A_lags[, , k], ncol(z)) %*% z[s - 1 - k, ]
  }
  if (!is.null(xreg) && s > model$input_lag) {
    value <- value + model$B %*% as.matrix(xreg)[s - model$input_lag, ]
  }
  drop(value)
}

ref_simulate <- function(model, x0, innov, xreg = NULL) {
  psi <- sapply(model$alpha, ref_coef, nrow(innov))
  z <- rbind(x0 - model$mean, innov)
  for (s in 2:nrow(z)) z[s, ] <- z[s, ] + ref_step(model, z, s, psi, xreg)
  unname(sweep(z, 2, model$mean, "+"))
}

ref_fitted <- function(model, x, xreg = NULL) {
  psi <- sapply(model$alpha, ref_coef, nrow(x))
  z <- sweep(x, 2, model$mean)
  steps <- lapply(2:nrow(x), function(s) ref_step(model, z, s, psi, xreg) + model$mean)
  unname(rbind(NA, do.call(rbind, steps)))
}

# Algorithm 1, by QR. The ridge enters as extra rows; the loss is the plain residual sum.
ref_row <- function(x, i, alpha, ridge = 1e-6) {
  past <- x[-nrow(x), , drop = FALSE]
  y <- ref_diff(x[, i], alpha)[-1]
  a <- qr.coef(qr(rbind(past, diag(sqrt(ridge), ncol(x))), LAPACK = TRUE), c(y, 0 * x[1, ]))
  list(a = unname(a), loss = sum((y - past %*% a)^2))
}

ref_fit <- function(x, grid = seq(0.05, 0.95, length.out = 50), ridge = 1e-6) {
  channels <- seq_len(ncol(x))
  loss <- sapply(channels, function(i) sapply(grid, function(a) ref_row(x, i, a, ridge)$loss))
  alpha <- grid[apply(loss, 2, which.min)]
  rows <- lapply(channels, function(i) ref_row(x, i, alpha[i], ridge)$a)
  list(alpha = alpha, A = do.call(rbind, rows), loss = loss)
}

# Agreement relative to the largest value.
expect_near <- function(actual, expected, tolerance) {
  testthat::expect_identical(as.vector(is.na(actual)), as.vector(is.na(expected)))
  error <- max(abs(as.vector(actual) - as.vector(expected)), na.rm = TRUE)
  testthat::expect_lte(error, tolerance * max(abs(expected), na.rm = TRUE))
}

on_each_instruction_set <- function(check) {
  sets <- core_instruction_sets()
  on.exit(core_use_instruction_set(sets[1]))
  for (set in sets) {
    core_use_instruction_set(set)
    check()
  }
}

two_channels <- function(...) {
  folti(c(0.3, 0.7), matrix(c(-0.3, 0.1, 0.15, -0.2), 2), ...)
}

# A stable system of any size, with mild coupling.
coupled_model <- function(n, orders = c(0.2, 0.9), ...) {
  coupling <- matrix(stats::rnorm(n^2, sd = 0.08 / sqrt(n)), n)
  diag(coupling) <- -stats::runif(n, 0.2, 0.4)
  folti(stats::runif(n, orders[1], orders[2]), coupling, ...)
}
