#' Fits with inputs
#'
#' With `xreg`, [fogs_fit()] identifies a plant, that is, a system driven by known inputs. It
#' chooses each input's delays, the lags and the noise terms together, by BIC. `vignette("plants")`
#' goes from a record to a regulator.
#'
#' @section What is chosen:
#' * **Delays.** Each input gets up to 12 successive delays, between 0 and 60 rows and at
#'   most a tenth of a trial. All channels share them. Any choice but a single delay of 1 bears a
#'   penalty for the search, so an input without effect seldom gets another. For any other pattern,
#'   give `input_lag`.
#' * **Lags**, up to 8 or `max_lags`, unless you give `lags` or `input_lag`.
#' * **Feedback.** A controller that reacts within a row looks like an input that acts without
#'   delay. So a delay of 0 is not tried where the input seems to follow the channels: that is, if a
#'   short regression of the input on the channels fits better than the reverse regression, or if
#'   the channels' present values explain the input better than their past does. If the test signal
#'   is only a tenth of the controller's own noise, the data cannot tell the two apart, and a delay
#'   of 0 is often taken. Then give `input_lag`, or use a stronger signal.
#' * **Whole orders.** An order is exactly 0, 1 or 2 unless the likelihood ratio rejects that at 5%.
#'   An order slightly off a whole number fits almost as well, but can change the steady gain
#'   greatly. [confint()] still gives the order's set; the other intervals take a whole order as
#'   known. An order is negative only if `range` or `alpha` demands it.
#' * **Noise.** Sensor noise, and up to two AR and two MA terms.
#'
#' Intervals and tests take the chosen delays, lags and noise terms as given. An order's profile is
#' followed up to a deviance of 60, and drawn flat from there.
#'
#' @section The estimator:
#' The likelihood is that of the Kalman filter's errors in time, since a few steps of an input can
#' carry all the information. Each channel is fitted by itself, with the filtered values of the
#' others as further inputs, and a single ridge on those. The model's `mean` is the level that the
#' memory starts from, which is the first row unless the data rejects that. Inputs before the first
#' row are taken to be as in it if they hold still there, and otherwise at their mean: see
#' `input_start`.
#'
#' @section Limits:
#' Lags and delays are chosen for up to 8 channels, on the 10,000 rows where the inputs vary most.
#' Wider data, streams and windows get a delay of 1. The spectral likelihood of [fogs_rules] takes
#' over above 8 channels, 50,000 rows or a quarter of missing values, for trials with their own
#' offsets, and with `trend`, `season`, `band`, `forget` or `commensurate`.
#'
#' @name fogs_plants
#' @seealso [fogs_validate()], [folti_bode()], [folti_lqr()]
NULL
