#' The optimal regulator, with the full memory
#'
#' Finds the feedback that minimises the expected sum, over all rows, of
#' \deqn{(x - target)' Q (x - target) + (u - hold)' R (u - hold),}
#' where `hold` are the constant inputs that keep the channels at the target, or as near as they
#' can. It acts on the states of [folti_state_space()], so it allows for the whole past and for the
#' delays. A Kalman filter estimates those states from the recorded channels. Both gains come from
#' one Riccati recursion.
#'
#' [folti_simulate()] closes the loop, around this model or any other with the same channels and
#' inputs. Once row `s` is recorded, the controller does this, with the matrices of `$form`:
#'
#'     state <- state + L %*% (y[s, ] - mean - C %*% state)
#'     u[s + 1 - input_lag, ] <- offset - K %*% state
#'     state <- F %*% state + G %*% u[s + 1 - input_lag, ] + t(C) %*% drift
#'
#' So if an input acts without delay, the controller sets the next row's inputs. It has no integral
#' action and no limits on the inputs: a wrong steady gain leaves an offset.
#'
#' @param model A model from [folti()], or a fit, with inputs.
#' @param Q,R The costs of the channels and of the inputs: symmetric matrices, or their diagonals,
#'   or one number each. `Q` must be positive semi-definite, and `R` positive definite.
#' @param target Numeric vector of length 1 or `n`, or `NULL` for the model's `mean`.
#' @param horizon Whole number of rows over which the memory is accurate, and the cost is summed.
#' @param tolerance As in [folti_state_space()].
#' @param x A result of `folti_lqr()`.
#' @param ... Not used.
#' @return A list of class `folti_lqr`: the gains `K` and `L`, the vectors `offset`, `target` and
#'   `hold`, the state-space `form`, and `Q` and `R`.
#' @seealso [fogs_plants]
#' @examples
#' plant <- folti(0.6, 0.05, B = 1, input_lag = 2)
#' regulator <- folti_lqr(plant, Q = 1, R = 0.1, target = 10)
#' regulator
#' set.seed(1)
#' y <- folti_simulate(plant, 100, controller = regulator)
#' matplot(cbind(y, attr(y, "xreg")), type = "l")
#' @export
folti_lqr <- function(model, Q = 1, R = 1, target = NULL, horizon = 10000, tolerance = 1e-6) {
  model <- check_model(model)
  require_inputs(model)
  n <- length(model$alpha)
  m <- ncol(model$B)
  Q <- check_cost(Q, "Q", n, names(model$alpha), definite = FALSE)
  R <- check_cost(R, "R", m, colnames(model$B), definite = TRUE)
  target <- in_channel_order(target %||% model$mean, names(model$alpha), "target")
  target <- rep_len(check_numbers(target, "target", lengths = c(1, n)), n)
  horizon <- check_count(horizon, "horizon", 1, limits$horizon)
  form <- folti_state_space(model, horizon, tolerance)
  size <- nrow(form$F)
  check_limit(size, "regulated", "states", "Raise `tolerance`, or take fewer channels or delays.")
  hold <- holding_inputs(model, target, Q)

  # The regulator's state is c(x - target, u - hold, the form's states, 1), so that the cost is a
  # quadratic form in its first n + m elements. Each input is scaled to have a cost of 1.
  units <- 1 / sqrt(diag(R))
  push <- form$G %*% hold + t(form$C) %*% model$drift
  step <- cbind(matrix(0, size, n), form$G * rep(units, each = size), form$F, push)
  one <- c(numeric(ncol(step) - 1), 1)
  errors <- step[seq_len(n), , drop = FALSE] - outer(unname(target - model$mean), one)
  costs <- rbind(cbind(Q, matrix(0, n, m)), cbind(matrix(0, m, n), R * tcrossprod(units)))
  gain <- core_regulator(rbind(errors, matrix(0, m, ncol(step)), step, one), costs, m, horizon)
  K <- if (is.matrix(gain)) units * gain[, n + m + seq_len(size), drop = FALSE]
  if (is.null(K) || grows(form$F - form$G %*% K, horizon)) {
    abort(
      "unstable", "No regulator with these costs holds this system: the inputs do not reach an ",
      "unstable channel, or `Q` gives it no cost. Check `B` and `Q`."
    )
  }
  structure(list(
    K = K, L = observer_gain(model, form, tolerance), offset = hold - units * gain[, ncol(gain)],
    target = stats::setNames(target, channel_labels(model)),
    hold = stats::setNames(hold, input_labels(model)), form = form, Q = Q, R = R
  ), class = "folti_lqr")
}

