// Which rows are held out to check the shrinkage. It goes by equations, not rows: missing values
// and the starts of trials can leave far fewer.
#pragma once

#include <optional>
#include <vector>

#include "moments/accumulator.h"

namespace fogs {

struct HeldOut {
  std::vector<Piece> early, late;
  Index rows;  // in the late pieces
};

// Splits the pieces that follow the moments `before`. Empty if there is nothing to shrink, or if
// every channel has so many equations that shrinkage could gain nothing.
std::optional<HeldOut> hold_out(const Moments& before, const std::vector<Piece>& pieces);

}  // namespace fogs
