// A whole fit of one or more trials, by the settings' method.
#pragma once

#include <vector>

#include "estimate/sample.h"

namespace fogs {

// Leaves each trial measured from its offset. Throws a Failure where the data allows no fit.
Estimate fit_trials(std::vector<Recording>& trials, const Settings& settings, Workers& workers);

}  // namespace fogs
