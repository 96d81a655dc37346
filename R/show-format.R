#' Write a paragraph
#'
#' @param ... Pieces of it.
#' @noRd
say <- function(...) writeLines(strwrap(paste0(...), getOption("width"), exdent = 2))

#' A count and its noun
#'
#' @param count Whole number.
#' @param noun String, in the singular.
#' @return A string.
#' @noRd
counted <- function(count, noun) paste0(format_count(count), " ", noun, if (count != 1) "s")

#' Orders as text
#'
#' @param alpha Numeric vector.
#' @return A character vector.
#' @noRd
format_order <- function(alpha) sprintf("%.3f", alpha)

#' Numbers of any size as short text
#'
#' @param values Numeric vector or array.
#' @param digits Whole number of significant digits.
#' @return A character vector.
#' @noRd
format_value <- function(values, digits = 3) sprintf("%.*g", digits, values)

#' Users' names, safe and short enough for a table or a title
#'
#' @param labels Character vector.
#' @param width Whole number of characters.
#' @return A character vector.
#' @noRd
short_labels <- function(labels, width = 18) cut_middle(encodeString(labels), width)

#' Shorten long names in the middle, since names often differ only at their ends
#'
#' @param labels,width As in `short_labels()`.
#' @return A character vector.
#' @noRd
cut_middle <- function(labels, width) {
  size <- nchar(labels)
  end <- width %/% 3
  cut <- paste0(substr(labels, 1, width - end - 2), "..", substring(labels, size - end + 1))
  ifelse(size > width, cut, labels)
}

#' Print the first columns of a table of channel by channel
#'
#' @param values Numeric matrix with names.
#' @param format String, as in `sprintf()`.
#' @noRd
print_square <- function(values, format) {
  shown <- seq_len(min(ncol(values), 8))
  table <- matrix(sprintf(format, values[, shown]), nrow(values))
  colnames(table) <- short_labels(colnames(values)[shown], max(8, 56 %/% length(shown)))
  print_rows(table, rownames(values), 16)
  if (ncol(values) > 8) say("... and ", counted(ncol(values) - 8, "more column"))
}

#' Print the first rows of a table
#'
#' @param table Character matrix with column names.
#' @param labels Character vector that names its rows.
#' @param most Whole number of rows to show.
#' @noRd
print_rows <- function(table, labels, most) {
  rownames(table) <- short_labels(labels, 30)
  print(utils::head(table, most), quote = FALSE, right = TRUE)
  if (nrow(table) > most) say("... and ", format_count(nrow(table) - most), " more")
}

#' The name of a method and its preset
#'
#' @param arguments A result of `new_arguments()`.
#' @return A string.
#' @noRd
method_name <- function(arguments) {
  paper <- arguments$method == "gs" && arguments$preset == "paper"
  paste0(
    "FO-", toupper(arguments$method), if (paper) " (paper preset)",
    if (is_published(arguments)) " (as published)"
  )
}

#' Names, or numbered ones where there are none
#'
#' @param names Character vector, or `NULL`.
#' @param count Whole number.
#' @param prefix String that goes before the numbers.
#' @return A character vector.
#' @noRd
names_or_numbers <- function(names, count, prefix = "x") names %||% paste0(prefix, seq_len(count))

#' Print some steps of an array
#'
#' @param values Array of channel by channel or shock by step.
#' @param labels Character vector that names the pairs.
#' @noRd
print_steps <- function(values, labels) {
  count <- dim(values)[3]
  steps <- unique(pmin(c(1, 2, 3, 6, 11, count), count))
  table <- matrix(format_value(values[, , steps]), ncol = length(steps))
  colnames(table) <- steps - 1
  print_rows(table, labels, 16)
}

#' The end of a list that was cut short
#'
#' @param count,most Whole numbers of its items, and of those shown.
#' @return A string, or `NULL`.
#' @noRd
more_than <- function(count, most) if (count > most) paste(" and", count - most, "more")

#' Names for the rows of a table of effects
#'
#' @param from,to Character vectors.
#' @param width Whole number of characters in each.
#' @return A character vector.
#' @noRd
arrow_labels <- function(from, to, width = 13) {
  paste(short_labels(from, width), "->", short_labels(to, width))
}

#' The end of a heading, which says where a result has its bands
#'
#' @param x A list with `level`, and perhaps `lower`.
#' @return A string, or `NULL` if it has none.
#' @noRd
bands_note <- function(x) {
  if (!is.null(x$lower)) paste0(", with ", 100 * x$level, "% bands in $lower and $upper")
}
