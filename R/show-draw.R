# Panels in base graphics. Margins are in lines of text, and follow from what they must hold.

#' Draw panels, and put the device's settings back
#'
#' @param panels List of panels, perhaps from `laid_out()`. One panel leaves the user's layout
#'   alone.
#' @noRd
draw_panels <- function(panels) {
  rows <- attr(panels, "rows") %||% attr(laid_out(panels), "rows")
  several <- length(panels) > 1
  before <- graphics::par(c(if (several) "mfrow", "cex", "mar", "mgp", "tcl", "las", "pty", "lend"))
  on.exit(graphics::par(before))
  if (several) {
    cells <- rep(seq_along(panels), rep(prod(unique(rows)) / rows, rows))
    graphics::layout(matrix(cells, length(rows), byrow = TRUE))
    graphics::par(cex = min(0.8, graphics::par("din") / c(max(rows), length(rows)) / c(2.5, 2.2)))
  }
  graphics::par(mgp = c(1.6, 0.45, 0), tcl = -0.25, las = 1, lend = "butt")
  panels <- lapply(panels, with_axes)
  row <- rep(seq_along(rows), rows)
  column <- sequence(rows)
  # Panels that stand in one column share its left margin.
  left <- stats::ave(vapply(panels, left_margin, 0), paste(column, rows[row]), FUN = max)
  keys <- lapply(panels, legend_entries)
  raised <- stats::ave(lengths(keys) > 0, row, FUN = any)
  for (k in seq_along(panels)) {
    panel <- panels[[k]]
    if (panel$kind == "graph") {
      draw_graph(panel)
      next
    }
    # An axis that neighbours share is named once.
    if (column[k] > 1 && identical(panel$ylab, panels[[k - 1]]$ylab)) panel$ylab <- ""
    under <- k + rows[row[k]]
    stacked <- identical(rows[row[k] + 1], rows[row[k]]) && panel$kind == "curves"
    if (stacked && identical(panel[c("kind", "xlab")], panels[[under]][c("kind", "xlab")])) {
      panel$xlab <- ""
    }
    open_panel(panel, left[k], raised[k])
    if (panel$kind == "map") draw_map(panel)
    draw_curves(panel)
    # Panels with the same curves share the legend of the first.
    if (!duplicated(keys)[k]) {
      draw_legend(keys[[k]], sum(row == row[k] & vapply(keys, identical, NA, keys[[k]])))
    }
  }
}

#' Begin a panel: its region, axes and titles
#'
#' @param panel A result of `with_axes()`.
#' @param left Number of lines in the left margin.
#' @param raised Flag: leave a line for a legend under the title?
#' @noRd
open_panel <- function(panel, left, raised) {
  map <- panel$kind == "map"
  below <- if (is.null(panel$columns)) 0.9 else name_layout(panel$columns, 1)$depth
  right <- if (map) 3.2 + lines_wide(axis_ticks(panel$limits)$labels) else 0.9
  graphics::par(
    mar = c(below + 2.1, left, 1.7 + raised, right),
    pty = if (isTRUE(panel$square)) "s" else "m"
  )
  graphics::plot.new()
  graphics::plot.window(as.double(panel$xlim), panel$ylim, panel$log, xaxs = "i", yaxs = "i")
  number_axis <- function(side, ticks) {
    graphics::axis(side, ticks$at, ticks$labels, cex.axis = small_text, lwd = 0, lwd.ticks = 0.8)
  }
  name_axis <- function(side, labels) {
    names <- name_layout(labels, side)
    graphics::axis(
      side, names$at, labels[names$at],
      tick = FALSE, cex.axis = names$size, las = 1 + names$turned, line = -0.2, gap.axis = -1
    )
  }
  times <- if (map) panel$xlim else if (length(panel$curves) > 0) panel$curves[[1]]$points$x
  if (!is.null(panel$columns)) {
    name_axis(1, panel$columns)
  } else if (is.object(times)) {
    graphics::Axis(times, side = 1, cex.axis = small_text, lwd = 0, lwd.ticks = 0.8)
  } else {
    number_axis(1, axis_ticks(panel$xlim, grepl("x", panel$log)))
  }
  if (is.null(panel$rows)) number_axis(2, panel$ticks) else name_axis(2, panel$rows)
  width <- graphics::par("pin")[1] / inches_per_line()
  graphics::title(
    xlab = panel$xlab, line = below + 0.7,
    cex.lab = min(1, (width + 1.5) / lines_wide(panel$xlab, 1))
  )
  graphics::title(ylab = panel$ylab, line = left - 1.1)
  draw_title(panel$title, 0.5 + raised, width + right)
}

