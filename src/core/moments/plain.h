// The moments of the plain rows at the end of each piece: those whose equations have weight 1 in
// every channel. They come from the signals' lagged products, so no kernel's column is formed.
#pragma once

#include <vector>

#include "moments/lagged.h"

namespace fogs {

// The row of a piece from which that is possible and quicker, or else the piece's end.
Index plain_begin(const Accumulator& accumulator, const Piece& piece);

// Adds the sums of products of those rows to the first triangle and to the channels' columns.
// False if they have lost digits that the fit needs.
bool add_plain_rows(const Pass& pass, const LaggedProducts& lagged, Moments& sums);

}  // namespace fogs
