// One trial's offset from a model's mean, given the model.
#pragma once

#include "base/workers.h"
#include "data/recording.h"
#include "model/model.h"

namespace fogs {

// Missing for a channel without values.
Vector sample_means(const Recording& trial);

struct OffsetPosterior {
  Vector offset;
  Matrix root;  // root' root is the covariance of its error
  // Its squared distance from the prior's centre, in the prior's units, and what the prior expects.
  double squares, expected;
};

class OffsetEstimator {
 public:
  OffsetEstimator(Model model, Vector sigma, Matrix cor, Index first_equation);

  // The trial's mean has a normal prior around `centre`, with covariance prior' prior. A missing
  // centre stands for the mean from which the trial is measured now.
  OffsetPosterior operator()(const Recording& trial, const Vector& centre, const Matrix& prior,
                             Workers& workers) const;

 private:
  Matrix equations(const Matrix& sums) const;

  Model model_;
  Vector sigma_;
  Matrix cor_root_;
  Index first_equation_;
};

}  // namespace fogs
