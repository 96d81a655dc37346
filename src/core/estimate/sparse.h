// Which couplings are real: the spike-and-slab prior on the one-pass regressions.
//
// Each channel's regression is taken to first order in its order, around an earlier solution. Its
// order, own lags, inputs and constant are free, and the other channels' lags have the prior.
#pragma once

#include "estimate/solver.h"
#include "estimate/spike_slab.h"

namespace fogs {

// From 0 for a channel that returns to its mean many times, to 1 for one that wanders like a random
// walk. Between channels i and j, the variance of a coupling's t statistic is about 1 + u_i u_j.
Vector wandering(const Moments& moments, const Vector& variances);

class SparseChooser {
 public:
  // `variances` are those of noise_variances(). All arguments must outlive it.
  SparseChooser(const Statistics& data, const Settings& settings, const Solution& start,
                const Vector& variances, Workers& workers);

  // Does the data prefer one ridge? That has gained `ridge_gain` on the held-out equations.
  bool prefers(double ridge, double ridge_gain) const;

  // To by from: the probability of the likeliest lag, and NaN on the diagonal.
  Matrix probability() const;

  // The start's penalty, with the selection in place of the ridge.
  Penalty penalty() const;

  const Selection& selection() const { return selection_; }

 private:
  Matrix columns(const Moments& moments, Index channel) const;
  std::vector<NormalEquations> regressions(const Moments& moments) const;
  double held_out_gain() const;

  const Statistics& data_;
  const Settings& settings_;
  const Solution& start_;
  const Vector& variances_;
  Workers& workers_;
  Vector scales_;  // of the regressors with the prior: 1 over their channel's noise
  Vector inflation_;
  std::vector<NormalEquations> all_;
  Selection selection_;
};

}  // namespace fogs
