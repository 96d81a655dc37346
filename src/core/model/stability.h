// Assumption 1: det M(z) has no root with |z| <= 1.
#pragma once

#include "base/workers.h"
#include "model/model.h"

namespace fogs {

struct Stability {
  Index inside = 0;  // roots with |z| < 1
  Index slow = 0;    // those of them within `near` of z = 1
  // The least singular value of M on the unit circle, zero for a root there, and its frequency.
  double margin = kInfinity, frequency = 0;
  // A column for each point of the upper half circle: log(omega), the least singular value, and
  // the half turns that det M has made since z = -1.
  Matrix path;
};

// Counts the roots by the argument principle. Throws a Failure if rounding hides them.
Stability find_stability(const Model& model, double near, Workers& workers);

}  // namespace fogs
