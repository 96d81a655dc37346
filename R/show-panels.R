# A plot is a list of panels, and a panel is plain data: curves, a map or a graph. draw_panels()
# draws them with base graphics, and ggplot_panels() with ggplot2.

# Okabe and Ito's colours, which stay apart for colour-blind readers.
line_colours <- c(
  "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999"
)
plot_colours <- list(
  data = "#737373", model = line_colours[1], band = "#FCF3D9", guide = "#A6A6A6", blank = "#D9D9D9"
)

#' One curve of a panel
#'
#' @param x Vector, perhaps of dates.
#' @param y Numeric vector. `NA` breaks the line.
#' @param name String for the legend, or `NULL`.
#' @param colour String.
#' @param lower,upper Numeric vectors, the ends of a ribbon, or `NULL`.
#' @param width Number, the width of the line.
#' @param type `"l"` for a line, `"p"` for points, or `"o"` for both.
#' @return A list of the style and of `points`: a data frame of `x`, `y`, `lower`, `upper`, and the
#'   flag `dot`, which marks also those values that no line would show.
#' @noRd
new_curve <- function(x, y, name = NULL, colour = plot_colours$model, lower = NULL, upper = NULL,
                      width = 1.5, type = "l") {
  rows <- thinned(y)
  values <- lapply(list(y = y, lower = lower, upper = upper), function(part) {
    part <- as.double(part)[rows]
    replace(part, !is.finite(part), NA)
  })
  absent <- is.na(values$y)
  alone <- c(TRUE, absent[-length(absent)]) & c(absent[-1], TRUE)
  points <- list2DF(c(list(x = x[rows]), values, list(dot = !absent & (type != "l" | alone))))
  list(points = points, name = name, colour = colour, width = width, joined = type != "p")
}

#' A curve for each column of a matrix
#'
#' @param x Vector.
#' @param values Numeric matrix. Up to 8 columns get their names in a legend.
#' @param lower,upper Matrices like it, or `NULL`.
#' @param ... Passed to `new_curve()`.
#' @return A list of curves.
#' @noRd
column_curves <- function(x, values, lower = NULL, upper = NULL, ...) {
  count <- ncol(values)
  apart <- count <= length(line_colours)
  lapply(which(colSums(is.finite(values)) > 0 | count == 1), function(k) {
    new_curve(
      x, values[, k], if (apart && count > 1) colnames(values)[k],
      line_colours[if (apart) k else 1],
      lower[, k], upper[, k], ...
    )
  })
}

