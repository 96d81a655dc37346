#' Cut trials at events
#'
#' Each trial has the rows with `from <= time - onset < to`, counted from the row nearest to the
#' onset, so all have the same length. An event whose trial does not lie whole within the data is
#' left out, with a warning.
#'
#' @param x A series (see [fogs_data]), or a list of the continuous parts of one recording, as
#'   [read_edf()] gives with `gaps = "trials"`.
#' @param onsets Vector of times of the same kind as the data's: seconds for [read_edf()], and row
#'   numbers for data without a time. Or a data frame of `onset` and `label`, as from
#'   [read_edf_events()].
#' @param from,to Numbers in the unit of the onsets; `from` may be negative. For dates they count
#'   the data's days or months, and for other date-times seconds.
#' @param time,step As in [fogs_fit()].
#' @return A list of trials for [fogs_fit()] or [fogs_compare()], named by the labels or the names
#'   of `onsets`. Each is a `ts` whose time is 0 at the onset, or a matrix if the data has no time.
#' @examples
#' path <- system.file("extdata", "simulated.edf", package = "fogs")
#' trials <- fogs_epochs(read_edf(path), read_edf_events(path), from = 0, to = 2)
#' names(trials)
#' fogs_fit(trials)
#' @export
fogs_epochs <- function(x, onsets, from, to, time = NULL, step = NULL) {
  parts <- as_trials(x, timing = check_timing(time, step), fitting = FALSE)
  onsets <- check_onsets(onsets, parts[[1]]$time)
  offsets <- epoch_offsets(parts[[1]], from, to, length(onsets))
  rate <- series_sampling(parts[[1]])$rate
  trials <- stats::setNames(vector("list", length(onsets)), names(onsets))
  for (series in parts) {
    rows <- nearest_rows(series, onsets)
    for (k in which(rows + offsets[1] >= 1 & rows + offsets[2] <= nrow(series$values))) {
      if (!is.null(trials[[k]])) {
        abort("data", "The parts of `x` overlap in time. Cut each recording at its own onsets.")
      }
      taken <- (rows[k] + offsets[1]):(rows[k] + offsets[2])
      values <- .subset(series$values, taken, seq_len(ncol(series$values)), drop = FALSE)
      dimnames(values) <- list(NULL, series$names)
      if (!is.null(rate)) {
        values <- stats::ts(values, offsets[1] / rate, frequency = rate, names = series$names)
      }
      trials[[k]] <- values
    }
  }
  outside <- which(lengths(trials) == 0)
  if (length(outside) > 0) {
    (if (length(outside) == length(trials)) abort else warn)(
      "epochs", "No whole trial at ", length(outside), " of the ", length(trials), " `onsets`, ",
      "first at number ", outside[1], ". Check their unit, or bring `from` and `to` closer."
    )
  }
  trials[lengths(trials) > 0]
}

#' Check the times of events
#'
#' @param onsets The user's value.
#' @param time The data's vector of times, or `NULL`.
#' @return A numeric vector on the scale of `as.numeric(time)`, with any labels as names.
#' @noRd
check_onsets <- function(onsets, time) {
  labels <- names(onsets)
  if (is.data.frame(onsets)) {
    if (!"onset" %in% labels) {
      abort("argument", "The table `onsets` has no column \"onset\". Give the times as a vector.")
    }
    labels <- onsets[["label"]]
    onsets <- onsets[["onset"]]
  }
  if (inherits(onsets, "POSIXlt")) onsets <- as.POSIXct(onsets)
  if (is.object(time)) {
    if (!inherits(onsets, class(time)[1])) {
      abort(
        "argument", "`onsets` must have the class of the data's time, ", class(time)[1], ", not ",
        class(onsets)[1], ". Convert them."
      )
    }
    if (inherits(time, "difftime")) units(onsets) <- units(time)
    onsets <- as.numeric(onsets)
  }
  stats::setNames(check_numbers(onsets, "onsets", lengths = NULL), labels)
}

#' The first and last row of a trial, counted from its onset
#'
#' @param series A result of `as_series()`.
#' @param from,to The user's values.
#' @param count Whole number of trials.
#' @return Two whole numbers.
#' @noRd
epoch_offsets <- function(series, from, to, count) {
  rate <- series_sampling(series)$rate %||% 1
  plain <- is.numeric(series$time) && !is.object(series$time)
  if ((plain || inherits(series$time, "difftime")) && length(series$time) > 1) {
    rate <- 1 / mean(diff(as.numeric(series$time)))
  }
  ends <- c(check_numbers(from, "from"), check_numbers(to, "to")) * rate
  # A thousandth of a row allows for the rounding of times.
  offsets <- ceiling(ends - 1e-3) - 0:1
  if (!isTRUE(offsets[2] > offsets[1])) {
    abort(
      "argument", "`from` = ", from, " and `to` = ", to, " span fewer than two rows, which are ",
      format_value(1 / rate), " apart. Raise `to`."
    )
  }
  size <- min(diff(offsets) + 1, nrow(series$values)) * ncol(series$values) * count
  check_limit(size, "values", "values", "Take fewer `onsets`, or shorter trials.")
  offsets
}

#' The rows nearest to some times
#'
#' @param series A result of `as_series()`.
#' @param times Numeric vector.
#' @return A numeric vector. Past either end of the series, the rows go on at the mean step.
#' @noRd
nearest_rows <- function(series, times) {
  last <- nrow(series$values)
  if (last < 2) {
    return(times * NA)
  }
  axis <- as.numeric(series_time(series, seq_len(last)))
  if (is.null(series$time) && is.null(series$frame$attributes$tsp)) {
    rate <- series_sampling(series)$rate
    if (!is.null(rate)) axis <- (axis - 1) / rate
  }
  inside <- pmin(pmax(times, axis[1]), axis[last])
  rows <- stats::approx(axis, seq_len(last), inside, ties = mean)$y
  floor(rows + (times - inside) / mean(diff(axis)) + 0.5)
}
