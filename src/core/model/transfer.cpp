#include "model/transfer.h"

#include <algorithm>
#include <cmath>

namespace fogs {
namespace {

// The log of the rounding error.
constexpr double kNegligible = -37;

// Osborne's iteration: units in which each channel sends about as much as it receives.
Vector balancing_units(Matrix sizes) {
  Vector units = Vector::Ones(sizes.rows());
  sizes.diagonal().setZero();
  for (bool moved = true; moved;) {
    moved = false;
    for (Index i = 0; i < units.size(); ++i) {
      const double factor = std::sqrt((1 + sizes.row(i).sum()) / (1 + sizes.col(i).sum()));
      if (!std::isfinite(std::log(factor * units[i])) || std::abs(std::log(factor)) < 0.7) continue;
      sizes.row(i) /= factor;
      sizes.col(i) *= factor;
      units[i] *= factor;
      moved = true;
    }
  }
  return units;
}

}  // namespace

Complex log_difference(double log_frequency, double inset) {
  const Complex angle = std::exp(log_frequency) * Complex(1, inset);
  const Complex chord = log_frequency < kNegligible ? Complex(log_frequency, inset)
                                                    : std::log(2.0 * std::sin(angle / 2.0));
  return chord + Complex(0, 0.5) * (angle - kPi);
}

Transfer::Transfer(const Model& model) : alpha_(model.alpha), coupling_(model.coupling) {
  const Index n = model.channels();
  Matrix sizes = Matrix::Zero(n, n);
  for (Index k = 0; k < model.lags(); ++k) sizes += coupling_.middleCols(k * n, n).cwiseAbs();
  balance_ = balancing_units(sizes);
  for (Index j = 0; j < coupling_.cols(); ++j) {
    coupling_.col(j).array() *= balance_[j % n] / balance_.array();
  }
  log_sizes_ = coupling_.cwiseAbs().rowwise().maxCoeff().array().log();
  for (Index i = 0; i < n; ++i) {
    if (log_sizes_[i] > -kInfinity) coupling_.row(i) /= coupling_.row(i).cwiseAbs().maxCoeff();
  }
}

Vector Transfer::row_logs(Complex log_delta) const {
  return log_sizes_.cwiseMax(alpha_ * log_delta.real());
}

ComplexMatrix Transfer::normalised(Complex log_delta) const {
  const Index n = alpha_.size();
  const Vector logs = row_logs(log_delta);
  const Vector shares = (log_sizes_ - logs).array().exp();
  ComplexMatrix m{Matrix::Zero(n, n), Matrix::Zero(n, n)};
  const Complex z = 1.0 - std::exp(log_delta);
  Complex power = z;
  for (Index first = 0; first < coupling_.cols(); first += n, power *= z) {
    m.real -= power.real() * coupling_.middleCols(first, n);
    m.imaginary -= power.imag() * coupling_.middleCols(first, n);
  }
  m = m.scaled(shares, Vector::Ones(n));
  for (Index i = 0; i < n; ++i) {
    const Complex own = std::exp(alpha_[i] * log_delta - logs[i]);
    m.real(i, i) += own.real();
    m.imaginary(i, i) += own.imag();
  }
  return m;
}

ComplexMatrix Transfer::response(Complex log_delta, const ComplexMatrix& inverse) const {
  return inverse.scaled(balance_, (-row_logs(log_delta)).array().exp() / balance_.array());
}

ComplexMatrix Transfer::response(Complex log_delta) const {
  ComplexMatrix inverse = normalised(log_delta);
  invert(inverse);
  return response(log_delta, inverse);
}

bool Transfer::has_root_at_one() const {
  if ((alpha_.array() > 0 && log_sizes_.array() == -kInfinity).any()) return true;
  ComplexMatrix limit = normalised(settled());
  invert(limit);
  return !(limit.squared_norm() < 1e28);
}

double Transfer::settled() const {
  double lowest = kNegligible;
  for (Index i = 0; i < alpha_.size(); ++i) {
    if (alpha_[i] == 0 || log_sizes_[i] == -kInfinity) continue;
    lowest = std::min(lowest, (kNegligible - std::abs(log_sizes_[i])) / std::abs(alpha_[i]));
  }
  return std::max(lowest, -1e305);
}

}  // namespace fogs
