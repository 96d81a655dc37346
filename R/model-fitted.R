#' One-step predictions and errors
#'
#' Each row is predicted from the rows before it, with the full memory from the first row of the
#' data. So `newdata` is a whole trajectory: to judge a fit on later rows, give it all the rows and
#' keep the later ones. Only a fit whose trials have their own `offsets` looks ahead, for one number
#' in each channel: the offset of a new trial.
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
  data <- model_data(object, newdata, newxreg, "newxreg")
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

#' The data that a method works on
#'
#' @param model A checked model or fit.
#' @param newdata,xreg The user's values; with no `newdata`, the fit's own data is taken.
#' @param arg String, the name of the argument that held `xreg`.
#' @return A list of `data` (series with the model's channels), `inputs` (matrices, or `NULL`) and
#'   `offsets` (a row for each trial, or `NULL`); and the fit's own `spikes`, or for new data each
#'   trial's `from`, as in `levels_at()`.
#' @noRd
model_data <- function(model, newdata = NULL, xreg = NULL, arg = "newxreg") {
  if (is.null(newdata)) {
    if (is.null(fit_data(model))) {
      abort(
        "data", "This needs data, which neither a model nor a stream's fit holds. Give `newdata`, ",
        "or use a fit of the rows themselves."
      )
    }
    if (!is.null(xreg)) abort("inputs", "`", arg, "` belongs to `newdata`. Give both, or neither.")
    return(model[c("data", "inputs", "offsets", "spikes")])
  }
  own <- sample_series(model)
  timing <- inherited_timing(own$frame$timing, newdata)
  trials <- as_trials(newdata, "newdata", names(model$alpha), length(model$alpha), timing)
  check_same_step(trials[[1]], own, "newdata")
  check_input_presence(xreg, model, arg)
  inputs <- as_trial_inputs(xreg, trials, arg, colnames(model$B), ncol(model$B))
  list(
    data = trials, inputs = inputs, offsets = new_offsets(model, trials, inputs),
    from = if (has_levels(model)) vapply(trials, rows_since_fit, 0, model)
  )
}
