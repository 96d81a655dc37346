# The forecast variance decomposition, which shares the help page of folti_response().

#' @rdname folti_response
#' @export
folti_fevd <- function(model, horizon = 20, generalized = FALSE) {
  model <- check_model(model)
  horizon <- check_count(horizon, "horizon", 1, limits$horizon)
  n <- length(model$alpha)
  shocks <- fevd_shocks(model, check_flag(generalized, "generalized"))
  variance <- running_sums(shock_response(model, horizon - 1, shocks)^2)
  total <- colSums(aperm(variance, c(2, 1, 3)))
  share <- variance / as.vector(total[rep(seq_len(n), n), ])
  dimnames(share) <- list(channel_labels(model), channel_labels(model), NULL)
  structure(list(share = share), class = "folti_fevd")
}

#' The shocks among which a forecast's variance is split
#'
#' @param model A model.
#' @param generalized Flag, as in `folti_fevd()`.
#' @return An `n x n` matrix with a column for each shock.
#' @noRd
fevd_shocks <- function(model, generalized) {
  if (!generalized) {
    return(noise_cholesky(model))
  }
  n <- length(model$sigma)
  model$sigma * (model$cor %||% diag(n)) * rep(model$sigma > 0, each = n)
}

#' @rdname folti_response
#' @export
print.folti_fevd <- function(x, ...) {
  say("Percent of each channel's forecast variance at step ", dim(x$share)[3], ", by shock")
  print_square(last_percent(x), "%.1f")
  invisible(x)
}

#' @rdname folti_response
#' @export
plot.folti_fevd <- function(x, ...) {
  title <- paste("Forecast variance at step", dim(x$share)[3])
  draw_panels(list(between_panel(last_percent(x), title, "Percent")))
  invisible(x)
}

#' A variance decomposition at its last step
#'
#' @param x A result of `folti_fevd()`.
#' @return A matrix of channel by shock, in percent, with names.
#' @noRd
last_percent <- function(x) {
  matrix(100 * x$share[, , dim(x$share)[3]], nrow(x$share), dimnames = dimnames(x$share)[1:2])
}
