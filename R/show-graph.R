#' The coupling as a directed graph, with the channels on a circle
#'
#' @param model A checked model or fit.
#' @param most Whole number of edges to draw, the strongest.
#' @return A panel with the data frames `nodes`, of `x`, `y`, `label`, and that label's `label_y`,
#'   `angle` and `adjust`; and `arrows`, with the `x`, `y`, `colour` and `width` of each point of
#'   each `edge`.
#' @noRd
graph_panel <- function(model, most = 60) {
  edges <- folti_edges(model)
  labels <- channel_labels(model)
  n <- length(labels)
  title <- paste0(
    if (nrow(edges) > most) paste("Strongest", most, "of "), counted(nrow(edges), "coupling"),
    if (nrow(edges) > 0) " (red +, blue -)"
  )
  # The strongest is drawn last, on top.
  edges <- edges[rev(seq_len(min(nrow(edges), most))), ]
  turn <- pi / 2 - 2 * pi * (seq_len(n) - 1) / n
  places <- complex(argument = turn) * (n > 1)
  paths <- Map(edge_path, places[match(edges$from, labels)], places[match(edges$to, labels)])
  edge <- rep(seq_along(paths), lengths(paths))
  paths <- as.complex(unlist(paths))
  # Many names stand like spokes, and of very many only those with an edge.
  spokes <- n > 12
  leftward <- cos(turn) < -1e-9
  named <- n <= 100 | labels %in% c(edges$from, edges$to)
  list(
    kind = "graph", title = title,
    nodes = data.frame(
      x = Re(places), y = Im(places), label = ifelse(named, axis_labels(labels), ""),
      label_y = 1.07 * Im(places) + 0.05 * sin(turn) * !spokes,
      angle = spokes * (turn * 180 / pi + 180 * leftward),
      adjust = if (spokes) as.double(leftward) else (1 - cos(turn)) / 2
    ),
    arrows = data.frame(
      edge = edge, x = Re(paths), y = Im(paths),
      colour = line_colours[1 + (edges$coupling > 0)][edge],
      width = (0.5 + 2.5 * edges$weight / max(edges$weight, 0))[edge]
    )
  )
}

#' The path of an arrow between two channels on the unit circle
#'
#' It is a parabola that bends towards the centre, so that an arrow between neighbours can be seen,
#' and a little to its left, so that opposite arrows stay apart.
#'
#' @param from,to Complex numbers.
#' @return A complex vector that stops short of both.
#' @noRd
edge_path <- function(from, to) {
  middle <- (from + to) / 2
  control <- middle * (0.8 - 0.25 * Mod(to - from)) + 0.1i * (to - from) +
    0.04 * Re(1i * (to - from) * Conj(middle)) / Mod(to - from) * middle
  margin <- 0.02 / Mod(control - to)
  s <- seq(margin, 1 - margin, length.out = 25)
  (1 - s)^2 * from + 2 * s * (1 - s) * control + s^2 * to
}

#' Draw a graph
#'
#' @param panel A result of `graph_panel()`.
#' @noRd
draw_graph <- function(panel) {
  nodes <- panel$nodes
  graphics::par(mar = c(0.3, 0.3, 1.7, 0.3), pty = "m")
  graphics::plot.new()
  half <- min(graphics::par("pin")) / 2 / inches_per_line()
  size <- min(small_text, 5 * half / min(nrow(nodes), 100), 0.3 * half / lines_wide(nodes$label, 1))
  reach <- 1.12 / (1 - lines_wide(nodes$label, size) / half)
  graphics::plot.window(c(-reach, reach), c(-reach, reach), asp = 1, xaxs = "i", yaxs = "i")
  draw_title(panel$title, 0.5, graphics::par("pin")[1] / inches_per_line())
  head <- min(0.04 * half, 0.5) * inches_per_line()
  for (path in split(panel$arrows, panel$arrows$edge)) {
    graphics::lines(path$x, path$y, col = path$colour[1], lwd = path$width[1])
    tip <- complex(real = path$x, imaginary = path$y)[nrow(path) - 0:1]
    tail <- tip[1] - 0.02 * (tip[1] - tip[2]) / Mod(tip[1] - tip[2])
    graphics::arrows(
      Re(tail), Im(tail), Re(tip[1]), Im(tip[1]), head, 22,
      col = path$colour[1], lwd = path$width[1]
    )
  }
  graphics::points(nodes$x, nodes$y, pch = 16, cex = min(size, 60 / nrow(nodes)))
  for (i in which(nzchar(nodes$label))) {
    graphics::text(
      1.07 * nodes$x[i], nodes$label_y[i], nodes$label[i],
      adj = c(nodes$adjust[i], 0.5), srt = nodes$angle[i], cex = size, xpd = NA
    )
  }
}
