// What a past can hold, which tells the directions of it that a filter may ignore.
#pragma once

#include "memory/memory.h"

namespace fogs {

// The pasts that values of size 1 leave: a column for each exact lag, then for bins of older lags
// that grow geometrically up to the horizon. The errors that a map makes on these add up to a bound
// on its error for any such values.
Matrix reachable_pasts(const Memory& memory, double horizon);

}  // namespace fogs
