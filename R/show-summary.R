#' Summarise a fit
#'
#' Gives the orders with their intervals, the couplings that pass [fogs_test_coupling()] at a
#' false-discovery rate of `1 - level`, [folti_stability()], [fogs_test_whiteness()] and the
#' likelihood.
#'
#' The orders that the data allows may lie in several pieces, since orders 0 and 1 describe the same
#' autoregression. The interval holds them all, and the column `except` has the widest gap between
#' two pieces, if that is at least 0.1 wide. An order is marked `weak` if it has several pieces, or
#' an interval wider than 0.3.
#'
#' With inputs it adds their delays, coefficients and steady gains, and tests whether the inputs, up
#' to 10 rows further back, explain the residuals. That finds a wrong delay which white residuals
#' hide.
#'
#' @param object A fit.
#' @param level,robust As in [confint.folti_fit()].
#' @param x A summary.
#' @param ... Must be empty.
#' @return A list of class `summary.folti_fit`: the data frames `orders`, `sets` (their pieces) and
#'   `coupling`, and `stability`, `whiteness` and `logLik`. Above 128 channels it leaves out
#'   stability and the gains' intervals, and it leaves out whiteness for a stream's fit. A fit with
#'   inputs has the data frame `inputs`, and the `htest` `input_test`.
#' @examples
#' summary(fogs_fit(log(EuStockMarkets)))
#' @export
summary.folti_fit <- function(object, level = 0.95, robust = NULL, ...) {
  check_dots_empty(...)
  fit <- with_cache(check_fit(object, "object"))
  level <- check_level(level)
  evidence <- evidence_of(fit, robust)
  found <- uncertainty(evidence, level, orders_only = TRUE)
  wide <- lengths(found$pieces) > 2 | found$hull[, 2] - found$hull[, 1] > constants$weak_width
  narrow <- length(fit$alpha) <= limits$summarised
  structure(list(
    heading = fit_heading(fit),
    notes = c(
      structure_notes(fit), choice_notes(fit), evidence$notes,
      if (is_edited(fit)) "The model was edited; intervals and couplings describe the data."
    ),
    orders = data.frame(
      channel = channel_labels(fit), estimate = unname(fit$alpha), lower = found$hull[, 1],
      upper = found$hull[, 2], sigma = unname(fit$sigma), estimated = is_estimated(fit),
      weak = wide & is_estimated(fit), on_bound = is_on_bound(fit),
      sensor_sd = unname(fit$sensor_sd), row.names = NULL
    ),
    sets = sets_table(found, channel_labels(fit)),
    coupling = coupling_tests(fit, evidence, "BH"),
    stability = if (narrow) {
      tryCatch(folti_stability(fit), fogs_error_winding = function(error) NULL)
    },
    whiteness = if (!is.null(fit_data(fit))) whiteness_test(fit, NULL, "fit"),
    inputs = if (!is.null(fit$B)) input_table(fit, if (narrow) level),
    input_test = if (!is.null(fit$inputs)) input_test(fit),
    logLik = tryCatch(stats::logLik(fit), fogs_error_edited = function(error) NULL),
    level = level, shrunk = evidence$shrunk,
    advice = c(whiteness = whiteness_advice(fit), inputs = input_advice(fit))
  ), class = "summary.folti_fit")
}

