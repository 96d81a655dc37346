// The correlation of a fit's noise, which its moments do not hold.
#pragma once

#include <vector>

#include "estimate/sample.h"

namespace fogs {

// The correlation of the one-step errors in the pieces. These must be the ones that the fit has
// added to the accumulator `before`.
Matrix error_correlation(const Estimate& fit, const Accumulator& before,
                         const std::vector<Piece>& pieces, Workers& workers,
                         Matrix* kept = nullptr);

// The same for whole trials. For a single one, `kept` may receive the errors, with zeros for those
// that are not known.
Matrix error_correlation(const Estimate& fit, const std::vector<Recording>& trials,
                         Workers& workers, Matrix* kept = nullptr);

// The R^2 of a channel's noise on that of all the others, averaged over the channels.
double shared_noise(const Matrix& correlation);

// Is that R^2 so far above chance, with so many frequencies, that the channels should be fitted
// jointly?
bool shares_noise(const Matrix& correlation, double frequencies);

}  // namespace fogs
