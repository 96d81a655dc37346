// The kernels of a basis as linear maps on long blocks of rows.
//
// The state of the block at rows s to s + B - 1 is the lagged values x[s - 1], ..., x[s + B - 2],
// then a summary of all else that its output needs: the older values, and x[s + B - 1]. Kernel k
// maps the first part by a Toeplitz matrix, and the second by a matrix of low rank.
#pragma once

#include <vector>

#include "memory/basis.h"

namespace fogs {

struct LongFilter {
  Index block;          // B, a multiple of kBlock
  Matrix coefficients;  // psi at lags 0 to B, a column for each kernel
  Matrix summary;       // from a past, whose newest value is replaced by x[s + B - 1]
  Matrix shapes;        // orthonormal columns that span what the summary adds to a block
  // For each kernel, the map from the summary to the first few shapes: a column for each.
  std::vector<Matrix> loadings;
  Matrix weights;  // for each kernel, side by side, the B x depth() map from a state to a block

  // The basis must have kExactLags exact lags.
  LongFilter(const Basis& basis, Index block);

  Index kernels() const { return coefficients.cols(); }
  Index depth() const { return block + summary.rows(); }

  // Moves a past over a long block of values for each column of `out`, which receives its summary.
  void summarise(const Memory& memory, double* past, const double* values, const Target& out,
                 FilterSpace& space) const;
};

}  // namespace fogs
