#' Tests of the orders
#'
#' `fogs_test_memory()` asks whether there is long memory at all. Its null hypothesis is the VAR
#' with the fit's lags and inputs, which is every order at 0 or 1, with any noise terms, trend,
#' shift and cycles that the fit may choose. `fogs_test_common()` asks whether the estimated orders
#' differ.
#'
#' Both statistics sum each channel's own deviance, as in [profile.folti_fit()]. Neither
#' follows a chi-squared distribution, since orders 0 and 1 are the same VAR, the deviance has
#' several minima and the noise may be correlated. So the p-value comes from simulating the fitted
#' null model, as in [fogs_bootstrap()]. It obeys [set.seed()], and is at least `1 / (replicates +
#' 1)`.
#'
#' Short-memory dynamics that the fit lacks also look like long memory. Check the residuals with
#' [fogs_test_whiteness()] first.
#'
#' @param fit A fit with data.
#' @param replicates Whole number of simulations.
#' @return An object of class `htest`.
#' @examples
#' set.seed(1)
#' fogs_test_memory(fogs_fit(Nile), replicates = 39)
#' fogs_test_common(fogs_fit(diff(log(EuStockMarkets))[1:400, 1:2]), replicates = 19)
#' @export
fogs_test_memory <- function(fit, replicates = 199) {
  name <- deparse1(substitute(fit), nlines = 1)
  fit <- as_estimated(with_cache(check_fit(fit)))
  range <- fit$control$range
  needed <- c(0, if (fit$control$refine) 1 else constants$stationary_order)
  range <- cbind(pmin(range[, 1], needed[1]), pmax(range[, 2], needed[2]))
  free <- list(range = range, alpha = NULL)
  full <- refit_one_pass(fit, free)
  refining <- refining_arguments(fit, c(free, commensurate = FALSE))
  whole <- list(alpha = whole_orders(full, refining)$alpha, commensurate = FALSE)
  simulated_test(
    refit_null(fit, whole), full, replicates, test_statistic(whole_orders, refining), name,
    "Test of long memory against a VAR", "some order is fractional"
  )
}

#' @rdname fogs_test_memory
#' @export
fogs_test_common <- function(fit, replicates = 199) {
  name <- deparse1(substitute(fit), nlines = 1)
  fit <- as_estimated(with_cache(check_fit(fit)))
  if (sum(is_estimated(fit)) < 2) {
    abort("argument", "`fit` has fewer than two estimated orders, so there is nothing to compare.")
  }
  free <- list(commensurate = FALSE, range = range(fit$control$range))
  full <- refit_one_pass(fit, free)
  refining <- refining_arguments(fit, free)
  common <- if (is.null(refining)) common_orders(full)["alpha"] else list(commensurate = TRUE)
  simulated_test(
    refit_null(fit, replace(free, names(common), common)), full, replicates,
    test_statistic(common_orders, refining), name, "Test of one common order", "the orders differ"
  )
}

#' The plain least-squares fit that each replicate of a test repeats
#'
#' @param fit A result of `as_estimated()` with data.
#' @param changes Named list of settings of `fogs_control()`.
#' @return A fit.
#' @noRd
refit_one_pass <- function(fit, changes) {
  if (fit$control$refine) changes$range <- one_pass_range(matrix(changes$range, ncol = 2))
  refit_least_squares(fit, changes, data = model_data(fit)$data)
}

#' A refined fit's arguments, with some changed
#'
#' @param fit,changes As in `refit_one_pass()`.
#' @return As `new_arguments()`, or `NULL` for a one-pass fit.
#' @noRd
refining_arguments <- function(fit, changes) {
  if (fit$control$refine) replace(arguments_as_chosen(fit), names(changes), changes)
}

#' Fit again under the null hypothesis
#'
#' @param fit,changes As in `refit_one_pass()`.
#' @return A fit.
#' @noRd
refit_null <- function(fit, changes) {
  if (!fit$control$refine) {
    return(refit_least_squares(fit, changes))
  }
  refit(fit, refining_arguments(fit, changes))
}

#' A test's statistic, as a function of a fit alone
#'
#' @param restrict `whole_orders` or `common_orders`.
#' @param refining A result of `refining_arguments()`.
#' @return A function, whose environment holds nothing else.
#' @noRd
test_statistic <- function(restrict, refining) {
  force(list(restrict, refining))
  function(fit) max(restrict(fit, refining)$deviance, 0)
}

#' The deviance of other orders from a least-squares fit's own
#'
#' @param fit A result of `refit_one_pass()`.
#' @param alpha Numeric vector of an order for each channel.
#' @return A list of `alpha` and its `deviance` over all channels.
#' @noRd
deviance_of <- function(fit, alpha) {
  evidence <- evidence_of(fit, as_fitted = TRUE, common = FALSE)
  list(alpha = alpha, deviance = sum(order_deviance(evidence, rbind(fit$alpha, alpha))[2, ]))
}

#' The best orders without long memory
#'
#' In least squares, orders 0 and 1 are the same model. With further terms they are not.
#'
#' @param fit A result of `refit_one_pass()`.
#' @param refining A result of `refining_arguments()`.
#' @return As `deviance_of()`.
#' @noRd
whole_orders <- function(fit, refining) {
  deviance <- if (!is.null(refining)) channel_deviance(fit, refining, 0:1)
  if (is.null(deviance)) {
    return(deviance_of(fit, 0))
  }
  list(alpha = apply(deviance, 2, which.min) - 1, deviance = sum(apply(deviance, 2, min)))
}

#' The best orders if the estimated ones are equal
#'
#' @param fit,refining As in `whole_orders()`.
#' @return As `deviance_of()`. A common order from the spectra has only its `deviance`.
#' @noRd
common_orders <- function(fit, refining = NULL) {
  if (!is.null(refining)) {
    orders <- seq(refining$range[1], refining$range[2], length.out = constants$pooled_nodes)
    deviance <- channel_deviance(fit, refining, orders)
    if (!is.null(deviance)) {
      return(list(deviance = min(deviance %*% is_estimated(fit))))
    }
  }
  evidence <- evidence_of(fit, as_fitted = TRUE, common = TRUE)
  deviance_of(fit, order_sets(evidence, constants$usual_level)$best)
}

#' A test calibrated by simulation
#'
#' @param null,full Fits under the null hypothesis and without it.
#' @param replicates The user's value.
#' @param statistic Function from a fit like `full` to a number.
#' @param name,method,alternative Strings for the result.
#' @return An `htest`.
#' @noRd
simulated_test <- function(null, full, replicates, statistic, name, method, alternative) {
  observed <- statistic(full)
  simulated <- stats::na.omit(simulate_statistic(null, full, replicates, statistic))
  structure(list(
    statistic = c(deviance = observed), parameter = c(replicates = length(simulated)),
    p.value = (1 + sum(simulated >= observed)) / (1 + length(simulated)),
    method = method, alternative = alternative, data.name = name
  ), class = "htest")
}
