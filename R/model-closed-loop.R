# A model under a controller.

#' Check a controller against the model that it is to control
#'
#' @param controller The user's value.
#' @param model A checked model.
#' @return `controller`.
#' @noRd
check_controller <- function(controller, model) {
  if (!inherits(controller, "folti_lqr")) {
    abort("argument", "`controller` must come from folti_lqr(), not ", describe(controller), ".")
  }
  require_inputs(model)
  differ <- function(own, other) !is.null(own) && !is.null(other) && !identical(own, other)
  form <- controller$form
  if (!identical(c(ncol(controller$L), nrow(controller$K)), dim(model$B)) ||
    differ(names(model$alpha), names(form$mean)) || differ(colnames(model$B), colnames(form$G))) {
    abort(
      "shape", "`controller` was made for other channels or inputs than the model has. Make it ",
      "from a model with the same ones, in the same sequence."
    )
  }
  if (min(input_terms_of(model)$delay) < form$input_lag) {
    abort(
      "inputs", "The model's inputs act without delay, but `controller` sets them only after the ",
      "row is recorded. Make it from a model with a delay of 0."
    )
  }
  controller
}

#' Simulate a closed loop
#'
#' @param model A checked model.
#' @param controller A result of `check_controller()`.
#' @param x0 Numeric vector, the first state.
#' @param innov Numeric `steps x n` matrix.
#' @param sensed Numeric `(steps + 1) x n` matrix: what the record adds to the states.
#' @param added Numeric `(steps + 1) x m` matrix that is added to the controller's inputs.
#' @return A list of the recorded `values` and the `inputs`, each with `steps + 1` rows.
#' @noRd
closed_loop <- function(model, controller, x0, innov, sensed, added) {
  own <- controller$form
  rows <- nrow(sensed)
  plant <- state_space(model, rows, constants$loop_tolerance, own$input_lag)
  top <- seq_along(x0)
  values <- sensed + rep(unname(model$mean), each = rows)
  inputs <- rbind(added, 0)
  if (own$input_lag == 0) inputs[1, ] <- start_inputs(model)
  state <- replace(plant$start, top, x0 - model$mean)
  estimate <- replace(own$start, top, values[1, ] + state[top] - own$mean)
  for (s in seq_len(rows)) {
    values[s, ] <- values[s, ] + state[top]
    if (!all(is.finite(values[s, ]))) {
      abort(
        "overflow", "The closed loop overflows at step ", format_count(s - 1), ": `controller` ",
        "does not hold this model. Make it from a nearer model, or with a larger `R`."
      )
    }
    estimate <- estimate + controller$L %*% (values[s, ] - own$mean - estimate[top])
    set <- s + 1 - own$input_lag
    inputs[set, ] <- inputs[set, ] + controller$offset - controller$K %*% estimate
    if (s == rows) break
    estimate <- own$F %*% estimate + own$G %*% inputs[set, ]
    estimate[top] <- estimate[top] + own$drift
    state <- plant$F %*% state + plant$G %*% inputs[set, ] + plant$H %*% innov[s, ]
    state[top] <- state[top] + plant$drift
  }
  list(values = values, inputs = inputs[seq_len(rows), , drop = FALSE])
}

#' `folti_simulate()` under a controller
#'
#' @param model,x0,innov,xreg As in `folti_simulate()`, checked, and with the rows of the burn-in.
#' @param controller The user's value.
#' @param total Whole number of steps, with the burn-in.
#' @param kept Numeric vector of the rows to return.
#' @return A matrix with the attribute `xreg`.
#' @noRd
simulate_controlled <- function(model, controller, total, kept, x0, innov, xreg) {
  controller <- check_controller(controller, model)
  n <- length(x0)
  innov <- innov %||% (standard_noise(total, n) %*% t(noise_root(model)))
  sensed <- recorded(model, matrix(0, total + 1, n))
  added <- xreg %||% matrix(0, total + 1, ncol(model$B))
  loop <- closed_loop(model, controller, x0, innov, sensed, unname(added))
  named <- function(values, names) `colnames<-`(values[kept, , drop = FALSE], names)
  structure(named(loop$values, names(model$alpha)), xreg = named(loop$inputs, colnames(model$B)))
}
