// The quick route to moments: sums of products, then Cholesky.
#pragma once

#include <vector>

#include "moments/accumulator.h"

namespace fogs {

// A column's residual sum of squares is found by subtraction, which loses digits. If it is less
// than this share of the column's own sum of squares, the rows go through QR instead.
constexpr double kLeastShare = 1e-7;

// The kernels' columns are nearly dependent by design. Raising their sums of squares by this share,
// about the rounding error, keeps their Gram matrix positive definite.
constexpr double kJitter = 3e-14;

// What one call of Accumulator::absorb() works on. `origin` is the accumulator's known_origin().
struct Pass {
  const Accumulator& before;
  Vector origin;
  const std::vector<Piece>& pieces;
  Workers& workers;

  // For the equations of a channel, which may be kCompleteChannel.
  EquationReader reader(Index gappy) const {
    return {before.moments.design, *before.basis, origin, gappy};
  }

  // The multiplications that so many rows cost, if the kernels' columns are formed.
  double work(Index rows) const {
    const Design& design = before.moments.design;
    return static_cast<double>(rows * design.channels * design.own() * (design.shared() + 60));
  }
};

// `gram` holds the products of a channel's own columns after regression on the shared ones, and
// `squares` their sums of squares before it. Overwrites `gram` by its Cholesky factor. False if the
// subtraction has left less than `share` of what the fit needs.
bool factorise_rest(Matrix& gram, const Vector& squares, const Design& design, const Basis& basis,
                    double share = kLeastShare);

// False, leaving `after` undefined, if the sums have lost digits that the fit needs.
bool absorb_by_products(const Pass& pass, Accumulator& after);

}  // namespace fogs
