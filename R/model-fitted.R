#' One-step predictions and errors
#'
#' Each row is predicted from the rows before it, with the full memory from the first row of the
#' data. So `newdata` is a whole trajectory: to judge a fit on later rows, give it all the rows and
#' keep the later ones. No prediction uses later rows, with one exception: if the fit's trials have
#' their own `offsets`, a new trial's mean is estimated from all its rows.
#'
#' The first row is `NA`, and so is a row whose input is missing. Sensor noise and missing values
#' are handled by the Kalman filter, and a fit's own spikes count as missing. A fit with a `band`
#' also has `NA` in the first rows, which its long autoregression needs. In data that begins
#' mid-process, the errors up to row `lags + 1` can be large; the default fit leaves such equations
#' out.
#'
#' A fit with `refine = FALSE` fills gaps as [fogs_rules] describes, and has `NA` where one of a
#' channel's own `lags` previous values is missing.
#'
#' A trend, shift or cycle counts rows from the first of the fit's data. If both that data and
#' `newdata` have a time, `newdata` takes its place by it; otherwise it begins at the first row.
#'
#' @param object A fit, or a model if there is `newdata`.
#' @param newdata A series (see [fogs_data]) or trials, or `NULL` for the fit's own. Channels are
#'   matched by name where both have names.
#' @param newxreg The inputs for `newdata`, with one row for each of its rows.
#' @param ... Must be empty.
#' @param type `"response"`, `"working"`, `"deviance"` or `"pearson"`. As for an unweighted [lm()],
#'   they are the same.
#' @return The predictions or errors, in the class and shape of the data.
#' @examples
#' fit <- fogs_fit(window(Nile, end = 1940))
#' errors <- window(residuals(fit, newdata = Nile), start = 1941)
#' sqrt(mean(errors^2))
#' @importFrom stats fitted
#' @export
fitted.folti <- function(object, newdata = NULL, newxreg = NULL, ...) {
  check_dots_empty(...)
  restored_one_step(object, newdata, newxreg, predictions = TRUE)
}

#' @rdname fitted.folti
#' @importFrom stats residuals
#' @export
residuals.folti <- function(object, newdata = NULL, newxreg = NULL, ..., type = "response") {
  check_dots_empty(...)
  check_choice(type, "type", c("response", "working", "deviance", "pearson"))
  restored_one_step(object, newdata, newxreg, predictions = FALSE)
}

#' One-step predictions or errors in the user's class
#'
#' @param object,newdata,newxreg The user's values.
#' @param predictions Flag: predictions, or errors?
#' @return As `fitted()`.
#' @noRd
restored_one_step <- function(object, newdata, newxreg, predictions) {
  object <- as_predictor(check_object(object))
  data <- model_data(object, newdata, newxreg)
  restore_trials(one_step(object, predictions, data), data$data)
}

#' One-step predictions or errors as bare matrices
#'
#' @param model A checked model or fit.
#' @param predictions Flag: predictions, or errors?
#' @param data A result of `model_data()`. The default is the fit's own.
#' @return A list with a matrix for each trial, shaped like its `values`.
#' @noRd
one_step <- function(model, predictions = FALSE, data = model_data(model)) {
  threads <- check_threads(model$control$threads)
  covariance <- noise_covariance(model)
  over_trials(data$data, "newdata", function(series, trial) {
    own <- trial_system(model, data, trial)
    found <- core_one_step(
      own$model, covariance, own$values, own$inputs, fills_gaps(model), predictions, threads
    )
    if (inherits(found, "fogs_failure")) {
      return(in_users_inputs(found, model, ncol(model$B)))
    }
    if (has_band(model)) found[seq_len(min(nrow(found), 2 + NCOL(model$ar))), ] <- NA
    if (predictions && is.matrix(own$levels)) found + own$levels else found
  })
}

#' Does a model meet gaps as the one-pass fit does, and not by the Kalman filter?
#'
#' @param model A checked model or fit.
#' @return A flag.
#' @noRd
fills_gaps <- function(model) isFALSE(model$control$refine)
