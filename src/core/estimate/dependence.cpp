#include "estimate/dependence.h"

#include <algorithm>
#include <cmath>

#include "base/failure.h"
#include "estimate/constants.h"

namespace fogs {
namespace {

// The share of a channel's sum of squares that stands in for its loss where it has no noise.
constexpr double kRoundingShare = 1e-19;

}  // namespace

Dependence find_dependence(const Moments& moments, const Matrix& weights) {
  const Design& design = moments.design;
  const Index n = design.channels;
  const Index free = design.free();
  Index fullest = 0;
  const double count = moments.count.maxCoeff(&fullest);
  Matrix triangle = moments.triangle(moments.group[fullest]).topLeftCorner(free + n, free + n);
  const Vector norms = triangle.colwise().norm().transpose();
  for (Index j = free - design.inputs; j < free; ++j) {
    if (triangle(j, j) <= kDependentInput * norms[j])
      throw Failure("inputs", j - free + design.inputs);
  }

  Dependence found{std::vector<bool>(n), std::vector<bool>(n), Vector(n)};
  bool any = false;
  for (Index i = 0; i < n; ++i) {
    const Index j = free + i;
    const auto rest =
        moments.columns(i).bottomRightCorner(design.height() - free - n, design.basis_size);
    const double loss =
        product(rest, weights.topRows(design.basis_size)).colwise().squaredNorm().minCoeff() +
        kRoundingShare * norms[j] * norms[j];
    found.shrinkage[i] = kDependentRidge * loss;
    found.constant[i] = norms[j] == 0;
    if (found.constant[i] || triangle(j, j) * triangle(j, j) > kDependentShare * loss) continue;
    any = true;
    // With hardly more equations than earlier columns, any column is fitted exactly: name none.
    if (count < static_cast<double>(j + 3)) continue;
    triangle(j, j) = 0;
    Vector through = triangle.col(j).head(j);
    solve_upper(triangle.topLeftCorner(j, j), through);
    found.dependent[i] = true;
    for (Index k = free; k < j; ++k) {
      if (std::abs(through[k]) * norms[k] > kPartnerShare * norms[j])
        found.dependent[k - free] = true;
    }
  }
  if (!any) found.shrinkage.resize(0);
  return found;
}

}  // namespace fogs
