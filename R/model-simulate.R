#' Simulate a model
#'
#' Runs the recursion of [folti()] with the full memory, in time linear in the number of steps.
#' The result is what a sensor would record: the states with the model's sensor noise, trend, shift
#' and cycles. The noise obeys [set.seed()].
#'
#' @param model,object A model from [folti()], or a fit.
#' @param steps Whole number of steps. For `simulate()` on a fit, `NULL` means the length of its
#'   data.
#' @param x0 Numeric vector of length 1 or `n`, the first state. The default is the mean.
#' @param innov Numeric `steps x n` matrix of the white noise `eta`, taken as given, or `NULL` to
#'   draw it.
#' @param burn_in Whole number of steps to run from `x0` before the first row. They are dropped
#'   but remembered. They have drawn noise and the inputs `input_start`, unless `innov` and `xreg`
#'   have `burn_in` more rows.
#' @param xreg Numeric `(steps + 1) x m` matrix of inputs, one row for each row of the result. A
#'   model with `B` needs it. `simulate()` on a fit takes the fit's own by default, with missing
#'   values, as in a hole in the dates, interpolated linearly.
#' @param noise Flag. `FALSE` draws no noise, in the system or the sensor.
#' @param controller A result of [folti_lqr()] that sets the inputs, or `NULL`. `xreg` is then
#'   optional, and is added to them. The result has the inputs as its attribute `xreg`.
#' @param nsim Whole number of trajectories.
#' @param seed Whole number for [set.seed()], or `NULL`. The generator's state is put back.
#' @param ... `x0`, `innov`, `burn_in`, `noise` and `controller`.
#' @return `folti_simulate()`: a `(steps + 1) x n` matrix. `simulate()`: a list of `nsim` of them,
#'   which [fogs_fit()] takes as trials, with the attribute `seed` of [stats::simulate()].
#' @examples
#' model <- folti(c(0.3, 0.7), matrix(c(-0.3, 0.1, 0, -0.2), 2))
#' set.seed(1)
#' matplot(folti_simulate(model, 200), type = "l")
#' str(simulate(model, nsim = 2, seed = 1, steps = 10))
#' @export
folti_simulate <- function(model, steps, x0 = NULL, innov = NULL, burn_in = 0, xreg = NULL,
                           noise = TRUE, controller = NULL) {
  model <- check_model(model)
  if (!check_flag(noise, "noise")) model$sigma[] <- model$sensor_sd[] <- 0
  n <- length(model$alpha)
  if (missing(steps)) {
    steps <- if (!is.null(innov)) NROW(innov) else if (!is.null(xreg)) NROW(xreg) - 1
  }
  steps <- check_count(steps, "steps", 0)
  burn_in <- check_count(burn_in, "burn_in", 0)
  total <- as.double(steps) + burn_in
  check_limit((total + 1) * n, "values", "values", "Lower `steps` or `burn_in`.")
  x0 <- in_channel_order(x0 %||% model$mean, names(model$alpha), "x0")
  x0 <- rep_len(check_numbers(x0, "x0", lengths = c(1, n)), n)
  open <- is.null(controller)
  if (open || !is.null(xreg)) xreg <- check_inputs(xreg, model, steps + c(1, 1 + burn_in), "xreg")
  if (!is.null(xreg) && nrow(xreg) <= total) {
    xreg <- rbind(outer(rep(open, burn_in), start_inputs(model)), xreg)
  }
  if (!is.null(innov)) {
    innov <- check_rows(innov, "innov", steps + c(0, burn_in), n)
    if (nrow(innov) < total) {
      innov <- rbind(standard_noise(burn_in, n) %*% t(noise_root(model)), innov)
    }
  }
  if (!open) {
    return(simulate_controlled(model, controller, total, burn_in + 1 + 0:steps, x0, innov, xreg))
  }
  x <- simulate_model(model, total, x0, innov, xreg)
  recorded(model, if (burn_in > 0) x[burn_in + seq_len(steps + 1), , drop = FALSE] else x)
}

#' Add a model's levels and sensor noise to its states
#'
#' @param model A checked model.
#' @param x Numeric matrix with a column for each channel.
#' @return A matrix like `x`.
#' @noRd
recorded <- function(model, x) {
  if (any(model$sensor_sd > 0)) {
    x <- x + stats::rnorm(length(x)) * rep(unname(model$sensor_sd), each = nrow(x))
  }
  if (has_levels(model)) x + levels_at(model, 0, nrow(x)) else x
}

#' Simulate with checked arguments
#'
#' @param model,steps,x0,innov,xreg As in `folti_simulate()`.
#' @return A `(steps + 1) x n` matrix.
#' @noRd
simulate_model <- function(model, steps, x0, innov, xreg) {
  n <- length(x0)
  mixing <- rep(1, n)
  if (is.null(innov)) mixing <- if (is.null(model$cor)) model$sigma else t(noise_root(model))
  xreg <- core_inputs(model, xreg)
  x <- unless_failed(core_simulate(model, x0, innov %||% standard_noise(steps, n), mixing, xreg))
  if (!is.null(names(model$alpha))) dimnames(x) <- list(NULL, names(model$alpha))
  x
}

#' @rdname folti_simulate
#' @importFrom stats simulate
#' @export
simulate.folti <- function(object, nsim = 1, seed = NULL, steps = NULL, xreg = NULL, ...) {
  object <- check_object(object)
  nsim <- check_count(nsim, "nsim")
  open <- !"controller" %in% ...names()
  if (open && is.null(steps) && is.null(xreg) && !is.null(object[["inputs"]])) {
    xreg <- bridged(object$inputs[[1]])
  }
  steps <- steps %||% if (is.null(xreg)) object$rows[1] - 1 else NROW(xreg) - 1
  steps <- check_count(if (length(steps) > 0) steps, "steps", 0)
  size <- as.double(nsim) * (steps + 1) * length(object$alpha)
  check_limit(size, "values", "values", "Lower `nsim` or `steps`.")
  with_seed(
    seed, lapply(seq_len(nsim), function(i) folti_simulate(object, steps, xreg = xreg, ...))
  )
}
