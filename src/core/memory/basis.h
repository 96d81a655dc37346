// A few kernels that span psi(alpha, .) for every order in a range.
//
// psi is an entire function of alpha, so Chebyshev interpolation between a few dozen orders is
// exact to rounding, and those kernels have a numerical rank K of 9 to 25. Lag 1 is left out: it
// is -alpha times a regressor.
#pragma once

#include <memory>

#include "memory/filter.h"

namespace fogs {

struct Interpolant {
  Vector nodes;
  Matrix mix;  // K x nodes

  Index size() const { return mix.rows(); }
  // A column for each order: the weights c(alpha) of the K kernels, then -alpha for lag 1.
  Matrix at(const Vector& alpha) const;
};

struct BasisRequest {
  double lower, upper, horizon, tolerance;
  Index memory = 0;  // the last lag of truncated kernels, or 0 for the full memory
};

class Basis {
 public:
  Basis(const BasisRequest& request, Interpolant interpolant, Kernels kernels, const Vector& rates);
  Basis(const Basis&) = delete;
  Basis& operator=(const Basis&) = delete;

  // The whole kernels, with lag 1, of some orders in the range.
  Kernels kernels_at(const Vector& alpha) const;

  // Each kernel applied to a constant 1 that began `row` rows before, which is past the exact lags.
  Vector step_response(Index row) const;

  const BasisRequest request;
  const Interpolant interpolant;
  const Kernels kernels;
  const Memory memory;
  const Filter filter;
};

// The last few bases are kept, since one costs more than a small fit.
std::shared_ptr<const Basis> basis_for(const BasisRequest& request);

}  // namespace fogs
