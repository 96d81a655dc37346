#' Tests of the orders
#'
#' `fogs_test_memory()` asks whether there is long memory at all: its null hypothesis is the VAR
#' with the fit's lags and inputs. `fogs_test_common()` asks whether the estimated orders differ.
#'
#' Both statistics are deviances of plain least-squares fits, summed over the channels. Neither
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
  needed <- constants$memory_range
  range <- cbind(pmin(range[, 1], needed[1]), pmax(range[, 2], needed[2]))
  full <- refit_least_squares(fit, list(range = range, alpha = NULL))
  null <- refit_least_squares(fit, list(alpha = 0))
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
  full <- refit_least_squares(fit, list(commensurate = FALSE, range = range(fit$control$range)))
  null <- refit_least_squares(full, list(alpha = common_orders(full)))
  simulated_test(
    null, full, replicates, common_deviance, name, "Test of one common order", "the orders differ"
  )
}

#' The deviance of other orders from a fit's own
#'
#' @param fit A plain least-squares fit.
#' @param alpha Numeric vector of an order for each channel.
#' @return A number.
#' @noRd
deviance_of <- function(fit, alpha) {
  basis <- evidence(fit, as_fitted = TRUE, common = FALSE)
  max(sum(order_deviance(basis, rbind(fit$alpha, alpha))[2, ]), 0)
}

#' The statistics of the two tests
#'
#' @param fit A plain least-squares fit.
#' @return A number.
#' @noRd
memory_deviance <- function(fit) deviance_of(fit, 0)
common_deviance <- function(fit) deviance_of(fit, common_orders(fit))

#' The best orders if the estimated ones are equal
#'
#' @param fit A plain least-squares fit.
#' @return A numeric vector with an order for each channel.
#' @noRd
common_orders <- function(fit) {
  order_sets(evidence(fit, as_fitted = TRUE, common = TRUE), constants$usual_level)$best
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
