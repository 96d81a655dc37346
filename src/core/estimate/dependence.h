// Channels and inputs that say nothing new.
#pragma once

#include <vector>

#include "moments/moments.h"

namespace fogs {

struct Dependence {
  std::vector<bool> constant, dependent;  // for each channel
  // If any is dependent: a shrinkage too slight to move the rest, which picks the least coupling
  // among the equivalent ones. Otherwise empty.
  Vector shrinkage;
};

// A channel is dependent if others give its value far better than the past does. `weights` holds
// the orders to try for that. Throws a Failure for a dependent input.
Dependence find_dependence(const Moments& moments, const Matrix& weights);

}  // namespace fogs
