// Second moments of the stationary state, for noise with the covariance root root', and of data.
#pragma once

#include "base/workers.h"
#include "model/transfer.h"

namespace fogs {

// H H* plus the sensor noise, where H takes unit noise to the state at a frequency from 0 to pi.
// Its mean over the circle is the variance.
ComplexMatrix spectral_matrix(const Model& model, const Transfer& transfer, const Matrix& root,
                              double frequency);

// Its diagonal.
Vector power_spectrum(const Model& model, const Transfer& transfer, const Matrix& root,
                      double frequency);

// cov(y[s + h], y[s]) for h = 0 to last_lag, a column each. y is the state, followed if `scores` by
// the derivative of D^alpha z in each order. Throws a Failure if the variance is infinite.
Matrix autocovariance(const Model& model, const Matrix& root, Index last_lag, bool scores,
                      Workers& workers);

// The sums over s of x[s + h] x[s]' for h = 0 to last_lag, a column each.
Matrix lagged_products(const Source& x, Index last_lag, Workers& workers);

}  // namespace fogs
