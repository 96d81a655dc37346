// Refuses data that double precision cannot fit.
#pragma once

#include "data/recording.h"

namespace fogs {

// Throws a Failure if a value's square would overflow or, in a `whole` recording, if all vanish.
void check_magnitudes(const Recording& recording, bool whole = true);

// Throws a Failure if a channel ends so far above where it began that doubles cannot hold its
// noise, whose deviation is `sigma`. With an infinite sigma only the growth is judged.
void check_growth(const Recording& recording, const Vector& sigma);

}  // namespace fogs
