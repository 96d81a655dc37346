#' Plots for ggplot2
#'
#' Methods for `ggplot2::autoplot()`. They draw the same tables as `plot()`, and return plots that
#' you can add to. A ggplot has one pair of axes, so where `plot()` draws panels of several kinds,
#' these draw the first kind.
#'
#' @param object A model or fit, or a result of [predict.folti()], [folti_response()],
#'   [folti_spectrum()], [folti_directed()], [folti_connectedness()] or [fogs_windows()].
#' @param which One panel of [plot.folti()], or of [plot.fogs_windows()].
#' @param channels,shocks,rows,history As in the object's `plot()`.
#' @param ... Not used.
#' @return A ggplot.
#' @examplesIf requireNamespace("ggplot2", quietly = TRUE)
#' fit <- fogs_fit(nottem)
#' ggplot2::autoplot(fit)
#' ggplot2::autoplot(predict(fit, 24)) + ggplot2::labs(y = "Degrees Fahrenheit")
#' @exportS3Method ggplot2::autoplot
autoplot.folti <- function(object, which = "spectrum", channels = NULL, ..., rows = NULL) {
  model <- check_object(object)
  which <- check_choice(which, "which", allowed_panels(model))
  ggplot_panels(model_panels(model, which, channels, rows))
}

#' @rdname autoplot.folti
#' @exportS3Method ggplot2::autoplot
autoplot.folti_forecast <- function(object, channels = NULL,
                                    history = max(100, 10 * length(object$time)), ...) {
  ggplot_panels(forecast_panels(object, channels, history))
}

#' @rdname autoplot.folti
#' @exportS3Method ggplot2::autoplot
autoplot.folti_response <- function(object, channels = NULL, shocks = NULL, ...) {
  ggplot_panels(response_panels(object, channels, shocks))
}

#' @rdname autoplot.folti
#' @exportS3Method ggplot2::autoplot
autoplot.folti_spectrum <- function(object, channels = NULL, ...) {
  ggplot_panels(cross_spectrum_panels(object, channels))
}

#' @rdname autoplot.folti
#' @exportS3Method ggplot2::autoplot
autoplot.folti_directed <- function(object, channels = NULL, ...) {
  ggplot_panels(directed_panels(object, channels))
}

#' @rdname autoplot.folti
#' @exportS3Method ggplot2::autoplot
autoplot.folti_connectedness <- function(object, ...) {
  ggplot_panels(connectedness_panels(object)[1])
}

#' @rdname autoplot.folti
#' @exportS3Method ggplot2::autoplot
autoplot.fogs_windows <- function(object, which = c("orders", "errors"), ...) {
  which <- check_choice(which, "which", c("orders", "errors"))
  ggplot_panels(window_panels(check_windows(object), which))
}
