// The roots that make a model grow, and the changes that would stop them.
//
// A root z of det Phi inside the unit circle makes the system grow as |z|^-s. Its spectrum is still
// that of a stationary process, one that depends on future noise, so Whittle's likelihood accepts
// such a model for data that does not grow at all.
#pragma once

#include <vector>

#include "base/workers.h"
#include "model/model.h"

namespace fogs {

// To first order, a change of the model by d leaves the share 1 + <slope, d> of the root's way back
// to the circle.
struct GrowingRoot {
  Vector order_slope;
  Matrix coupling_slope;
};

// Those whose growth would show within so many rows; one of each conjugate pair.
std::vector<GrowingRoot> growing_roots(const Model& model, double rows, Workers& workers);

}  // namespace fogs
