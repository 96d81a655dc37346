// The record as nearly white errors of some model, ready for their transform.
#pragma once

#include <vector>

#include "estimate/record.h"
#include "estimate/settings.h"
#include "estimate/spectra.h"
#include "likelihood/kalman.h"

namespace fogs {

struct Whitened {
  Matrix series;  // the errors, then the delayed inputs; missing where they are not known
  Response response;
  OwnResponse own = {};
  Periodogram transform = {};  // of the series, if it is known already
  double deviance = 0;         // under the Kalman filter, that of the model which whitened
};

// What the errors say about the worth of their frequencies.
struct Worth {
  // For each channel: the variance of its autocorrelations, over that for independent errors. A
  // changing variance, long gaps and a forgetting factor all raise it.
  Vector inflation;
  // The share of a change in the spectrum that shows in the errors, given their scattered gaps.
  Vector sensitivity;
  bool scaled = false;  // did the trials differ in scale?
};

// The one-step errors of the equation alone, without its noise's colour. `offsets` has a column for
// each trial, or none. Errors before `first_equation` are missing.
Matrix equation_errors(const Model& model, const Record& record, const Matrix& offsets,
                       Index first_equation, Workers& workers);

// By the equation's errors, then by each channel's autoregression of those.
Whitened whiten_by_lags(const Model& model, Matrix errors, const Record& record, Workers& workers);

// By the Kalman filter. Its errors are white under the right model whatever is missing, and however
// short the trials are. So the model that the likelihood returns to is unbiased.
Whitened whiten_by_filter(const NoisyModel& system, const Record& record, const Matrix& offsets,
                          Workers& workers);

// Weighs the rows by the forgetting factor and by their trial's scale, and makes up for the
// missing. Leaves the transform of the result in `whitened`.
Worth weigh(Whitened& whitened, const Record& record, double forget, Workers& workers);

// Worth::inflation of one channel, from its errors in so many rows; zeros where unknown.
double inflation_of(const Eigen::Ref<const Vector>& errors, double rows);

// The correlation of the known errors; `variances` receives their mean squares.
Matrix correlation_of(const Matrix& errors, const Vector& roots, Vector& variances);

// The square roots of the rows' weights under a forgetting factor.
Vector forgetting_roots(Index rows, double forget);

}  // namespace fogs
