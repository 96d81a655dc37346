// Channels and inputs that are linear combinations of others.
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

// A channel is dependent if the channels before it explain its present value far better than the
// past does, at the best of the orders in `weights`. Throws a Failure for a dependent input.
Dependence find_dependence(const Moments& moments, const Matrix& weights);

}  // namespace fogs
