// Isolated wrong values.
//
// A spike in the record shows in the errors of an autoregression at its own row and, with the signs
// reversed, at the rows that have it as a lag. A real shock shows at its own row alone. This is the
// test of Chang, Tiao and Chen (1988) between additive and innovational outliers.
#pragma once

#include <vector>

#include "base/linalg.h"

namespace fogs {

// The rows of the spikes in a centred channel, whose autoregression is `ar`.
std::vector<Index> find_spikes(const Vector& x, const Vector& ar);

}  // namespace fogs
