#include "likelihood/optimiser.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace fogs {
namespace {

constexpr int kMostBacktracks = 14;

// The inverse of the curvature, with BFGS updates. It moves no parameter that is held at a bound.
class Metric {
 public:
  void reset(Matrix curvature, const Vector& movable) {
    movable_ = movable;
    steps_.clear();
    changes_.clear();
    const Vector diagonal = curvature.diagonal().cwiseAbs().cwiseMax(1e-300);
    curvature = movable.asDiagonal() * curvature * movable.asDiagonal();
    curvature.diagonal() += Vector::Ones(movable.size()) - movable + 1e-10 * diagonal;
    double damping = 1e-6;
    for (int round = 0; round < 12; ++round, damping *= 10) {
      root_ = curvature;
      if (cholesky(root_)) break;
      curvature.diagonal() += damping * diagonal;
    }
  }

  bool serves(const Vector& movable) const { return movable_ == movable; }
  bool is_fresh() const { return steps_.empty(); }

  void learn(const Vector& step, const Vector& change) {
    if (!(step.dot(change) > 0)) return;
    steps_.push_back(step);
    changes_.emplace_back(change.cwiseProduct(movable_));
  }

  Vector descent(const Vector& gradient) const {
    Vector direction = -gradient.cwiseProduct(movable_);
    std::vector<double> shares(steps_.size());
    for (std::size_t k = steps_.size(); k-- > 0;) {
      shares[k] = steps_[k].dot(direction) / steps_[k].dot(changes_[k]);
      direction -= shares[k] * changes_[k];
    }
    solve_transposed(root_, direction);
    solve_upper(root_, direction);
    for (std::size_t k = 0; k < steps_.size(); ++k) {
      direction +=
          (shares[k] - changes_[k].dot(direction) / steps_[k].dot(changes_[k])) * steps_[k];
    }
    return direction;
  }

 private:
  Vector movable_;
  Matrix root_;  // of the curvature
  std::vector<Vector> steps_, changes_;
};

}  // namespace

std::vector<Index> Bounds::free() const {
  std::vector<Index> found;
  for (Index p = 0; p < lower.size(); ++p) {
    if (lower[p] < upper[p]) found.push_back(p);
  }
  return found;
}

Optimum minimise(const Deviance& deviance, const Vector& start, const Bounds& bounds,
                 const Effort& effort) {
  const std::vector<Index> free = bounds.free();
  const auto size = static_cast<Index>(free.size());
  Optimum best{start.cwiseMax(bounds.lower).cwiseMin(bounds.upper), {}, size == 0};
  best.at = deviance(best.parameters, true);
  if (size == 0 || !std::isfinite(best.at.deviance)) return best;

  Metric metric;
  Matrix curvature;
  Vector movable(size), step(size), trial;
  for (int count = 1; count <= effort.steps; ++count) {
    for (Index k = 0; k < size; ++k) {
      const Vector& bound = best.at.gradient[k] > 0 ? bounds.lower : bounds.upper;
      movable[k] = best.parameters[free[k]] == bound[free[k]] ? 0 : 1;
    }
    const bool renewed = best.at.curvature.size() > 0;
    if (renewed) curvature = best.at.curvature;
    if (renewed || !metric.serves(movable)) metric.reset(curvature, movable);
    const Vector direction = metric.descent(best.at.gradient);
    const double slope = direction.dot(best.at.gradient);
    if (!std::isfinite(slope)) break;
    best.converged = -slope < 2 * effort.tolerance;
    if (best.converged) break;

    Evaluation next;
    double length = 1;
    for (int tries = 0; tries < kMostBacktracks; ++tries) {
      trial = best.parameters;
      for (Index k = 0; k < size; ++k) {
        const Index p = free[k];
        trial[p] = std::clamp(trial[p] + length * direction[k], bounds.lower[p], bounds.upper[p]);
        step[k] = trial[p] - best.parameters[p];
      }
      next = deviance(trial, count % effort.refresh == 0 && (effort.refresh == 1 || tries == 0));
      const double gain = best.at.deviance - next.deviance;
      if (gain > 0 && gain >= -0.1 * step.dot(best.at.gradient)) break;
      // The lowest point of the parabola through what is known.
      const double share = slope * length / (2 * (gain + slope * length));
      length *= std::isfinite(next.deviance) ? std::clamp(share, 0.1, 0.5) : 0.3;
    }
    if (!(next.deviance < best.at.deviance)) {
      // No step helps: the point lies at the edge of the domain, unless the updates misled.
      best.converged = metric.is_fresh();
      if (best.converged) break;
      best.at = deviance(best.parameters, true);
      continue;
    }
    if (effort.refresh > 1) metric.learn(step, next.gradient - best.at.gradient);
    best.parameters.swap(trial);
    best.at = std::move(next);
  }
  return best;
}

}  // namespace fogs
