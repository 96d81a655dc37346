// Does an input act on the channels within a row, or does it react to them?
//
// Both give the same correlation. But each way round, the row's values have a set of regressions on
// what came before, and the true one needs fewer coefficients: a controller is a short law, and its
// inverse is not. BIC decides.
#pragma once

#include "estimate/record.h"

namespace fogs {

bool reacts_to_channels(const Record& record, Index input);

}  // namespace fogs
