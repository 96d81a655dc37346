// Forecasts past the end of a recording.
#pragma once

#include <vector>

#include "model/one_step.h"

namespace fogs {

// The expected next rows, one for each row of `future_inputs`. The differences stand at `begin`.
// Throws a Failure if a needed input is missing, or on overflow.
Matrix forecast(const Model& model, const Recording& recording, Index begin,
                std::vector<Difference> differences, const Source& future_inputs, Workers& workers);

}  // namespace fogs
