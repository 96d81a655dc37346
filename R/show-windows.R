#' Print, plot and tabulate windowed fits
#'
#' @param x A result of [fogs_windows()].
#' @param row.names Character vector of names for the table's rows, or `NULL`.
#' @param optional Not used.
#' @param features Character vector of the fields to make columns of: any of `"alpha"`, `"sigma"`,
#'   `"diagonal"` for the diagonal of `A`, and `"A"`. The `features` of [fogs_windows()] follow.
#' @param which Character vector of panels: `"orders"` by channel and window, as curves or, above
#'   four channels, as a map; and `"errors"` by recording, or by window for a single recording.
#' @param ... Not used.
#' @return `as.data.frame()`: a row for each window, with the columns of `x$nmse`, `time` and the
#'   features, under syntactic names such as `alpha_Fp1` and `A_to_from`. The others return `x`.
#' @examples
#' windows <- fogs_windows(log(EuStockMarkets), width = 300)
#' as.data.frame(windows, features = c("alpha", "sigma"))
#' @export
as.data.frame.fogs_windows <- function(x, row.names = NULL, optional = FALSE, ...,
                                       features = c("alpha", "A")) {
  x <- check_windows(x)
  features <- check_choices(features, "features", c("alpha", "sigma", "diagonal", "A"))
  channels <- window_labels(x)
  n <- length(channels)
  coupling <- t(matrix(x$A, n^2))
  columns <- lapply(features, function(feature) {
    values <- switch(feature,
      A = coupling,
      diagonal = coupling[, seq(1, n^2, n + 1), drop = FALSE],
      x[[feature]]
    )
    ends <- if (feature == "A") outer(channels, channels, paste, sep = "_") else channels
    colnames(values) <- paste(feature, ends, sep = "_")
    values
  })
  further <- x[["features"]]
  if (length(further) > 0) colnames(further) <- gsub("[[,]", "_", sub("]$", "", colnames(further)))
  data.frame(x$nmse, time = x$time, cbind(do.call(cbind, columns), further), row.names = row.names)
}

#' @rdname as.data.frame.fogs_windows
#' @export
print.fogs_windows <- function(x, ...) {
  x <- check_windows(x)
  scores <- x$nmse
  say(
    method_name(x$arguments), " on ", counted(nrow(scores), "window"), " of ",
    format_count(x$shape[["width"]]), " rows (", format_count(x$shape[["train"]]), " fitted), in ",
    counted(length(unique(scores$recording)), "recording"), " of ",
    counted(ncol(x$alpha), "channel")
  )
  failed <- !is.na(x$reason)
  if (!all(failed)) {
    quartiles <- stats::quantile(x$alpha, 1:3 / 4, na.rm = TRUE)
    say("Quartiles of the orders: ", toString(format_order(quartiles)))
    range <- order_search(control_of(x$arguments), ncol(x$alpha), colnames(x$alpha))$range
    estimated <- range[, 1] < range[, 2] & t(x$sigma) > 0
    bound <- mean(is_near_bound(t(x$alpha), range)[estimated], na.rm = TRUE)
    if (isTRUE(bound > constants$bound_share)) {
      say(
        round(100 * bound),
        "% of the orders lie on a bound of their `range`, which then decides them."
      )
    }
    scores <- as.matrix(scores[c("train", "test", "last_value")])
    table <- rbind(colMeans(scores, na.rm = TRUE), apply(scores, 2, stats::median, na.rm = TRUE))
    table <- table[, !is.na(table[2, ]), drop = FALSE]
    if (ncol(table) > 0) {
      print_rows(replace(table, TRUE, format_value(table)), c("Mean NMSE", "Median NMSE"), 2)
    }
  }
  if (any(failed)) {
    say(counted(sum(failed), "window"), " without a fit; see $reason. First: ", x$reason[failed][1])
  }
  invisible(x)
}

#' @rdname as.data.frame.fogs_windows
#' @export
plot.fogs_windows <- function(x, which = c("orders", "errors"), ...) {
  x <- check_windows(x)
  which <- check_choices(which, "which", c("orders", "errors"))
  draw_panels(window_panels(x, which))
  invisible(x)
}

#' The panels of windowed fits
#'
#' @param x A checked result of `fogs_windows()`.
#' @param which Character vector of checked panels.
#' @return A result of `laid_out()`.
#' @noRd
window_panels <- function(x, which) {
  recording <- factor(x$nmse$recording, unique(x$nmse$recording))
  laid_out(columns = 1, lapply(which, function(panel) {
    if (panel == "orders") window_orders_panel(x, recording) else window_errors_panel(x, recording)
  }))
}

#' The orders by window: curves for a few channels, and a map for many
#'
#' @param x A checked result of `fogs_windows()`.
#' @param recording Factor with a value for each window.
#' @return A panel. Dashed lines part a few recordings.
#' @noRd
window_orders_panel <- function(x, recording) {
  count <- length(recording)
  timed <- nlevels(recording) == 1 && count > 1
  at <- if (timed) x$time else seq_len(count)
  xlab <- if (timed) "Start of the window" else "Window"
  ends <- if (nlevels(recording) <= 40) which(diff(as.integer(recording)) != 0) + 0.5
  alpha <- `colnames<-`(x$alpha, window_labels(x))
  if (ncol(alpha) <= few_channels) {
    curves <- column_curves(at, alpha, type = if (count <= 60) "o" else "l")
    return(curve_panel(curves, "Orders", xlab, "Order", vlines = ends))
  }
  # Beyond what a panel resolves, a cell is the mean of several windows.
  cell <- ceiling(seq_len(count) * min(count, 1000) / count)
  means <- rowsum(alpha, cell, na.rm = TRUE) / rowsum(1 - is.na(alpha), cell)
  half <- if (count > 1) (at[count] - at[1]) / (count - 1) / 2 else 0.5
  map_panel(
    t(means), colnames(alpha), "Order", stats::quantile(means, c(0.01, 0.99), TRUE, FALSE), "level",
    c(at[1] - half, at[count] + half), title = "Orders", xlab = xlab, vlines = ends
  )
}

#' The errors by window, or their means by recording
#'
#' @param x,recording As in `window_orders_panel()`.
#' @return A panel.
#' @noRd
window_errors_panel <- function(x, recording) {
  single <- nlevels(recording) == 1
  scores <- as.matrix(x$nmse[c("train", "test", "last_value")])
  if (!single) scores <- apply(scores, 2, tapply, recording, mean, na.rm = TRUE)
  colnames(scores) <- c("Training rows", "Test rows", "Repeating the last value")
  at <- if (single) x$time else seq_len(nlevels(recording))
  curve_panel(
    column_curves(at, scores, type = if (single) "l" else "p"), "One-step errors",
    if (single) "Start of the window" else "Recording", "Normalised MSE",
    log = "y", columns = if (!single) axis_labels(levels(recording))
  )
}

#' Names to show for the channels of windowed fits
#'
#' @param x A result of `fogs_windows()`.
#' @return A character vector.
#' @noRd
window_labels <- function(x) names_or_numbers(colnames(x$alpha), ncol(x$alpha))
