# An order's confidence set may have several pieces. Tables show the interval that holds them all,
# as confint() does, and the widest gap within it.

#' The intervals that hold each confidence set and its estimate
#'
#' @param sets Data frame of `channel` (a factor), `lower` and `upper`.
#' @param estimate Numeric vector with a value for each channel.
#' @return A list of the vectors `lower` and `upper`.
#' @noRd
set_hulls <- function(sets, estimate) {
  list(
    lower = pmin(as.vector(tapply(sets$lower, sets$channel, min)), unname(estimate)),
    upper = pmax(as.vector(tapply(sets$upper, sets$channel, max)), unname(estimate))
  )
}

#' Orders and their confidence sets as text
#'
#' @param estimate,sets As in `set_hulls()`.
#' @param level Number between 0 and 1.
#' @return A character matrix with a row for each channel. It has the column `except` only if some
#'   set has a gap worth naming.
#' @noRd
order_table <- function(estimate, sets, level) {
  span <- function(lower, upper) {
    aligned <- function(ends) format(format_order(ends), justify = "right")
    paste(aligned(lower), "to", aligned(upper))
  }
  hull <- set_hulls(sets, estimate)
  gaps <- vapply(split(sets, sets$channel), function(pieces) {
    ends <- cbind(pieces$upper, c(pieces$lower[-1], -Inf))
    ends[which.max(c(ends[-nrow(ends), 2] - ends[-nrow(ends), 1], 0)), ]
  }, numeric(2))
  wide <- gaps[2, ] - gaps[1, ] >= constants$named_gap
  except <- if (any(wide)) replace(character(ncol(gaps)), wide, span(gaps[1, wide], gaps[2, wide]))
  table <- cbind(order = format_order(estimate), span(hull$lower, hull$upper), except)
  colnames(table)[2] <- paste0(100 * level, "% interval")
  table
}

except_meaning <- "except: the widest stretch inside the interval that is ruled out; see $sets"
