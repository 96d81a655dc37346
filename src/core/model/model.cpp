#include "model/model.h"

#include <cmath>

namespace fogs {
namespace {

// out[s] = in[s] + sum of forward_k in[s - k] + sum of backward_k out[s - k], in each column.
void filter_columns(const Matrix& forward, const Matrix& backward, const Target& values) {
  if (forward.cols() + backward.cols() == 0) return;
  const Index rows = values.rows;
  for (Index i = 0; i < values.cols; ++i) {
    auto column = view(values).col(i);
    Vector padded = Vector::Zero(forward.cols() + rows);
    padded.tail(rows) =
        column.unaryExpr([](double value) { return std::isnan(value) ? 0 : value; });
    Vector out = padded.tail(rows);
    if (forward.cols() > 0) {
      const Vector oldest_first = forward.row(i).reverse();
      multiply({padded.data(), rows, forward.cols(), 1}, oldest_first, out, Into::kAdd);
    }
    if (backward.cols() > 0 && !backward.row(i).isZero(0)) {
      for (Index s = 1; s < rows; ++s) {
        for (Index k = 0; k < backward.cols() && k < s; ++k)
          out[s] += backward(i, k) * out[s - 1 - k];
      }
    }
    column = column.array().isNaN().select(column, out);
  }
}

}  // namespace

Matrix Model::between_channels() const {
  Matrix result = coupling;
  for (Index col = 0; col < result.cols(); ++col) result(col % channels(), col) = 0;
  return result;
}

Model Model::in_units(const Vector& units, const Vector& input_units) const {
  Model result = *this;
  const auto inverse = units.cwiseInverse().eval();
  result.mean = mean.cwiseProduct(inverse);
  result.drift = drift.cwiseProduct(inverse);
  result.sensor_sd = sensor_sd.cwiseProduct(inverse);
  result.coupling = inverse.asDiagonal() * coupling * units.replicate(lags(), 1).asDiagonal();
  result.gain = inverse.asDiagonal() * gain * input_units.asDiagonal();
  return result;
}

void Model::colour(const Target& noise) const { filter_columns(ma, ar, noise); }

void Model::whiten(const Target& noise) const { filter_columns(-ar, -ma, noise); }

}  // namespace fogs
