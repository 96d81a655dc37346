// A model as a finite linear system: state[s] = F state[s - 1] + H noise[s], plus the drift and the
// inputs in each channel's first state.
//
// A channel's states lie together: its last few values, newest first; a weighted sum of the older
// ones for each rate of the memory's tail; and the states of its ARMA noise.
#pragma once

#include <vector>

#include "model/model.h"

namespace fogs {

// psi(alpha, j) is exact[j] up to lag 2, and then the sum of weights * ratios^(j - 3).
struct ShortKernel {
  Vector exact, ratios, weights;

  // For an order above -1. Balanced truncation keeps the few rates that matter, to about the
  // tolerance, up to the horizon.
  ShortKernel(double alpha, double horizon, double tolerance);
};

// A matrix by its nonzero elements.
struct SparseMatrix {
  struct Element {
    Index row, col;
    double value;
  };
  std::vector<Element> elements;

  // out = this in this', for a symmetric `in`. The elements must be in the order of their rows.
  void congruence(const Matrix& in, Matrix& out) const;
  // out = this in
  void apply(const Vector& in, Vector& out) const;
  // The transpose, and the rows and columns from `first` to first + size - 1. Both have their
  // elements in the order of their rows.
  SparseMatrix transpose() const;
  SparseMatrix block(Index first, Index size) const;
  Matrix dense(Index size) const;
};

struct StateSpace {
  std::vector<Index> first;  // each channel's first state, then the number of all
  SparseMatrix transition;   // F
  Vector loading;            // each state's element of H, in its own channel's column

  StateSpace() = default;
  // With `own_mean`, each channel gets a last state that stays constant.
  StateSpace(const Model& model, double horizon, double tolerance, bool own_mean = false);

  Index size() const { return first.back(); }
};

}  // namespace fogs