#' @rdname summary.folti_fit
#' @export
print.summary.folti_fit <- function(x, ...) {
  say(x$heading)
  for (note in x$notes) say(note)
  orders <- x$orders
  flags <- cbind(orders$weak, orders$on_bound, !orders$estimated)
  words <- c("weak", "bound", "fixed")
  table <- cbind(
    order_table(orders$estimate, x$sets, x$level), sigma = format_value(orders$sigma),
    sensor = if (any(orders$sensor_sd > 0)) format_value(orders$sensor_sd),
    format(apply(flags, 1, function(flag) toString(words[flag])))
  )
  cat("\n")
  print_rows(table, orders$channel, 20)
  meanings <- c("weakly identified", "on a bound of its `range`", "not estimated")
  key <- c(
    if ("except" %in% colnames(table)) except_meaning,
    paste0(words, ": ", meanings)[colSums(flags) > 0]
  )
  for (line in key) say("(", line, ")")
  cat("\n")
  if (!is.null(x$inputs)) print_inputs(x$inputs, x$level, 20)
  print_couplings(x)
  if (is.null(x$stability)) say("For stability, see folti_stability().") else print(x$stability)
  if (!is.null(x$whiteness)) {
    white <- x$whiteness$p.value >= 1 - x$level
    say(
      if (white) "Residuals pass as white" else "Residuals are not white", " (p ",
      format_p(x$whiteness$p.value), ")",
      if (white) "." else x$advice[["whiteness"]]
    )
  }
  if (!is.null(x$input_test)) {
    clear <- x$input_test$p.value >= 1 - x$level
    say(
      if (clear) "The inputs explain no more" else "The inputs explain part",
      " of the residuals (p ", format_p(x$input_test$p.value), ")",
      if (clear) "." else x$advice[["inputs"]]
    )
  }
  if (!is.null(x$logLik)) {
    criteria <- sprintf("%.1f", c(x$logLik, stats::AIC(x$logLik), stats::BIC(x$logLik)))
    say(toString(paste(c("Log-likelihood", "AIC", "BIC"), criteria)), ".")
  }
  invisible(x)
}

#' What to do about residuals that are not white, that this fit has not done already
#'
#' @param fit A checked fit.
#' @return A string, the end of a sentence and perhaps one more.
#' @noRd
whiteness_advice <- function(fit) {
  look <- "plot(fit, \"spectrum\") shows where the model misses."
  if (has_band(fit)) {
    return(paste(", but that tests all frequencies, and the orders rest on the band alone.", look))
  }
  control <- fit$control
  chosen <- identical(control$lags, "auto") || chose_plant_lags(fit)
  remedy <- if (fit$arguments$method != "gs") {
    "Try fogs_fit() with `lags = \"auto\"`."
  } else if (!chosen) {
    "Try `lags = \"auto\"`."
  } else if (fit$lags >= (control$max_lags %||% constants$auto_lags)) {
    "BIC took all the lags that it was offered: try a higher `max_lags`."
  } else if (control$lag_type == "own" && length(fit$alpha) > 1) {
    "Try `lag_type = \"all\"`."
  } else {
    paste("BIC has chosen the lags already;", look)
  }
  paste(", so intervals and tests may be too sure.", remedy)
}

#' What to do if the inputs explain part of the residuals
#'
#' @param fit A checked fit.
#' @return A string, as in `whiteness_advice()`.
#' @noRd
input_advice <- function(fit) {
  remedy <- if (chose_delays(fit)) {
    "BIC has chosen the delays already, so the plant may be nonlinear or may change over time."
  } else if (length(fit$alpha) <= limits$plant_channels && fit$arguments$method == "gs") {
    "Try `input_lag = \"auto\"`."
  } else {
    "Try another `input_lag`."
  }
  paste(".", remedy, "Judge the model by fogs_validate().")
}

#' Print the couplings that pass their test
#'
#' @param x A summary.
#' @noRd
print_couplings <- function(x) {
  tested <- sum(!is.na(x$coupling$p.value))
  if (tested == 0) {
    return()
  }
  passed <- x$coupling[which(x$coupling$p.adjusted < 1 - x$level), ]
  say(
    "Couplings at a false-discovery rate of ", 100 * (1 - x$level), "%: ", nrow(passed), " of ",
    format_count(tested), if (x$shrunk) " (shrunk, since the rows are too few for least squares)"
  )
  if (nrow(passed) > 0) {
    table <- cbind(
      estimate = format_value(passed$estimate), F = format_value(passed$statistic),
      "adjusted p" = format.pval(passed$p.adjusted, 2)
    )
    print_rows(table, arrow_labels(passed$from, passed$to), 6)
  }
  cat("\n")
}

#' A p-value with its sign
#'
#' @param p Number.
#' @return A string.
#' @noRd
format_p <- function(p) if (p < 1e-4) "< 0.0001" else paste("=", format_value(p, 2))
