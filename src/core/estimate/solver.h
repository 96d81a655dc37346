// From moments to a model: the shrinkage, the lags, each order and its row of coefficients.
#pragma once

#include <optional>
#include <vector>

#include "base/workers.h"
#include "estimate/dependence.h"
#include "model/model.h"
#include "profile/rows.h"

namespace fogs {

struct SolverSettings {
  std::vector<Interval> intervals;  // a single point for a known order
  bool commensurate = false;        // one order for all the channels without a known one
  bool average = false;             // the mean under the profile likelihood, not its maximum
  bool choose_lags = false;         // by BIC, up to the design's
  bool prior = false;               // also gives each channel its own variance, if commensurate
  bool diagnose = true;             // name dependent channels even if a ridge makes them harmless
  bool underdetermined = false;     // let the ridge decide where there are too few equations
  double ridge = 0;
  double shrink = 0;     // NaN to choose it
  double bisection = 0;  // FO-BS's tolerance, or 0 for FO-GS
};

struct Solution {
  Model model;
  Penalty penalty;
  double shrink = 0;
  Dependence dependence;
  // For each channel.
  Vector sigma, residual_squares, parameters, shift, first;
  Vector rival, rival_deviance;  // the next local minimum, or NaN
};

// `early` holds the moments without the held-out rows, if the shrinkage is to be chosen.
// Throws a Failure if a channel has too few equations.
Solution solve(const Moments& moments, const std::optional<Moments>& early,
               const Interpolant& interpolant, const Vector& origin, const SolverSettings& settings,
               Workers& workers);

}  // namespace fogs
