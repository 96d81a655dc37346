// How hard to pull the coupling between channels towards zero.
//
// The penalty is amount * sum of (A[i, j] * scale[j])^2 over j != i: as many pseudo-observations
// of no coupling, each the size of channel j's noise.
#pragma once

#include "base/workers.h"
#include "moments/moments.h"

namespace fogs {

// A channel's columns that are never shrunk (own lags, the first equation's dummy), then its
// kernels, centred on `level`.
Matrix channel_columns(const Moments& moments, Index channel, Index lags, double level);

// Of `count` held-out equations, from their `loss` and that of all equations, which bounds its
// rounding error. The channel's noise has this variance.
Vector held_out_deviance(const Vector& loss, const Vector& total, double count, double variance);

struct Shrinkage {
  double amount;
  double held_out_gain = 0;  // in deviance, over no coupling
};

// Each channel's noise variance when it is fitted alone, at the best of the orders in `weights`.
Vector noise_variances(const Moments& moments, const Matrix& weights, Index lags, Workers& workers);

// The amount with the highest marginal likelihood on the `early` rows, unless more predicts the
// rest of `all` clearly better. The marginal likelihood assumes white noise, and where the
// residuals are autocorrelated it mistakes chance agreement between channels for coupling.
Shrinkage choose_shrinkage(const Moments& early, const Moments& all, const Vector& variances,
                           const Matrix& weights, Index lags, Workers& workers);

}  // namespace fogs
