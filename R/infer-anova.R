# Likelihood ratio tests, which share the help page of logLik().

#' @rdname logLik.folti_fit
#' @importFrom stats anova
#' @export
anova.folti_fit <- function(object, ..., test = c("Chisq", "LRT")) {
  check_choice(test, "test", c("Chisq", "LRT"))
  fits <- lapply(list(object, ...), check_fit, "object")
  values <- function(fit) lapply(model_data(fit)$data, function(series) as.vector(series$values))
  first <- values(fits[[1]])
  if (!all(vapply(fits[-1], function(fit) identical(values(fit), first), NA))) {
    abort("data", "anova() compares fits of the same data. Make the others with update().")
  }
  refits <- refit_nested(fits)
  if (length(unique(lapply(refits, function(fit) fit$channels$equations))) > 1) {
    abort(
      "data", "These fits cannot use the same equations: their inputs have missing values, or ",
      "`forget` differs. Fill in the inputs, or test them with confint(fit, \"B\")."
    )
  }
  if (length(fits) == 1) {
    refits <- c(list(refit_unpenalised(refits[[1]], list(shrink = Inf))), refits)
  }
  likelihoods <- lapply(refits, function(fit) log_likelihood(fit, fit$channels$equations))
  parameters <- vapply(likelihoods, attr, 0, "df")
  # Each fit chooses its own start-up terms, so they are not counted in the degrees of freedom.
  terms <- vapply(refits, function(fit) sum(fit$channels$start_up, fit$channels$first_dropped), 0)
  degrees <- c(NA, round(diff(parameters - terms), 1))
  n <- length(fits[[1]]$alpha)
  count <- mean(refits[[1]]$channels$equations)
  # Bartlett's correction: for q restrictions and k parameters in each of n channels, the number of
  # equations N in the statistic becomes N - k - (n + 1 - q) / 2.
  residual <- count - max(parameters - n * (n + 1) / 2) / n - (n + 1 - abs(degrees) / n) / 2
  statistic <- c(NA, 2 * diff(unlist(likelihoods))) * sign(degrees) * pmax(residual, 1) / count
  if (fits[[1]]$control$refine) {
    statistic <- statistic / c(1, mapply(mean_inflation, refits[-length(refits)], refits[-1]))
  }
  score <- if (length(fits) == 1) coupling_score(fits[[1]])
  if (!is.null(score)) {
    statistic[2] <- score[["statistic"]]
    degrees[2] <- score[["degrees"]]
  }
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
  orders <- if (fit$control$commensurate) 1 else sum(is_estimated(fit))
  toString(c(
    counted(orders, "free order"),
    counted(fit$lags, if (fit$control$lag_type == "own") "own lag" else "lag"),
    if (fit$shrink == Inf) "no coupling", if (!is.null(fit$B)) counted(ncol(fit$B), "input"),
    if (any(fit$sensor_sd > 0)) "sensor noise", if (any(c(fit$ar, fit$ma) != 0)) "ARMA noise",
    if (has_levels(fit)) "trend, shift or cycles", if (!all(fit$control$mask)) "a mask"
  ))
}
