#include "likelihood/prediction.h"

#include "base/failure.h"
#include "likelihood/kalman.h"
#include "model/one_step.h"

namespace fogs {

bool needs_filter(const Model& model, const Source& values, Gaps gaps) {
  if (model.alpha.minCoeff() <= -1) {
    if (model.has_sensor_noise()) throw Failure("filter_order");
    return false;
  }
  return model.has_sensor_noise() || (gaps == Gaps::kFilter && read(values).hasNaN());
}

void predict_rows(const NoisyModel& system, const Source& values, const Source& inputs, Gaps gaps,
                  bool predictions, const Target& out, Workers& workers) {
  const Model& model = system.model;
  const Recording recording(values, inputs);
  MatrixView result = view(out);
  if (needs_filter(model, values, gaps)) {
    KalmanFilter filter(model, system.covariance,
                        filter_settings(model, system.covariance, values, 0, true));
    result = filter.filter(values, inputs, workers).predictions;
    if (!predictions) result = read(values) - result;
    result.row(0).setConstant(kMissing);
    for (const Column& input : recording.inputs) {
      for (Index i = 0; i < out.cols; ++i) {
        input.mark_gaps(-model.input_lag, out.rows, 0, kMissing, &result(0, i));
      }
    }
    return;
  }
  const FullMemory full(values.rows);
  one_step(model, recording, 0, full.differences(model.alpha), predictions && !model.is_coloured(),
           workers, [&](Index first, const Target& block) {
             result.middleRows(first, block.rows) = view(block);
           });
  if (!model.is_coloured()) return;
  model.whiten(out);
  if (predictions) result = read(values) - result;
}

}  // namespace fogs
