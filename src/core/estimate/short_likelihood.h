// One channel's marginal likelihood under the model of short_record.h.
#pragma once

#include <vector>

#include "likelihood/optimiser.h"

namespace fogs {

// A channel's estimates.
struct ShortFit {
  double deviance = kInfinity;  // with the priors; infinite if the channel has no noise
  double alpha = 0, alpha_se = 0;
  double mean = 0, trend = 0;
  Vector waves;   // as in Levels; empty without a season
  Vector ar, ma;  // the products of the polynomials
  Vector errors;  // missing where the channel is
  double variance = 0;
  double dynamic_parameters = 0, level_parameters = 0;  // the latter count as far as they are free
};

// The frequencies of a whole period, in radians a row.
Vector harmonics_of(Index period);

// The mode of the posterior. A `period` of 0 gives no season. `values` may have missing ones.
// `trend_doubt` is 0, or as kTrendDoubt.
ShortFit fit_short_channel(const Vector& values, Index period, double trend_doubt);

}  // namespace fogs
