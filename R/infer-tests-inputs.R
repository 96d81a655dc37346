#' Test whether the inputs' past explains a fit's residuals
#'
#' If it does, the path from the inputs is wrong, however white the residuals are. The residuals are
#' regressed on the inputs at delays from 1 to some way past the fit's, and at its own. A delay of 0
#' is not added, since feedback would show there. The statistic is Pillai's trace times the
#' residual degrees of freedom; the test's degrees of freedom are reduced by the number of the fit's
#' own input coefficients.
#'
#' @param fit A result of `with_cache()` with data and inputs.
#' @return An object of class `htest`, or `NULL` if there are too few rows.
#' @noRd
input_test <- function(fit) {
  tested <- tested_errors(fit)
  own <- input_terms_of(fit)
  m <- ncol(fit$B)
  room <- min(tested$count %/% constants$rows_per_whiteness_lag, constants$tested_inputs)
  last <- min(max(own$delay) + constants$whiteness_lags, room %/% m)
  terms <- unique(rbind(
    as.data.frame(own[c("input", "delay")]), expand.grid(input = seq_len(m), delay = seq_len(last))
  ))
  columns <- do.call(rbind, lapply(fit$inputs, delayed_inputs, terms, start_inputs(fit)))
  errors <- do.call(rbind, tested$errors)[, tested$varying, drop = FALSE]
  known <- !is.na(rowSums(errors) + rowSums(columns)) & sequence(fit$rows) > last
  if (ncol(errors) == 0 || sum(known) <= 2 * ncol(columns) + ncol(errors)) {
    return(NULL)
  }
  centred <- function(values) qr(scale(values[known, , drop = FALSE], scale = FALSE))
  inputs <- centred(columns)
  noise <- centred(errors)
  degrees <- noise$rank * (inputs$rank - length(own$delay))
  if (degrees < 1) {
    return(NULL)
  }
  explained <- qr.fitted(inputs, qr.Q(noise)[, seq_len(noise$rank), drop = FALSE])
  statistic <- (sum(known) - 1 - length(own$delay)) * sum(explained^2)
  structure(list(
    statistic = c("X-squared" = statistic), parameter = c(df = degrees),
    p.value = stats::pchisq(statistic, degrees, lower.tail = FALSE),
    method = paste("Test of the residuals against the inputs up to delay", max(terms$delay)),
    alternative = "the inputs explain the residuals", data.name = "fit"
  ), class = "htest")
}
