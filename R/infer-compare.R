#' Compare two conditions or groups
#'
#' Tests each order and coupling for a difference, with the trial or the subject as the unit.
#' Intervals from [confint()] cannot do that: they take all trials to come from one system, and real
#' ones vary far more.
#'
#' Each unit is fitted alone. A term's statistic is Welch's t over the units, or the paired t, and
#' its p-value comes from permuting the labels, or swapping them within pairs. The adjusted p-value
#' compares it with the largest statistic of each permutation (Westfall and Young), so that the
#' chance of any false finding is at most the level, however the terms are correlated. Testing fewer
#' terms gives more power. A p-value below 0.05 needs 6 pairs, or 4 units in each group.
#'
#' The test takes the units to be independent, so trials should not overlap, and two long blocks of
#' one recording also differ by whatever drifts slowly in it. Give both conditions the same length:
#' the bias of an estimate depends on it.
#'
#' The fits are shared among the workers of the user's [future::plan()]. The permutations obey
#' [set.seed()], with the same results under any plan.
#'
#' @param a,b Lists with an element for each unit: a fit, a series, a list of one subject's trials,
#'   or the path of an EDF file. An array of time by channel by trial is a list of series.
#' @param paired Flag: do the units of `a` and `b` belong together? If both have the same distinct
#'   names they are matched by those, and otherwise by position.
#' @param ... Settings of [fogs_fit()], for units that are not fits yet. With at least 10 rows for
#'   each channel in every unit, `shrink` is 0 by default: the mean over units needs no shrinkage,
#'   which would hide weak couplings.
#' @param statistic Function from a fit to the numbers to compare, such as
#'   `function(fit) fit$alpha`, or to a result of [folti_connectedness()] or [folti_directed()].
#' @param permutations Whole number. If there are no more than this, all are taken.
#' @return A data frame with a row for each `term`, as in [coef.folti()]: the `difference` of the
#'   means, `a` less `b`, its `std.error`, the t `statistic`, `p.value` and `p.adjusted`.
#' @references Westfall PH, Young SS (1993). *Resampling-Based Multiple Testing*. Wiley.
#' @seealso [fogs_epochs()], and `vignette("networks")` for a study of EEG.
#' @examples
#' set.seed(1)
#' trials <- function(coupling) {
#'   model <- folti(c(0.4, 0.7), matrix(c(-0.2, coupling, 0, -0.2), 2))
#'   replicate(8, folti_simulate(model, 300), simplify = FALSE)
#' }
#' fogs_compare(trials(0.2), trials(0))
#' @export
fogs_compare <- function(a, b, paired = FALSE, ..., statistic = coef, permutations = 4999) {
  paired <- check_flag(paired, "paired")
  check_function(statistic, "statistic")
  permutations <- check_count(permutations, "permutations", 1, limits$replicates)
  a <- check_units(a, "a")
  b <- check_units(b, "b")
  if (paired) b <- in_pairs(a, b)
  labels <- c(paste0("a[[", seq_along(a), "]]"), paste0("b[[", seq_along(b), "]]"))
  units <- Map(as_unit, unname(c(a, b)), labels)
  settings <- unit_settings(units, list(...))
  values <- map_parallel(units, unit_statistic, settings, statistic, random = TRUE)
  values <- stack_terms(values, labels)
  first <- seq_along(units) <= length(a)
  design <- if (paired) {
    paired_design(values[first, , drop = FALSE] - values[!first, , drop = FALSE], permutations)
  } else {
    unpaired_design(values, first, permutations)
  }
  data.frame(term = colnames(values), permutation_tests(design), row.names = NULL)
}

#' Check the units of one condition
#'
#' @param units The user's value.
#' @param arg String, the argument's name.
#' @return A list.
#' @noRd
check_units <- function(units, arg) {
  check_array_layout(units, arg, NULL)
  parts <- if (is.character(units) && is.null(dim(units))) {
    as.list(units)
  } else if (is.list(units) && !is.object(units)) {
    units
  } else {
    split_trials(units, arg)
  }
  if (length(parts) < 2) {
    abort(
      "data", "`", arg, "` must be a list of at least two trials, subjects or fits. Cut a ",
      "recording into trials with fogs_epochs()."
    )
  }
  parts
}

