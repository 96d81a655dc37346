// The one-step predictions and errors of a model.
#pragma once

#include <functional>
#include <vector>

#include "base/workers.h"
#include "data/equations.h"
#include "memory/difference.h"
#include "model/model.h"

namespace fogs {

// Receives the first row and a block of rows by channels. It may overwrite the block. Blocks come
// in order and one at a time, but on any thread.
using ErrorSink = std::function<void(Index, const Target&)>;

// The one-step errors of rows `begin` onwards, block by block, with differences that stand at
// `begin`. An error is missing in the first row and where the channel's own value, one of its
// lags or an input is. With `predictions`, the sink gets those instead, also for missing values.
void one_step(const Model& model, const Recording& recording, Index begin,
              std::vector<Difference> differences, bool predictions, Workers& workers,
              const ErrorSink& sink);

// The same errors, but missing in every equation that does not count under `rule`. Where
// `first_errors` (one for each channel, or empty) is not zero, the equation at row 1 is left out
// too.
void equation_errors(const Model& model, const EquationRule& rule, const Vector& first_errors,
                     const Recording& recording, Index begin, std::vector<Difference> differences,
                     Workers& workers, const ErrorSink& sink);

// The regressors of the equations from row `from` on, in the order of a model's coefficients: the
// lags of the centred channels, then the delayed inputs.
void read_regressors(const Model& model, const Recording& recording, Index from, const Target& out);

}  // namespace fogs
