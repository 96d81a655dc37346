#include "estimate/nmse.h"

#include <algorithm>
#include <cmath>

#include "estimate/magnitude.h"
#include "likelihood/prediction.h"
#include "model/one_step.h"

namespace fogs {

Vector error_squares(const Source& observed, const Source& predicted) {
  check_magnitudes({observed, {nullptr, 0, 0, 0}});
  Vector squares = Vector::Zero(2);
  for (Index i = 0; i < observed.cols; ++i) {
    for (Index row = 0; row < observed.rows; ++row) {
      const double value = read(observed)(row, i);
      const double error = read(predicted)(row, i) - value;
      if (!std::isnan(error)) squares += Eigen::Vector2d(error * error, value * value);
    }
  }
  return squares;
}

Eigen::Vector3d window_nmse(const Refinement& found, const Source& values, const Source& inputs,
                            Index train, const FullMemory& full, Workers& workers) {
  const Estimate& fit = found.first;
  const Model& model = fit.predictor ? *fit.predictor : found.model();
  const ConstMatrixView x = read(values);
  // Rows: errors, values, changes. Columns: training, test.
  Eigen::Matrix<double, 3, 2> squares = Eigen::Matrix<double, 3, 2>::Zero();
  const auto add = [&](Index first, const Target& block) {
    const MatrixView errors = view(block);
    for (Index i = 0; i < block.cols; ++i) {
      for (const Index part : {0, 1}) {
        const Index end = std::min(part == 0 ? train : values.rows, first + block.rows);
        double error = 0, value = 0, change = 0;
        for (Index row = std::max(part * train, first); row < end; ++row) {
          const double e = errors(row - first, i);
          if (std::isnan(e)) continue;
          const double step = std::isnan(x(row - 1, i)) ? e : x(row, i) - x(row - 1, i);
          error += e * e;
          value += x(row, i) * x(row, i);
          change += step * step;
        }
        squares.col(part) += Eigen::Vector3d(error, value, change);
      }
    }
  };
  Matrix cleaned;
  if (!found.levels[0].is_zero() || !found.spikes.empty()) {
    cleaned = x;
    found.levels[0].add_to(cleaned, 0, -1);
    for (const Refinement::Spike& spike : found.spikes)
      cleaned(spike.row, spike.channel) = kMissing;
  }
  const Source system = cleaned.size() > 0 ? Source(cleaned) : values;
  const Index first_equation = fit.design().first_equation;
  if (found.refined) {
    Matrix errors(values.rows, values.cols);
    predict_rows(found.refined->system, system, inputs, Gaps::kFilter, false, errors, workers);
    errors.topRows(std::min(train, std::max<Index>(first_equation, 2) + model.ar.cols()))
        .setConstant(kMissing);
    add(0, errors);
  } else {
    const EquationRule rule{first_equation, model.lags(), 0, model.input_lag};
    equation_errors(model, rule, fit.first_error, {system, inputs}, 0,
                    full.differences(model.alpha), workers, add);
  }
  const Index last = train < values.rows ? 1 : 0;
  return {squares(0, 0) / squares(1, 0), squares(0, 1) / squares(1, 1),
          squares(2, last) / squares(1, last)};
}

}  // namespace fogs
