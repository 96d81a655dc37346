#include "memory/difference.h"

namespace fogs {

Difference::Difference(double alpha, const Quadrature& quadrature, const Memory& memory)
    : whole_(SplitOrder(alpha).whole),
      filter_(memory, gl_kernel(SplitOrder(alpha).fraction, quadrature)),
      past_(Vector::Zero(memory.size())) {}

Difference::Difference(const Kernels& kernel, const Memory& memory, Vector past)
    : whole_(0), filter_(memory, kernel), past_(std::move(past)) {}

void Difference::apply(double* values, Index rows, FilterSpace& space) {
  if (!whole_.is_identity()) {
    WholeDifference whole = whole_;  // A local copy stays in registers.
    for (Index row = 0; row < rows; ++row) values[row] = whole(values[row]);
    whole_ = whole;
  }
  filter_.apply(past_.data(), values, rows, {values, rows, 1, kTile}, space);
}

FullMemory::FullMemory(Index rows, double tolerance)
    : quadrature(static_cast<double>(rows), tolerance), memory(kExactLags, quadrature.rates()) {}

std::vector<Difference> FullMemory::differences(const Vector& alpha) const {
  std::vector<Difference> result;
  result.reserve(alpha.size());
  for (Index i = 0; i < alpha.size(); ++i) result.emplace_back(alpha[i], quadrature, memory);
  return result;
}

}  // namespace fogs
