#' Normalised mean squared error
#'
#' The paper's measure: the sum of squared errors over the sum of squared observed values, over all
#' channels and the rows where both are known. Nothing is centred, so a large mean lowers it.
#'
#' @param observed,predicted Series of the same shape: see [fogs_data].
#' @param time As in [fogs_fit()]. Rows are compared as they stand.
#' @return A number. It is not finite if the observed values are all zero.
#' @examples
#' x <- scale(Nile)
#' fogs_nmse(x, fitted(fogs_fit(x)))
#' @export
fogs_nmse <- function(observed, predicted, time = NULL) {
  timing <- check_timing(time, NULL)
  truth <- as_table(observed, "observed", NULL, timing)
  guess <- as_table(predicted, "predicted", truth$names, inherited_timing(timing, predicted))$values
  if (!identical(dim(guess), dim(truth$values))) {
    abort(
      "shape", "`predicted` is ", paste(dim(guess), collapse = " x "), ", but `observed` is ",
      paste(dim(truth$values), collapse = " x "), ". Give both the same rows and channels."
    )
  }
  squares <- unless_failed(core_squares(truth$values, guess), list(truth), "observed")
  squares[1] / squares[2]
}
