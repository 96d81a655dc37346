#' The likelihood, and comparisons of fits
#'
#' The Gaussian likelihood given the first row, with the noise's full covariance. Equations that a
#' fit leaves out at the start of a trial count with the average of the rest, so [AIC()] and [BIC()]
#' compare fits with different lags. Degrees of freedom are effective ones under shrinkage.
#' Constant channels, and channels that others determine, add nothing.
#'
#' `anova()` compares nested fits of the same data by likelihood ratios. It fits them again on the
#' same equations, without prior or automatic shrinkage. Given one fit, it tests all coupling at
#' once. The chi-squared law suits lags, inputs and coupling. For orders it can fail: use
#' [fogs_test_memory()] and [fogs_test_common()].
#'
#' @param object A fit.
#' @param ... For `anova()`, further fits. Otherwise it must be empty.
#' @return An object of class `logLik`, or an `anova` table.
#' @examples
#' fit <- fogs_fit(cbind(mdeaths, fdeaths))
#' longer <- update(fit, lags = 3)
#' AIC(fit, longer)
#' anova(fit, longer)
#' @importFrom stats logLik
#' @export
logLik.folti_fit <- function(object, ...) {
  check_dots_empty(...)
  fit <- check_fit(object, "object")
  channels <- fit$channels
  noise <- independent_noise(fit$cor, fit$sigma > 0)
  kept <- noise$channels
  skipped <- (fit$settings$forget == 1) * (fit$settings$first_equation - 1) * length(fit$rows)
  count <- channels$equations[kept] + skipped
  variance <- channels$rss[kept] / channels$equations[kept]
  structure(
    -sum(count * (log(2 * pi * variance * diag(noise$root)^2) + 1)) / 2,
    df = sum(channels$parameters[kept]) + length(kept) * (length(kept) + 1) / 2,
    nobs = fit$nobs + skipped, class = "logLik"
  )
}

#' The channels whose noise no others determine
#'
#' @param cor Numeric correlation matrix.
#' @param varying Logical vector: does the channel have noise?
#' @return A list of their positions `channels`, and the Cholesky `root` of their correlation.
#' @noRd
independent_noise <- function(cor, varying) {
  if (!any(varying)) {
    return(list(channels = integer(), root = matrix(0, 0, 0)))
  }
  root <- suppressWarnings(chol(cor[varying, varying, drop = FALSE], pivot = TRUE, tol = 1e-10))
  kept <- seq_len(attr(root, "rank"))
  list(channels = which(varying)[attr(root, "pivot")[kept]], root = root[kept, kept, drop = FALSE])
}

#' @rdname logLik.folti_fit
#' @importFrom stats anova
#' @export
anova.folti_fit <- function(object, ...) {
  fits <- lapply(list(object, ...), check_fit, "object")
  values <- function(fit) lapply(model_data(fit)$data, function(series) as.vector(series$values))
  if (!all(vapply(fits, function(fit) identical(values(fit), values(fits[[1]])), NA))) {
    abort("data", "anova() compares fits of the same data. Make the others with update().")
  }
  start <- max(vapply(fits, function(fit) fit$settings$first_equation, 0))
  refits <- lapply(fits, plain_refit, start = start)
  if (length(fits) == 1) refits <- c(list(plain_refit(fits[[1]], shrink = Inf)), refits)
  likelihoods <- lapply(refits, stats::logLik)
  parameters <- vapply(likelihoods, attr, 0, "df")
  # Terms for the start come and go with the data; they are no part of the hypothesis.
  terms <- vapply(refits, function(fit) sum(fit$channels$start_up, fit$channels$first_dropped), 0)
  degrees <- c(NA, round(diff(parameters - terms), 1))
  count <- attr(likelihoods[[1]], "nobs")
  # Bartlett's correction, on the equations that were fitted.
  residual <- refits[[1]]$nobs - max(refits[[length(refits)]]$channels$parameters) -
    (length(object$alpha) + 1 - abs(degrees) / length(object$alpha)) / 2
  statistic <- c(NA, 2 * diff(unlist(likelihoods))) * sign(degrees) * pmax(residual, 1) / count
  table <- data.frame(
    Parameters = parameters, logLik = unlist(likelihoods), Df = degrees, Chisq = statistic,
    "Pr(>Chisq)" = ifelse(
      degrees == 0, NA, stats::pchisq(statistic, abs(degrees), lower.tail = FALSE)
    ),
    check.names = FALSE
  )
  models <- paste0("Fit ", seq_along(refits), ": ", vapply(refits, describe_terms, ""))
  structure(
    table, heading = c("Likelihood ratio tests\n", models), class = c("anova", "data.frame")
  )
}

#' A fit's terms in a few words
#'
#' @param fit A checked fit.
#' @return A string.
#' @noRd
describe_terms <- function(fit) {
  orders <- if (fit$settings$commensurate) 1 else sum(is_estimated(fit))
  toString(c(
    counted(orders, "free order"),
    counted(fit$lags, if (fit$settings$own_lags) "own lag" else "lag"),
    if (fit$shrink == Inf) "no coupling", if (!is.null(fit$B)) counted(ncol(fit$B), "input")
  ))
}

#' Fit again by plain least squares
#'
#' @param fit A checked fit with data.
#' @param ... Changes to its settings.
#' @param start Whole number, the first equation of each trial.
#' @return A FO-GS fit without prior, grid, or shrinkage that it can do without.
#' @noRd
plain_refit <- function(fit, ..., start = fit$settings$first_equation) {
  data <- model_data(fit)
  control <- change_control(
    fit$control,
    shrink = if (needs_shrinkage(fit)) fit$shrink else 0, lags = fit$lags, grid = NULL,
    estimate = "min", prior = FALSE
  )
  control$baseline <- NULL
  fit_trials(data$data, data$inputs, change_control(control, ...), start)
}
