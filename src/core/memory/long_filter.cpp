#include "memory/long_filter.h"

#include <algorithm>
#include <cmath>

#include "memory/reach.h"

namespace fogs {
namespace {

constexpr Index kNewest = kExactLags - 1;

}  // namespace

LongFilter::LongFilter(const Basis& basis) {
  const Kernels& given = basis.kernels;
  const Vector& rates = basis.memory.rates();
  const Index count = given.exact.cols();
  const Index size = basis.memory.size();
  const double tolerance = basis.request.tolerance;

  Matrix decays(kExactLags + 1 + kLongBlock, rates.size());
  for (Index lag = 0; lag < decays.rows(); ++lag) {
    decays.row(lag) = (-static_cast<double>(lag) * rates).array().exp().transpose();
  }
  Matrix psi = product(decays, given.weights);
  psi.topRows(given.exact.rows()) = given.exact;
  coefficients = psi.topRows(kLongBlock + 1);

  // The map from the past, for one kernel above the other.
  Matrix far = Matrix::Zero(kLongBlock * count, size);
  for (Index k = 0; k < count; ++k) {
    auto own = far.middleRows(k * kLongBlock, kLongBlock);
    for (Index j = 0; j < kNewest; ++j) own.col(j) = psi.col(k).segment(kExactLags - j, kLongBlock);
    own(kLongBlock - 1, kNewest) = psi(0, k);
    own.rightCols(rates.size()) = decays.bottomRows(kLongBlock) * given.weights.col(k).asDiagonal();
  }
  const Matrix scaled = product(far, reachable_pasts(basis.memory, basis.request.horizon));
  const Matrix directions = column_space(scaled, tolerance);
  summary = cross(directions, far);
  shapes = column_space(Eigen::Map<const Matrix>(scaled.data(), kLongBlock, count * scaled.cols()),
                        tolerance);

  weights = Matrix::Zero(kLongBlock, depth() * count);
  for (Index k = 0; k < count; ++k) {
    const Matrix along = cross(shapes, scaled.middleRows(k * kLongBlock, kLongBlock));
    Index used = shapes.cols();
    while (used > 0 && along.row(used - 1).cwiseAbs().maxCoeff() <= tolerance) --used;
    loadings.push_back(
        cross(directions.middleRows(k * kLongBlock, kLongBlock), shapes.leftCols(used)));
    auto own = weights.middleCols(k * depth(), depth());
    for (Index m = 0; m < kLongBlock; ++m) {
      const Index first = std::max<Index>(m - 1, 0);
      own.col(m).tail(kLongBlock - first) = psi.col(k).segment(first + 1 - m, kLongBlock - first);
    }
    add_outer(shapes.leftCols(used), loadings[k], own.rightCols(summary.rows()));
  }
}

void LongFilter::summarise(const Memory& memory, double* past, const double* values,
                           const Target& out, FilterSpace& space) const {
  constexpr Index kParts = kLongBlock / kBlock;
  constexpr Index kBatch = 18;
  space.pasts.resize(memory.size(), kParts * kBatch);
  MatrixView pasts = view({space.pasts.data(), memory.size(), kBatch, kParts * memory.size()});
  for (Index first = 0; first < out.cols; first += kBatch, values += kBatch * kLongBlock) {
    const Index count = std::min(kBatch, out.cols - first);
    memory.advance(past, values, count * kLongBlock, space.pasts);
    for (Index b = 0; b < count; ++b) pasts(kNewest, b) = values[(b + 1) * kLongBlock - 1];
    multiply(summary, pasts.leftCols(count), view(out).middleCols(first, count));
  }
}

}  // namespace fogs
