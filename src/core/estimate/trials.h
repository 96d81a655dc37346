// Trials of one system, each with a mean of its own: the model's mean plus the trial's offset.
//
// Subtracting estimated offsets also removes some of the slow noise, which biases the orders
// however many trials there are. So each trial's mean is a random effect around its first row, and
// is integrated out by expectation-maximisation.
#pragma once

#include <functional>
#include <vector>

#include "estimate/sample.h"

namespace fogs {

using Estimator = std::function<Estimate(const Sample&)>;

// Leaves each trial measured from its offset.
Estimate fit_with_offsets(std::vector<Recording>& trials, const Estimator& estimator,
                          Offsets wanted, Workers& workers);

}  // namespace fogs
