# Panels in ggplot2.

#' The first panel, and all with the same axes, as one ggplot
#'
#' @param panels List of panels, perhaps from `laid_out()`.
#' @return A ggplot.
#' @noRd
ggplot_panels <- function(panels) {
  columns <- attr(panels, "rows")[1]
  first <- panels[[1]]
  axes <- c("kind", "xlab", "ylab")
  panels <- Filter(function(panel) identical(panel[axes], first[axes]), panels)
  plot <- ggplot2::ggplot() + ggplot2::theme_classic() + ggplot2::theme(
    legend.position = if (first$kind == "map") "right" else "top", legend.justification = "left",
    strip.background = ggplot2::element_blank(),
    strip.text = ggplot2::element_text(face = "bold", hjust = 0),
    plot.title = ggplot2::element_text(face = "bold", size = ggplot2::rel(1))
  ) + ggplot2::labs(
    title = if (length(panels) == 1) first$title, x = first$xlab, y = first$ylab,
    caption = if (!is.null(first$band)) "The band fitted lies between the orange lines."
  )
  if (first$kind == "graph") {
    return(plot + graph_layers(first))
  }
  plot + list(
    if (first$kind == "map") map_layers(first), curve_layers(panels), axis_scales(panels),
    if (length(panels) > 1) ggplot2::facet_wrap("panel", ncol = columns, scales = "free_y")
  )
}

#' Aesthetics from the names of columns
#'
#' @param ... Strings, named by their aesthetics.
#' @return A result of `ggplot2::aes()`.
#' @noRd
mapping <- function(...) do.call(ggplot2::aes, lapply(list(...), as.name))

#' The curves of some panels as one table
#'
#' @param panels List of panels.
#' @return A data frame of the curves' points, with their `panel`, the number of their `curve`, and
#'   its `colour`, `width` and `joined`; or `NULL` if there are no curves.
#' @noRd
curve_table <- function(panels) {
  titles <- make.unique(vapply(panels, `[[`, "", "title"), " ")
  curves <- lapply(panels, `[[`, "curves")
  panel <- factor(rep(titles, lengths(curves)), titles)
  curves <- unlist(curves, recursive = FALSE)
  do.call(rbind, lapply(seq_along(curves), function(k) {
    style <- curves[[k]][c("colour", "width", "joined")]
    data.frame(curves[[k]]$points, panel = panel[k], curve = k, style)
  }))
}

#' The layers of the band, guide lines and curves
#'
#' @param panels List of panels with the same axes.
#' @return A list to add to a ggplot.
#' @noRd
curve_layers <- function(panels) {
  first <- panels[[1]]
  table <- curve_table(panels)
  if (is.null(table)) {
    return(NULL)
  }
  entries <- Filter(function(entry) !is.na(entry$colour), legend_entries(first))
  entries <- entries[!duplicated(lapply(entries, `[[`, "colour"))]
  bounded <- !is.na(table$lower + table$upper)
  single <- stats::ave(bounded, table$curve, FUN = sum) == 1
  lines <- table[table$joined & stats::ave(table$curve, table$curve, FUN = length) > 1, ]
  guide <- function(layer, ...) {
    layer(..., colour = plot_colours$guide, linetype = 2, linewidth = 0.3)
  }
  ribbon <- function(...) mapping(x = "x", ymin = "lower", ymax = "upper", group = "curve", ...)
  place <- function(...) mapping(x = "x", y = "y", colour = "colour", group = "curve", ...)
  dots <- function(rows) {
    if (any(rows)) {
      ggplot2::geom_point(place(size = "width"), table[rows, ], stroke = 0.2, show.legend = FALSE)
    }
  }
  layers <- list(
    if (!is.null(first$band)) {
      band <- pmax(first$band, min(table$x))
      # A rectangle has no infinite ends on a logarithmic axis, so lines mark the band.
      ggplot2::geom_vline(xintercept = band, colour = line_colours[5], linewidth = 0.4)
    },
    if (!is.null(first$hlines)) guide(ggplot2::geom_hline, yintercept = first$hlines),
    if (!is.null(first$vlines)) guide(ggplot2::geom_vline, xintercept = first$vlines),
    if (any(bounded & !single)) {
      ggplot2::geom_ribbon(ribbon(fill = "colour"), table[bounded & !single, ], alpha = 0.22)
    },
    if (any(bounded & single)) {
      ggplot2::geom_linerange(ribbon(colour = "colour"), table[bounded & single, ])
    },
    dots(table$dot & table$joined),
    if (nrow(lines) > 0) ggplot2::geom_path(place(linewidth = "width"), lines, na.rm = TRUE),
    dots(table$dot & !table$joined)
  )
  c(layers, list(
    ggplot2::scale_colour_identity(
      NULL, breaks = vapply(entries, `[[`, "", "colour"),
      labels = vapply(entries, `[[`, "", "name"),
      guide = if (length(entries) > 0) "legend" else "none"
    ),
    if (first$kind != "map") ggplot2::scale_fill_identity(),
    ggplot2::scale_size_identity(), line_widths()
  ))
}

