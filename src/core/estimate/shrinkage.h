// How hard to pull the coupling between channels towards zero.
//
// The penalty is amount * sum of (A[i, j] * scale[j])^2 over j != i: as many pseudo-observations
// of no coupling, each the size of channel j's noise.
#pragma once

#include "base/workers.h"
#include "moments/moments.h"

namespace fogs {

// Each channel's noise variance when it is fitted alone, at the best of the orders in `weights`.
Vector noise_variances(const Moments& moments, const Matrix& weights, Index lags, Workers& workers);

// The amount with the highest marginal likelihood on the `early` rows, unless more predicts the
// rest of `all` clearly better. The marginal likelihood assumes white noise, and where the
// residuals are autocorrelated it mistakes chance agreement between channels for coupling.
double choose_shrinkage(const Moments& early, const Moments& all, const Vector& variances,
                        const Matrix& weights, Index lags, Workers& workers);

}  // namespace fogs
