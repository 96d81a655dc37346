// The plain rows at the end of each piece, whose products go by states.h.
#pragma once

#include <vector>

#include "moments/products.h"

namespace fogs {

// The row of a piece from which that is possible and quicker, or else the piece's end.
Index plain_begin(const Accumulator& accumulator, const Piece& piece);

// Rows from plain_begin() on, with the channels' pasts at that row.
struct PlainRows {
  Piece piece;
  Matrix pasts;
};

// Adds their sums of products to the first triangle and to the channels' columns and counts.
// Returns the pasts after the last of them.
Matrix sum_plain_rows(const Pass& pass, const std::vector<PlainRows>& all, Moments& sums);

}  // namespace fogs
