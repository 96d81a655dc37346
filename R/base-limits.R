#' Limits of size
#'
#' Requests past these limits are refused before anything is allocated.
#'
#' | What | Limit |
#' |---|---|
#' | Channels | 1,024 |
#' | Lags, and the delay of inputs | 100 |
#' | Regressors in one equation (channels times lags, plus inputs) | 2,048 |
#' | Grid points for one order | 100,000 |
#' | Forecast and impulse-response horizon | 1,000,000 |
#' | Last lag of an autocovariance | 10,000 |
#' | Values in one result, such as a simulation or an impulse response | 1e9 (8 GB) |
#' | AR or MA terms that a fit is asked for | 8 |
#' | Values in one trial of [folti_smooth()] | 2e7 |
#' | Channels for which the delays of inputs are chosen | 8 |
#' | States of a regulator, or in a plot of poles | 1,000 |
#' | Channels for which `summary()` checks stability | 128 |
#' | Rows of a stream | 1e10 |
#' | Channels of a long stream that is refined | 64 |
#' | Size of a channel's largest value in a fit, unless it is zero | 1e-100 to 1e100 |
#' | Replicates of a study, test or bootstrap | 1,000,000 |
#' | Threads | 256 |
#'
#' @section Memory:
#' What a call needs can grow with the square or the cube of the channels. A call that would need
#' more than 4 GB for that reason is refused at once, and its message gives a way round. Raise that
#' limit with `options(fogs.memory = )`, in GB. With the default arguments it is reached at about
#' these numbers of channels.
#'
#' | Call | Channels | Instead |
#' |---|---|---|
#' | [vcov()] | 100 | [confint()], [tidy()] |
#' | [folti_sample_size()] with sensor or ARMA noise | 100 | [fogs_study()] |
#' | Bands of [folti_directed()] | 280 | `draws = 0` |
#' | Bands of [folti_response()] and [folti_connectedness()] | 350 to 400 | `draws = 0` |
#' | Fits, windows and streams with gaps in every channel | 350 to 450 | Fill the gaps |
#' | [folti_spectrum()] | 700 | Fewer frequencies, or `plot(fit, "spectrum")` |
#'
#' The same limit holds for the refinement of a fit, which needs about ten copies of the data and so
#' serves up to about 5e7 values. Larger data is refused if its one-pass fit shows that it needs the
#' refinement. [fogs_stream()] takes any length.
#'
#' @section Long calls:
#' Every call can be interrupted. Bootstraps, simulated tests, comparisons, studies, windows,
#' rolling forecasts, bands from drawn models and long chunks of a stream report their progress
#' through the progressr package: call `progressr::handlers(global = TRUE)` once to see it. So does
#' a refined fit, by its six stages, which differ in length.
#'
#' The intervals and tests of a refined fit run its estimator again, so the first call takes longer
#' than the fit did. There are two such runs: one for the orders alone, as in `plot()` and
#' `profile()`, and one for all else. Both are remembered until you ask about another fit.
#'
#' @name fogs_limits
NULL

limits <- list(
  channels = 1024, lags = 100, regressors = 2048, grid = 1e5, horizon = 1e6, values = 1e9,
  stream_rows = 1e10, magnitude = 1e100, threads = 256, replicates = 1e6,
  covariance_lag = 1e4, arma = 8, smoothed = 2e7, stream_spectrum = 64, plant_channels = 8,
  regulated = 1000, gigabytes = 4, summarised = 128
)

#' Refuse a size past its limit
#'
#' @param size Number, the size asked for.
#' @param limit String, a name in `limits`.
#' @param what String: what is counted, naming the argument at fault.
#' @param remedy String, a sentence.
#' @noRd
check_limit <- function(size, limit, what, remedy) {
  if (size > limits[[limit]]) {
    abort(
      "limit", "Too many ", what, ": ", format_count(size), ", where the limit is ",
      format_count(limits[[limit]]), ". ", remedy
    )
  }
}

#' The memory that the user allows a call
#'
#' @return A number of GB.
#' @noRd
allowed_memory <- function() {
  check_numbers(getOption("fogs.memory", limits$gigabytes), "options(fogs.memory = )", 0, 1e6)
}

#' Refuse work that needs more memory than the user allows
#'
#' @param values Number of doubles that it holds at once.
#' @param remedy String, a sentence.
#' @noRd
check_memory <- function(values, remedy) {
  allowed <- allowed_memory()
  if (8e-9 * values > allowed) {
    abort(
      "limit", "This needs about ",
      format(signif(8e-9 * values, 2), big.mark = ",", scientific = FALSE),
      " GB of memory, where the limit is ",
      allowed, ". ", remedy, " Or raise the limit with options(fogs.memory = )."
    )
  }
}

#' Refuse gaps in so many channels that their sums of products would not fit in memory
#'
#' @param settings List with the fields `channels`, `lags`, `own_lags` and `inputs` of the core.
#' @param copies Number of sets of moments that the call holds at once.
#' @param gappy Number of channels with gaps. It is evaluated only for wide data.
#' @noRd
check_gap_memory <- function(settings, copies, gappy) {
  # The constant and the start-up columns add about 20 to the regressors.
  size <- settings$channels * (if (settings$own_lags) 1 else settings$lags) + settings$inputs + 20
  if (settings$channels * size^2 > 1e6) {
    check_memory(copies * gappy * size^2, paste(
      "Each channel with missing values needs a cross-product matrix of its own. Fill or drop the",
      "missing rows, or fit fewer channels or lags."
    ))
  }
}
