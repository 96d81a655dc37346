// Every tuned constant of the estimators, with its reason. Lower layers are handed theirs.
#pragma once

#include <array>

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

}  // namespace fogs
