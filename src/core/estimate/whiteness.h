// Whether a one-pass fit has left anything for the refinement to find.
//
// Each term that the refinement can add leaves a trace in the errors of a fit that lacks it. Score
// tests for those traces cost one periodogram, and far less than the search itself.
#pragma once

#include "base/workers.h"
#include "model/model.h"

namespace fogs {

// True if the errors of one complete trial show no sign of a spike, shift, trend, line, coloured
// noise or changing variance, and the channels share little of them. `periods` are those of likely
// seasons, in rows.
bool leaves_white_noise(const Model& model, const Source& values, const Matrix& errors,
                        const Matrix& correlation, const Vector& periods, Workers& workers);

}  // namespace fogs
