# Permutation tests of many terms at once. A design is a list of
#   `labels`    a matrix with a row for each relabelling of the units, the observed one first;
#   `contrast`  a function from some of those rows to a list of each term's `difference` and its
#               `variance`, with a row for each relabelling.

#' The design that swaps the conditions within pairs
#'
#' @param differences Numeric matrix with a row for each pair and a column for each term.
#' @param permutations Whole number.
#' @return A design, whose labels are signs.
#' @noRd
paired_design <- function(differences, permutations) {
  m <- nrow(differences)
  check_limit(m * (permutations + 1), "values", "values", "Lower `permutations`.")
  signs <- if (2^m <= permutations + 1) {
    as.matrix(expand.grid(rep(list(c(1, -1)), m)))
  } else {
    rbind(1, matrix(sample(c(1, -1), m * permutations, TRUE), permutations))
  }
  squares <- colMeans(differences^2)
  list(labels = signs, contrast = function(signs) {
    mean <- signs %*% differences / m
    list(difference = mean, variance = (rep(squares, each = nrow(signs)) - mean^2) / (m - 1))
  })
}

#' The design that deals the units into two groups anew
#'
#' @param values Numeric matrix with a row for each unit and a column for each term.
#' @param first Logical vector: is the unit in the first group? Those come first.
#' @param permutations Whole number.
#' @return A design, whose labels are 1 for the first group and 0 for the second.
#' @noRd
unpaired_design <- function(values, first, permutations) {
  m <- length(first)
  check_limit(m * (permutations + 1), "values", "values", "Lower `permutations`.")
  members <- if (choose(m, sum(first)) <= permutations + 1) {
    utils::combn(m, sum(first), function(chosen) seq_len(m) %in% chosen)
  } else {
    cbind(first, replicate(permutations, sample(first)))
  }
  values <- values - rep(values[1, ], each = m)
  group <- function(members, size) {
    mean <- members %*% values / size
    list(mean = mean, variance = (members %*% values^2 / size - mean^2) / (size - 1))
  }
  list(labels = t(members) + 0, contrast = function(members) {
    one <- group(members, sum(first))
    other <- group(1 - members, sum(!first))
    list(difference = one$mean - other$mean, variance = one$variance + other$variance)
  })
}

#' Two-sided p-values, and Westfall and Young's step-down adjustment
#'
#' A term's adjusted p-value is the share of relabellings in which it, or a term with a smaller
#' observed statistic, reaches its observed statistic.
#'
#' @param design A design.
#' @return A data frame with a row for each term; `NA` for one that some unit lacks.
#' @noRd
permutation_tests <- function(design) {
  statistics <- function(found) {
    # The floor is rounding error. A term that never varies gets 0.
    found$difference / sqrt(pmax(found$variance, 1e-12 * found$difference^2, 1e-300))
  }
  observed <- lapply(design$contrast(design$labels[1, , drop = FALSE]), as.vector)
  statistic <- statistics(observed)
  rising <- order(abs(statistic), na.last = NA)
  # Relabellings that tie with the observed one count, whatever their rounding.
  least <- abs(statistic[rising]) * (1 - 1e-8)
  count <- nrow(design$labels)
  alone <- together <- 0
  batches <- split(seq_len(count), seq_len(count) %/% max(1e6 %/% length(statistic), 1))
  tick <- progress_ticker(length(batches))
  for (rows in batches) {
    tick()
    sizes <- abs(statistics(design$contrast(design$labels[rows, , drop = FALSE])))
    sizes <- t(sizes[, rising, drop = FALSE])
    alone <- alone + rowSums(sizes >= least)
    sizes[] <- apply(sizes, 2, cummax)
    together <- together + rowSums(sizes >= least)
  }
  placed <- function(counts) replace(statistic * NA, rising, counts / count)
  data.frame(
    difference = observed$difference, std.error = sqrt(pmax(observed$variance, 0)),
    statistic = statistic, p.value = placed(alone), p.adjusted = placed(rev(cummax(rev(together))))
  )
}
