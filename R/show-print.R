#' Print a model or fit
#'
#' Prints on one screen, at any number of channels. Each channel has a row, with its `order`, the
#' standard deviations of its noise (`sigma`) and of any sensor noise (`sensor`), its `mean` and
#' `drift`, and its row of `A`. With inputs, a second table has their delays, their coefficients in
#' `B` and `B_lags`, and the steady gains of [folti_bode()].
#'
#' For a fit, the lines below say what was found in the data; [fogs_rules] explains each. They also
#' name the orders that need care: those on a bound of their `range`, and those with a rival, which
#' is another local minimum that the data does not rule out at 95%.
#'
#' @param x A model or fit.
#' @param ... Not used.
#' @return `x`, invisibly.
#' @examples
#' print(fogs_fit(cbind(mdeaths, fdeaths)))
#' @export
print.folti <- function(x, ...) {
  model <- check_object(x, "x")
  n <- length(model$alpha)
  fit <- inherits(model, "folti_fit")
  say(if (fit) fit_heading(model) else paste("A fractional-order system of", counted(n, "channel")))
  cat("\n")
  table <- cbind(order = format_order(model$alpha), sigma = format_value(model$sigma))
  if (any(model$sensor_sd > 0)) table <- cbind(table, sensor = format_value(model$sensor_sd))
  if (any(model$mean != 0)) table <- cbind(table, mean = format_value(model$mean, 4))
  if (any(model$drift != 0)) table <- cbind(table, drift = format_value(model$drift))
  coupling <- matrix(format_value(if (n <= 4) model$A else diag(model$A)), n)
  colnames(coupling) <- if (n <= 4) paste0("A[,", seq_len(n), "]") else "A[i,i]"
  table <- cbind(table, coupling)
  print_rows(table, channel_labels(model), 8)
  cat("\n")
  if (!is.null(model$B)) {
    level <- if (n <= limits$plant_channels) constants$usual_level
    print_inputs(input_table(model, level), level, 6)
  }
  notes <- c(structure_notes(model), if (fit) c(choice_notes(model), order_notes(model)))
  for (note in notes) say(note)
  invisible(x)
}

#' The first line about a fit
#'
#' @param fit A checked fit.
#' @return A string.
#' @noRd
fit_heading <- function(fit) {
  paste0(
    method_name(fit$arguments), " fit of ", counted(length(fit$alpha), "channel"), " to ",
    counted(sum(fit$rows), "row"),
    if (length(fit$rows) > 1) paste(" in", length(fit$rows), "trials"),
    if (!is.null(fit[["stream"]])) " of a stream"
  )
}
