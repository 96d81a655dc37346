// A model at one frequency, where a lag is z = exp(-i frequency).
#pragma once

#include "base/complex.h"
#include "model/model.h"

namespace fogs {

// c_1 z + c_2 z^2 + ..., for the coefficients c in a row.
Complex lag_polynomial(const Matrix& coefficients, Index row, Complex z);

// Each channel's (1 + ma_1 z + ...) / (1 - ar_1 z - ...).
ComplexVector noise_colour(const Model& model, Complex z);

// diag((1 - z)^alpha) - A_1 z - ... - A_p z^p.
ComplexMatrix characteristic(const Model& model, Complex z);

// The response of the channels and the inputs to some n signals and the inputs. The signals enter
// the equation through `entry`, n x n. The inputs have been delayed already.
ComplexMatrix frequency_response(const Model& model, double frequency, const ComplexMatrix& entry);

// The same for the white noise.
ComplexMatrix frequency_response(const Model& model, double frequency);

}  // namespace fogs
