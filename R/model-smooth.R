#' Estimate the system's state, without sensor noise and across gaps
#'
#' Gives the expected value of each row without its sensor noise, given all rows before and after
#' it, and its standard error. Where a value is missing or is a spike of the fit, this fills it in.
#' The trend, shift and cycles stay in. The first state has a flat prior.
#'
#' This is the Kalman smoother on [folti_state_space()], so it has the full memory and takes time
#' linear in the length. Its cost grows with the cube of the channels. Where it would take more than
#' about ten seconds, as for 20 coupled channels with gaps throughout, each channel takes the other
#' channels' filtered values as known. The standard errors do not allow for the model's own error.
#'
#' @param model A fit, or a model if there is `newdata`. Its orders must be above -1.
#' @inheritParams fitted.folti
#' @return A list of `state` and `se`, each in the class and shape of the data.
#' @examples
#' fit <- fogs_fit(presidents)
#' smooth <- folti_smooth(fit)
#' plot(presidents, type = "p")
#' lines(smooth$state)
#' @export
folti_smooth <- function(model, newdata = NULL, newxreg = NULL) {
  model <- check_object(model, "model")
  data <- model_data(model, newdata, newxreg)
  size <- max(vapply(data$data, function(series) length(series$values), 0))
  check_limit(size, "smoothed", "values in one trial", "Smooth it in overlapping pieces.")
  parts <- over_trials(data$data, "newdata", function(series, trial) {
    own <- trial_system(model, data, trial)
    found <- core_smooth(own$model, noise_covariance(model), own$values, own$inputs)
    if (inherits(found, "fogs_failure")) {
      return(found)
    }
    list(state = found$mean + own$levels, se = sqrt(found$variance))
  })
  lapply(c(state = "state", se = "se"), function(part) {
    restore_trials(lapply(parts, `[[`, part), data$data)
  })
}
