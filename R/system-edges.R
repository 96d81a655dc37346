#' The coupling as a table of edges
#'
#' The table is what `igraph::graph_from_data_frame()` takes. Give that `vertices` too, to keep the
#' channels without an edge. `plot(model, "graph")` draws the same edges.
#'
#' @param model A model from [folti()], or a fit.
#' @param probability Number from 0 to 1: keep the couplings that are at least this likely to be
#'   real. A model, or a fit without the sparse prior, has all its couplings that are not zero.
#' @return A data frame with a row for each edge between two channels, strongest first: `from`,
#'   `to`, the positive `weight`, the `coupling` `A[to, from]`, and its `probability` or `NA`. The
#'   weight is the coupling's size with each channel in units of its noise, or with several lags the
#'   root of the sum of their squares.
#' @seealso [fogs_test_coupling()] for p-values.
#' @examples
#' A <- matrix(c(-0.2, 0.2, 0, 0, -0.2, -0.1, 0, 0, -0.2), 3)
#' model <- folti(c(a = 0.3, b = 0.5, c = 0.7), A)
#' folti_edges(model)
#' plot(model, "graph")
#' @export
folti_edges <- function(model, probability = 0.5) {
  model <- check_object(model, "model")
  least <- check_numbers(probability, "probability", 0, 1)
  labels <- channel_labels(model)
  scaled <- in_noise_units(model)
  weight <- sqrt(rowSums(matrix(c(scaled$A, scaled$A_lags)^2, length(model$A))))
  chance <- as.vector(model[["probability"]] %||% rep(NA_real_, length(weight)))
  from <- col(model$A)
  to <- row(model$A)
  kept <- which(from != to & weight > 0 & (is.na(chance) | chance >= least))
  kept <- kept[order(-weight[kept])]
  data.frame(
    from = labels[from[kept]], to = labels[to[kept]], weight = weight[kept],
    coupling = model$A[kept], probability = chance[kept]
  )
}
