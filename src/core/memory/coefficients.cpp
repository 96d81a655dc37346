#include "memory/coefficients.h"

#include <algorithm>
#include <cmath>

namespace fogs {
namespace {

// Overwrites moments by the weights with sum(weights * nodes^p) = moments[p] (Bjorck and Pereyra).
void match_moments(const Vector& nodes, double* moments) {
  const Index last = nodes.size() - 1;
  for (Index k = 0; k < last; ++k) {
    for (Index i = last; i > k; --i) moments[i] -= nodes[k] * moments[i - 1];
  }
  for (Index k = last - 1; k >= 0; --k) {
    for (Index i = k + 1; i <= last; ++i) moments[i] /= nodes[i] - nodes[i - k - 1];
    for (Index i = k; i < last; ++i) moments[i] -= moments[i + 1];
  }
}

}  // namespace

void gl_coefficients(double alpha, double* out, Index count) {
  double value = 1;
  for (Index j = 0; j < count; ++j) {
    out[j] = value;
    value *= (static_cast<double>(j) - alpha) / static_cast<double>(j + 1);
  }
}

Quadrature::Quadrature(double horizon, double tolerance, double least_decay)
    : step_(kPi * kPi / (3 - std::log(tolerance))), slowest_(1 / std::max(horizon, 32.0)) {
  // Chebyshev interpolation of exp(-u) on [0, 1] at m nodes errs by 2 / (4^m m!).
  for (double error = 0.5; error > tolerance;) error /= 4 * static_cast<double>(++lumped_);
  const double fastest = -std::log(tolerance) / least_decay;
  const auto count = static_cast<Index>(std::ceil(std::log(fastest / slowest_) / step_));
  nodes_.resize(lumped_);
  rates_.resize(lumped_ + count);
  log_bases_.resize(rates_.size());
  for (Index r = 0; r < rates_.size(); ++r) {
    if (r < lumped_) {
      const double angle = kPi * (static_cast<double>(r) + 0.5) / static_cast<double>(lumped_);
      nodes_[r] = (1 - std::cos(angle)) / 2;
      rates_[r] = slowest_ * nodes_[r];
      log_bases_[r] = std::log(std::expm1(rates_[r]) / nodes_[r]);
    } else {
      rates_[r] = slowest_ * std::exp(step_ * static_cast<double>(r - lumped_ + 1));
      log_bases_[r] = std::log(std::expm1(rates_[r]));
    }
  }
}

Vector Quadrature::weights(double alpha) const {
  Vector weights = rates_;
  for (Index p = 0; p < lumped_; ++p) {
    weights[p] = -slowest_ / std::expm1(-step_ * (1 + alpha + static_cast<double>(p)));
  }
  match_moments(nodes_, weights.data());
  const SplitOrder order(alpha);
  const double sine = std::sin(kPi * order.fraction) * (order.whole % 2 == 0 ? 1 : -1);
  for (Index r = 0; r < weights.size(); ++r) {
    weights[r] *= -sine / kPi * step_ * std::exp(alpha * log_bases_[r]);
  }
  return weights;
}

SplitOrder::SplitOrder(double alpha)
    : whole(static_cast<int>(std::lround(alpha))), fraction(alpha - whole) {}

}  // namespace fogs
