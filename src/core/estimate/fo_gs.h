// FO-GS: each order minimises the channel's loss, with the full memory.
#pragma once

#include "estimate/sample.h"

namespace fogs {

Estimate fit_by(const GridSearch& method, const Sample& sample, const Settings& settings,
                Workers& workers);

// The accumulator of a stream, which serves any data up to its horizon.
Accumulator stream_accumulator(const Settings& settings, double horizon);

// Fits what a stream's accumulator holds, together with its latest rows.
Estimate fit_stream(const GridSearch& method, const Accumulator& accumulator, const Piece& latest,
                    const Settings& settings, Workers& workers);

}  // namespace fogs
