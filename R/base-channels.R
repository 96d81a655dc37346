# Channels by name.

#' Find channels by name or position
#'
#' @param channels Character or numeric vector, or `NULL` for all.
#' @param names Character vector of all the channels' names.
#' @param arg String, the argument's name.
#' @return An integer vector of positions.
#' @noRd
check_channels <- function(channels, names, arg = "channels") {
  if (is.null(channels)) {
    return(seq_along(names))
  }
  if (!is.character(channels) || length(channels) == 0) {
    return(as.integer(check_numbers(channels, arg, 1, length(names), NULL, whole = TRUE)))
  }
  found <- match(channels, names)
  if (anyNA(found)) {
    abort(
      "channel", "`", arg, "` names an unknown channel: ", enumerate(channels[is.na(found)]),
      ". Choose from ", enumerate(names, 30), "."
    )
  }
  found
}

#' Order a setting that the user named by channel
#'
#' @param value The user's vector, or matrix with a row for each channel.
#' @param names Character vector of the channels' names, or `NULL`.
#' @param arg String, the argument's name.
#' @return `value` in the order of the channels; unchanged if it has no names or none match.
#' @noRd
in_channel_order <- function(value, names, arg) {
  given <- if (is.matrix(value)) rownames(value) else names(value)
  if (!any(given %in% names)) {
    return(value)
  }
  if (length(given) != length(names) || !all(names %in% given)) {
    abort(
      "channel", "`", arg, "` names the channels ", enumerate(given), ", but there are ",
      enumerate(names), ". Name each channel once, or none."
    )
  }
  if (is.matrix(value)) value[names, , drop = FALSE] else value[names]
}

#' Number the empty names, and tell equal ones apart
#'
#' @param labels Character vector, or `NULL`.
#' @param prefix String that goes before the numbers.
#' @return A character vector, or `NULL`.
#' @noRd
distinct_names <- function(labels, prefix = "x") {
  if (is.null(labels)) {
    return(NULL)
  }
  unnamed <- is.na(labels) | !nzchar(labels)
  if (any(unnamed)) labels[unnamed] <- paste0(prefix, which(unnamed))
  if (anyDuplicated(labels)) make.unique(labels) else labels
}
