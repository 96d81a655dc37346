#' Fit sliding windows of one recording or many
#'
#' Shows how the orders and couplings change over time, and gives features for a classifier.
#'
#' Fits each window on its first rows, and scores one-step predictions on those and on the rest,
#' with the memory starting at the window's first row. Equations that a fit leaves out at the
#' start are not scored. A window that cannot be fitted is marked with
#' its reason, and the others go on.
#'
#' Several recordings are shared among the workers of the user's [future::plan()], each with one
#' thread, and report progress through the progressr package. Results do not depend on the plan.
#'
#' @param x A series (see [fogs_data]), a list of them, or a character vector of files. Workers read
#'   their own files.
#' @param width,stride Whole numbers: the rows in a window, and between the starts of two.
#' @param train Number above 0 and at most 1. The first `round(train * width)` rows are fitted.
#' @param method `"gs"` for [fogs_fit()], `"bs"` for [fobs_fit()] or `"wt"` for [fowt_fit()].
#' @param ... Settings of that function, such as `preset`.
#' @param channels Character vector of names or numeric vector of positions, or `NULL` for all.
#' @param read Function from a file's path to a series. `NULL` means [read_edf()].
#' @param time,step As in [fogs_fit()].
#' @param xreg Inputs as in [fogs_fit()], with a list of them for a list of recordings.
#' @param features Further numbers to compute for each window: any of `"connectedness"` and the
#'   measures of [folti_directed()], or a function from a window's fit to numbers or to a result of
#'   [folti_connectedness()] or `folti_directed()`, or a list of these. Connectedness gives its
#'   totals and each channel's sums, and a directed measure each pair's mean over the frequencies.
#'   This takes a second fit of each window.
#' @return A list of class `fogs_windows`, with the windows of all recordings in order.
#'
#'   | Field | Meaning |
#'   |---|---|
#'   | `alpha`, `sigma` | `windows x n` matrices |
#'   | `A` | An `n x n x windows` array |
#'   | `nmse` | A data frame: `recording`, `start` row, and [fogs_nmse()] in `train` and `test` |
#'   | `nmse$last_value` | That of repeating the last value, on the test rows if there are any |
#'   | `time`, `shrink` | The time of each window's first row, and its shrinkage |
#'   | `features` | A matrix with a row for each window, if `features` were asked for |
#'   | `reason` | Why a window has no fit, or `NA` |
#' @seealso [as.data.frame.fogs_windows()] for a table of features, and for `plot()`.
#' @examples
#' windows <- fogs_windows(log(EuStockMarkets), width = 300, stride = 100, train = 0.8)
#' windows
#' plot(windows)
#'
#' returns <- diff(log(EuStockMarkets))
#' fogs_windows(returns, width = 600, features = "connectedness")$features[, "total"]
#' @export
fogs_windows <- function(x, width, stride = width, train = 1, method = c("gs", "bs", "wt"), ...,
                         channels = NULL, read = NULL, xreg = NULL, time = NULL, step = NULL,
                         features = NULL) {
  width <- check_count(width, "width", 2)
  shape <- c(
    width = width, stride = check_count(stride, "stride"),
    train = max(1, round(check_numbers(train, "train", 0, 1) * width))
  )
  method <- check_choice(method, "method", c("gs", "bs", "wt"))
  arguments <- new_arguments(method, ...)
  control <- control_of(arguments)
  if (!is.null(read)) check_function(read, "read")
  recordings <- as_recordings(x, xreg, check_timing(time, step))
  features <- check_features(features)
  parts <- map_parallel(
    recordings, recording_windows, shape, arguments, control, channels, read, features,
    length(recordings) == 1
  )
  counts <- vapply(parts, function(part) length(part$start), 0)
  labels <- names(recordings) %||% seq_along(recordings)
  if (any(counts == 0)) {
    (if (all(counts == 0)) abort else warn)(
      "windows", "Recording ", enumerate(labels[counts == 0]), " has fewer rows than `width`, ",
      width, ", and so no window. Lower `width`."
    )
  }
  windows <- stack_windows(parts[counts > 0], labels[counts > 0])
  if (length(features) > 0) windows$features <- stack_features(lapply(parts, `[[`, "features"))
  windows <- c(windows, list(shape = shape, arguments = arguments, format = format_version))
  structure(windows, class = "fogs_windows")
}

#' The user's recordings, each with its inputs
#'
#' @param x,xreg As in `fogs_windows()`.
#' @param timing A result of `check_timing()`.
#' @return A list of lists of `x`, `xreg`, `timing` and `arg`, named as the recordings are.
#' @noRd
as_recordings <- function(x, xreg, timing) {
  check_array_layout(x, "x", timing)
  files <- is.character(x) && is.null(dim(x))
  if (files && is.null(names(x))) {
    names(x) <- if (anyDuplicated(basename(x))) x else tools::file_path_sans_ext(basename(x))
  }
  parts <- split_trials(if (files) unname(as.list(x)) else x, "x") %||% list(x)
  labels <- if (files) names(x) else names(parts)
  recordings <- Map(function(part, inputs, k) {
    arg <- if (length(parts) > 1) paste0("x[[", k, "]]") else "x"
    list(x = part, xreg = inputs, timing = timing, arg = arg)
  }, parts, inputs_by_trial(xreg, length(parts), "xreg"), seq_along(parts))
  stats::setNames(recordings, distinct_names(labels, ""))
}

