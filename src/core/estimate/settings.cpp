#include "estimate/settings.h"

#include <algorithm>

namespace fogs {

Settings Settings::with_orders(const Vector& alpha) const {
  Settings known = *this;
  for (Index i = 0; i < alpha.size(); ++i) {
    Interval& interval = known.intervals[i];
    interval.lower = interval.upper = std::clamp(alpha[i], interval.lower, interval.upper);
  }
  return known;
}

Settings Settings::with_lags(Index lags, std::size_t trials) const {
  Settings result = *this;
  Design& next = result.design;
  next.lags = lags;
  next.reach = std::max(design.reach, lags);
  if (drop_gaps) next.complete = std::max(design.complete, design.own_lags ? 1 : lags);
  // With a mean, nothing says that the data starts from rest, so lags and inputs from before the
  // first row are unknown. Of several trials, none keeps its first equation, which one dummy could
  // not take out.
  if (design.include_mean) {
    next.first_equation =
        std::max<Index>({design.first_equation, lags, design.inputs > 0 ? design.input_lag : 0,
                         trials > 1 ? 2 : 1});
  }
  return result;
}

}  // namespace fogs
