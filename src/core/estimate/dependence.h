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

// Compares each channel's loss in a regression on the present values of the channels before it with
// its least one-step loss, over the orders in `weights`. Throws a Failure for a dependent input.
Dependence find_dependence(const Moments& moments, const Matrix& weights);

}  // namespace fogs
