#include "memory/difference.h"

#include <algorithm>

namespace fogs {

Difference::Difference(double alpha, const FullMemory& full) : alpha_(alpha) {
  if (full.rows <= kTile) return;
  const SplitOrder order(alpha);
  whole_ = WholeDifference(order.whole);
  filter_.emplace(full.memory, gl_kernel(order.fraction, full.quadrature));
  past_.setZero(full.memory.size());
}

Difference::Difference(const Kernels& kernel, const Memory& memory, Vector past)
    : filter_(std::in_place, memory, kernel), past_(std::move(past)) {}

// A block of differences is a Toeplitz matrix of the coefficients times the values up to the
// block's end. Both factors are read in place, as overlapping columns with zeros around them.
void Difference::sum_directly(double* values, Index rows) {
  // So many rows share a matrix.
  constexpr Index kGroup = 3 * kBlock;
  const Index start = past_.size();
  const Index end = start + rows;
  Vector x = Vector::Zero(kGroup + end + kBlock);
  x.segment(kGroup, start) = past_;
  std::copy_n(values, rows, &x[kGroup + start]);
  past_ = x.segment(kGroup, end);
  Vector psi = Vector::Zero(kBlock + end + kBlock);
  gl_coefficients(alpha_, &psi[kBlock], end);
  for (Index first = start; first < end; first += kGroup) {
    const Index blocks = (std::min(kGroup, end - first) + kBlock - 1) / kBlock;
    const Index last = first + (blocks - 1) * kBlock;
    multiply({&psi[kBlock + last], kBlock, last + kBlock, -1},
             {&x[kGroup + first - last], last + kBlock, blocks, kBlock},
             {values + first - start, kBlock, blocks, kBlock});
  }
}

void Difference::apply(double* values, Index rows, FilterSpace& space) {
  if (!filter_) return sum_directly(values, rows);
  if (!whole_.is_identity()) {
    WholeDifference whole = whole_;  // A local copy stays in registers.
    for (Index row = 0; row < rows; ++row) values[row] = whole(values[row]);
    whole_ = whole;
  }
  filter_->apply(past_.data(), values, rows, {values, rows, 1, kTile}, space);
}

FullMemory::FullMemory(Index rows, double tolerance)
    : rows(rows),
      quadrature(static_cast<double>(rows), tolerance),
      memory(kExactLags, quadrature.rates()) {}

std::vector<Difference> FullMemory::differences(const Vector& alpha) const {
  std::vector<Difference> result;
  result.reserve(alpha.size());
  for (Index i = 0; i < alpha.size(); ++i) result.emplace_back(alpha[i], *this);
  return result;
}

}  // namespace fogs
