#' Tests of the orders
#'
#' `fogs_test_memory()` asks whether there is long memory at all. Its null hypothesis is the VAR
#' with the fit's lags and inputs, which is every order at 0 or 1, with any noise terms and levels
#' that the fit may choose. `fogs_test_common()` asks whether the estimated orders differ.
#'
#' Both statistics are the deviances of [profile.folti_fit()], summed over the channels. Neither
#' follows a chi-squared law, since orders 0 and 1 are the same VAR, the loss has rival minima and
#' the noise may be correlated. So the p-value comes from simulating the fitted null model, as in
#' [fogs_bootstrap()]. It obeys [set.seed()], and is at least `1 / (replicates + 1)`.
#'
#' Short-memory dynamics that the fit lacks also look like memory. Check the residuals with
#' [fogs_test_whiteness()] first.
#'
#' @param fit A fit with data.
#' @param replicates Whole number of simulations.
#' @return An object of class `htest`.
#' @examples
#' set.seed(1)
#' fogs_test_memory(fogs_fit(Nile), replicates = 99)
#' fogs_test_common(fogs_fit(log(EuStockMarkets)), replicates = 99)
#' @export
fogs_test_memory <- function(fit, replicates = 199) {
  name <- deparse1(substitute(fit), nlines = 1)
  fit <- as_estimated(with_cache(check_fit(fit)))
  range <- fit$control$range
  needed <- c(0, if (fit$control$refine) 1 else constants$stationary_order)
  range <- cbind(pmin(range[, 1], needed[1]), pmax(range[, 2], needed[2]))
  full <- refit_for_test(fit, list(range = range, alpha = NULL))
  null <- refit_for_test(full, list(alpha = whole_orders(full)$alpha, commensurate = FALSE))
  simulated_test(
    null, full, replicates, memory_deviance, name, "Test of long memory against a VAR",
    "some order is fractional"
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
  full <- refit_for_test(fit, list(commensurate = FALSE, range = range(fit$control$range)))
  common <- if (fit$control$refine) list(commensurate = TRUE) else list(alpha = common_orders(full))
  null <- refit_for_test(full, common)
  simulated_test(
    null, full, replicates, common_deviance, name, "Test of one common order", "the orders differ"
  )
}

#' Fit again under a hypothesis
#'
#' @param fit A result of `as_estimated()` with data.
#' @param changes Named list of settings of `fogs_control()`.
#' @return A fit. Without a refinement it is plain least squares.
#' @noRd
refit_for_test <- function(fit, changes) {
  if (!fit$control$refine) {
    return(refit_least_squares(fit, changes))
  }
  data <- model_data(fit)
  fit_trials(data$data, data$inputs, replace(arguments_as_chosen(fit), names(changes), changes))
}

#' The evidence on the orders of a result of `refit_for_test()`
#'
#' @param fit A fit.
#' @param common Flag, as in `evidence()`.
#' @return As `evidence()`.
#' @noRd
test_evidence <- function(fit, common = FALSE) {
  evidence(fit, as_fitted = !fit$control$refine, common = common, orders_only = TRUE)
}

#' The best orders without long memory
#'
#' In least squares, orders 0 and 1 are the same model. The refinement's prior on `A[i, i]` tells
#' them apart.
#'
#' @param fit A result of `refit_for_test()`.
#' @return A list of `alpha`, 0 or 1 for each channel, and its `deviance` over all channels.
#' @noRd
whole_orders <- function(fit) {
  orders <- rbind(unname(fit$alpha), 0, as.double(fit$control$refine))
  deviance <- order_deviance(test_evidence(fit), orders)
  list(
    alpha = as.double(deviance[3, ] < deviance[2, ]),
    deviance = max(sum(pmin(deviance[2, ], deviance[3, ])), 0)
  )
}

#' The statistics of the two tests
#'
#' @param fit A result of `refit_for_test()`.
#' @return A number.
#' @noRd
memory_deviance <- function(fit) whole_orders(fit)$deviance
common_deviance <- function(fit) {
  max(sum(order_deviance(test_evidence(fit), rbind(fit$alpha, common_orders(fit)))[2, ]), 0)
}

#' The best orders if the estimated ones are equal
#'
#' @param fit A result of `refit_for_test()`.
#' @return A numeric vector with an order for each channel.
#' @noRd
common_orders <- function(fit) order_sets(test_evidence(fit, TRUE), constants$usual_level)$best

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
