// Every tuned constant of the estimators, with its reason. Lower layers are handed theirs.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "profile/penalty.h"

namespace fogs {

// The start of the data.
//
// The charge of 6 is about the 1.5% point of chi-squared with one degree of freedom, so data that
// does start from rest seldom gets either term. Below 6 residual degrees of freedom, the order and
// both terms would leave fewer than 3. The prior variance of 4 keeps the mean within a few
// deviations of the data, also at whole orders, where the data says nothing of it.
constexpr StartRule kStartRule{6, 6, 4};

// The order.
//
// A high order with A[i, i] near -1 mimics a low one. The scale covers the usual A[i, i], and the
// heavy tails of 8 degrees of freedom yield to clear evidence.
constexpr StudentPrior kDiagonalPrior{0.35, 8};
// Shrinkage and dependence are judged at the best of this many orders: 0.08 apart from 0 to 2.
constexpr Index kCoarseOrders = 26;

// The lags: one more is tried only with this many times the equations that it needs, since BIC
// favours a fit that nearly interpolates.
constexpr double kLagHeadroom = 2;

// The shrinkage.
//
// The amounts to try, in rows that show no coupling. The marginal likelihood is flat in their
// logarithm, so a few suffice. The first stands for none.
constexpr std::array<double, 9> kShrinkAmounts = {1e-6, 3, 15, 100, 1e3, 1e4, 1e5, 1e6, kInfinity};
// With this many equations for each shrunk regressor, overfitting adds at most 0.25% to the error
// of prediction, so nothing is shrunk.
constexpr double kPlentifulEquations = 400;
// The share of the equations that is held out to check the amount. They lie in the last
// kMostHeldOutRows rows, which are all that a stream is sure to have kept.
constexpr double kHeldOutShare = 0.4;
constexpr Index kMostHeldOutRows = 2048;
// The deviance that any coupling must gain over none: AIC's charge for the one amount.
constexpr double kCouplingCharge = 2;
// The deviance by which more shrinkage must predict the held-out equations better, to overrule the
// marginal likelihood: about the 5% point of chi-squared.
constexpr double kHeldOutVeto = 4;
// The least amount becomes none if that costs at most this held-out deviance, and there are this
// many equations for each regressor. Then the fit is plain least squares where that does as well.
constexpr double kUnshrunkSlack = 1;
constexpr double kUnshrunkEquations = 3;

// Dependent channels.
//
// A channel is dependent if regression on the other channels' present values leaves this share of
// its one-step loss: 1e-4 of its noise's deviation, which real coupling does not reach.
constexpr double kDependentShare = 1e-8;
// The ridge that then picks the least of the equivalent couplings, as a share of that loss: above
// kDependentShare, so that it decides there, and too slight to move the rest.
constexpr double kDependentRidge = 1e-6;
// Another channel is named with it if it supplies this share of its size.
constexpr double kPartnerShare = 1e-3;
// An input is dependent if the earlier ones leave this share of its size, which is near rounding.
constexpr double kDependentInput = 1e-9;

// The noise's correlation is divided by the overlap of two channels' known errors, but by no less
// than this, since a few shared rows say little.
constexpr double kLeastOverlap = 0.05;

// Trials' offsets.
//
// A trial's mean lies within about this many of the data's deviations from its sample mean.
constexpr double kOffsetDeviations = 2;
// The level of the test, over all channels, that gives trials their own means.
constexpr double kOffsetLevel = 0.05;
// Until the fit allows for their errors, each offset gains about this much deviance by chance.
constexpr double kOffsetChanceGain = 1.5;
// The share of each channel's noise that is treated as independent of the others'. Otherwise nearly
// dependent noise would magnify small faults of the model.
constexpr double kIndependentNoise = 0.1;
// The prior's scale is learned within this factor of kOffsetDeviations, and so stays proper.
constexpr double kOffsetScaleRange = 100;
// The iteration has converged when the mean order and the prior's scale move by less than these,
// which is well below their standard errors. It gives up after kMostOffsetRounds.
constexpr double kOffsetOrderTolerance = 1e-3;
constexpr double kOffsetScaleTolerance = 0.05;
constexpr int kMostOffsetRounds = 30;

// The limits of double precision.
//
// The kernels' error is a share of the values. So the usual tolerance serves until the noise is
// below kFineNoise of them, and then the fit is repeated with the precise one.
constexpr double kUsualTolerance = 1e-9;
constexpr double kPreciseTolerance = 1e-13;
constexpr double kFineNoise = 1e-5;
// Values above this, or all below its inverse, could overflow or vanish in sums of products.
constexpr double kLargestMagnitude = 1e100;
// Noise below 1 / kResolvableGrowth of the values keeps fewer than three digits. Data is refused if
// it grows by more than that; or by more than kSuspectGrowth, and its fitted noise is that small.
constexpr double kResolvableGrowth = 1e13;
constexpr double kSuspectGrowth = 1e8;

// FO-WT's last level by default has this many details, so that their variance is usable.
constexpr double kLeastDetails = 4;
// A level's variance is raised to this, as in the paper's experiments, so that a flat stretch gives
// no slope from rounding errors. For values below 1 it falls with their square, or it would flatten
// all data in small units.
constexpr double kLeastDetailVariance = 1e-18;

// The refinement.
//
// With fewer known values in a channel, the data cannot tell the further terms apart.
constexpr double kLeastRefinedValues = 40;
// A term that the user asks for is fitted from this many.
constexpr double kLeastAskedValues = 12;
// Data explodes, and has no spectrum, if it ends this many times as large as it began; or if its
// model grows by more than exp of the second number within it. A trend gives about 1.
constexpr double kExplosiveGrowth = 1e4;
constexpr double kVisibleGrowth = 3;
// Below this inflation of the variances, the couplings are not selected again.
constexpr double kNotedInflation = 1.15;
// Above this many channels each is whitened alone, since their response costs n^3 a bin.
constexpr Index kMostWhitenedTogether = 64;
// The refined model is dropped if its errors lose this much deviance, for each channel, against the
// one-pass fit's. Whittle's approximation alone loses a few units.
constexpr double kWorseDeviance = 8;
// Whatever gaps, offsets or weights do to that comparison, it is also dropped if it leaves a
// channel this many times the one-pass fit's error variance.
constexpr double kMostErrorRatio = 2;
// The spectra are not exact for a channel that wanders more than this: see Solution::wandering.
constexpr double kMostWandering = 0.5;
// A local minimum is a rival if its order is this far from the estimate.
constexpr double kRivalDistance = 0.25;
// The most lags of the autoregressions that whiten the data, and that describe the noise of a fit
// in a band. Filtered EEG gains little past 16.
constexpr Index kWhiteningLags = 16;
// A bin spans this ratio of frequencies, and this width. The whitened spectrum's curvature then
// biases an order by about 0.001.
constexpr double kBinRatio = 1.15;
constexpr double kBinWidth = kPi / 24;
// A band is split into at least this many bins.
constexpr double kBandBins = 20;

// The deviance that each term must gain. Plain BIC would trade an order of 0.8 for -0.2 with an AR
// term, and would set a small A[i, i] to zero before it found sensor noise. So the terms that mimic
// a change of order cost most. A shift also pays for the search over its row.
struct Charges {
  double own, sensor, arma, negative, mirror, shift;
  double exception = 0;  // see Learner::charge_exceptions()
};
constexpr Charges kChoiceCharges{2, 7, 8, 5, 3, 9};
// Intervals and tests count every plausible model, so their charges are low: a term that is too
// weak to choose can still move the order by several standard errors.
constexpr Charges kIntervalCharges{0.5, 2.5, 4, 3, 4, 4};
// A channel that alone among n needs a further term has the prior probability 1 / n.
inline double exception_charge(double n) { return 2 * std::log(n); }
// Sensor noise of one size in n channels must gain its charge, and 1 more in each channel: their
// couplings were fitted to the same data, which leaves a little of that look. Each channel's own
// size then has a prior around it, whose scale is this share of it.
inline double shared_sensor_charge(Index n) {
  return kChoiceCharges.sensor + static_cast<double>(n);
}
constexpr double kSensorSpread = 0.3;
// An order one lower with a strong first lag, or one higher with an MA term near -1, is nearly the
// same model. Such a mirror image is charged for from these coefficients on. A real root of the AR
// or MA polynomial nearer to 1 than the last two would be a whole order, and is not allowed.
constexpr double kMirrorLag = 0.3;
constexpr double kMirrorMa = -0.7;
constexpr double kLargestArRoot = 0.97;
constexpr double kLargestMaRoot = 0.92;
// The most AR and MA terms that are chosen.
constexpr Index kMostAr = 8;
constexpr Index kMostMa = 2;
// The searches start from these orders: one in each stretch where minima are usually found.
constexpr std::array<double, 4> kStartingOrders = {0, 0.4, 0.85, 1.45};
// A model lacks fit if Pearson's statistic over the bins is this many deviations above its mean.
// Deviances are then divided by that statistic's ratio to its mean, as in a quasi-likelihood.
constexpr double kMisfitDeviations = 3;
// Within a band, AR terms or sensor noise may describe the edge of the filter. They are chosen only
// if the ratio is then below this; otherwise they would trade places with the order at random.
constexpr double kBandMisfit = 1.6;
// In a band, order 0 with A[i, i] near 1 cannot be told from order 1, and a misfit flips between
// the two. So A[i, i] stays below this, which leaves the higher order to stand for both.
constexpr double kMostOwnInBand = 0.4;
// With more channels than this in a band, the couplings can stand in for any difference of orders.
constexpr Index kMostFreeInBand = 6;
// Many couplings give nearly the same spectrum within a band. A normal prior picks the least: its
// deviation, in units of the noise, is this share of the band's upper frequency in radians.
constexpr double kBandCoupling = 0.25;
// The deviance that a trend must gain: the 1% point of its Dickey-Fuller test. A false one is
// extrapolated, so among n channels the level falls faster than 1 / n.
constexpr double kTrendCharge = 12;
inline double trend_charge(Index n) { return kTrendCharge + 4 * std::log(static_cast<double>(n)); }

// A line is taken out before the search if it explains this share of a channel's variance.
constexpr double kPlainTrendShare = 0.1;

// The tests of the one-pass fit's errors, which spare clean data the refinement.
//
// Each lets through somewhat less than the refinement would act on. A squared score statistic may
// reach the first number; that of a sum of m of N errors the second plus the third times
// log(N / m); and a peak of the periodogram the given level.
constexpr double kWhiteScore = 5;
constexpr double kWhiteSum = 7;
constexpr double kWhiteSumSearch = 2.4;
constexpr double kWhitePeakLevel = 0.03;
// The statistics for a trend and for sensor noise in all channels may reach this share of their
// charges.
constexpr double kWhiteShare = 0.75;
// One in this many channels may look like the mirror image of a negative order. So rare an
// exception would have to gain enough to show in the statistics above.
constexpr Index kChannelsPerMirror = 20;
// Beyond this many rows, all those statistics may be higher by this multiple of the log of the
// ratio, as in BIC. A flaw that moves an estimate by a given amount gains in proportion to the
// rows.
constexpr double kWhiteRows = 2000;
constexpr double kWhiteGrowth = 1.5;

// The joint likelihood has n^2 parameters, and its curvature costs n^4 a bin.
constexpr Index kMostJointRegressors = 40;
// It needs this many frequencies for each regressor of an equation.
constexpr double kJointFrequencies = 4;
// Noise counts as correlated if the other channels explain this share of it on average, which is
// about the share of an order's variance that the joint likelihood then saves.
constexpr double kCorrelatedShare = 0.1;
// It is strongly correlated if a channel's squared correlations with the others sum to this.
constexpr double kSharedNoise = 0.5;
// Errors that share more than this leave little room for sensor noise, which is independent. It
// would then only stand in for weak couplings.
constexpr double kMostSharedWithSensors = 0.8;
// The joint likelihood is also started from each channel's other minima within this deviance, up to
// this many channels, beyond which that would take seconds.
constexpr double kRivalDeviance = 8;
constexpr Index kMostRivalChannels = 16;
// Where it finds the model wrong, the couplings have taken up some of the misfit, most of all at
// low frequencies. This share of them then forecasts better than all or none.
constexpr double kDoubtedCoupling = 0.5;
// The most by which the joint likelihood is trusted to change an order's variance.
constexpr double kMostJointGain = 16;
// Channels get independent noise until no mixture has less than this share of a channel's. Nearly
// dependent channels would otherwise tie their orders together, through their rounding errors.
constexpr double kLeastEigenvalue = 0.02;

// Below this share of missing values, leaving out their equations loses nothing that matters.
constexpr double kNegligibleGaps = 0.005;
// From this share on they bias the one-pass fit enough for a warning, if that fit has to stand.
constexpr double kBiasingGaps = 0.03;
// The filter and the likelihood alternate until no coefficient moves by this much.
constexpr double kFilterTolerance = 0.003;
constexpr int kMostFilterRounds = 8;

// A trial that starts in the middle of the process has run for this many times its length, and at
// most this many rows. The start of a longer trial does not matter.
constexpr Index kLeadShare = 8;
constexpr Index kLongestLead = 2000;
// Trials differ in scale if Bartlett's statistic is this many times its degrees of freedom, plus 4.
constexpr double kScaleDeviance = 3;

// A stream passes over a segment in which a channel lacks more than this share. Its one-pass fit
// counts as biased if more than the second share of the segments had lines, spikes or gaps, which
// is well above what chance finds.
constexpr double kMostSegmentGaps = 0.5;
constexpr double kFlawedSegments = 0.1;

// Plants.
//
// The likelihood in time fits each channel on all rows about a hundred times. It serves up to this
// many channels and rows, and this share of missing values, through which its gain is held.
constexpr Index kMostPlantChannels = 8;
constexpr double kMostPlantRows = 50000;
constexpr double kMostPlantGaps = 0.25;
// Noise below this share of the values is rounding.
constexpr double kNoiselessPlant = 1e-7;
// Its searches start from these orders, and from the whole ones. It chooses up to two AR and two MA
// terms, since more would take the place of the plant's own lags.
constexpr std::array<double, 3> kPlantOrders = {0.4, 0.85, 1.45};
constexpr Index kMostPlantArma = 2;
// An order is whole unless the likelihood ratio rejects that at 5%. A slight fraction hardly
// changes the fit, but can change the steady gain wholly. The level that the memory starts from is
// the first value by the same test.
constexpr double kFractionCharge = 3.84;
// A profile is followed until its deviance passes this, a p-value of 1e-14.
constexpr double kFarDeviance = 60;
// Delays are tried up to 60 rows, a tenth of a trial, and 240 columns for all inputs, whose cost
// grows with their square. An input has a run of up to 12 of them.
constexpr Index kMostDelay = 60;
constexpr Index kRowsPerDelay = 10;
constexpr Index kMostDelayedInputs = 240;
constexpr Index kMostInputLags = 12;
// With this charge, an input without any effect leaves the delay of 1 in about 2% of fits.
constexpr double kDelayCharge = 4;
// The lags of the regressions that tell a controller from a direct effect. A PID law has 2.
constexpr Index kFeedbackLags = 6;

// Spikes.
//
// A spike must stand this many deviations from what its neighbours imply, which chance reaches once
// in 5e8 rows; and must explain them better, by this deviance, than a shock that the system keeps.
constexpr double kSpikeDeviations = 6;
constexpr double kSpikeMargin = 4;
// Up to this many rows in a run, and this share of all, count as isolated.
constexpr Index kLongestSpike = 3;
constexpr double kMostSpikeShare = 0.05;
// The deviation is also taken from this many rows on either side, in case the variance changes.
constexpr Index kSpikeNeighbours = 25;

// Periodic lines.
//
// The chance of finding any in data that has none; and of a known season's harmonic, once the
// season is found.
constexpr double kLineLevel = 0.01;
constexpr double kHarmonicLevel = 0.1;
// A line is judged against the median of this many frequencies on either side.
constexpr Index kLineNeighbours = 16;
// Near frequency zero, a peak that is this likely among its nearest neighbours is none.
constexpr double kLineRefuted = 0.06;
// Below this many rows, only a known season is sought.
constexpr Index kLeastLineRows = 128;
constexpr Index kMostLines = 32;
// A season has harmonics up to the Nyquist frequency, and at most 12.
inline Index harmonics_sought(double period) {
  return static_cast<Index>(std::min(period / 2, 12.0));
}

// Short records with a season or a trend. These were chosen on series of the M3 competition, other
// than those that vignette("forecasts") reports.
//
// A record is short up to this many rows, or this many seasons within the third number of rows.
// Beyond that the data can choose its terms. A trend alone counts only up to the fourth number, and
// if a line explains the last share of the channels' variance.
constexpr Index kShortRows = 100;
constexpr Index kShortSeasons = 60;
constexpr Index kLongestShortRecord = 720;
constexpr Index kLongestTrendingRecord = 200;
constexpr double kShortTrendShare = 0.3;
// Below kLeastRefinedValues rows a trend may not have shown yet, so there this first
// autocorrelation counts as one too. So does the second in monthly data and the like, which seldom
// returns to its mean as the general model would have it.
constexpr double kShortPersistence = 0.4;
constexpr double kCalendarPersistence = 0.8;
// A trending record without a known period is searched for one up to this.
constexpr Index kLongestGuessedPeriod = 12;
// The cost grows with the square of the period plus the missing values.
constexpr double kLongestShortPeriod = 52;
constexpr double kMostShortGaps = 60;
// Fewer equations leave the noise no degrees of freedom. Noise below this share of a channel's
// deviation is lost in the cross products.
constexpr double kLeastShortEquations = 7;
constexpr double kLeastShortNoise = 1e-5;
// The order lies near 1, with heavy tails that yield to clear evidence. The trend's deviation is in
// units of the noise. The season mostly lasts, and each error renews a small part of it.
struct NormalPrior {
  double mean, deviation;
};
constexpr StudentPrior kShortOrder{0.15, 3};
constexpr double kShortTrend = 0.5;
// Data with a period is forecast many rows ahead, where a false trend costs much. Its trend is
// multiplied by t^2 / (t^2 + this), for its t statistic.
constexpr double kTrendDoubt = 2;
constexpr NormalPrior kShortMa{0, 0.3};
constexpr NormalPrior kSeasonPersistence{0.8, 0.3};
constexpr NormalPrior kSeasonRenewal{0.15, 0.3};
// The deviance that a season must gain, and the margin in Schwarz's criterion, for each channel, by
// which the general model must be better.
constexpr double kSeasonCharge = 4;
constexpr double kShortMargin = 40;

// The band.
//
// A filter shows where the log spectrum falls faster than `slope` against the log frequency. The
// model alone falls at up to 4, and rises at up to 1. The filter's knee lies where the slope passes
// `knee`, and the band ends at `share` of it, or sooner after a gradual fall: there a Butterworth
// filter of order 4 loses 1% of the power.
struct EdgeRule {
  double slope, knee, share;
};
constexpr EdgeRule kUpperEdge{6, 7, 0.7};
constexpr EdgeRule kLowerEdge{2, 2, 0.5};
constexpr double kGradualFall = 5.5;
// The fall must pass that slope by this much in the log, plus this many standard errors.
constexpr double kEdgeMargin = 0.5;
constexpr double kEdgeDeviations = 3.5;

}  // namespace fogs
