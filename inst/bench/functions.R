# The functions and methods that the other groups leave out.
calls <- alist(
  fogs_fit(x), predict(fit, 100), fitted(fit), residuals(fit), confint(fit), summary(fit),
  plot(fit), plot(forecast), print(fit), coef(fit), nobs(fit), vcov(fit), profile(fit),
  logLik(fit), anova(fit), tidy(fit), glance(fit), augment(fit), confint(fit, robust = TRUE),
  update(fit, lags = 2), fogs_fit(x, estimate = "mean"), fogs_fit(frame), fogs_fit(gappy),
  fogs_fit(x, refine = FALSE), fogs_fit(gappy, refine = FALSE), folti_smooth(fit),
  folti_connectedness(fit), folti_directed(fit),
  fobs_fit(x), fowt_fit(x), update(stream, x), update(stream, x[1, ]), fogs_fit(stream),
  fogs_windows(x, 500), as.data.frame(windows), fogs_nmse(x, x), simulate(fit),
  fogs_test_coupling(fit), fogs_test_whiteness(fit), fogs_test_memory(fit, 3),
  fogs_test_common(fit, 3), fogs_bootstrap(fit, 3), fogs_study(model, nrow(x), trials = 1),
  folti_stability(model), folti_impulse(model), folti_response(fit), folti_fevd(fit),
  folti_spectrum(fit), folti_autocovariance(model), folti_gramian(model, 1000),
  folti_bounds(model, 1000), folti_sample_size(model), folti_state_space(model),
  folti_random(ncol(x)), gl_coef(0.4, nrow(x)), gl_diff(x, 0.4)
)

#' The time of each, in milliseconds
#'
#' @param x Numeric matrix.
#' @param model The model that made it.
#' @return A named list of numbers.
function_times <- function(x, model) {
  fit <- fogs_fit(x)
  here <- list2env(list(
    fit = fit, forecast = predict(fit, 100), stream = update(fogs_stream(), x),
    windows = fogs_windows(x, nrow(x) %/% 4),
    frame = data.frame(time = seq_len(nrow(x)) / 250, x),
    gappy = with_gaps(x)
  ))
  grDevices::pdf(NULL)
  sink(nullfile())
  on.exit({
    sink()
    grDevices::dev.off()
  })
  runs <- lapply(calls, function(call) function() eval(call, here))
  names(runs) <- vapply(calls, deparse1, "")
  as.list(1e3 * least_times(runs, budget = 0.03, repeats = 1))
}
