#include "moments/blocks.h"

#include <algorithm>
#include <cmath>

namespace fogs {
namespace {

// cos(theta t - phase) for the block's frequencies theta across, and down the rows for `count`
// times t one apart. The first time is given in half steps, and the phase in eighths of a turn.
Matrix waves(Index half_steps, Index count, Index phase) {
  // Angles are reduced as whole numbers, which keeps all digits.
  constexpr Index kTurn = 8 * kLongBlock;
  static const Vector circle = Vector::LinSpaced(kTurn, 0, kTurn - 1).unaryExpr([](double angle) {
    return std::cos(2 * kPi * std::min(angle, kTurn - angle) / kTurn);
  });
  Matrix result(count, kLongBlock);
  for (Index f = 0; f < kLongBlock; ++f) {
    for (Index k = 0; k < count; ++k) {
      result(k, f) =
          circle[((2 * f + 1) * (half_steps + 2 * k) + (8 - phase) * kLongBlock) % kTurn];
    }
  }
  return result;
}

}  // namespace

BlockTransforms::BlockTransforms(const Vector& rates)
    : cosines(waves(1, kLongBlock / 2, 0)), sines(waves(1, kLongBlock / 2, 2)) {
  const Index half = kLongBlock / 2;
  const Index count = rates.size();
  const Vector lags = Vector::LinSpaced(kLongBlock, 0, kLongBlock - 1);
  const Matrix powers = (-lags.lazyProduct(rates.transpose())).array().exp();
  const Matrix late = powers.topRows(half).colwise().reverse();
  even_decays = (late + powers.bottomRows(half)) / 2;
  odd_decays = (late - powers.bottomRows(half)) / 2;

  // The product at lag m is the mean over the frequencies of
  //   (S(i, j) cos(theta m + pi / 4) + S(j, i) cos(theta m - pi / 4)) / sqrt(2).
  Matrix from_lags = Matrix::Identity(kSingleLags + count, kLongBlock);
  from_lags.bottomRows(count).setZero();
  from_lags.bottomRightCorner(count, kLongBlock - kSingleLags) =
      powers.topRows(kLongBlock - kSingleLags).transpose();
  from_lags /= std::sqrt(2.0) * kLongBlock;
  from_spectrum = product(from_lags, waves(0, kLongBlock, -1));
  from_reversed_spectrum = product(from_lags, waves(0, kLongBlock, 1));

  // A rate's sum loses the exact lags, and is then measured from the first lag after them.
  from_across = Matrix::Identity(kSingleLags + count, kSingleLags + count);
  for (Index r = 0; r < count; ++r) {
    auto row = from_across.row(kSingleLags + r);
    row.segment<kExactLags>(1) = -powers.col(r).head<kExactLags>().transpose();
    row /= powers(kExactLags, r);
  }
}

}  // namespace fogs
