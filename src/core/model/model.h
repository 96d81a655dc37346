// With z = x - mean and p lags, the system is
//   D^alpha z[s] = A_1 z[s - 1] + ... + A_p z[s - p] + B u[s - input_lag] + drift + e[s].
// Each channel's noise is e[s] = ar_1 e[s - 1] + ... + eta[s] + ma_1 eta[s - 1] + ..., with eta
// white. What is recorded is x, plus white sensor noise and the levels of levels.h.
#pragma once

#include "base/linalg.h"

namespace fogs {

struct Model {
  Vector alpha, mean, drift;
  Matrix coupling;  // n x (n p): A_1 to A_p side by side
  Matrix gain;      // n x inputs: B
  Index input_lag = 1;
  Matrix ar = {}, ma = {};  // a row for each channel, or no columns
  Vector sensor_sd = Vector::Zero(alpha.size());

  Index channels() const { return alpha.size(); }
  Index lags() const { return coupling.cols() / channels(); }
  bool is_coloured() const { return ar.cols() + ma.cols() > 0; }
  bool has_sensor_noise() const { return !sensor_sd.isZero(0); }
  // The coupling with zeros for each channel's own lags.
  Matrix between_channels() const;
  bool is_coupled() const { return !between_channels().isZero(0); }

  // The same system, for channels and inputs that are divided by these.
  Model in_units(const Vector& units, const Vector& input_units) const;

  // These turn columns of eta into e, and back, from rest. Missing values stay so, and count as 0.
  void colour(const Target& noise) const;
  void whiten(const Target& noise) const;
};

struct NoisyModel {
  Model model;
  Matrix covariance;  // of eta
};

}  // namespace fogs