#' Does a finite system grow visibly within a horizon?
#'
#' @param transition Numeric square matrix.
#' @param horizon Whole number.
#' @return A flag.
#' @noRd
grows <- function(transition, horizon) {
  max(Mod(eigen(transition, only.values = TRUE)$values)) > 1 + constants$visible_growth / horizon
}

#' Check a matrix of costs
#'
#' @param value The user's value.
#' @param arg String, the argument's name.
#' @param size Whole number of rows.
#' @param names Character vector of their names, or `NULL`.
#' @param definite Flag: must every direction have a cost?
#' @return A double `size x size` matrix.
#' @noRd
check_cost <- function(value, arg, size, names, definite) {
  value <- in_channel_order(value, names, arg)
  if (is.matrix(value)) value <- t(in_channel_order(t(value), names, arg))
  numbers <- check_numbers(value, arg, lengths = if (is.matrix(value)) size^2 else c(1, size))
  cost <- if (is.matrix(value)) matrix(numbers, size) else diag(numbers, size)
  scaled <- cost / tcrossprod(sqrt(replace(abs(diag(cost)), diag(cost) == 0, 1)))
  least <- if (isSymmetric(scaled)) min(eigen(scaled, TRUE, only.values = TRUE)$values) else -1
  if (least < constants$noise_rank * if (definite) 1 else -1) {
    abort(
      "argument", "`", arg, "` must be symmetric and positive ", if (!definite) "semi-",
      "definite. For separate costs, give a vector of positive numbers."
    )
  }
  cost
}

#' The constant inputs that hold a system nearest a target
#'
#' @param model A checked model with inputs.
#' @param target Numeric vector with a value for each channel.
#' @param Q The channels' costs, which say what is near.
#' @return A numeric vector. Of several that serve, it is the nearest to `input_start`.
#' @noRd
holding_inputs <- function(model, target, Q) {
  terms <- input_terms_of(model)
  gain <- sum_by_input(terms$gain, terms)
  start <- start_inputs(model)
  holding <- steady_matrix(model)
  needed <- holding %*% (target - model$mean) - model$drift - gain %*% start
  # The steady state misses the target by solve(holding, gain %*% change - needed).
  weights <- t(covariance_root(Q)) %*% (value_or_null(solve(holding)) %||% diag(nrow(Q)))
  parts <- svd(weights %*% gain)
  inverse <- ifelse(parts$d > constants$noise_rank * parts$d[1], 1 / parts$d, 0)
  start + drop(parts$v %*% (inverse * crossprod(parts$u, weights %*% needed)))
}

#' The steady Kalman gain of a state-space form
#'
#' @param model A checked model.
#' @param form,tolerance Its `folti_state_space()`, and the tolerance of that.
#' @return A matrix of states by channels. A channel without any noise is taken as recorded.
#' @noRd
observer_gain <- function(model, form, tolerance) {
  size <- sqrt(model$sigma^2 + model$sensor_sd^2)
  unit <- if (any(size > 0)) min(size[size > 0]) else 1
  model$sigma <- replace(model$sigma / unit, size == 0, 1)
  model$sensor_sd <- model$sensor_sd / unit
  gain <- unless_failed(core_observer(model, noise_covariance(model), form$horizon, tolerance))
  first <- unless_failed(core_state_space(model, form$horizon, tolerance))$first
  result <- matrix(0, nrow(form$F), ncol(gain))
  result[state_places(first), ] <- gain
  result
}

#' @rdname folti_lqr
#' @export
print.folti_lqr <- function(x, ...) {
  say(
    "A regulator of ", counted(length(x$target), "channel"), " by ",
    counted(length(x$hold), "input"), ", on ", counted(ncol(x$K), "state"), "."
  )
  listed <- function(values) {
    shown <- utils::head(values, 8)
    pairs <- toString(paste(short_labels(names(shown)), "=", format_value(shown, 4)))
    paste0(pairs, more_than(length(values), 8))
  }
  say("Target: ", listed(x$target), ". Held by: ", listed(x$hold), ".")
  invisible(x)
}
