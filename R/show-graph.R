#' Draw the coupling as a directed graph, with the channels on a circle
#'
#' @param model A checked model or fit.
#' @param most Whole number of edges to draw, the strongest.
#' @noRd
draw_graph <- function(model, most = 100) {
  edges <- folti_edges(model)
  labels <- channel_labels(model)
  title <- if (nrow(edges) > most) {
    paste("The strongest", most, "of", counted(nrow(edges), "coupling"))
  } else {
    counted(nrow(edges), "coupling")
  }
  edges <- utils::head(edges, most)
  before <- graphics::par(mar = c(0.5, 0.5, 2, 0.5))
  on.exit(graphics::par(before))
  plot(
    c(-1.3, 1.3), c(-1.3, 1.3),
    type = "n", asp = 1, axes = FALSE, xlab = "", ylab = "", main = title
  )
  nodes <- complex(argument = pi / 2 - 2 * pi * (seq_along(labels) - 1) / length(labels))
  for (k in rev(seq_len(nrow(edges)))) {
    draw_edge(
      nodes[match(edges$from[k], labels)], nodes[match(edges$to[k], labels)],
      col = line_colours(2)[1 + (edges$coupling[k] > 0)],
      lwd = 0.5 + 2.5 * edges$weight[k] / edges$weight[1]
    )
  }
  graphics::points(nodes, pch = 20)
  # Of many channels, only those with an edge are named.
  named <- length(labels) <= 32 | labels %in% c(edges$from, edges$to)
  for (i in which(named)) {
    graphics::text(
      1.06 * nodes[i], labels = short_labels(labels[i], 12), xpd = NA,
      adj = (1 - c(Re(nodes[i]), Im(nodes[i]))) / 2, cex = if (length(labels) > 32) 0.5 else 0.8
    )
  }
}

#' Draw an arrow that bends to its left, so that opposite edges stay apart
#'
#' @param from,to Complex numbers, the nodes.
#' @param ... Passed to `lines()` and `arrows()`.
#' @noRd
draw_edge <- function(from, to, ...) {
  margin <- min(0.05 / Mod(to - from), 0.2)
  along <- seq(margin, 1 - margin, length.out = 20)
  path <- from + (to - from) * (along + 0.25i * along * (1 - along))
  graphics::lines(path, ...)
  tail <- path[20] - 0.03 * (path[20] - path[19]) / Mod(path[20] - path[19])
  graphics::arrows(Re(tail), Im(tail), Re(path[20]), Im(path[20]), length = 0.08, angle = 20, ...)
}
