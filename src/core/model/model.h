// With z = x - mean and p lags,
//   D^alpha z[s] = A_1 z[s - 1] + ... + A_p z[s - p] + B u[s - input_lag] + drift + noise.
#pragma once

#include "base/linalg.h"

namespace fogs {

struct Model {
  Vector alpha, mean, drift;
  Matrix coupling;  // n x (n p): A_1 to A_p side by side
  Matrix gain;      // n x inputs: B
  Index input_lag = 1;

  Index channels() const { return alpha.size(); }
  Index lags() const { return coupling.cols() / channels(); }
};

}  // namespace fogs
