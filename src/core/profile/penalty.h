// What is added to a channel's residual sum of squares. estimate/constants.h has the values.
#pragma once

#include <optional>

#include "base/linalg.h"

namespace fogs {

// When the start-up term, or a dummy for the first equation, enters the regression.
struct StartRule {
  double charge;          // the deviance that each must gain
  double least_degrees;   // below these residual degrees of freedom, neither enters
  double shift_variance;  // the start-up term's prior variance, over the channel's variance
};

struct StudentPrior {
  double scale, degrees;
};

struct Penalty {
  Index lags = 1;    // the lags in use, which may be fewer than the moments hold
  double ridge = 0;  // times every squared coefficient but the constant's
  // Times the squared coefficients on each other channel. Empty for none; infinite drops them.
  Vector shrinkage;
  StartRule start{};
  std::optional<StudentPrior> prior;  // on A[i, i]
  // In place of the shrinkage, unless empty: for each channel, a column with a penalty on each
  // shared lag. Infinite drops that lag.
  Matrix selected = {};

  bool shrinks() const { return shrinkage.size() > 0; }
  bool drops() const { return shrinks() && (selected.size() > 0 || shrinkage[0] == kInfinity); }
};

}  // namespace fogs
