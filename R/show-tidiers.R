#' Tidy tables of a fit
#'
#' Methods for the generics that the broom package uses.
#'
#' @param x A fit.
#' @param conf.int Flag: add the intervals of [confint.folti_fit()]?
#' @param conf.level,robust Its `level` and `robust`.
#' @param newdata,newxreg As in [fitted.folti()].
#' @param ... Not used.
#' @return Data frames.
#'
#'   * `tidy()` has a row for each element of [coef.folti()]: its `term`, the channel it goes `to`,
#'     what it comes `from`, its `estimate`, and the `std.error` of `vcov()`. Under the sparse
#'     prior, the elements of `A` between channels have their `probability` of being real.
#'   * `glance()` has one row about the whole fit.
#'   * `augment()` has a row for each `trial`, `channel` and `time`, with the `value`, `.fitted` and
#'     `.resid`.
#' @examples
#' fit <- fogs_fit(cbind(mdeaths, fdeaths))
#' tidy(fit, conf.int = TRUE)
#' glance(fit)
#' head(augment(fit))
#' @export
tidy.folti_fit <- function(x, conf.int = FALSE, conf.level = 0.95, robust = NULL, ...) {
  fit <- check_fit(x, "x")
  evidence <- evidence_of(fit, robust)
  found <- uncertainty(evidence, constants$usual_level)
  labels <- channel_labels(fit)
  given_order <- c(numeric(length(labels)), t(found$variances))
  inputs <- if (!is.null(fit$B)) input_labels(fit)[input_terms_of(fit)$input]
  senders <- c(NA, rep(labels, fit$lags), inputs)
  table <- data.frame(
    term = coefficient_names(fit), to = labels, from = rep(senders, each = length(labels)),
    estimate = unname(stats::coef(fit)), std.error = sqrt(order_loadings(found)^2 + given_order)
  )
  chance <- evidence$estimate[["probability"]]
  if (!is.null(chance)) table$probability <- c(rep(NA, nrow(chance)), chance)[seq_len(nrow(table))]
  if (check_flag(conf.int, "conf.int")) {
    ends <- interval_ends(uncertainty(evidence, check_level(conf.level)))
    table[c("conf.low", "conf.high")] <- ends
  }
  table
}

#' @rdname tidy.folti_fit
#' @export
glance.folti_fit <- function(x, ...) {
  fit <- check_fit(x, "x")
  likelihood <- stats::logLik(fit)
  data.frame(
    method = fit$arguments$method, channels = length(fit$alpha), lags = fit$lags,
    shrink = fit$shrink, df = attr(likelihood, "df"), logLik = as.vector(likelihood),
    AIC = stats::AIC(likelihood), BIC = stats::BIC(likelihood), nobs = attr(likelihood, "nobs")
  )
}

#' @rdname tidy.folti_fit
#' @export
augment.folti_fit <- function(x, newdata = NULL, newxreg = NULL, ...) {
  fit <- check_fit(x, "x")
  data <- model_data(fit, newdata, newxreg)
  labels <- channel_labels(fit)
  tables <- Map(function(series, fitted, trial) {
    value <- as.vector(series$values)
    list2DF(list(
      trial = rep(trial, length(value)),
      channel = structure(
        rep(seq_along(labels), each = nrow(fitted)), levels = labels, class = "factor"
      ),
      time = rep(series_time(series, seq_len(nrow(fitted))), length(labels)),
      value = value, .fitted = as.vector(fitted), .resid = value - as.vector(fitted)
    ))
  }, data$data, one_step(fit, TRUE, data), seq_along(data$data))
  if (length(tables) == 1) tables[[1]] else do.call(rbind, tables)
}

#' @importFrom generics tidy
#' @export
generics::tidy

#' @importFrom generics glance
#' @export
generics::glance

#' @importFrom generics augment
#' @export
generics::augment
