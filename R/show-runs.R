# Panels of a free run, and of the inputs that drive it.

#' A free run over the data
#'
#' @param record A result of `run_to_draw()`. Dashed lines enclose the rows that count.
#' @param channels Integer vector; each gets a panel.
#' @param notes Character vector that ends the titles of all channels.
#' @return A list of panels.
#' @noRd
run_panels <- function(record, channels, notes = "") {
  titles <- paste0(channel_titles(colnames(record$observed), "Output"), notes)
  scored <- if (!is.null(record$scored)) record$time[range(record$scored, na.rm = TRUE)]
  lapply(channels, function(i) {
    curves <- data_and_model(record$time, record$observed[, i], record$run[, i], "Free run")
    curve_panel(curves, titles[i], record$time_label, vlines = scored)
  })
}

#' The first four inputs
#'
#' @param record A result of `run_to_draw()`.
#' @return A panel.
#' @noRd
inputs_panel <- function(record) {
  inputs <- record$inputs[, seq_len(min(ncol(record$inputs), 4)), drop = FALSE]
  several <- ncol(inputs) > 1
  curve_panel(
    column_curves(record$time, if (several) scale(inputs) else inputs),
    if (several) "Inputs" else paste("Input", short_labels(colnames(inputs), 24)),
    record$time_label, if (several) "Standardised" else ""
  )
}

#' What a plot of a fit with inputs shows of its last trial
#'
#' @param fit A checked fit with data.
#' @return As `run_to_draw()`. It has no run if that overflows, or if the rows are too few for one.
#' @noRd
last_run <- function(fit) {
  data <- model_data(fit)
  run_to_draw(fit, data, unless_refused(free_run(length(data$data), fit, data)))
}

#' What a plot shows of the last trial's free run
#'
#' @param model,data As in `free_run()`.
#' @param run Its result, or `NULL`.
#' @param scored Numeric vector of the rows that count, or `NULL` for all.
#' @return A list of `time`, `time_label`, `scored`, and the matrices `observed`, `run` and
#'   `inputs`.
#' @noRd
run_to_draw <- function(model, data, run, scored = NULL) {
  series <- data$data[[length(data$data)]]
  observed <- matrix(series$values, ncol = length(model$alpha))
  colnames(observed) <- channel_labels(model)
  inputs <- data$inputs[[length(data$data)]]
  if (!is.null(inputs)) colnames(inputs) <- input_labels(model)
  list(
    time = series_time(series, seq_len(nrow(observed))), observed = observed, run = run,
    inputs = inputs, scored = scored, time_label = time_label(series)
  )
}
