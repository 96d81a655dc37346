// Which equations of a recording count, and their regressors.
#pragma once

#include "data/recording.h"

namespace fogs {

// Stands for every channel that has no missing value.
constexpr Index kCompleteChannel = -1;

// A channel's equation at row s of a trial counts if s >= first_equation and these are all known:
//   its own values at rows s - reach to s,
//   every channel's values at rows s - complete to s - 1,
//   every input at row s - input_lag.
struct EquationRule {
  Index first_equation = 1, reach = 1, complete = 0, input_lag = 1;

  // The same rule for a channel whose equation at row 1 may have been left out.
  EquationRule dropping_first(bool dropped) const;

  // How many of the `count` rows at `from` come before the first equation.
  Index lost_at_start(const Recording& recording, Index from, Index count) const;

  // False if no missing value can cost the channel an equation.
  bool may_lose_to_gaps(const Recording& recording, Index channel) const;

  // These set out[r] = mark, for r < count, where the equation at row from + r
  // lacks a regressor, so that it cannot be predicted;
  void mark_unpredictable(const Recording& recording, Index channel, Index from, Index count,
                          double mark, double* out) const;
  // or lacks a regressor or its response, and so does not count.
  void mark_lost(const Recording& recording, Index channel, Index from, Index count, double mark,
                 double* out) const;
};

// The regressors of the equations from row `from` on. `lagged` receives lag 1 of all channels, then
// lag 2, and so on, as far as it has columns. `inputs` receives the delayed inputs. Each is
// measured from its `origin` (channels, then inputs), is zero before its first value, and holds its
// last value through a gap.
void read_regressors(const Recording& recording, const Vector& origin, Index input_lag, Index from,
                     const Target& lagged, const Target& inputs);

}  // namespace fogs
