#' Evaluate with a seed, as `stats::simulate()` methods do
#'
#' @param seed Whole number, or `NULL` to go on from the generator's state.
#' @param value An expression, evaluated once the seed is set.
#' @param generator Character vector, as from `RNGkind()`.
#' @return `value`, with the attribute `seed`.
#' @noRd
with_seed <- function(seed, value, generator = RNGkind()) {
  if (!exists(".Random.seed", globalenv(), inherits = FALSE)) stats::runif(1)
  state <- get(".Random.seed", globalenv())
  if (is.null(seed)) {
    return(structure(value, seed = state))
  }
  on.exit(assign(".Random.seed", state, globalenv()))
  seed <- check_count(seed, "seed", -.Machine$integer.max)
  if (!identical(generator, RNGkind())) do.call(RNGkind, as.list(generator))
  set.seed(seed)
  structure(value, seed = structure(seed, kind = as.list(RNGkind())))
}

#' Standard normal noise
#'
#' @param rows,n Whole numbers.
#' @return A `rows x n` matrix.
#' @noRd
standard_noise <- function(rows, n) {
  noise <- stats::rnorm(rows * n)
  dim(noise) <- c(rows, n)
  noise
}
