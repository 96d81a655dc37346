// The Gaussian likelihood of a row-wise fit, and its BIC. logLik() reports it, and the lags are
// chosen by it.
#pragma once

#include <algorithm>
#include <cmath>

#include "base/linalg.h"

namespace fogs {

struct Criterion {
  double log_likelihood = 0, parameters = 0, observations = 0;

  // For m channels: the mean squared error of each, the number of its values that the likelihood
  // describes, and its parameters; and the log-determinant of the errors' correlation matrix.
  //
  // At the estimate, a row adds -(log det(2 pi S) + m) / 2, where S is the errors' covariance. Each
  // channel takes 1 / m of the correlations' part, and S adds m (m + 1) / 2 parameters.
  Criterion(const Vector& variances, const Vector& counts, const Vector& channel_parameters,
            double log_determinant) {
    const auto m = static_cast<double>(variances.size());
    for (Index i = 0; i < variances.size(); ++i) {
      // The floor keeps fits comparable that have a channel without noise.
      const double variance = std::max(variances[i], 1e-300);
      log_likelihood -= counts[i] * (std::log(2 * kPi * variance) + log_determinant / m + 1) / 2;
      observations = std::max(observations, counts[i]);
    }
    parameters = channel_parameters.sum() + m * (m + 1) / 2;
  }

  double bic() const { return -2 * log_likelihood + parameters * std::log(observations); }
};

}  // namespace fogs
