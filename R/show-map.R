# Heat maps: their panels, and how base graphics draws them.

#' A heat map
#'
#' @param values Numeric matrix, drawn as it prints. Its cells fill the panel evenly.
#' @param rows Character vector of names down the vertical axis.
#' @param key String that says what the colours measure.
#' @param limits Two numbers, the ends of the colour scale. Values beyond them take their colours.
#' @param palette String, as in `map_colours()`.
#' @param xlim Two values, the outer edges of the cells, unless there are `columns`.
#' @param numbers Character matrix to write in the cells, or `NULL`.
#' @param marks Numeric vector with a place on the horizontal axis for each row, or `NULL`.
#' @param ... Passed to `curve_panel()`.
#' @return A panel.
#' @noRd
map_panel <- function(values, rows, key, limits, palette, xlim = NULL, numbers = NULL, marks = NULL,
                      ...) {
  marked <- if (!is.null(marks)) {
    width <- min(max(30 / length(rows), 1), 1.5)
    new_curve(marks, seq_along(rows), colour = "#000000", width = width, type = "p")
  }
  panel <- curve_panel(list(marked), xlim = xlim, rows = axis_labels(rows), ...)
  if (!isTRUE(diff(limits) > 0)) limits <- c(limits[is.finite(limits)], 0)[1] + 0:1
  c(replace(panel, "kind", "map"), list(
    values = unname(pmin(pmax(values, limits[1]), limits[2])), key = key, limits = limits,
    colours = map_colours(palette), numbers = numbers,
    square = length(panel$columns) == length(rows)
  ))
}

#' The colours of a map, from its least value to its greatest
#'
#' @param palette `"signed"` for values around 0, `"size"` for those from 0, `"level"` for those
#'   without a natural zero, or `"distance"` if the least matter most.
#' @return A character vector.
#' @noRd
map_colours <- function(palette) {
  switch(palette,
    signed = grDevices::hcl.colors(101, "Blue-Red 3"),
    size = grDevices::hcl.colors(101, "Blues 3", rev = TRUE),
    level = grDevices::hcl.colors(101, "Viridis"),
    distance = grDevices::colorRampPalette(c("#2E96D2", "#C4E2F5", "#EEF6FC", "white"))(101)
  )
}

#' A map of what passes between channels
#'
#' A channel's effect on itself would swamp the rest, so it gets no colour. Nor do the largest 1% of
#' many values set the scale.
#'
#' @param values Numeric matrix of receiver by sender, with names.
#' @param title,key Strings.
#' @param signed Flag: can the values be negative?
#' @param own Flag: are the senders the channels themselves?
#' @param scale Numeric vector of the values that set the scale, or `NULL` for those shown.
#' @return A panel.
#' @noRd
between_panel <- function(values, title, key, signed = FALSE, own = TRUE, scale = NULL) {
  shown <- if (own) replace(values, row(values) == col(values), NA) else values
  sizes <- abs(scale %||% shown)
  sizes <- sizes[is.finite(sizes) & sizes > 0]
  top <- if (length(sizes) > 200) stats::quantile(sizes, 0.99, names = FALSE) else max(sizes, 0)
  numbers <- if (max(dim(values)) <= 6) {
    digits <- min(max(1 - floor(log10(if (top > 0) top else 1)), 0), 4)
    matrix(format_value(round(values, digits) + 0, 3), nrow(values))
  }
  map_panel(
    largest_in_blocks(shown), rownames(values), key, c(-signed, 1) * if (top > 0) top else 1,
    if (signed) "signed" else "size",
    numbers = numbers, columns = axis_labels(colnames(values)), title = title, xlab = "From",
    ylab = "To"
  )
}

#' Shrink a matrix to what a panel can resolve, and keep its lone large values
#'
#' @param values Numeric matrix.
#' @param most Whole number of rows and of columns.
#' @return A matrix with the value of greatest size in each block.
#' @noRd
largest_in_blocks <- function(values, most = 128) {
  shape <- pmin(dim(values), most)
  rising <- order(abs(values), na.last = FALSE)
  block <- ceiling(t(t(arrayInd(rising, dim(values))) * shape / dim(values)))
  replace(matrix(NA_real_, shape[1], shape[2]), block, values[rising])
}

#' Draw the cells of a map, and its colour key
#'
#' @param panel A result of `map_panel()`.
#' @noRd
draw_map <- function(panel) {
  region <- graphics::par("usr")
  shape <- dim(panel$values)
  # The cells are even on the page, also along a logarithmic axis.
  before <- graphics::par(xlog = FALSE)
  graphics::par(usr = c(0, 1, 0, 1))
  on.exit({
    graphics::par(before)
    graphics::par(usr = region)
  })
  edges <- function(count) seq(0, 1, length.out = count + 1)
  graphics::rect(0, 0, 1, 1, col = plot_colours$blank, border = NA)
  graphics::image(
    edges(shape[2]), edges(shape[1]), t(panel$values[shape[1]:1, , drop = FALSE]), panel$limits,
    col = panel$colours, add = TRUE,
    useRaster = identical(grDevices::dev.capabilities("rasterImage")$rasterImage, "yes")
  )
  line <- inches_per_line() / graphics::par("pin")[1]
  if (!is.null(panel$numbers)) {
    graphics::text(
      (col(panel$values) - 0.5) / shape[2], 1 - (row(panel$values) - 0.5) / shape[1], panel$numbers,
      col = number_colours(panel),
      cex = min(small_text, 0.85 / shape[2] / line / lines_wide(panel$numbers, 1))
    )
  }
  steps <- edges(length(panel$colours))
  graphics::rect(
    1 + 0.6 * line, steps[-length(steps)], 1 + 1.2 * line, steps[-1],
    col = panel$colours, border = panel$colours, lwd = 0.3, xpd = NA
  )
  ticks <- axis_ticks(panel$limits)
  graphics::text(
    1 + 1.5 * line, (ticks$at - panel$limits[1]) / diff(panel$limits), ticks$labels,
    adj = 0, cex = small_text, xpd = NA
  )
  graphics::text(
    1 + (2.3 + lines_wide(ticks$labels)) * line, 0.5, panel$key,
    srt = 90, cex = small_text, xpd = NA
  )
}

#' Colours that can be read on a map's cells
#'
#' @param panel A result of `map_panel()`.
#' @return A character vector with a colour for each cell.
#' @noRd
number_colours <- function(panel) {
  dark <- abs(as.vector(panel$values)) > 0.55 * panel$limits[2]
  ifelse(dark %in% TRUE, "white", "black")
}
