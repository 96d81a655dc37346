// The paper's NMSE: the squared one-step errors over the squared values.
#pragma once

#include "estimate/refine.h"
#include "memory/difference.h"

namespace fogs {

// The sums of squared errors and of squared values, where both are known. Throws a Failure if a
// value is infinite or too large to square.
Vector error_squares(const Source& observed, const Source& predicted);

// The NMSE of a fit to the first `train` rows: on those, without the equations that it leaves out
// at the start; on the other rows; and that of repeating the last value, on the other rows if any.
Eigen::Vector3d window_nmse(const Refinement& found, const Source& values, const Source& inputs,
                            Index train, const FullMemory& full, Workers& workers);

}  // namespace fogs
