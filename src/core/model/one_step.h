// The one-step predictions and errors of a model.
#pragma once

#include <functional>
#include <vector>

#include "base/workers.h"
#include "data/recording.h"
#include "memory/difference.h"
#include "model/model.h"

namespace fogs {

// Receives the first row and a block of rows by channels. It may overwrite the block.
using ErrorSink = std::function<void(Index, const Target&)>;

// The one-step errors of rows `begin` onwards, block by block, with differences that stand at
// `begin`. An error is missing in the first row and where the channel's own value, one of its
// lags or an input is. With `predictions`, the sink gets those instead, also for missing values.
void one_step(const Model& model, const Recording& recording, Index begin,
              std::vector<Difference> differences, bool predictions, Workers& workers,
              const ErrorSink& sink);

}  // namespace fogs
