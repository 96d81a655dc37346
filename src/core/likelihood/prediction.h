// One-step predictions under the whole model, by the cheapest route that is exact.
#pragma once

#include "base/workers.h"
#include "data/recording.h"
#include "model/model.h"

namespace fogs {

// How missing values are met: by the Kalman filter, or by the fill of the one-pass fit.
enum class Gaps { kFilter, kFill };

// Does the model need the Kalman filter for these rows? It serves orders above -1.
bool needs_filter(const Model& model, const Source& values, Gaps gaps);

// Writes each row's prediction from those before it, or else its error. Both are missing in the
// first row and where an input is; under the fill, also after a missing value.
void predict_rows(const NoisyModel& system, const Source& values, const Source& inputs, Gaps gaps,
                  bool predictions, const Target& out, Workers& workers);

}  // namespace fogs
