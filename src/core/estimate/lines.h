// Periodic lines and seasons: frequencies at which the periodogram towers over its neighbours.
#pragma once

#include <vector>

#include "estimate/band.h"
#include "estimate/record.h"
#include "estimate/settings.h"

namespace fogs {

// Adds to `frequencies` those that are wanted or found. `power` holds each channel's periodogram at
// the frequencies of `transform`; a column of zeros is passed over. Unless they are given, lines
// are sought only in the band.
void find_lines(const Record& record, const Periodogram& transform, const Matrix& power,
                const Refining& wanted, const Band& band, std::vector<double>& frequencies);

// The cosine and sine of each frequency in each channel of one trial, as in Levels::waves, by least
// squares beside a constant and a trend.
Matrix fit_waves(const Source& values, const Vector& frequencies);

}  // namespace fogs
