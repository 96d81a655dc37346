// The search for the least joint deviance.
#include <cmath>
#include <utility>

#include "likelihood/growth.h"
#include "likelihood/joint_likelihood.h"

namespace fogs {
namespace {

using Kind = Parameter::Kind;

// A root follows the parameters linearly only over a short way, least of all beside another root.
// So the first step against growth may cost this much deviance, and each later one this many times
// more.
constexpr double kFirstStepCost = 0.5;
constexpr double kStepCostRatio = 1.3;
constexpr int kMostGrowthSteps = 40;

// The step d of least |root d| for which each column of `slopes` has slope' d <= -1, shortened if
// |root d|^2 / 2 is more than `cost`. In Hildreth's method, each column's Lagrange multiplier in
// turn becomes the best that is not negative.
Vector shortest_step(Matrix slopes, const Matrix& root, double cost) {
  solve_transposed(root, slopes);
  const Matrix gram = cross(slopes, slopes);
  Vector multipliers = Vector::Zero(slopes.cols());
  for (int sweep = 0; sweep < 100; ++sweep) {
    for (Index k = 0; k < slopes.cols(); ++k) {
      const double excess = 1 - gram.col(k).dot(multipliers);
      multipliers[k] = std::max(multipliers[k] + excess / (gram(k, k) + 1e-9), 0.0);
    }
  }
  Vector step = -product(slopes, multipliers);
  step *= std::min(std::sqrt(2 * cost) / step.norm(), 1.0);
  solve_upper(root, step);
  return step;
}

}  // namespace

Bounds JointLikelihood::bounds() const {
  const auto size = static_cast<Index>(parameters_.size());
  Bounds result{Vector(size), Vector(size)};
  for (Index p = 0; p < size; ++p) {
    result.lower[p] = parameters_[p].lower;
    result.upper[p] = parameters_[p].upper;
  }
  return result;
}

// Sensor noise can take all the noise of some mixture of channels. The search would then stall
// against a singular covariance, so it adds -log det Sigma: the weight of one row.
void JointLikelihood::keep_inside(Evaluation& result) const {
  const Index n = now_.model.channels();
  Matrix root = now_.covariance;
  cholesky(root);
  Matrix inverse = Matrix::Identity(n, n);
  solve_transposed(root, inverse);
  const Matrix q = cross(inverse, inverse);
  result.deviance -= 2 * root.diagonal().array().log().sum();
  const Index size = result.gradient.size();
  const auto share = [](Index i, Index j) { return i == j ? 0.5 : 1.0; };
  for (Index p = size - n * (n + 1) / 2; p < size; ++p) {
    const auto [kind, i, j] = parameters_[p].places[0];
    result.gradient[p] -= 2 * share(i, j) * q(i, j);
    for (Index r = size - n * (n + 1) / 2; r < result.curvature.rows(); ++r) {
      const auto [same, k, l] = parameters_[r].places[0];
      result.curvature(r, p) +=
          2 * share(i, j) * share(k, l) * (q(i, k) * q(j, l) + q(i, l) * q(j, k));
    }
  }
}

// The orders and couplings move until no root grows, by the way that the curvature makes cheapest.
// They stay if no such way is found.
void JointLikelihood::stop_growth(Matrix curvature) {
  std::vector<GrowingRoot> roots = growing_roots(now_.model, spectrum_.rows, workers_);
  if (roots.empty()) return;
  const Bounds box = bounds();
  const Vector start = values();
  Vector at = start;
  // Without sensor noise the covariance follows by itself. All else is held, by a zero column.
  for (Index p = 0; p < at.size(); ++p) {
    const Kind kind = parameters_[p].places[0].kind;
    const bool moves =
        kind == Kind::kOrder || kind == Kind::kCoupling || (kind == Kind::kCovariance && !sensor_);
    curvature(p, p) *= 1 + 1e-9;
    if (moves) continue;
    curvature.row(p).setZero();
    curvature.col(p).setZero();
  }
  if (!cholesky(curvature)) return;
  double cost = kFirstStepCost;
  for (int count = 0; count < kMostGrowthSteps && !roots.empty(); ++count, cost *= kStepCostRatio) {
    Matrix slopes = Matrix::Zero(at.size(), static_cast<Index>(roots.size()));
    for (Index k = 0; k < slopes.cols(); ++k) {
      for (Index p = 0; p < at.size(); ++p) {
        for (const auto [kind, i, j] : parameters_[p].places) {
          if (kind == Kind::kOrder) slopes(p, k) += roots[k].order_slope[i];
          if (kind == Kind::kCoupling) slopes(p, k) += roots[k].coupling_slope(i, j);
        }
      }
    }
    at += shortest_step(std::move(slopes), curvature, cost);
    if (!at.allFinite()) break;
    at = at.cwiseMax(box.lower).cwiseMin(box.upper);
    set(at);
    roots = growing_roots(now_.model, spectrum_.rows, workers_);
  }
  if (!roots.empty()) set(start);
}

double JointLikelihood::minimise(const Effort& effort) {
  Matrix latest;  // curvature
  const auto deviance = [&](const Vector& at, bool curvature) {
    set(at);
    Evaluation result = evaluate(curvature);
    if (sensor_ && std::isfinite(result.deviance)) keep_inside(result);
    if (result.curvature.size() > 0) {
      result.curvature.diagonal().array() += kLeastCurvature / (1 + at.array().square());
      latest = result.curvature;
    }
    return result;
  };
  const Optimum best = fogs::minimise(deviance, values(), bounds(), effort);
  set(best.parameters);
  if (best.converged) stop_growth(std::move(latest));
  const double least = evaluate(false).deviance;
  return best.converged ? least : kInfinity;
}

}  // namespace fogs
