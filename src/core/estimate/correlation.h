// The correlation of a fit's noise, which its moments do not hold.
#pragma once

#include <vector>

#include "estimate/sample.h"

namespace fogs {

// The correlation of the one-step errors in the pieces, which follow what `before` has taken.
Matrix error_correlation(const Estimate& fit, const Accumulator& before,
                         const std::vector<Piece>& pieces, Workers& workers);

}  // namespace fogs
