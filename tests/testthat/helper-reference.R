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

# What the inputs add to each row's equation, straight from the model's definition.
ref_pushes <- function(model, xreg) {
  delays <- rep_len(as.list(model$input_lag), ncol(xreg))
  pushes <- matrix(0, nrow(xreg), length(model$alpha))
  further <- 0
  for (k in seq_along(delays)) {
    for (delay in delays[[k]]) {
      first <- delay == delays[[k]][1]
      further <- further + !first
      before <- if (is.null(model$input_start)) 0 else model$input_start[k]
      input <- c(rep(before, delay), xreg[, k])[seq_len(nrow(xreg))]
      pushes <- pushes + outer(input, if (first) model$B[, k] else model$B_lags[, further])
    }
  }
  pushes
}

ref_driven <- function(model, xreg, innov = 0) {
  ref_simulate(model, model$mean, ref_pushes(model, xreg)[-1, , drop = FALSE] + innov)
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

# Channel i's regression on a constant and the previous row, at one order. The start-up term is the
# difference of a constant, with a normal prior; it and a dummy for the first equation each multiply
# the loss by a charge.
ref_terms <- function(x, i, alpha) {
  past <- cbind(1, x[-nrow(x), , drop = FALSE])
  count <- nrow(past)
  level <- mean(past[, 1 + i])
  y <- ref_diff(x[, i] - level, alpha)[-1]
  step <- ref_diff(rep(1, nrow(x)), alpha)[-1]
  charge <- exp(6 / (count - ncol(past) - 3))
  fits <- Map(function(first, shifted) {
    columns <- cbind(past, if (first) seq_len(count) == 1)
    if (shifted) {
      columns <- cbind(columns, step)
      noise <- mean(lm.fit(columns, y)$residuals^2)
      variance <- 4 * mean((past[, 1 + i] - level)^2)
      columns <- rbind(columns, c(numeric(ncol(columns) - 1), sqrt(noise / variance)))
    }
    fit <- lm.fit(columns, c(y, if (shifted) 0))
    list(
      loss = sum(fit$residuals^2) * charge^(first + shifted), first = first, shifted = shifted,
      A = unname(fit$coefficients[1 + seq_len(ncol(x))]),
      mean = level + if (shifted) fit$coefficients[["step"]] else 0
    )
  }, c(FALSE, FALSE, TRUE, TRUE), c(FALSE, TRUE, FALSE, TRUE))
  fits[[which.min(vapply(fits, `[[`, 0, "loss"))]]
}

# The deviance of an order under the Student prior on A[i, i].
ref_posterior <- function(x, i, alpha) {
  fit <- ref_terms(x, i, alpha)
  past <- cbind(1, x[-nrow(x), , drop = FALSE])
  degrees <- nrow(past) - ncol(past)
  variance <- 0.35^2 + solve(crossprod(past))[1 + i, 1 + i] * fit$loss / degrees
  degrees * log(fit$loss) + 8 * log1p(fit$A[i]^2 / (8 * variance))
}

# The amount of shrinkage: by restricted likelihood on the early equations, unless more predicts the
# late ones clearly better. The orders are known.
ref_amount <- function(x, alpha) {
  n <- ncol(x)
  count <- nrow(x) - 1
  early <- seq_len(count - round(0.4 * count))
  amounts <- c(1e-6, 3, 15, 100, 1e3, 1e4, 1e5, 1e6, Inf)
  past <- x[-nrow(x), ]
  own <- function(i) cbind(1, past[, i], seq_len(count) == 1)
  response <- function(i, rows) ref_diff(x[, i] - mean(past[rows, i]), alpha)[-1]
  noise <- vapply(1:n, function(i) mean(lm.fit(own(i), response(i, 1:count))$residuals^2), 0)
  scaled <- sweep(past, 2, sqrt(noise), "/")
  scores <- sapply(amounts, function(amount) {
    covariance <- diag(count) + tcrossprod(scaled) / amount
    precision <- solve(covariance[early, early])
    rowSums(sapply(1:n, function(i) {
      y <- response(i, early)
      fixed <- own(i)[early, ]
      information <- t(fixed) %*% precision %*% fixed
      errors <- y - own(i) %*% solve(information, t(fixed) %*% precision %*% y[early])
      weighted <- precision %*% errors[early]
      late <- errors[-early] - covariance[-early, early] %*% weighted
      c(
        (length(early) - 3) * log(sum(errors[early] * weighted)) +
          determinant(information)$modulus - determinant(precision)$modulus,
        length(late) * log(sum(late^2))
      )
    }))
  })
  chosen <- 1 + which.min(scores[1, -1] + 2 * is.finite(amounts[-1]))
  safest <- chosen - 1 + which.min(scores[2, chosen:9])
  if (scores[2, chosen] > scores[2, safest] + 4) chosen <- safest
  if (chosen == 2 && scores[2, 1] <= scores[2, 2] + 1) 0 else amounts[chosen]
}

# Agreement relative to the largest value.
expect_near <- function(actual, expected, tolerance) {
  testthat::expect_identical(as.vector(is.na(actual)), as.vector(is.na(expected)))
  error <- max(abs(as.vector(actual) - as.vector(expected)), na.rm = TRUE)
  testthat::expect_lte(error, tolerance * max(abs(expected), na.rm = TRUE))
}

# Each channel's least squares at the fit's order, on the rows where nothing of its own is missing.
expect_least_squares <- function(fit, x, inputs = NULL, lags = 1) {
  held <- apply(x, 2, function(column) column[cummax(seq_along(column) * !is.na(column))])
  past <- embed(rbind(matrix(0, lags - 1, ncol(x)), held), lags + 1)[, -seq_len(ncol(x))]
  past <- cbind(past, inputs[-nrow(x), ])
  y <- gl_diff(x, fit$alpha)[-1, ]
  for (i in c(1, 2, ncol(x))) {
    used <- complete.cases(embed(c(numeric(lags - 1), x[, i]), lags + 1))
    direct <- lm.fit(past[used, ], y[used, i])
    expect_near(c(fit$A[i, ], fit$A_lags[i, , ], fit$B[i, ]), direct$coefficients, 1e-7)
    expect_near(fit$channels$rss[i], sum(direct$residuals^2), 1e-7)
    testthat::expect_equal(fit$channels$equations[i], sum(used))
  }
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

# The states of two channels with ARMA noise, row by row.
ref_states <- function(model, x0, eta, u) {
  e <- eta
  for (i in 1:2) {
    moved <- eta[, i] + model$ma[i] * c(0, head(eta[, i], -1))
    e[, i] <- stats::filter(moved, model$ar[i, ], "recursive")
  }
  ref_simulate(model, x0, e, u)
}

# The Gaussian law of all states given some values, with a nearly flat prior on the first state.
ref_conditional <- function(model, y, u, rows = nrow(y)) {
  states <- function(x0, eta) as.vector(ref_states(model, x0, matrix(eta, rows - 1), u[1:rows]))
  none <- numeric(2 * rows - 2)
  centre <- states(model$mean, none)
  first <- sapply(1:2, function(i) states(model$mean + (1:2 == i), none)) - centre
  later <- sapply(seq_along(none), function(k) states(model$mean, replace(none, k, 1))) - centre
  noise <- noise_covariance(model) %x% diag(rows - 1)
  prior <- 1e6 * tcrossprod(first) + later %*% noise %*% t(later)
  sensor <- rep(model$sensor_sd^2, each = rows)
  function(last = nrow(y)) {
    values <- rbind(y[1:last, , drop = FALSE], matrix(NA, rows - last, 2))
    seen <- which(!is.na(values))
    gain <- t(solve(prior[seen, seen] + diag(sensor[seen], length(seen)), prior[seen, ]))
    list(
      mean = matrix(centre + gain %*% (values[seen] - centre[seen]), rows),
      variance = matrix(diag(prior) - rowSums(gain * prior[, seen]), rows)
    )
  }
}