#' Fit the windows of one recording
#'
#' @param recording An element of the result of `as_recordings()`.
#' @param shape Numeric vector of `width`, `stride` and `train` rows.
#' @param arguments,control Results of `new_arguments()` and `control_of()`.
#' @param channels,read As in `fogs_windows()`.
#' @param features A result of `check_features()`.
#' @param alone Flag: is it the only recording, so that progress is told by its windows?
#' @return The core's result, with `names`, `start`, `time`, `reason`, and a list of each window's
#'   `features`.
#' @noRd
recording_windows <- function(recording, shape, arguments, control, channels, read, features,
                              alone) {
  x <- recording$x
  if (is.character(x) && length(x) == 1) {
    x <- if (is.null(read)) read_edf(x, channels) else read(x)
    if (is.null(read)) channels <- NULL
  }
  named <- if (is.character(channels)) channels
  series <- as_series(x, recording$arg, named, timing = recording$timing)
  if (!is.null(channels)) {
    wanted <- check_channels(channels, names_or_numbers(series$names, ncol(series$values)))
    series$values <- .subset(series$values, seq_len(nrow(series$values)), wanted, drop = FALSE)
    series["names"] <- list(series$names[wanted])
  }
  inputs <- as_trial_inputs(recording$xreg, list(series), "xreg")[[1]]
  n <- ncol(series$values)
  settings <- core_settings(
    arguments, n, series$names, ncol(inputs) %||% 0L, shape[["train"]], control
  )
  settings$input_lag <- one_delay(control)
  settings <- with_refining(settings, control, series, shape[["train"]])
  count <- max(0, (nrow(series$values) - shape[["width"]]) %/% shape[["stride"]] + 1)
  check_limit(count * n^2, "values", "values", "Raise `stride`, or take fewer channels.")
  threads <- check_threads(control$threads)
  check_gap_memory(
    settings, 5 * min(threads, count), most_gappy(series$values, shape[["train"]])
  )
  tick <- if (alone) progress_ticker(count * (1 + (length(features) > 0)))
  result <- unless_failed(core_windows(series$values, inputs, shape, settings, threads, tick))
  first <- 1 + shape[["stride"]] * (seq_len(count) - 1)
  reason <- vapply(result$failures, function(failure) {
    if (is.null(failure)) NA_character_ else failure_message(failure, list(series), "window")
  }, "")
  if (length(features) > 0) {
    result$features <- lapply(seq_len(count), function(k) {
      if (!is.null(tick)) tick()
      rows <- first[k] - 1 + seq_len(shape[["train"]])
      if (is.na(reason[k])) window_features(series, inputs, rows, arguments, features)
    })
  }
  c(result, list(
    names = series$names, start = first + dropped_rows(series), time = series_time(series, first),
    reason = reason
  ))
}

#' A bound on the number of channels that have gaps in any one window
#'
#' @param values Double matrix.
#' @param rows Whole number of rows in a window.
#' @return A number.
#' @noRd
most_gappy <- function(values, rows) {
  if (!anyNA(values)) {
    return(0)
  }
  so_far <- c(0, cumsum(rowSums(is.na(values))))
  min(sum(missing_counts(values) > 0), max(0, diff(so_far, rows)))
}

#' Stack the windows of several recordings
#'
#' @param parts List of results of `recording_windows()`.
#' @param labels Vector that names the recordings.
#' @return A list with the fields of `fogs_windows()`.
#' @noRd
stack_windows <- function(parts, labels) {
  channels <- parts[[1]][["names"]]
  n <- nrow(parts[[1]]$alpha)
  parts <- Map(function(part, label) {
    named <- !is.null(channels) && !is.null(part[["names"]])
    order <- if (named) match(channels, part$names) else seq_len(n)
    if (nrow(part$alpha) != n || anyNA(order)) {
      abort(
        "channel", "Recording ", enumerate(label), " has other channels than the first. Choose ",
        "common ones with `channels`."
      )
    }
    part$alpha <- part$alpha[order, ]
    part$sigma <- part$sigma[order, ]
    if (is.unsorted(order)) part$A <- part$A[outer(order, n * (order - 1), "+"), ]
    part
  }, parts, labels)
  joined <- function(field) {
    values <- unlist(lapply(parts, `[[`, field), use.names = FALSE)
    if (anyNA(values)) replace(values, is.na(values), NA) else values
  }
  by_window <- function(field) {
    matrix(joined(field), ncol = n, byrow = TRUE, dimnames = list(NULL, channels))
  }
  scores <- matrix(joined("nmse"), 3)
  list(
    alpha = by_window("alpha"), sigma = by_window("sigma"),
    A = array(joined("A"), c(n, n, ncol(scores)), list(channels, channels, NULL)),
    nmse = list2DF(list(
      recording = rep(labels, lengths(lapply(parts, `[[`, "start"))), start = joined("start"),
      train = scores[1, ], test = scores[2, ], last_value = scores[3, ]
    )),
    time = like_time(joined("time"), parts[[1]]$time), shrink = joined("shrink"),
    reason = joined("reason")
  )
}
