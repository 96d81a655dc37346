// Sums of products of any equations, from their columns, a tile of rows at a time.
#pragma once

#include <vector>

#include "moments/products.h"

namespace fogs {

// Adds the pieces' sums to the moments of `after`, and moves its pasts on. The first triangle gets
// the products of the shared columns in all equations. Each other triangle gets those in the
// equations that its channel loses, which are usually few. Where `ends` has a matrix for a piece,
// it receives the pasts at the piece's end.
void sum_columns(const Pass& pass, const std::vector<Piece>& pieces,
                 const std::vector<Matrix*>& ends, Accumulator& after);

}  // namespace fogs
