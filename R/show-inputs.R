# What print() and summary() show of a model's inputs.

#' A row for each input and channel
#'
#' @param model A checked model or fit with inputs.
#' @param level Number between 0 and 1, or `NULL` for no intervals. They rest on draws with a seed
#'   of their own, so they repeat, and leave the user's random numbers alone.
#' @return A data frame of `from`, `to`, the lists `delays` and `B`, the steady `gain`, and for a
#'   fit the `lower` and `upper` ends of its interval. The gain is `NA` if a step runs away.
#' @noRd
input_table <- function(model, level) {
  gain <- steady_gain(model)
  terms <- input_terms_of(model)
  table <- data.frame(from = colnames(gain)[col(gain)], to = rownames(gain)[row(gain)])
  table$delays <- lapply(col(gain), function(k) terms$delay[terms$input == k])
  table$B <- Map(function(i, k) terms$gain[i, terms$input == k], row(gain), col(gain))
  settles <- steady_side(model) > 0
  table$gain <- if (settles) c(gain) else NA_real_
  if (inherits(model, "folti_fit") && !is.null(level) && settles) {
    generator <- c("Mersenne-Twister", "Inversion", "Rejection")
    systems <- with_seed(1, draw_models(model, constants$gain_draws), generator)
    table[c("lower", "upper")] <- gain_interval(model, systems, level)
  }
  table
}

#' Print the table of inputs
#'
#' @param table A result of `input_table()`.
#' @param level Its argument.
#' @param most Whole number of rows to show.
#' @noRd
print_inputs <- function(table, level, most) {
  some <- function(values) {
    paste(c(utils::head(values, 3), if (length(values) > 3) "..."), collapse = " ")
  }
  run <- function(delays) {
    whole <- length(delays) > 1 && all(diff(delays) == 1)
    if (whole) paste(range(delays), collapse = ":") else some(delays)
  }
  shown <- cbind(
    delays = vapply(table$delays, run, ""),
    B = vapply(table$B, function(values) some(format_value(values)), ""),
    "steady gain" = ifelse(is.na(table$gain), "does not settle", format_value(table$gain))
  )
  if (!is.null(table$lower)) {
    shown <- cbind(shown, paste(format_value(table$lower), "to", format_value(table$upper)))
    colnames(shown)[4] <- paste0(100 * level, "% interval")
  }
  print_rows(shown, arrow_labels(table$from, table$to, 10), most)
  cat("\n")
}

#' A sentence on how a model's delays arose
#'
#' @param model A checked model or fit.
#' @return A string, or `NULL`.
#' @noRd
input_note <- function(model) {
  if (chose_delays(model)) {
    paste0(
      "The inputs' delays", if (chose_plant_lags(model)) " and the lags", " were chosen by BIC."
    )
  } else if (!is.null(model$B) && identical(model$control$input_lag, "auto")) {
    "The inputs' delay was not chosen from the data; see `input_lag`."
  }
}

#' Did a fit choose its inputs' delays?
#'
#' @param model A checked model or fit.
#' @return A flag.
#' @noRd
chose_delays <- function(model) {
  !is.null(model$B) && identical(model$control$input_lag, "auto") && is.null(model[["stream"]]) &&
    length(model$alpha) <= limits$plant_channels
}

#' Did a fit choose its lags along with its inputs' delays?
#'
#' @param model A checked model or fit.
#' @return A flag.
#' @noRd
chose_plant_lags <- function(model) {
  chose_delays(model) && chooses_structure(model$arguments, model$control)
}