#' Thin a long curve, and keep its peaks
#'
#' @param y Numeric vector.
#' @param bins Whole number of stretches, each of which keeps its least and greatest value.
#' @return An increasing vector of positions.
#' @noRd
thinned <- function(y, bins = 3000) {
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

#' A panel of curves
#'
#' @param curves List of results of `new_curve()`, or of `NULL`. Later ones lie on top.
#' @param title,xlab,ylab Strings.
#' @param log String, as in `plot()`.
#' @param xlim,ylim Numeric vectors that the axes span, or `NULL` to span the curves.
#' @param hlines,vlines Numeric vectors, the places of horizontal and vertical guide lines.
#' @param band Two numbers, a stretch of `x` to tint, or `NULL`.
#' @param rows,columns Character vectors that name the places 1, 2, ... down the vertical axis and
#'   along the horizontal one, or `NULL` for numbers.
#' @return A panel.
#' @noRd
curve_panel <- function(curves, title = "", xlab = "", ylab = "", log = "", xlim = NULL,
                        ylim = NULL, hlines = NULL, vlines = NULL, band = NULL, rows = NULL,
                        columns = NULL) {
  curves <- Filter(length, unname(curves))
  if (grepl("y", log)) {
    for (k in seq_along(curves)) {
      values <- curves[[k]]$points[c("y", "lower", "upper")]
      curves[[k]]$points[names(values)] <- lapply(values, function(y) replace(y, y <= 0, NA))
    }
  }
  if (!is.null(rows)) ylim <- c(length(rows) + 0.5, 0.5)
  if (!is.null(columns)) xlim <- c(0.5, length(columns) + 0.5)
  list(
    kind = "curves", curves = curves, title = title, xlab = xlab, ylab = ylab, log = log,
    xlim = xlim, ylim = ylim, hlines = hlines, vlines = vlines, band = band, rows = rows,
    columns = columns
  )
}

#' A panel with a row for each channel: its estimate as a point, and its interval as a bar
#'
#' @param labels Character vector of the channels' names.
#' @param estimate Numeric vector.
#' @param lower,upper Numeric vectors, or `NULL`.
#' @param pieces Data frame of `channel` (a factor), `lower` and `upper`: the parts of the intervals
#'   to draw thick. `NULL` means all.
#' @param ... Passed to `curve_panel()`.
#' @return A panel.
#' @noRd
interval_panel <- function(labels, estimate, lower = NULL, upper = NULL, pieces = NULL, ...) {
  at <- seq_along(labels)
  bars <- function(row, lower, upper, width) {
    new_curve(
      c(rbind(lower, upper, upper)), c(rbind(row, row, NA)), colour = line_colours[6], width = width
    )
  }
  pieces <- pieces %||% list(channel = at, lower = lower, upper = upper)
  thick <- min(max(120 / length(at), 2), 6)
  curve_panel(list(
    if (!is.null(lower)) bars(at, lower, upper, thick / 6),
    if (!is.null(lower)) bars(as.integer(pieces$channel), pieces$lower, pieces$upper, thick),
    new_curve(unname(estimate), at, colour = "#000000", width = max(thick / 3.5, 1), type = "p")
  ), rows = axis_labels(labels), ...)
}

#' Panels with their layout
#'
#' @param panels List of panels.
#' @param columns Whole number of panels in a full row.
#' @param rows Numeric vector, the number of panels in each row.
#' @return `panels`, with the attribute `rows`.
#' @noRd
laid_out <- function(panels, columns = ceiling(sqrt(length(panels))),
                     rows = tabulate((seq_along(panels) - 1) %/% columns + 1)) {
  structure(panels, rows = rows)
}

#' The channels that get a panel each
#'
#' @param channels The user's value, or `NULL` for the first four.
#' @param labels Character vector of all the channels' names.
#' @param arg String, the argument's name.
#' @return An integer vector.
#' @noRd
shown_channels <- function(channels, labels, arg = "channels") {
  shown <- check_channels(channels %||% seq_len(min(few_channels, length(labels))), labels, arg)
  if (length(shown) > length(line_colours)) {
    abort(
      "argument", "This plot has room for ", length(line_colours), " `", arg, "`. Choose fewer."
    )
  }
  shown
}

# Above this many channels, a plot shows them all in one map unless the user names some.
few_channels <- 4

#' Channels' names for an axis
#'
#' @param labels Character vector.
#' @return The names, shortened, and without a first word that all share, such as the `EEG` of an
#'   EDF file.
#' @noRd
axis_labels <- function(labels) {
  labels <- encodeString(labels)
  rest <- sub("^[^ ]+ +", "", labels)
  first <- substr(labels, 1, nchar(labels) - nchar(rest))
  shared <- length(labels) > few_channels && all(first == first[1], nzchar(rest))
  cut_middle(if (shared) rest else labels, 14)
}

#' Titles for panels of one channel each
#'
#' @param labels Character vector of all the channels' names.
#' @param nameless String, the title if there is one channel and the data gave it no name.
#' @return A character vector.
#' @noRd
channel_titles <- function(labels, nameless) {
  if (identical(labels, names_or_numbers(NULL, 1))) nameless else short_labels(labels, 30)
}

#' The label of an axis of frequency
#'
#' @param unit String, as from `frequency_scale()`.
#' @return A string.
#' @noRd
frequency_label <- function(unit) paste0("Frequency (", unit, ")")

#' The label of a series' axis of time
#'
#' @param series A result of `as_series()`.
#' @return A string.
#' @noRd
time_label <- function(series) {
  if (is.null(series$time) && is.null(series$frame$attributes$tsp)) {
    return("Row")
  }
  seconds <- frequency_scale(series)$unit == "Hz" && is.null(series$time)
  if (seconds) "Time (s)" else "Time"
}
