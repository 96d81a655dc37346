# Facts about a checked fit that are not among its documented fields.

#' The series that a fit was made from
#'
#' @param fit A checked model or fit.
#' @return A list of series, or `NULL` for a model or a stream's fit.
#' @noRd
fit_data <- function(fit) fit[["data"]]

#' Does each of a fit's trials have a mean of its own?
#'
#' @param fit A checked model or fit.
#' @return A flag.
#' @noRd
has_offsets <- function(fit) !is.null(fit[["offsets"]])

#' The channels' names in a fit's data, by which its arguments were matched
#'
#' @param fit A checked fit.
#' @return A character vector, or `NULL`.
#' @noRd
data_names <- function(fit) (fit_data(fit)[[1]] %||% fit[["stream"]])[["names"]]

#' Where a fit searched for its orders
#'
#' @param fit A checked fit.
#' @return An `n x 2` matrix, with equal ends for a known order.
#' @noRd
order_range <- function(fit) order_search(fit$control, length(fit$alpha), data_names(fit))$range

#' Which orders did a fit estimate?
#'
#' @param fit A checked fit.
#' @return A logical vector.
#' @noRd
is_estimated <- function(fit) {
  range <- order_range(fit)
  range[, 1] < range[, 2] & !fit$channels$constant
}

#' Which estimated orders lie on a bound?
#'
#' @param fit A checked fit.
#' @return A logical vector.
#' @noRd
is_on_bound <- function(fit) is_estimated(fit) & is_near_bound(fit$alpha, order_range(fit))

#' Which orders lie at an end of their channel's range?
#'
#' @param alpha Numeric vector with a value for each channel, or a matrix with a row for each.
#' @param range Numeric `n x 2` matrix.
#' @return Flags shaped like `alpha`, without names.
#' @noRd
is_near_bound <- function(alpha, range) {
  unname(pmin(abs(alpha - range[, 1]), abs(alpha - range[, 2])) < constants$bound_distance)
}

#' The number of values that a fit's likelihood describes
#'
#' These are the observed values after each trial's first row, or their total weight under a
#' forgetting factor.
#'
#' @param fit A checked fit.
#' @return A numeric vector with a count for each channel.
#' @noRd
observation_counts <- function(fit) {
  if (fit$control$forget < 1) {
    return(fit$channels$equations)
  }
  sum(fit$rows) - length(fit$rows) - fit$channels$missing
}

#' Did the sparse prior keep some of a fit's couplings, and drop others?
#'
#' @param fit A checked fit.
#' @return A flag.
#' @noRd
is_sparse <- function(fit) {
  between <- fit$A[row(fit$A) != col(fit$A)]
  !is.null(fit[["probability"]]) && any(between == 0) && fit$shrink < Inf
}