#' The second units in the sequence of their partners
#'
#' @param a,b Results of `check_units()`.
#' @return A list like `b`.
#' @noRd
in_pairs <- function(a, b) {
  if (length(a) != length(b)) {
    abort(
      "shape", "`a` has ", length(a), " units and `b` has ", length(b), ", so they are not pairs. ",
      "Keep the units that both have, or set `paired = FALSE`."
    )
  }
  partners <- match(names(a), names(b))
  if (length(partners) > 0 && !anyNA(partners) && !anyDuplicated(partners)) b[partners] else b
}

#' One unit, with its length
#'
#' @param unit The user's fit, data or path.
#' @param arg String that names it.
#' @return A list of `x`, `arg`, and `rows` for each channel: `NA` for a fit, or a file that a
#'   worker will read.
#' @noRd
as_unit <- function(unit, arg) {
  rows <- NA
  if (inherits(unit, "folti")) {
    unit <- check_object(unit, arg)
  } else if (!is.character(unit)) {
    parts <- split_trials(unit, arg) %||% list(unit)
    rows <- sum(vapply(parts, NROW, 0)) / NCOL(parts[[1]])
  }
  list(x = unit, arg = arg, rows = rows)
}

#' The settings that all units are fitted with
#'
#' @param units List of results of `as_unit()`.
#' @param given List, the user's `...`.
#' @return A list of `arguments` and `timing`.
#' @noRd
unit_settings <- function(units, given) {
  fitted <- vapply(units, function(unit) inherits(unit$x, "folti"), NA)
  if (all(fitted) && length(given) > 0) {
    abort(
      "argument", "The units are fits already, so ", enumerate(names(given)), " would do nothing. ",
      "Give the data, or update() each fit."
    )
  }
  timing <- check_timing(given[["time"]], given[["step"]])
  given[c("time", "step")] <- NULL
  rows <- vapply(units, `[[`, 0, "rows")
  plenty <- all(rows >= constants$compared_rows_per_channel, na.rm = TRUE)
  if (plenty && !any(fitted, c("shrink", "sparse") %in% names(given))) given$shrink <- 0
  arguments <- do.call(new_arguments, c("gs", given), quote = TRUE)
  control_of(arguments)
  list(arguments = arguments, timing = timing)
}

#' The numbers of one unit
#'
#' @param unit,settings Results of `as_unit()` and `unit_settings()`.
#' @param statistic The user's function.
#' @return A named numeric vector.
#' @noRd
unit_statistic <- function(unit, settings, statistic) {
  x <- unit$x
  if (is.character(x) && length(x) == 1) x <- read_edf(x)
  if (!inherits(x, "folti")) {
    x <- tryCatch(
      fit_series(x, NULL, settings$arguments, settings$timing),
      fogs_error = function(error) {
        error$message <- paste0("In `", unit$arg, "`: ", conditionMessage(error))
        stop(error)
      }
    )
  }
  as_features(statistic(x), "statistic")
}

#' The units' numbers as a matrix
#'
#' @param values List of named numeric vectors.
#' @param labels Character vector that names the units.
#' @return A matrix with a row for each unit, and the first unit's terms as columns.
#' @noRd
stack_terms <- function(values, labels) {
  terms <- names(values[[1]])
  for (k in seq_along(values)) {
    odd <- c(setdiff(names(values[[k]]), terms), setdiff(terms, names(values[[k]])))
    if (length(odd) > 0) {
      abort(
        "channel", "Only one of `", labels[1], "` and `", labels[k], "` has ", enumerate(odd, 3),
        ". Give all units the same channels and `lags`."
      )
    }
  }
  do.call(rbind, lapply(values, `[`, terms))
}
