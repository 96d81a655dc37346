// FO-WT: each order is half the slope of the log variance of Haar details against their level.
#pragma once

#include "estimate/sample.h"

namespace fogs {

// Throws a Failure if there are fewer than two levels.
Estimate fit_by(const WaveletSlope& method, const Sample& sample, const Settings& settings,
                Workers& workers);

}  // namespace fogs
