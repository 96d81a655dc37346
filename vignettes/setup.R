# What all vignettes share.
knitr::opts_chunk$set(comment = "#>", collapse = TRUE, fig.width = 7, fig.height = 4.5)
options(knitr.kable.NA = "")
library(fogs)

#' A table that a study or benchmark stored
#'
#' @param ... Its path in the installed package.
#' @return A data frame.
stored <- function(...) utils::read.csv(system.file(..., package = "fogs", mustWork = TRUE))

#' A long table's values by two of its columns, in their order of appearance
#'
#' @param values,rows,columns Vectors of one length.
#' @return A matrix.
wide <- function(values, rows, columns) {
  tapply(values, list(factor(rows, unique(rows)), factor(columns, unique(columns))), mean)
}

#' Numbers as text with three significant digits
#'
#' @param values Numeric vector or matrix.
#' @return Strings in the same shape.
figures <- function(values) {
  ifelse(is.na(values), "", trimws(formatC(signif(values, 3), format = "fg", big.mark = ",")))
}

#' Show a table with three significant digits
#'
#' @param table Numeric matrix.
show <- function(table) knitr::kable(figures(table), align = "r")

colours <- c("#0072B2", "#D55E00", "#E69F00", "#009E73", "#CC79A7", "#000000", "#56B4E9")
