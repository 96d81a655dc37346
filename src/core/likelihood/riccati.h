// The covariance half of the Kalman filter, for a group of neighbouring channels. It depends on
// which values are missing, and not on the others.
#pragma once

#include <vector>

#include "model/state_space.h"

namespace fogs {

// What one row does. The columns of missing channels are zero.
struct Gain {
  Matrix gain;       // states x channels: the change in the states for a unit error
  Matrix precision;  // the inverse of the errors' covariance
  Matrix filtered;   // states x channels: their covariance, once the row is known
  double log_determinant = 0;
};

class Riccati {
 public:
  // `covariance` is that of the noise, and `sensor` the variance of the sensor noise, for all
  // channels. A gain that moves by less than `tolerance` has settled.
  Riccati(const StateSpace& form, const Matrix& covariance, const Vector& sensor, Index channel,
          Index channels, bool own_mean, double tolerance);

  // Sets the covariance of the first row's states. The system has run for `lead` rows before it,
  // or else its first values have a flat prior. A negative `lead` says that they are known.
  void start(Index lead, const double* known);

  // Takes in a row: known[i] says whether channel i has a value. False if the gain has not changed.
  bool step(const double* known);

  // Moves on by a row without noise, and returns the variance of each channel's value.
  Vector fade();

  const Gain& gain() const { return gain_; }
  const Matrix& covariance() const { return covariance_; }  // of the states, given the rows so far

  Index channel, channels, first, size;  // its channels and states among all
  SparseMatrix transition;
  std::vector<Index> values, means;  // each channel's states among these; no means without them

 private:
  void propagate();
  void add_noise();
  void observe(const double* known);

  SparseMatrix noise_;  // the covariance that one row's noise adds to the states
  Matrix covariance_, scratch_, last_gain_;
  Vector sensor_, has_noise_;  // for each channel; the latter is 1 or 0
  Gain gain_;
  double tolerance_;
  Index quiet_ = 0;  // the complete rows in a run that left the gain as it was
  bool started_ = false;
};

}  // namespace fogs
