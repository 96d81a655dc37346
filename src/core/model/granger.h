// Geweke's conditional Granger causality from one channel, with the full memory.
//
// It compares the prediction errors with and without the sender's past. Without it, only the
// sender's own states are unknown, so a Kalman filter on those alone gives the errors (Gutknecht
// and Barnett, 2023). Each receiver's next value, less what the others' past explains, is
//   u[s + 1] = C t[s] + eta[s + 1],   with   t[s + 1] = F t[s] + b eta_sender[s + 1].
#pragma once

#include "base/complex.h"
#include "model/model.h"

namespace fogs {

// To each channel (row), at each frequency from 0 to pi. `precision` is the inverse of
// `covariance`, that of the noise. The sender's order must be above -1. Its memory is kept to
// `tolerance`.
Matrix granger_from(Index sender, const Model& model, const Matrix& covariance,
                    const Matrix& precision, const Vector& frequencies, double tolerance);

}  // namespace fogs
