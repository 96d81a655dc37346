#include "model/directed.h"

#include <algorithm>
#include <cmath>

#include "model/granger.h"
#include "model/response.h"

namespace fogs {
namespace {

// This stands for frequency 0, where (1 - z)^alpha may be 0 or infinite. Its fourth power is still
// a normal double.
constexpr double kLeastFrequency = 1e-70;

// Added to the noise's correlations, which may be singular.
constexpr double kLoading = 1e-13;

Matrix moduli(const ComplexMatrix& m) {
  return (m.real.cwiseAbs2() + m.imaginary.cwiseAbs2()).cwiseSqrt();
}

Matrix with_unit_columns(Matrix m) {
  for (Index j = 0; j < m.cols(); ++j) m.col(j) /= m.col(j).norm();
  return m;
}

}  // namespace

DirectedMeasure::DirectedMeasure(const NoisyModel& system, Measure measure)
    : measure_(measure),
      units_((system.covariance.diagonal().array() > 0)
                 .select(system.covariance.diagonal().cwiseSqrt(), 1)),
      model_(system.model.in_units(units_, Vector::Ones(system.model.gain.cols()))),
      correlation_(system.covariance.cwiseQuotient(units_ * units_.transpose())) {
  const Index n = units_.size();
  correlation_.diagonal().array() += kLoading * static_cast<double>(n);
  Matrix root = correlation_;
  Matrix inverse = Matrix::Identity(n, n);
  cholesky(root);
  solve_transposed(root, inverse);
  precision_ = cross(inverse, inverse);
}

// Two channels need no conditioning, and have a closed form.
Matrix DirectedMeasure::at(const Vector& frequencies, double tolerance, Workers& workers) const {
  const Index n = units_.size();
  Matrix all(n * n, frequencies.size());
  if (measure_ == Measure::kGranger && n > 2) {
    workers.for_each(n, 1e5 * static_cast<double>(n * (frequencies.size() + 50)), [&](Index j) {
      all.middleRows(j * n, n) =
          granger_from(j, model_, correlation_, precision_, frequencies, tolerance);
    });
  } else {
    workers.for_each(all.cols(), static_cast<double>(12 * n * all.size()),
                     [&](Index k) { std::copy_n(at(frequencies[k]).data(), n * n, &all(0, k)); });
  }
  return all;
}

Matrix DirectedMeasure::at(double frequency) const {
  const Complex z = std::polar(1.0, -std::max(frequency, kLeastFrequency));
  ComplexMatrix matrix =
      characteristic(model_, z).rows_scaled(noise_colour(model_, z).cwiseInverse());
  if (measure_ == Measure::kGeneralisedPdc) return with_unit_columns(moduli(matrix));
  if (measure_ == Measure::kPdc) return with_unit_columns(units_.asDiagonal() * moduli(matrix));
  invert(matrix);
  if (measure_ == Measure::kDtf) {
    return with_unit_columns(units_.cwiseInverse().asDiagonal() * moduli(matrix).transpose())
        .transpose();
  }
  const Vector power = (product(matrix.real, correlation_).cwiseProduct(matrix.real) +
                        product(matrix.imaginary, correlation_).cwiseProduct(matrix.imaginary))
                           .rowwise()
                           .sum();
  Matrix value = moduli(matrix).cwiseAbs2() * precision_.diagonal().cwiseInverse().asDiagonal();
  for (Index j = 0; j < value.cols(); ++j) {
    for (Index i = 0; i < value.rows(); ++i) {
      value(i, j) =
          i == j || power[i] == 0 ? 0 : -std::log1p(-std::min(value(i, j) / power[i], 1.0));
    }
  }
  return value;
}

}  // namespace fogs
