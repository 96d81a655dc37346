# Panels for what passes from one channel to another: responses, and measures by frequency.

#' A panel for each pair of a few channels; for many, a map and the strongest pairs
#'
#' @param measure List of the `value`, an array of receiver by sender by `x` with names; `lower` and
#'   `upper` like it, or `NULL`; `x`; `xlab`; `ylab`; the flags `own`, whether the senders are the
#'   channels, and `signed`; a matrix that sums up each pair, `overall`; and its `title`.
#' @param to,from The user's values.
#' @param from_arg String, the name of the argument that held `from`.
#' @param diagonal Flag: does a channel's effect on itself get a panel?
#' @return A result of `laid_out()`.
#' @noRd
pair_panels <- function(measure, to, from, from_arg, diagonal) {
  names <- lapply(dimnames(measure$value)[1:2], short_labels, 14)
  rising <- order(measure$x)
  pair_curve <- function(i, j, ...) {
    along <- function(values) values[i, j, rising]
    new_curve(
      measure$x[rising], along(measure$value), lower = along(measure$lower),
      upper = along(measure$upper), ...
    )
  }
  axes <- function(curves, title, ...) {
    curve_panel(curves, title, measure$xlab, measure$ylab, hlines = 0, ...)
  }
  if (is.null(c(to, from)) && nrow(measure$value) > few_channels) {
    overall <- measure$overall
    sizes <- abs(overall) * (!measure$own | row(overall) != col(overall))
    if (any(sizes > 0, na.rm = TRUE) || !diagonal) {
      count <- max(min(sum(sizes > 0, na.rm = TRUE), 3), 1)
      strongest <- arrayInd(order(-sizes)[seq_len(count)], dim(sizes))
      short <- lapply(dimnames(overall), axis_labels)
      curves <- lapply(seq_len(nrow(strongest)), function(k) {
        pair <- strongest[k, ]
        name <- paste(short[[2]][pair[2]], "to", short[[1]][pair[1]])
        pair_curve(pair[1], pair[2], name = name, colour = line_colours[k])
      })
      map <- between_panel(overall, measure$title, measure$ylab, measure$signed, measure$own)
      return(laid_out(list(map, axes(curves, "The strongest pairs"))))
    }
  }
  from <- shown_channels(from, colnames(measure$value), from_arg)
  pairs <- expand.grid(from = from, to = shown_channels(to, rownames(measure$value)))
  apart <- !diagonal && nrow(pairs) > 1
  if (apart) pairs <- pairs[pairs$from != pairs$to, ]
  curves <- Map(pair_curve, pairs$to, pairs$from)
  # A measure without units has one scale for all pairs.
  top <- if (!measure$signed) {
    max(unlist(lapply(curves, function(curve) curve$points[c("y", "upper")])), 0, na.rm = TRUE)
  }
  panels <- Map(function(curve, i, j) {
    axes(list(curve), paste(names[[2]][j], "to", names[[1]][i]), ylim = if (isTRUE(top > 0)) top)
  }, curves, pairs$to, pairs$from)
  laid_out(panels, max(length(from) - apart, min(length(from), 2)))
}

#' The panels of `folti_response()`
#'
#' @param x Its result.
#' @param channels,shocks The user's values.
#' @return As `pair_panels()`.
#' @noRd
response_panels <- function(x, channels, shocks) {
  paths <- matrix(x$response, ncol = dim(x$response)[3])
  peaks <- paths[cbind(seq_len(nrow(paths)), max.col(abs(paths), "first"))]
  pair_panels(list(
    value = x$response, lower = x$lower, upper = x$upper, x = seq_len(ncol(paths)) - 1,
    xlab = "Steps after the shock", ylab = "Response", own = x$shock != "input", signed = TRUE,
    overall = matrix(peaks, nrow(x$response), dimnames = dimnames(x$response)[1:2]),
    title = "Largest response"
  ), channels, shocks, "shocks", diagonal = TRUE)
}

#' The panels of `folti_directed()`
#'
#' @param x Its result.
#' @param channels The user's value.
#' @return As `pair_panels()`.
#' @noRd
directed_panels <- function(x, channels) {
  pair_panels(list(
    value = x$value, lower = x$lower, upper = x$upper, x = x$frequency,
    xlab = frequency_label(x$unit), ylab = directed_measures[[x$measure]], own = TRUE,
    signed = FALSE, overall = rowMeans(x$value, dims = 2), title = "Mean over the frequencies"
  ), unique(channels), unique(channels), "channels", diagonal = FALSE)
}

#' The panels of `folti_connectedness()`
#'
#' @param x Its result.
#' @return A result of `laid_out()`: the table, that of each band, and the channels' net shares.
#' @noRd
connectedness_panels <- function(x) {
  key <- "Percent of variance"
  tables <- lapply(x$bands, `[[`, "table")
  between <- unlist(lapply(tables, `[`, row(x$table) != col(x$table)), use.names = FALSE)
  laid_out(c(
    list(between_panel(x$table, sprintf("Connectedness: %.1f%% in all", x$total), key)),
    unname(Map(between_panel, tables, short_labels(paste("Band", names(tables)), 30), key,
      MoreArgs = list(scale = between)
    )),
    if (length(x$net) > 1) {
      list(interval_panel(
        names(x$net), x$net, x$lower$net, x$upper$net,
        title = "Given less received", xlab = "Net connectedness (percent)", vlines = 0
      ))
    }
  ))
}