#' Write a panel's title at its left, small enough to fit
#'
#' @param title String.
#' @param line,room Numbers of lines: its height above the panel, and its greatest width.
#' @noRd
draw_title <- function(title, line, room) {
  graphics::title(title, adj = 0, line = line, cex.main = min(1, room / lines_wide(title, 1.2)))
}

#' Draw a panel's band, guide lines, curves and frame
#'
#' @param panel A result of `with_axes()`.
#' @noRd
draw_curves <- function(panel) {
  if (!is.null(panel$band)) {
    ends <- pmax(panel$band, panel$xlim[1])
    graphics::rect(
      ends[1], panel$ylim[1], ends[2], panel$ylim[2], col = plot_colours$band, border = NA
    )
  }
  graphics::abline(h = panel$hlines, v = panel$vlines, col = plot_colours$guide, lty = 2, lwd = 0.8)
  for (curve in panel$curves) {
    ribbon <- curve$points[!is.na(curve$points$lower + curve$points$upper), ]
    if (nrow(ribbon) > 0) {
      graphics::polygon(
        c(ribbon$x, rev(ribbon$x)), c(ribbon$lower, rev(ribbon$upper)),
        col = ribbon_colour(curve$colour), border = if (nrow(ribbon) == 1) curve$colour else NA
      )
    }
  }
  # The bars of named rows must not touch. A width of 1 is 1 / 96 inch.
  widest <- max(vapply(panel$curves, `[[`, 0, "width"), 0)
  scale <- min(1, 0.7 * 96 * graphics::par("pin")[2] / length(panel$rows) / widest)
  for (curve in panel$curves) {
    at <- curve$points
    if (curve$joined) graphics::lines(at$x, at$y, col = curve$colour, lwd = scale * curve$width)
    if (any(at$dot)) {
      graphics::points(
        at$x[at$dot], at$y[at$dot], pch = 16, col = curve$colour,
        cex = 0.6 * sqrt(scale) * curve$width
      )
    }
  }
  graphics::box(bty = if (panel$kind == "map") "o" else "l", lwd = 0.8)
}

#' The translucent colour of a curve's ribbon
#'
#' @param colour String, the colour of its line.
#' @return A string.
#' @noRd
ribbon_colour <- function(colour) grDevices::adjustcolor(colour, 0.22)

#' What a panel's legend lists
#'
#' @param panel A panel.
#' @return A list with the `name`, the `colour` of the line and the `fill` of each entry.
#' @noRd
legend_entries <- function(panel) {
  named <- Filter(function(curve) !is.null(curve$name), panel$curves)
  entries <- lapply(named, function(curve) {
    fill <- if (all(is.na(curve$points$lower))) NA else ribbon_colour(curve$colour)
    list(name = short_labels(curve$name, 30), colour = curve$colour, fill = fill)
  })
  c(entries, if (!is.null(panel$band)) {
    list(list(name = "Band fitted", colour = NA, fill = plot_colours$band))
  })
}

#' Draw a legend in one line above a panel, where it covers nothing
#'
#' @param entries A result of `legend_entries()`.
#' @param panels Whole number of panels whose width it may take.
#' @noRd
draw_legend <- function(entries, panels) {
  widths <- vapply(entries, function(entry) lines_wide(entry$name), 0) + 2
  room <- (graphics::par("pin")[1] + (panels - 1) * graphics::par("fin")[1]) / inches_per_line()
  size <- min(1, (room + 1) / sum(widths))
  # Places are in lines from the panel's upper left corner.
  place <- function(convert, corner, lines) {
    convert(convert(corner, "npc", "inches") + lines * inches_per_line(), "inches", "user")
  }
  y <- place(graphics::grconvertY, 1, c(0.35, 0.65, 0.95))
  for (k in seq_along(entries)) {
    entry <- entries[[k]]
    x <- place(graphics::grconvertX, 0, size * (sum(widths[seq_len(k - 1)]) + c(0, 1, 1.3)))
    graphics::rect(x[1], y[1], x[2], y[3], col = entry$fill, border = NA, xpd = NA)
    graphics::segments(x[1], y[2], x[2], col = entry$colour, lwd = 2, xpd = NA)
    graphics::text(x[3], y[2], entry$name, adj = 0, cex = small_text * size, xpd = NA)
  }
}
