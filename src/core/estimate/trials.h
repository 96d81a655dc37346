// Trials of one system, each with a mean of its own: the model's mean plus the trial's offset.
//
// Subtracting estimated offsets also removes some of the slow noise, which biases the orders
// however many trials there are. So each trial's mean is a random effect around its first row, and
// is integrated out by expectation-maximisation.
#pragma once

#include <cstdint>
#include <vector>

#include "estimate/fit.h"

namespace fogs {

enum class Offsets : std::uint8_t { kNone, kAlways, kIfNeeded };

struct OffsetFit {
  Fit fit;
  Matrix offsets;  // a column for each trial, with mean zero; empty if the trials share one mean
  Matrix prior;    // the wide prior around a trial's sample mean, which gave those offsets
};

// Leaves each trial measured from its offset.
OffsetFit fit_with_offsets(std::vector<Recording>& trials, const FitSettings& settings,
                           Offsets wanted, Workers& workers);

}  // namespace fogs
