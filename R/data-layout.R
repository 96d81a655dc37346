#' Refuse a table of the wrong width
#'
#' @param table A result of `as_table()`.
#' @param arg,n As in `as_trials()`.
#' @noRd
check_width <- function(table, arg, n) {
  shape <- dim(table$values)
  if (!is.null(n) && shape[2] != n) {
    abort(
      "shape", "`", arg, "` has ", shape[2], " channel(s), where ", n, " are needed. Give a ",
      "column for each, with time in rows."
    )
  }
  wide <- is.null(n) && shape[2] > max(shape[1], 10) && is.null(table$time) &&
    !isFALSE(table$frame$timing$time) && are_numbered(table$names)
  if (wide && (shape[2] > 3 * shape[1] || smoother_axis(table$values) > 1)) {
    abort(
      "shape", "`", arg, "` has ", shape[1], " rows and ", format_count(shape[2]), " columns, so ",
      "time seems to run across. Transpose it with t(). If the columns are channels, name them or ",
      "give `time = FALSE`."
    )
  }
}

#' Are names absent, or only numbers?
#'
#' @param names Character vector, or `NULL`.
#' @return A flag.
#' @noRd
are_numbered <- function(names) all(grepl("^[VX]?[-0-9._]+$", names, useBytes = TRUE))

#' Refuse an array whose first axis does not seem to be time
#'
#' @param x The user's value.
#' @param arg String, the argument's name.
#' @param timing A result of `check_timing()`.
#' @noRd
check_array_layout <- function(x, arg, timing) {
  shape <- dim(x)
  if (length(shape) != 3 || !is.numeric(x) || !is.null(timing$time) || any(shape == 0)) {
    return()
  }
  wide <- shape[2] > max(shape[1], 10) && are_numbered(dimnames(x)[[2]])
  if (wide || smoother_axis(x) > 1) {
    abort(
      "shape", "`", arg, "` is ", paste(shape, collapse = " x "), ", and must be time by channel ",
      "by trial, but time does not seem to run down its rows. For EEGLAB's channel by time by ",
      "trial use aperm(x, c(2, 1, 3)), and for MNE's trial by channel by time ",
      "aperm(x, c(3, 2, 1)). If it is right as it is, give `time = FALSE`."
    )
  }
}

#' The axis of an array that time seems to run along
#'
#' An axis's roughness is the mean squared difference of neighbours over that of distant entries: 1
#' for trials, and less for a time with memory. Another axis than the first is taken if it is five
#' times as smooth; a longer one already if it is twice as smooth, or the first is like white noise.
#'
#' @param x Numeric matrix or array.
#' @return A whole number.
#' @noRd
smoother_axis <- function(x) {
  shape <- dim(x)
  corner <- do.call(.subset, c(list(x), lapply(pmin(shape, 64), seq_len), drop = FALSE))
  roughness <- vapply(seq_along(shape), function(axis) {
    along <- matrix(as.double(aperm(corner, c(axis, seq_along(shape)[-axis]))), dim(corner)[axis])
    square <- function(lag) mean(diff(along, lag)^2, na.rm = TRUE)
    if (nrow(along) < (if (axis == 1) 4 else 16)) NA else square(1) / square(nrow(along) %/% 2)
  }, 0)
  longer <- shape > max(shape[1], 16)
  white <- length(shape) == 3 && isTRUE(abs(roughness[1] - 1) < 5 / sqrt(length(corner)))
  first <- if (shape[1] < 4) 1 else roughness[1]
  c(which(roughness * ifelse(longer, 2, 5) < first | (longer & white)), 1)[1]
}
