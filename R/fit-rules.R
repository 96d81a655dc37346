#' How the default fit makes its choices
#'
#' The rules that [fogs_fit()] follows, with their thresholds. You need none of them to fit a model:
#' `print()` says what was chosen, and [fogs_control()] lets you make any choice yourself.
#'
#' The fit has two stages. The *one-pass fit* is FO-GS: for each channel and candidate order it
#' regresses the fractional difference on the previous row, and keeps the order with the least sum
#' of squares. The *refinement* then adds terms for what the instrument did, and maximises a
#' likelihood. Below, the *deviance* is minus twice the log-likelihood, and an *equation* is one
#' channel's regression at one row.
#'
#' @section The one-pass fit:
#' `preset = "paper"` is Algorithm 1 of the paper. It assumes zero means, a start from rest,
#' independent channels and far more rows than channels. The default drops these assumptions, and
#' its orders do not depend on the channels' means, units or sequence.
#'
#' * **Mean and drift.** Each channel is centred, and its equation gets a constant, the `drift`.
#' * **The start.** A recording begins in mid-process, while the model's memory begins at the first
#'   row. So where it lowers a channel's deviance by 6, the fit leaves out the first equation, or
#'   estimates the level that the memory starts from. That level is then the model's `mean`;
#'   otherwise `mean` is the sample mean. Equations that need lags or inputs from before the first
#'   row are left out, and so is the first equation of each of several trials.
#' * **Orders from 0 to 2.** Smooth signals such as EEG need orders above 1.
#' * **Two minima.** Orders 0 and 1 are both a VAR(1), and a high order with a very negative
#'   `A[i, i]` mimics a low one, so the sum of squares often has two minima. The fit adds
#'   `8 * log(1 + (A[i, i] / 0.35)^2 / 8)` to the deviance, with 0.35 widened by the standard error
#'   of `A[i, i]`. This heavy-tailed prior decides near ties and yields to clear evidence. `print()`
#'   names the other minimum if the data does not rule it out. Give `prior = FALSE` if you expect
#'   `A[i, i]` near -1. From 8 channels on, the orders also get a Student prior whose centre and
#'   scale are learned from all of them, wherever that would move one to its other minimum.
#'
#' @section The couplings:
#' Least squares overfits `n^2` couplings, so they get one of two priors.
#'
#' * **Sparse coupling.** Each is taken to be either zero or normal (a spike-and-slab prior). The
#'   share that is not zero, and its size, are learned from all channels by variational Bayes.
#'   `A` holds the posterior means, with 0 below a `probability` of 0.1, or throughout if none
#'   reaches 0.5. This works with more channels than rows. `vignette("networks")` has its accuracy.
#' * **Dense coupling.** One ridge penalty on all couplings takes that prior's place if it is more
#'   likely, or predicts clearly better. Its amount is the one with the highest marginal likelihood
#'   on the first 60% of the equations, unless more predicts the rest (at most the last 2,048 rows)
#'   clearly better. From 400 equations for each regressor it is 0.
#'
#' Under the sparse prior, the field `shrink` is the ridge with the same prior variance.
#' `probability` is `NA` on the diagonal, and throughout if the couplings that it favoured made
#' predictions worse.
#'
#' @section The refinement:
#' It chooses among the terms below. The one-pass fit stands where the data calls for none of them,
#' below 40 rows, for data that explodes, where it predicts clearly better than the refined model,
#' and with `refine = FALSE`. It also stands, with a warning, if the search for the likelihood's
#' maximum fails, or goes astray in data with 3% of gaps; under a `mask` that is an error.
#' For one complete series, score tests on the one-pass errors come first, and spare clean data the
#' search. Beyond 2,000 rows their thresholds rise with the logarithm of the length, as in BIC.
#'
#' * **Sensor noise, ARMA noise and negative orders** are chosen for each channel by Whittle's
#'   likelihood. Each must lower the deviance by 5 to 8, since each can also mimic a change of
#'   order. Once there is such a term, `A[i, i]` is kept only if it lowers the deviance by 2.
#' * **Channels share their instrument.** Unless most of `n` channels take such a term, one that
#'   does must gain `2 * log(n)` more. From 8 channels on, all get sensor noise if that lowers the
#'   total deviance by `7 + n`, where its ratio to each channel's own noise has a Student prior
#'   around a common value. Coupled channels without a joint likelihood get no such pooling, and
#'   must gain `4 * log(n)` more.
#' * **A trend, one level shift in each channel, and cycles** are subtracted from the data. Cycles
#'   are lines in the periodogram, or harmonics of a period that the data's time suggests. Unless
#'   you ask, a trend is sought only in a single trial, and none of these with inputs.
#' * **Spikes** are up to 3 successive values that lie 6 standard deviations from what their
#'   neighbours imply. They count as missing. A shock that the system carries on is no spike.
#' * **A band.** Where the spectrum falls faster than any order allows, a filter has cut it off, and
#'   only the frequencies that it passes are used. A long autoregression of the errors then serves
#'   to predict, and `mean` is the sample mean. With over 6 channels, or a spectrum that the model
#'   fits poorly, each order comes from its channel's own spectrum, without further terms, and the
#'   couplings are fitted given those.
#' * **Correlated noise** makes all channels inform each order, by their joint likelihood. That
#'   serves up to 40 channels with one lag, and needs 8 rows for each regressor. Otherwise, and
#'   where it has no maximum, each channel keeps its own fit. So it does if the joint fit predicts
#'   the channels clearly worse than the one-pass fit, as when they have a common factor with a
#'   longer memory. The couplings have then taken up some of that misfit, and are halved.
#' * **No growth.** An explosive model can have the spectrum of stationary data. So the joint
#'   likelihood admits no root that would grow visibly within the record, also in a band.
#' * **Missing values, inputs and trials** are handled by the Kalman filter. Its errors replace
#'   those of the one-pass fit, and the fit is repeated until it no longer changes. Trials are
#'   weighted by their scale. [fogs_plants] has the rules for inputs.
#'
#' @section Awkward data:
#' * **Missing values in the one-pass fit.** A channel loses an equation where its own value or one
#'   of its `lags` previous values is missing; a missing input costs all channels the equation.
#'   In the channel's own memory, a gap is filled once it has ended. The other channels see its last
#'   known value. That weakens its couplings, and similar channels take them over, in tests too. The
#'   refinement has no such bias, nor has `gaps = "drop"`, which uses only the equations whose
#'   regressors were all observed.
#' * **Trials with their own offsets**, such as EEG epochs. Under one mean the offsets would pass
#'   for memory. So where some channel gains more from it than chance explains, each trial gets a
#'   mean of its own, `mean + offsets[trial, ]`. The fit allows for the error of those means.
#'   Centring each trial yourself does not, and biases the orders of short trials. A trial in
#'   `newdata` gets its offset from all its rows.
#' * **Short records with a season or a trend**, such as sales or yearly economic series, get a
#'   model with `A = 0` and a prior that draws the orders towards 1: see `vignette("forecasts")`.
#'   Intervals and tests assume neither, and `prior = FALSE` turns both off.
#' * **Constant channels** get zero coefficients and zero noise. Their order means nothing.
#' * **Dependent channels**, such as copies, an average reference or EEG cleaned by ICA, have many
#'   equivalent couplings. The fit takes the smallest, selects none, and `print()` names the
#'   channels.
#' * **Explosive data** is fitted as accurately as by a QR decomposition. Data that has grown to
#'   about 1e13 times its noise is refused, since doubles no longer hold that noise.
#'
#' @name fogs_rules
#' @seealso `vignette("order")` for what each rule is worth in simulations.
NULL
