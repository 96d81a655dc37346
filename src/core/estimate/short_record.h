// The fit of a short record that has a season or a trend, as sales and economic series do.
//
// Such a record cannot tell a trend from a unit root, nor a fixed season from one that drifts, and
// a choice between them forecasts badly. So each channel gets them all, held back by priors:
//
//   y[s] = mean + trend s + the season's harmonics + x[s],
//   (1 - Phi B^m) (1 - B)^alpha x = (1 + theta B) (1 + Theta B^m) eta,   from rest,
//
// for the lag B and the period m. The mean, trend and harmonics have normal priors and are
// integrated out, which also removes the bias that they would give alpha.
#pragma once

#include "estimate/refine.h"

namespace fogs {

// Replaces the model and levels of `result`, if the record is such a one, the user has asked for
// nothing else, and the model of `result` is not clearly better.
void prefer_short_record(const Trial& trial, const Settings& settings, Refinement& result,
                         Workers& workers);

}  // namespace fogs
