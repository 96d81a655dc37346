// The fractional difference of a whole recording.
#pragma once

#include "base/workers.h"
#include "data/recording.h"

namespace fogs {

// out = D^alpha x, with the gaps in x bridged. Throws a Failure on overflow.
void gl_difference(const Recording& recording, const Vector& alpha, const Target& out,
                   Workers& workers);

}  // namespace fogs
