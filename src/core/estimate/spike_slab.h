// Regressions whose coefficients share a spike-and-slab prior, fitted by variational Bayes.
//
// A coefficient is real with the probability `share`, and then normal with its regression's noise
// variance over `ridge`. Both numbers are learned from all the regressions together.
#pragma once

#include <memory>
#include <vector>

#include "base/linalg.h"
#include "base/workers.h"

namespace fogs {

// The loss of the coefficients b is squares - 2 score' b + b' (gram - explained' explained) b.
// Regressions on the same columns share `gram`. `explained` is what their own free regressors take.
struct NormalEquations {
  std::shared_ptr<const Matrix> gram;
  Matrix explained;
  Vector score;
  double squares = 0, degrees = 0;
  double inflation = 1;  // the variance of the scores, over that for independent errors
};

// Each matrix has a column for each regression.
struct Selection {
  Matrix probability, mean;
  Matrix penalty;  // the ridges that give the same means; infinite where one is dropped
  double share = 0, ridge = 0;
  double deviance = 0;  // a bound on -2 log of the marginal likelihood, over that of no coefficient

  bool is_empty() const { return !(penalty.array() < kInfinity).any(); }
  // The one ridge for all coefficients that gives them the same prior variance.
  double common_ridge() const { return is_empty() ? kInfinity : ridge / share; }
};

Selection spike_and_slab(const std::vector<NormalEquations>& regressions, Workers& workers);

// Is one normal prior with this ridge clearly more likely than the selection's? A ridge of 0 stands
// for the slab's.
bool is_dense(const std::vector<NormalEquations>& regressions, const Selection& selection,
              double ridge);

}  // namespace fogs
