# Every function opens a stored object through one of these checks.

# A model must have these fields. Any other argument of folti() may be absent.
required_model_fields <- c("alpha", "A", "sigma", "mean", "drift", "input_lag")

#' Check a model, or the model of a fit
#'
#' @param model The user's value.
#' @param arg String, the argument's name.
#' @return A model with all `model_fields` in their full shapes, and nothing else.
#' @noRd
check_model <- function(model, arg = "model") {
  model <- open_stored(model, arg, "folti", "a model from folti() or a fit from fogs_fit()")
  present <- required_model_fields %in% names(model)
  check_intact(arg, stats::setNames(present, required_model_fields))
  do.call(folti, unclass(model)[model_fields[model_fields %in% names(model)]], quote = TRUE)
}

#' Check the first argument of a method for models and fits
#'
#' @param object The user's value.
#' @param arg String, the argument's name.
#' @return The model or fit.
#' @noRd
check_object <- function(object, arg = "object") {
  if (inherits(object, "folti_fit")) check_fit(object, arg) else check_model(object, arg)
}

#' Check a fit, but for its cache
#'
#' The values of the model may be edited, but not its shapes.
#'
#' @param fit The user's value.
#' @param arg String, the argument's name.
#' @return `fit`, with `control` derived from its arguments and `NULL` for absent optional fields.
#' @noRd
check_fit <- function(fit, arg = "fit") {
  fit <- open_stored(fit, arg, "folti_fit", "a fit from fogs_fit(), fobs_fit() or fowt_fit()")
  fit[model_fields] <- check_model(fit, arg)[model_fields]
  known <- c(names(fit_shapes), "stream", "cache")
  fit[known[!known %in% names(fit)]] <- list(NULL)
  n <- length(fit$alpha)
  m <- ncol(fit$B) %||% 0
  check_intact(arg, have_shapes(fit, fit_shapes, c(n = n, trials = max(1, length(fit$rows)))))
  check_intact(arg, c(
    lags = fit$lags == lag_count(fit), offsets = has_offsets(fit) == !is.null(fit$offset_prior),
    spikes = isTRUE(all(fit$spikes$channel <= n, fit$spikes$row <= fit$rows[fit$spikes$trial])),
    if (is.null(fit$stream)) trials_are_intact(fit, n, m) else c(data = is.null(fit$data))
  ))
  if (!is.null(fit$stream)) {
    stream <- fit$stream <- check_stream(fit$stream, paste0(arg, "$stream"))
    check_intact(arg, c(stream = stream$rows > 0 && stream$channels == n))
    check_intact(arg, c(B = stream_inputs(stream) == m))
  }
  fit$control <- control_of(fit$arguments)
  fit
}

#' Do a fit's data and inputs match its model?
#'
#' @param fit A fit whose fields have their shapes.
#' @param n,m Whole numbers of channels and inputs.
#' @return A logical vector, named by the fields.
#' @noRd
trials_are_intact <- function(fit, n, m) {
  data <- inputs <- TRUE
  for (k in seq_along(fit$rows)) {
    rows <- fit$rows[k]
    series <- fit$data[[k]]
    data <- data && series_is_intact(series, rows, n)
    # Trials mostly share one frame, which then needs one check.
    seen <- data && k > 1 && rows == fit$rows[k - 1] &&
      identical(series$frame, fit$data[[k - 1]]$frame)
    data <- data && (seen || can_restore(series))
    given <- fit$inputs[[k]]
    inputs <- inputs &&
      if (m == 0) is.null(given) else series_shapes$values(given, c(rows = rows, n = m))
  }
  c(data = data && can_continue(fit$data[[length(fit$rows)]]), inputs = inputs)
}

#' Is this a series of a known size?
#'
#' @param series Any object.
#' @param rows,n Whole numbers of rows and channels.
#' @return A flag.
#' @noRd
series_is_intact <- function(series, rows, n) {
  is.list(series) && rows > 0 && all(have_shapes(series, series_shapes, c(rows = rows, n = n)))
}

#' Does a series' frame still describe a table of its size?
#'
#' @param series A list for which `series_is_intact()` holds.
#' @return A flag.
#' @noRd
can_restore <- function(series) {
  frame <- series$frame
  isTRUE(value_or_null({
    rows <- frame$rows %||% seq_len(nrow(series$values))
    columns <- c(frame$columns, as.integer(names(frame$carried)))
    size <- c(length(rows), length(columns))
    table <- if (frame$kind == "frame") vector("list", size[2]) else raw(prod(size))
    attributes(table) <- frame$attributes
    all(
      is.data.frame(table) == (frame$kind == "frame"), c(NROW(table), NCOL(table)) == size,
      length(frame$attributes[["dimnames"]]) %in% c(0, length(dim(table))),
      seq_along(columns) %in% columns, length(frame$columns) == ncol(series$values),
      vapply(frame$carried, length, 0L) == size[1],
      is.integer(rows), min(rows, na.rm = TRUE) == 1, max(rows, na.rm = TRUE) == nrow(series$values)
    )
  }))
}

#' Can a series' time index be continued?
#'
#' @param series A list for which `series_is_intact()` holds.
#' @return A flag.
#' @noRd
can_continue <- function(series) {
  isTRUE(value_or_null({
    time <- future_time(series, 1)
    blank <- matrix(0, 1, ncol(series$values))
    if (series$frame$kind == "ts") future_series(blank, series, time)
    is.finite(time) && all(series_sampling(series)$rate > 0) &&
      is.character(series$frame$attributes[["class"]] %||% "")
  }))
}

#' Check a stream
#'
#' @param stream The user's value.
#' @param arg String, the argument's name.
#' @return `stream`.
#' @noRd
check_stream <- function(stream, arg) {
  stream <- open_stored(stream, arg, "fogs_stream", "a stream from fogs_stream()")
  check_intact(arg, have_shapes(stream, stream_shapes))
  if (stream$rows == 0) {
    check_intact(arg, c(
      rows = is.null(stream[["state"]]),
      names = started_stream_shapes$names(stream[["names"]], c(n = stream[["channels"]] %||% 0))
    ))
    return(stream)
  }
  n <- stream[["channels"]] %||% 0
  sizes <- c(n = n, m = stream_inputs(stream), buffer = stream_buffer, one = 1)
  check_intact(arg, have_shapes(stream, started_stream_shapes, sizes))
  check_intact(arg, c(
    rows = stream$rows == stream$dropped + stream$filled,
    filled = stream$begin < stream$filled && stream$filled <= stream_buffer,
    clock = is.null(stream[["clock"]]) == is.null(stream[["time"]])
  ))
  stream
}

#' Check windowed fits
#'
#' @param x The user's value.
#' @return `x`.
#' @noRd
check_windows <- function(x) {
  x <- open_stored(x, "x", "fogs_windows", "a result of fogs_windows()")
  count <- length(x[["reason"]])
  check_intact("x", have_shapes(x, window_shapes, c(windows = count, n = NCOL(x[["alpha"]]))))
  recording <- x$nmse[["recording"]]
  check_intact("x", c(
    shape = identical(names(x$shape), c("width", "stride", "train")),
    nmse = is.data.frame(x$nmse) && all(lengths(x$nmse) == count) && length(recording) > 0 &&
      is.atomic(recording) && !anyNA(recording)
  ))
  x
}