#' The scale that gives lines their widths in base graphics
#'
#' @return A scale of ggplot2, whose unit of width is about 2.8 of those.
#' @noRd
line_widths <- function() {
  ggplot2::scale_linewidth(limits = c(0, 28), range = c(0, 10), guide = "none")
}

#' The scales and limits of the axes
#'
#' @param panels List of panels with the same axes.
#' @return A list to add to a ggplot.
#' @noRd
axis_scales <- function(panels) {
  first <- panels[[1]]
  named <- function(scale, labels, most) {
    at <- seq(1, length(labels), by = ceiling(length(labels) / most))
    scale(breaks = at, labels = labels[at], expand = c(0, 0))
  }
  logged <- function(scale) scale(labels = function(at) format_value(at, 4))
  ylim <- unlist(lapply(panels, `[[`, "ylim"))
  if (is.null(first$rows) && !is.null(ylim)) ylim <- range(ylim, first$hlines)
  list(
    if (grepl("x", first$log)) logged(ggplot2::scale_x_log10),
    if (grepl("y", first$log)) logged(ggplot2::scale_y_log10),
    if (!is.null(first$rows)) named(ggplot2::scale_y_reverse, first$rows, 45),
    if (!is.null(first$columns)) named(ggplot2::scale_x_continuous, first$columns, 45),
    if (length(first$columns) > 6) {
      ggplot2::theme(axis.text.x = ggplot2::element_text(angle = 90, hjust = 1, vjust = 0.5))
    },
    ggplot2::coord_cartesian(first$xlim, ylim, expand = first$kind != "map")
  )
}

#' The layers of a map
#'
#' @param panel A result of `map_panel()`.
#' @return A list to add to a ggplot.
#' @noRd
map_layers <- function(panel) {
  values <- panel$values
  share <- (as.vector(col(values)) - 0.5) / ncol(values)
  ends <- panel$xlim
  logged <- grepl("x", panel$log)
  cells <- data.frame(
    x = if (logged) ends[1] * (ends[2] / ends[1])^share else ends[1] + diff(ends) * share,
    y = 0.5 + length(panel$rows) * (as.vector(row(values)) - 0.5) / nrow(values),
    value = as.vector(values)
  )
  list(
    ggplot2::geom_raster(mapping(x = "x", y = "y", fill = "value"), cells),
    if (!is.null(panel$numbers)) {
      ggplot2::annotate(
        "text", cells$x, cells$y, label = as.vector(panel$numbers), colour = number_colours(panel),
        size = 3
      )
    },
    ggplot2::scale_fill_gradientn(
      panel$key, colours = panel$colours, limits = panel$limits, na.value = plot_colours$blank
    ),
    if (panel$square) ggplot2::theme(aspect.ratio = 1)
  )
}

#' The layers of a graph
#'
#' @param panel A result of `graph_panel()`.
#' @return A list to add to a ggplot.
#' @noRd
graph_layers <- function(panel) {
  nodes <- panel$nodes
  arrow <- mapping(x = "x", y = "y", group = "edge", colour = "colour", linewidth = "width")
  list(
    ggplot2::geom_path(arrow, panel$arrows, arrow = ggplot2::arrow(22, ggplot2::unit(2, "mm"))),
    ggplot2::geom_point(mapping(x = "x", y = "y"), nodes, size = min(1.5, 60 / nrow(nodes))),
    ggplot2::annotate(
      "text", 1.07 * nodes$x, nodes$label_y,
      label = nodes$label, angle = nodes$angle, hjust = nodes$adjust,
      size = min(3.5, 180 / min(nrow(nodes), 100))
    ),
    ggplot2::scale_colour_identity(), line_widths(),
    ggplot2::coord_fixed(xlim = c(-1.4, 1.4), ylim = c(-1.4, 1.4), clip = "off"),
    ggplot2::theme(
      line = ggplot2::element_blank(), axis.line = ggplot2::element_blank(),
      axis.text = ggplot2::element_blank(), axis.title = ggplot2::element_blank()
    )
  )
}
