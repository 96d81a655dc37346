# The sentences that print() and summary() put under a model's table.

#' Sentences on what the table of a model leaves out
#'
#' @param model A checked model or fit.
#' @return A character vector.
#' @noRd
structure_notes <- function(model) {
  n <- length(model$alpha)
  lags <- lag_count(model)
  own <- identical(model$control$lag_type, "own")
  chosen <- identical(model$control$lags, "auto")
  c(
    if (n > 8) {
      paste0(
        "All orders: ", paste(format_order(range(model$alpha)), collapse = " to "), ", median ",
        format_order(stats::median(model$alpha)), "."
      )
    },
    if (lags > 1 || chosen) {
      paste0(
        "Lags: ", lags, if (own) " of each channel's own past",
        if (chosen) ", chosen by BIC", if (lags > 1) "; see $A_lags", "."
      )
    },
    input_note(model),
    term_notes(model)
  )
}

#' Sentences on what a fit chose, and found in its data
#'
#' @param fit A checked fit.
#' @return A character vector.
#' @noRd
choice_notes <- function(fit) {
  channels <- fit$channels
  automatic <- identical(fit$control$shrink, "auto")
  amount <- if (fit$shrink == Inf) {
    "full, so A is diagonal"
  } else {
    paste("as if", format(fit$shrink), "more rows showed none")
  }
  missing <- sum(channels$missing)
  c(
    if (is_sparse(fit)) {
      paste0(
        "Couplings that are probably real: ", sum(fit$probability >= 0.5, na.rm = TRUE), " of ",
        format_count(length(fit$A) - nrow(fit$A)), "; see $probability."
      )
    } else if (length(fit$alpha) > 1 && (automatic || fit$shrink > 0)) {
      paste0(
        "Shrinkage of the coupling", if (automatic) ", chosen from the data", ": ",
        if (fit$shrink == 0) "none" else amount, "."
      )
    },
    refinement_notes(fit),
    if (fit$control$forget < 1) paste0("Forgetting factor: ", fit$control$forget, "."),
    if (has_offsets(fit)) "Each trial has a mean of its own; see $offsets.",
    channel_note(fit, channels$start_up, "The level before the first row was estimated"),
    channel_note(fit, channels$first_dropped, "The first step was left out, as a transient"),
    if (missing > 0) {
      share <- signif(100 * missing / sum(fit$rows) / length(fit$alpha), 2)
      paste0("Missing: ", counted(missing, "value"), " (", share, "%).")
    },
    data_notes(fit),
    channel_note(fit, channels$constant, "Constant, so the order means nothing"),
    channel_note(fit, channels$dependent, "Linearly dependent, so their couplings are not unique")
  )
}

#' Sentences on how a fit read its table
#'
#' @param fit A checked fit.
#' @return A character vector.
#' @noRd
data_notes <- function(fit) {
  frame <- fit_data(fit)[[1]]$frame
  labels <- frame$attributes[["names"]] %||% frame$attributes$dimnames[[2]]
  noiseless <- !fit$channels$constant &
    fit$sigma < constants$noiseless_share * pmax(abs(fit$mean), abs(fit$drift))
  carried <- labels[as.integer(names(frame$carried))]
  label <- grepl(column_names[["label"]], plain_names(carried)) & !carried %in% frame$timing$time
  c(
    if (!all(label)) paste0("The time, or an empty column: ", enumerate(carried[!label], 4), "."),
    if (any(label)) paste0("Set aside as a label: ", enumerate(carried[label], 4), "."),
    if (is.unsorted(frame$rows, na.rm = TRUE)) "The rows were put in time order.",
    channel_note(fit, noiseless, "Without noise, like a clock or a label")
  )
}

#' Sentences on orders that need care
#'
#' @param fit A checked fit.
#' @return A character vector.
#' @noRd
order_notes <- function(fit) {
  cutoff <- stats::qchisq(constants$usual_level, 1)
  rivals <- which(fit$channels$rival_deviance < cutoff & !fit$channels$constant)
  shown <- utils::head(rivals, 3)
  c(
    if (fit$control$commensurate) "The estimated orders share one value.",
    if (fit$control$estimate == "mean") {
      "Orders and coefficients are means under the profile likelihood."
    },
    channel_note(fit, !is_estimated(fit) & !fit$channels$constant, "Order given"),
    channel_note(fit, is_on_bound(fit), "Order on a bound of its range"),
    if (length(rivals) > 0) {
      labels <- vapply(channel_labels(fit)[shown], enumerate, "")
      paste0(
        "A rival order fits about as well: ",
        toString(paste(format_order(fit$channels$rival[shown]), "for", labels)),
        more_than(length(rivals), 3), "."
      )
    }
  )
}

#' A sentence that names some channels
#'
#' @param model A model.
#' @param flags Logical vector with a value for each channel.
#' @param text String.
#' @return A string, or `NULL` if no flag is set.
#' @noRd
channel_note <- function(model, flags, text) {
  if (any(flags)) {
    every <- all(flags) && length(flags) > 1
    paste0(
      text, ": ", if (every) "all channels" else enumerate(channel_labels(model)[flags], 4), "."
    )
  }
}
