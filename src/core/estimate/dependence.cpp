#include "estimate/dependence.h"

#include <algorithm>
#include <cmath>

#include "base/failure.h"
#include "estimate/constants.h"

namespace fogs {
namespace {

// The share of a channel's sum of squares that stands in for its loss where it has no noise.
constexpr double kRoundingShare = 1e-19;
// A channel that the past explains to within the first share, such as a lag of another, has no
// noise by which to judge its dependence and scale its ridge. The second share of its sum of
// squares serves instead.
constexpr double kNoiselessShare = 1e-12;
constexpr double kStandInLoss = 0.01;

// Channels that were exactly dependent and then rounded, as after ICA, keep a small residual sum of
// squares on the others. They count as dependent if it is below kRoundedLoss times their one-step
// loss and kRoundedSquares times their own sum of squares, with at least kRoundedDegrees degrees of
// freedom. The ridge is then kRoundedRidge times that residual sum.
constexpr double kRoundedLoss = 1e-2;
constexpr double kRoundedSquares = 1e-5;
constexpr Index kRoundedDegrees = 100;
constexpr double kRoundedRidge = 100;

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

  Dependence found{std::vector<bool>(n), std::vector<bool>(n), {}};
  bool any = false;
  Vector losses(n), squares(n);
  double of_loss = 0, of_squares = 0;  // the largest shares that rounding leaves of them
  for (Index i = 0; i < n; ++i) {
    const Index j = free + i;
    const auto rest =
        moments.columns(i).bottomRightCorner(design.height() - free - n, design.basis_size);
    double loss =
        product(rest, weights.topRows(design.basis_size)).colwise().squaredNorm().minCoeff() +
        kRoundingShare * norms[j] * norms[j];
    squares[i] = triangle.col(j).tail(n).squaredNorm();
    if (loss < kNoiselessShare * squares[i]) loss = kStandInLoss * squares[i];
    losses[i] = loss;
    found.constant[i] = norms[j] == 0;
    const double left = triangle(j, j) * triangle(j, j);
    const bool rounded = left < kRoundedLoss * loss && left < kRoundedSquares * squares[i] &&
                         count > static_cast<double>(j + kRoundedDegrees);
    // An outlier in the last row is in the loss, but not in the lagged values that are compared.
    const double noise = std::min(loss, norms[j] * norms[j]);
    if (found.constant[i] || (left > kDependentShare * noise && !rounded)) continue;
    if (rounded) {
      of_loss = std::max(of_loss, left / loss);
      of_squares = std::max(of_squares, left / squares[i]);
    }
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
  if (any) {
    const Vector rounding = (of_loss * losses).cwiseMin(of_squares * squares);
    found.shrinkage = (kDependentRidge * losses).cwiseMax(kRoundedRidge * rounding);
  }
  return found;
}

}  // namespace fogs
