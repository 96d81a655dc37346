// The correlation of a fit's noise, which its moments do not hold.
#pragma once

#include <vector>

#include "estimate/sample.h"

namespace fogs {

// The correlation of the one-step errors in the pieces, which follow what `before` has taken.
Matrix error_correlation(const Estimate& fit, const Accumulator& before,
                         const std::vector<Piece>& pieces, Workers& workers,
                         Matrix* kept = nullptr);

// The same for whole trials. For a single one, `kept` may receive the errors, with zeros for those
// that are not known.
Matrix error_correlation(const Estimate& fit, const std::vector<Recording>& trials,
                         Workers& workers, Matrix* kept = nullptr);

// The share of a channel's noise that the others explain, on average.
double shared_noise(const Matrix& correlation);

// Is that share worth a joint likelihood of so many frequencies?
bool shares_noise(const Matrix& correlation, double frequencies);

}  // namespace fogs
