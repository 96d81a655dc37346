#include "model/forecast.h"

#include <algorithm>
#include <utility>

#include "base/failure.h"
#include "model/simulator.h"

namespace fogs {

// Continue each channel at its last value, and take the one-step errors e of that continuation. The
// forecast is the path with no errors, so by linearity it is that continuation plus the response,
// from rest, to -e.
Matrix forecast(const Model& model, const Recording& recording, Index begin,
                std::vector<Difference> differences, const Source& future_inputs,
                Workers& workers) {
  const Index n = model.channels();
  const Index steps = future_inputs.rows;
  const Index context = std::max(model.lags(), model.input_lag);
  const Index first = recording.rows - context;
  Matrix held(context + steps, n);
  workers.for_each(n, kFilterWork * static_cast<double>(recording.rows * n), [&](Index i) {
    const Column& column = recording.channels[i];
    FilterSpace space;
    Vector tile(kTile);
    for (Index from = begin; from < recording.rows; from += kTile) {
      workers.check();
      const Index rows = std::min(kTile, recording.rows - from);
      column.read(from, rows, model.mean[i], Fill::kBridge, tile.data());
      differences[i].apply(tile.data(), rows, space);
    }
    column.read(first, context, model.mean[i], Fill::kHold, &held(0, i));
    held.col(i).tail(steps).setConstant(held(context - 1, i));
    held.col(i).array() += model.mean[i];
  });
  Matrix inputs(context + steps, future_inputs.cols);
  for (Index k = 0; k < inputs.cols(); ++k) {
    recording.inputs[k].read(first, context, 0, Fill::kHold, &inputs(0, k));
    recording.inputs[k].mark_gaps(first, context, 0, kMissing, &inputs(0, k));
    inputs.col(k).tail(steps) = read(future_inputs).col(k);
    if (inputs.col(k).segment(context - model.input_lag, steps).hasNaN()) {
      throw Failure("last_input", k);
    }
  }

  Matrix path(steps, n);
  one_step(model, Recording(held, inputs), context, std::move(differences), false, workers,
           [&](Index row, const Target& errors) {
             path.middleRows(row - context, errors.rows) = -view(errors);
           });
  Simulator(model, steps).run(path, workers);
  return path + held.bottomRows(steps);
}

}  // namespace fogs
