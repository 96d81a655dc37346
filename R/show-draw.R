#' Colours that stay apart for colour-blind readers
#'
#' @param count Whole number.
#' @return A character vector.
#' @noRd
line_colours <- function(count) {
  base <- c("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
  rep_len(base, count)
}

#' Draw in a grid of panels, and put the device's settings back
#'
#' @param count Whole number of panels. One panel leaves the user's layout alone.
#' @param drawing An expression.
#' @param columns Whole number.
#' @noRd
with_panels <- function(count, drawing, columns = ceiling(sqrt(count))) {
  settings <- list(mar = c(3.2, 3.4, 2, 1), mgp = c(2, 0.6, 0), tcl = -0.3, cex.main = 1)
  if (count > 1) settings$mfrow <- c(ceiling(count / columns), columns)
  before <- graphics::par(c(names(settings), "cex"))
  on.exit(graphics::par(before))
  graphics::par(settings)
  force(drawing)
}

#' The channels that a plot shows
#'
#' @param channels The user's value, or `NULL` for the first few.
#' @param labels Character vector of all the channels' names.
#' @param most Whole number, how many those are.
#' @return An integer vector.
#' @noRd
shown_channels <- function(channels, labels, most = 4) {
  shown <- check_channels(channels %||% seq_len(min(most, length(labels))), labels)
  if (length(shown) > 2 * most) {
    abort("argument", "This plot has room for ", 2 * most, " `channels`. Choose fewer.")
  }
  shown
}

#' The rows that draw a long curve with all its peaks
#'
#' @param y Numeric vector.
#' @param bins Whole number of stretches, each of which keeps its least and greatest value.
#' @return An increasing vector of positions.
#' @noRd
thinned <- function(y, bins = 1500) {
  if (length(y) <= 4 * bins) {
    return(seq_along(y))
  }
  ends <- round(seq(0, length(y), length.out = bins + 1))
  unlist(lapply(seq_len(bins), function(bin) {
    part <- y[(ends[bin] + 1):ends[bin + 1]]
    extremes <- c(which.min(part), which.max(part))
    ends[bin] + if (length(extremes) > 0) range(extremes) else 1
  }))
}

#' Open a panel for some values
#'
#' @param x Vector for the horizontal axis, perhaps of dates.
#' @param y Numeric vector or matrix of all that must fit.
#' @param log String, as in `plot()`.
#' @param headroom Number, the share of the height to add for a legend.
#' @param ... Passed to `plot()`.
#' @noRd
open_panel <- function(x, y, log = "", headroom = 0, ...) {
  logged <- grepl("y", log)
  y <- y[is.finite(y) & (!logged | y > 0)]
  ends <- if (length(y) > 0) range(if (logged) base::log(y) else y) else c(0, 1)
  ends[2] <- ends[2] + headroom * diff(ends)
  plot(range(x), if (logged) exp(ends) else ends, type = "n", log = log, ...)
}

#' Shade between two curves
#'
#' @param x Vector for the horizontal axis.
#' @param lower,upper Numeric vectors.
#' @param colour String.
#' @noRd
shade <- function(x, lower, upper, colour) {
  rows <- sort(union(thinned(lower), thinned(upper)))
  rows <- rows[is.finite(lower[rows] + upper[rows])]
  graphics::polygon(
    x[c(rows, rev(rows))], c(lower[rows], upper[rev(rows)]),
    col = grDevices::adjustcolor(colour, 0.2), border = NA
  )
}

#' Plot curves, with bands and a legend
#'
#' @param x Vector for the horizontal axis.
#' @param curves Numeric matrix with a column for each curve. Column names make a legend.
#' @param lower,upper Matrices like it, or `NULL`.
#' @param type String, as in `plot()`.
#' @param ticks Character vector of labels for `x`, or `NULL`.
#' @param colours Character vector.
#' @param ... Passed to `open_panel()`.
#' @noRd
plot_curves <- function(x, curves, lower = NULL, upper = NULL, type = "l", ticks = NULL,
                        colours = line_colours(ncol(curves)), ...) {
  kept <- lapply(seq_len(ncol(curves)), function(k) thinned(curves[, k]))
  rows <- unique(unlist(kept))
  drawn <- which(colSums(is.finite(curves[rows, , drop = FALSE])) > 0)
  legend <- if (length(drawn) %in% 2:8) colnames(curves)[drawn]
  open_panel(
    x, c(curves[rows, ], lower, upper), ...,
    headroom = 0.15 * ceiling(length(legend) / 3), xaxt = if (is.null(ticks)) "s" else "n"
  )
  if (!is.null(ticks)) graphics::axis(1, x, short_labels(ticks))
  if (length(x) == 1) type <- "p"
  for (k in drawn) {
    if (!is.null(lower)) shade(x, lower[, k], upper[, k], colours[k])
    graphics::lines(x[kept[[k]]], curves[kept[[k]], k], type = type, col = colours[k], pch = 20)
  }
  if (!is.null(legend)) draw_legend(legend, colours[drawn])
}

#' Draw a legend along the top of a panel
#'
#' @param labels,colours Character vectors.
#' @noRd
draw_legend <- function(labels, colours) {
  graphics::legend(
    "top",
    legend = short_labels(labels, 14), col = colours, lwd = 2, bty = "n", cex = 0.8,
    ncol = min(3, length(labels)), seg.len = 1
  )
}

#' Label an axis with at most 20 names
#'
#' @param side Whole number, as in `axis()`.
#' @param at Numeric vector.
#' @param labels Character vector.
#' @noRd
name_axis <- function(side, at, labels) {
  every <- seq(1, length(at), by = ceiling(length(at) / 20))
  graphics::axis(side, at[every], short_labels(labels[every], 10), las = 2, cex.axis = 0.7)
}

#' A heat map with its colour key
#'
#' @param values Numeric matrix, drawn as it prints.
#' @param rows,columns Character vectors of labels; `NULL` columns are numbered.
#' @param main,xlab,ylab Strings.
#' @param limits Two numbers, the ends of the scale. Opposite ends get a diverging palette.
#' @noRd
heat_map <- function(values, rows, columns, main, limits, xlab = "", ylab = "") {
  before <- graphics::par(mar = c(if (is.null(columns)) 3.2 else 4.6, 4.6, 2, 4.5))
  on.exit(graphics::par(before))
  if (diff(limits) == 0) limits <- limits + c(-1, 1)
  colours <- grDevices::hcl.colors(63, if (sum(limits) == 0) "Blue-Red 3" else "Viridis")
  kept <- unique(round(seq(1, ncol(values), length.out = 2000)))
  graphics::image(
    seq(0.5, ncol(values) + 0.5, length.out = length(kept) + 1), 0:nrow(values) + 0.5,
    t(values[rev(seq_len(nrow(values))), kept, drop = FALSE]), limits,
    col = colours, axes = FALSE, xlab = "", ylab = "", main = main,
    useRaster = identical(grDevices::dev.capabilities("rasterImage")$rasterImage, "yes")
  )
  graphics::box()
  name_axis(2, rev(seq_along(rows)), rows)
  if (is.null(columns)) graphics::axis(1) else name_axis(1, seq_along(columns), columns)
  graphics::title(xlab = xlab, line = if (is.null(columns)) 2 else 3.5)
  graphics::title(ylab = ylab, line = 3.5)
  left <- graphics::par("usr")[2] + c(0.5, 1.2) * graphics::strwidth("M")
  heights <- seq(0.5, nrow(values) + 0.5, length.out = 64)
  graphics::rect(left[1], heights[-64], left[2], heights[-1], col = colours, border = NA, xpd = NA)
  key <- format_value(seq(limits[1], limits[2], length.out = 3), 2)
  graphics::text(left[2], heights[c(2, 32, 63)], key, pos = 4, offset = 0.2, cex = 0.7, xpd = NA)
}
