// What every estimator returns.
#pragma once

#include <optional>

#include "estimate/dependence.h"
#include "model/model.h"
#include "moments/accumulator.h"
#include "profile/penalty.h"

namespace fogs {

// A model, and what was chosen on the way to it.
struct Solution {
  Model model;
  Penalty penalty;    // with the lags
  double shrink = 0;  // the amount behind the penalty's shrinkage
  Dependence dependence;
  Matrix probability;  // that each coupling is real, to by from; empty without the sparse prior
  // For each channel.
  Vector wandering;  // see sparse.h; empty for the paper's fits
  Vector sigma, residual_squares;
  Vector parameters;             // the effective coefficients, the start terms and the order
  Vector shift, first_error;     // see StartTerms
  Vector rival, rival_deviance;  // the next local minimum, or NaN
};

struct Estimate : Solution {
  Accumulator accumulator;  // the moments that it rests on
  // Each trial's mean less the model's, a column each. Empty if the trials share one mean.
  Matrix offsets;
  // The root of the covariance of the prior around a trial's sample mean, which gave those offsets.
  Matrix offset_prior;
  // The model that makes the predictions, where that is another: see PublishedSearch::predictor().
  std::optional<Model> predictor;

  const Design& design() const { return accumulator.moments.design; }
};

}  // namespace fogs
