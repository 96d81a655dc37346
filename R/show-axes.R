# A panel's axes in base graphics, and the room that they take.

#' Add to a panel the limits of its axes, and the ticks of the vertical one
#'
#' @param panel A panel.
#' @return `panel`, with `xlim`, `ylim` and `ticks`.
#' @noRd
with_axes <- function(panel) {
  gathered <- function(parts) {
    values <- unlist(lapply(panel$curves, function(curve) curve$points[parts]), use.names = FALSE)
    values[is.finite(values)]
  }
  padded <- function(values, logged) {
    ends <- range(if (length(values) > 0) values else 1)
    if (logged) ends <- log(ends)
    ends <- ends + c(-1, 1) * if (diff(ends) > 0) 0.03 * diff(ends) else max(abs(ends) / 10, 0.5)
    if (logged) exp(ends) else ends
  }
  if (panel$kind == "curves" && is.null(panel$columns)) {
    panel$xlim <- padded(c(panel$xlim %||% gathered("x"), panel$vlines), grepl("x", panel$log))
  }
  if (panel$kind == "curves" && is.null(panel$rows)) {
    values <- panel$ylim %||% gathered(c("y", "lower", "upper"))
    panel$ylim <- padded(c(values, panel$hlines), grepl("y", panel$log))
    panel$ticks <- axis_ticks(panel$ylim, grepl("y", panel$log))
  }
  panel
}

#' Round numbers along an axis
#'
#' @param limits Two rising numbers.
#' @param logged Flag.
#' @return A list of `at` and `labels`.
#' @noRd
axis_ticks <- function(limits, logged = FALSE) {
  at <- grDevices::axisTicks(if (logged) log10(limits) else limits, logged, nint = 4)
  is_power <- function(at) abs(log10(at) - round(log10(at))) < 1e-9
  if (logged && diff(log10(limits)) > 2) at <- at[is_power(at)]
  labels <- if (logged && all(is_power(at)) && any(at < 0.009 | at > 1001)) {
    as.expression(lapply(round(log10(at)), function(power) bquote(10^.(power))))
  } else if (logged) {
    format_value(at, 6)
  } else {
    format(zapsmall(at, 14), trim = TRUE, digits = 14, scientific = 2)
  }
  list(at = at, labels = labels)
}

# The size of the labels of ticks and of legends, relative to that of the axes' titles.
small_text <- 0.85

#' The width of the widest of some labels
#'
#' @param labels Character or expression vector.
#' @param size Number, the relative size of their text.
#' @return A number of lines.
#' @noRd
lines_wide <- function(labels, size = small_text) {
  max(graphics::strwidth(labels, "inches", size), 0) / inches_per_line()
}

#' The height of a line of text on the current device
#'
#' @return A number of inches.
#' @noRd
inches_per_line <- function() graphics::par("cin")[2] * graphics::par("cex")

#' How to fit names along an axis
#'
#' @param labels Character vector.
#' @param side 1 or 2, as in `axis()`.
#' @return A list of the `size` of their text, which is at least 5 points; the places `at` which
#'   there is then room for one; whether they are `turned` across the axis; and the `depth` that
#'   they take, in lines.
#' @noRd
name_layout <- function(labels, side) {
  figure <- graphics::par("fin") / inches_per_line()
  room <- max(figure[side] - if (side == 1) 9 else 7, 1) / length(labels)
  turned <- side == 2 || lines_wide(labels) > 0.8 * room
  least <- min(5 / graphics::par("ps") / graphics::par("cex"), small_text)
  size <- if (turned) min(max(room * 1.15, least), small_text) else small_text
  at <- seq(1, length(labels), by = if (turned) ceiling(size / (room * 1.15) - 1e-9) else 1)
  # Long names give way, so that a small device keeps most of its panel.
  if (turned) size <- size * min(1, 0.22 * figure[3 - side] / lines_wide(labels[at], size))
  depth <- if (turned) lines_wide(labels[at], size) else 0.9
  list(size = size, at = at, turned = turned, depth = depth)
}

#' The margin that a panel's vertical axis needs
#'
#' @param panel A result of `with_axes()`.
#' @return A number of lines.
#' @noRd
left_margin <- function(panel) {
  named <- !is.null(panel$rows)
  depth <- if (named) name_layout(panel$rows, 2)$depth else lines_wide(panel$ticks$labels)
  depth + if (isTRUE(nzchar(panel$ylab))) 2 else 1
}
