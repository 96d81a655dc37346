// FO-WT's order: half the slope of the log variance of Haar details against their level.
#pragma once

#include <vector>

#include "data/recording.h"

namespace fogs {

struct WaveletLevels {
  Index first = 2;  // level 1 is the finest
  Index last = 0;   // 0 for the last level with at least 4 details
};

// Each trial loses its linear trend, and their details are pooled. The regression is weighted by
// the number of details. Throws a Failure if fewer than two levels are left.
double wavelet_order(const std::vector<Recording>& trials, Index channel, WaveletLevels levels);

}  // namespace fogs
