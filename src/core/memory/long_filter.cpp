#include "memory/long_filter.h"

#include <algorithm>
#include <cmath>

#include "memory/reach.h"

namespace fogs {
namespace {

constexpr Index kNewest = kExactLags - 1;

}  // namespace

LongFilter::LongFilter(const Basis& basis, Index block) : block(block) {
  const Kernels& given = basis.kernels;
  const Vector& rates = basis.memory.rates();
  const Index count = given.exact.cols();
  const Index size = basis.memory.size();
  const double tolerance = basis.request.tolerance;

  Matrix decays(kExactLags + 1 + block, rates.size());
  for (Index lag = 0; lag < decays.rows(); ++lag) {
    decays.row(lag) = (-static_cast<double>(lag) * rates).array().exp().transpose();
  }
  Matrix psi = product(decays, given.weights);
  psi.topRows(given.exact.rows()) = given.exact;
  coefficients = psi.topRows(block + 1);

  // The map from the past, for one kernel above the other.
  Matrix far = Matrix::Zero(block * count, size);
  for (Index k = 0; k < count; ++k) {
    auto own = far.middleRows(k * block, block);
    for (Index j = 0; j < kNewest; ++j) own.col(j) = psi.col(k).segment(kExactLags - j, block);
    own(block - 1, kNewest) = psi(0, k);
    own.rightCols(rates.size()) = decays.bottomRows(block) * given.weights.col(k).asDiagonal();
  }
  const Matrix responses = product(far, reachable_pasts(basis.memory, basis.request.horizon));
  const Matrix directions = column_space(responses, tolerance);
  summary = cross(directions, far);
  shapes = column_space(Eigen::Map<const Matrix>(responses.data(), block, count * responses.cols()),
                        tolerance);

  weights = Matrix::Zero(block, depth() * count);
  for (Index k = 0; k < count; ++k) {
    const Matrix along = cross(shapes, responses.middleRows(k * block, block));
    Index used = shapes.cols();
    while (used > 0 && along.row(used - 1).cwiseAbs().maxCoeff() <= tolerance) --used;
    loadings.push_back(cross(directions.middleRows(k * block, block), shapes.leftCols(used)));
    auto own = weights.middleCols(k * depth(), depth());
    for (Index m = 0; m < block; ++m) {
      const Index first = std::max<Index>(m - 1, 0);
      own.col(m).tail(block - first) = psi.col(k).segment(first + 1 - m, block - first);
    }
    add_outer(shapes.leftCols(used), loadings[k], own.rightCols(summary.rows()));
  }
}

void LongFilter::summarise(const Memory& memory, double* past, const double* values,
                           const Target& out, FilterSpace& space) const {
  const Index parts = block / kBlock;
  const Index batch = 2 * kTileBlocks / parts;
  space.pasts.resize(memory.size(), parts * batch);
  MatrixView pasts = view({space.pasts.data(), memory.size(), batch, parts * memory.size()});
  for (Index first = 0; first < out.cols; first += batch, values += batch * block) {
    const Index count = std::min(batch, out.cols - first);
    memory.advance(past, values, count * block, space.pasts);
    for (Index b = 0; b < count; ++b) pasts(kNewest, b) = values[(b + 1) * block - 1];
    multiply(summary, pasts.leftCols(count), view(out).middleCols(first, count));
  }
}

}  // namespace fogs
