#' The likelihood, and comparisons of fits
#'
#' The Gaussian likelihood given the first row, with the noise's full covariance. A fit cannot
#' predict the rows at the start of a trial or just after a gap. Each of those is given the mean
#' log-likelihood of the other rows, so that [AIC()] and [BIC()] can compare fits with different
#' lags. With many gaps that comparison is noisy: prefer `anova()`. Degrees of freedom are effective
#' ones under shrinkage. Constant channels, and channels that are linear combinations of others, add
#' nothing.
#'
#' `anova()` compares nested fits of the same data by likelihood ratios. It fits them again on the
#' same equations, without prior or automatic shrinkage, and each with all the noise terms
#' that any of them chose. Fits with a `band` are compared as one-pass fits.
#' Given one fit, it tests all coupling at once; under sensor noise by the score statistic, since
#' the likelihood ratio then rejects too often. The chi-squared distribution suits lags, inputs and
#' coupling. For orders it can fail: use [fogs_test_memory()] and [fogs_test_common()]. For fits
#' with `refine = TRUE` the statistic has Rao and Scott's correction: it is divided by the mean
#' ratio of the robust variances of [confint.folti_fit()] to the classical ones, over the tested
#' coefficients.
#'
#' @param object A fit.
#' @param ... For `anova()`, further fits. Otherwise it must be empty.
#' @param REML Must be `FALSE`.
#' @param test `"Chisq"` or `"LRT"`, which both name the likelihood ratio test.
#' @return An object of class `logLik`, or an `anova` table.
#' @examples
#' fit <- fogs_fit(cbind(mdeaths, fdeaths))
#' longer <- update(fit, lags = 3)
#' AIC(fit, longer)
#' anova(fit, longer)
#' @importFrom stats logLik
#' @export
logLik.folti_fit <- function(object, REML = FALSE, ...) {
  check_dots_empty(...)
  if (check_flag(REML, "REML")) {
    abort("argument", "A fit has no restricted likelihood. Leave `REML` out.")
  }
  fit <- check_fit(object, "object")
  log_likelihood(with_cache(fit), observation_counts(fit))
}
