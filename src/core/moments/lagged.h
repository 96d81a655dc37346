// The sums of products of a few signals at all lags, over rows whose equations all have weight 1.
//
// The signals are the constant 1 if there is a mean, the delayed inputs, and the channels. A
// signal's state at row s is what any kernel needs of it: the values x[s], ..., x[s - kExactLags],
// then for each rate the sum of exp(-rate k) x[s - kSingleLags - k] over k >= 0. The lagged
// products of signals i and j are the sum over the rows of i's state times j's value.
#pragma once

#include <vector>

#include "moments/blocks.h"
#include "moments/products.h"

namespace fogs {

// A stretch of such rows, in whole long blocks, with the channels' pasts at the first one.
struct PlainRows {
  Piece piece;
  Matrix pasts;
};

// About the multiplications that a row of so many signals costs.
inline double lagged_work(Index signals) {
  return static_cast<double>(signals * (120 + 4 * signals));
}

struct LaggedProducts {
  Index rows, state_size;
  Matrix sums;
  // For each stretch: its rows, and the pasts of all signals at the first and after the last.
  std::vector<Piece> pieces;
  std::vector<Matrix> before, after;

  // Signal i's state times signal j's value.
  auto of(Index i, Index j) const { return sums.col(j).segment(i * state_size, state_size); }
};

LaggedProducts sum_lagged_products(const Pass& pass, const std::vector<PlainRows>& all);

}  // namespace fogs
