# The clock and the data of the benchmark.

#' The least time of each function, taken in turns so that all meet the same noise
#'
#' @param runs Named list of functions without arguments.
#' @param budget Number of seconds to spend on each.
#' @param repeats Whole number from 1 to 3: the fewest runs of each, however long they take.
#' @return A named numeric vector of seconds.
least_times <- function(runs, budget = 0.4, repeats = 2) {
  times <- lapply(runs, function(run) numeric())
  for (turn in 1:3) {
    for (k in seq_along(runs)) {
      while (length(times[[k]]) < min(turn, repeats) || sum(times[[k]]) < budget * turn / 3) {
        start <- unclass(Sys.time())
        runs[[k]]()
        times[[k]] <- c(times[[k]], unclass(Sys.time()) - start)
      }
    }
  }
  vapply(times, min, 0)
}

#' The ratio of two functions' least times
#'
#' @param top,bottom Functions without arguments.
#' @return A number.
time_ratio <- function(top, bottom) {
  times <- least_times(list(top, bottom))
  times[1] / times[2]
}

#' A stable system with mild coupling
#'
#' @param n Whole number of channels.
#' @return A model.
bench_model <- function(n) {
  coupling <- matrix(stats::rnorm(n^2, sd = 0.08 / sqrt(n)), n)
  diag(coupling) <- -stats::runif(n, 0.2, 0.4)
  fogs::folti(stats::runif(n, 0.2, 0.9), coupling)
}

#' Make a share of the values missing, at random
#'
#' @param x Numeric matrix.
#' @param share Number.
#' @return A matrix.
with_gaps <- function(x, share = 0.01) replace(x, sample(length(x), share * length(x)), NA)

#' Use AVX2, which most processors have, or else the widest instruction set of this one
#'
#' @return The set's name.
use_common_set <- function() {
  sets <- fogs:::core_instruction_sets()
  set <- if ("avx2" %in% sets) "avx2" else sets[1]
  fogs:::core_use_instruction_set(set)
  set
}
