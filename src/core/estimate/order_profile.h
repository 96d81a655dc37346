// The deviance of each order of a channel, over all the sets of terms that are plausible for it.
#pragma once

#include "estimate/terms.h"

namespace fogs {

struct OrderProfile {
  Vector alpha;     // rising
  Vector deviance;  // the least over the sets, with their charges; zero at its lowest
  // A[i, i] of the set that gives it, and its variance at that order.
  Vector own, own_variance;

  // By linear interpolation; infinite outside the orders.
  double at(double order) const;
};

OrderProfile order_profile(const TermSearch& search, const Charges& charges, bool prior);

}  // namespace fogs
