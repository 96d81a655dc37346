#include "estimate/plant_channel.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "likelihood/autoregression.h"
#include "memory/coefficients.h"

namespace fogs {
namespace {

// Deviances are compared to the first tolerance; the chosen model is then solved to the second.
constexpr double kRough = 0.1, kFine = 1e-5;
constexpr int kMostSteps = 30;
// Sensor noise up to exp(18) times the variance of the system's.
constexpr double kMostSensor = 18;
// A profile moves by half a standard error up to this deviance, and then by doubling steps.
constexpr double kNearDeviance = 8;

// The parameters with another order, and the same coefficients at the first lags.
Vector with_order(Vector parameters, Index lags, double alpha) {
  Vector before(lags + 1), after(lags + 1);
  gl_coefficients(parameters[0], before.data(), lags + 1);
  gl_coefficients(alpha, after.data(), lags + 1);
  parameters.segment(1, lags) += (after - before).tail(lags);
  parameters[0] = alpha;
  return parameters;
}

PlantLayout layout_for(Index lags, const PlantRequest& request) {
  return {lags, request.ar < 0 ? kMostPlantArma : request.ar,
          request.ma < 0 ? kMostPlantArma : request.ma};
}

}  // namespace

PlantChannel::PlantChannel(PlantSeries series, Index lags, const PlantRequest& request,
                           Workers& workers)
    : request_(request),
      likelihood_(std::move(series), layout_for(lags, request)),
      workers_(workers) {
  if (likelihood_.count() < static_cast<double>(likelihood_.series().ridges.size() + lags + 4)) {
    return;
  }
  const PlantLayout& in = likelihood_.layout();
  const Terms first{request.own, request.sensor != Choice::kNo, false,
                    std::max<Index>(request.ar, 0), std::max<Index>(request.ma, 0)};
  // With white noise and a known order, the lags' coefficients take one step of least squares.
  const auto start_at = [&](double alpha) {
    Vector start = alpha * Vector::Unit(in.size, 0);
    start = descend({request.own}, start, alpha, alpha, 10).parameters;
    start[in.sensor] = first.sensor ? 0.5 : 0;
    return start;
  };
  add_whole(first, start_at(1));
  double last = kMissing;
  for (const double wanted : kPlantOrders) {
    const double alpha = std::clamp(wanted, request.lower, request.upper);
    if (std::exchange(last, alpha) != alpha) add(first, false, start_at(alpha));
  }

  std::vector<Terms> tried{first};
  for (double before = kInfinity; !failed() && score(best()) < before - kRough;) {
    before = score(best());
    const Candidate from = best();
    for (const Terms& terms : neighbours(from.terms)) {
      if (std::find(tried.begin(), tried.end(), terms) != tried.end()) continue;
      tried.push_back(terms);
      add(terms, from.whole, from.optimum.parameters);
    }
    const Candidate reached = best();
    if (!reached.whole) {
      add_whole(reached.terms, reached.optimum.parameters);
    } else {
      add(reached.terms, false, reached.optimum.parameters);
    }
  }
}

Bounds PlantChannel::bounds(const Terms& terms, double lower, double upper) const {
  const PlantLayout& in = likelihood_.layout();
  Bounds result{Vector::Zero(in.size), Vector::Zero(in.size)};
  const auto open = [&](Index first, Index count) {
    result.lower.segment(first, count).setConstant(-kInfinity);
    result.upper.segment(first, count).setConstant(kInfinity);
  };
  result.lower[0] = lower;
  result.upper[0] = upper;
  open(1, terms.own ? in.lags : 0);
  open(in.ar, terms.ar);
  open(in.ma, terms.ma);
  result.upper[in.sensor] = terms.sensor ? kMostSensor : 0;
  if (terms.ar == 1) result.upper[in.ar] = kLargestArRoot;
  if (terms.ma == 1) result.lower[in.ma] = -kLargestMaRoot;
  return result;
}

Optimum PlantChannel::descend(const Terms& terms, const Vector& start, double lower, double upper,
                              double tolerance) const {
  const PlantLayout& in = likelihood_.layout();
  const Bounds limits = bounds(terms, lower, upper);
  const std::vector<Index> free = limits.free();
  const auto deviance = [&](const Vector& parameters, bool) {
    workers_.check();
    const Vector ar = parameters.segment(in.ar, terms.ar), ma = parameters.segment(in.ma, terms.ma);
    if (!is_stationary(ar) || !is_stationary(-ma) || ma.sum() < -kLargestMaRoot) {
      return Evaluation();
    }
    Evaluation result = likelihood_.evaluate(parameters, free);
    for (Index k = 0; k < result.gradient.size(); ++k) {
      result.curvature(k, k) += kLeastCurvature * (free[k] == in.sensor ? 0.1 : 1);
    }
    return result;
  };
  return minimise(deviance, start, limits, {tolerance, kMostSteps});
}

Optimum PlantChannel::descend(const Candidate& from, double tolerance) const {
  return descend(from.terms, from.optimum.parameters, from.whole ? from.order() : request_.lower,
                 from.whole ? from.order() : request_.upper, tolerance);
}

void PlantChannel::add(const Terms& terms, bool whole, const Vector& start) {
  Candidate found{terms, whole, {start, {}}};
  found.optimum = descend(found, kRough);
  if (!std::isfinite(found.optimum.at.deviance)) return;
  candidates_.push_back(std::move(found));
  if (score(candidates_.back()) < score(best())) best_ = candidates_.size() - 1;
}

// With enough lags, all whole orders give the same models. So each starts from the last.
void PlantChannel::add_whole(const Terms& terms, Vector start) {
  for (const double alpha : {1.0, 0.0, 2.0}) {
    if (alpha < request_.lower || alpha > request_.upper) continue;
    add(terms, true, with_order(start, likelihood_.layout().lags, alpha));
    if (alpha == 1 && !failed() && candidates_.back().terms == terms) {
      start = candidates_.back().optimum.parameters;
    }
  }
}

std::vector<Terms> PlantChannel::neighbours(const Terms& terms) const {
  const auto& [own, sensor, shift, ar, ma] = terms;
  const bool may_toggle = request_.sensor == Choice::kAuto;
  std::vector<Terms> found;
  if (may_toggle) found.push_back({own, !sensor, shift, ar, ma});
  if (request_.ar >= 0) return found;
  for (const Index change : {1, -1}) {
    const auto allowed = [change](Index count) {
      return count + change >= 0 && count + change <= kMostPlantArma;
    };
    if (allowed(ar)) found.push_back({own, sensor, shift, ar + change, ma});
    if (allowed(ma)) found.push_back({own, sensor, shift, ar, ma + change});
  }
  return found;
}

double PlantChannel::score(const Candidate& candidate) const {
  const auto& [terms, whole, optimum] = candidate;
  const Vector own = optimum.parameters.segment(1, likelihood_.layout().lags);
  const auto [scale, degrees] = kDiagonalPrior;
  // Near order 0, strong lags give a root just outside the stable region. The record cannot show
  // it, but it turns the sign of the steady gain.
  bool mirror = candidate.order() > 0 && candidate.order() < 0.5 && own.sum() > kMirrorLag;
  // MA terms at their bound try to undo a whole order.
  const double ma = optimum.parameters.segment(likelihood_.layout().ma, terms.ma).sum();
  mirror = mirror || ma < 0.01 - kLargestMaRoot;
  return optimum.at.deviance + (whole ? 0 : kFractionCharge) + (mirror ? likelihood_.count() : 0) +
         (terms.sensor ? kChoiceCharges.sensor : 0) +
         kChoiceCharges.arma * static_cast<double>(terms.ar + terms.ma) +
         (request_.prior ? degrees * std::log1p(std::pow(own[0] / scale, 2) / degrees) : 0);
}

double PlantChannel::score() const {
  const Index coefficients = likelihood_.series().ridges.size() + likelihood_.layout().lags;
  return score(best()) + std::log(likelihood_.count()) * static_cast<double>(coefficients);
}

std::vector<Index> PlantChannel::free() const {
  const double alpha = best().order();
  const bool whole = best().whole;
  return bounds(best().terms, whole ? alpha : request_.lower, whole ? alpha : request_.upper)
      .free();
}

void PlantChannel::polish() { candidates_[best_].optimum = descend(best(), kFine); }

void PlantChannel::refit(PlantSeries series) {
  likelihood_ = PlantLikelihood(std::move(series), likelihood_.layout());
  polish();
}

std::pair<double, double> PlantChannel::rival() const {
  std::pair<double, double> found{kMissing, kMissing};
  for (const Candidate& other : candidates_) {
    const double excess = std::max(score(other) - score(best()), 0.0);
    // Another whole order is the same model in other words.
    const bool same = other.whole && best().whole;
    if (same || std::abs(other.order() - best().order()) < kRivalDistance) continue;
    if (!(excess > found.second)) found = {other.order(), excess};
  }
  return found;
}

// The profile is followed outwards from each plausible minimum, halfway to the next.
OrderProfile PlantChannel::profile() const {
  const Terms& terms = best().terms;
  std::map<double, Optimum> minima{{best().order(), best().optimum}};
  for (const Candidate& other : candidates_) {
    const bool apart = std::none_of(minima.begin(), minima.end(), [&](const auto& known) {
      return std::abs(known.first - other.order()) < kRivalDistance;
    });
    if (apart && other.terms == terms && score(other) < score(best()) + 2 * kNearDeviance) {
      minima.emplace(other.order(), other.optimum);
    }
  }
  const double lowest = best().optimum.at.deviance;
  std::map<double, Optimum> points;
  const auto at = [&](double alpha, const Vector& start) {
    return descend(terms, start, alpha, alpha, kRough / 10);
  };
  const bool known = request_.lower == request_.upper;
  for (auto own = minima.begin(); own != minima.end(); ++own) {
    const Optimum centre = points[own->first] = at(own->first, own->second.parameters);
    if (known) break;
    const Matrix curvature =
        descend(terms, centre.parameters, request_.lower, request_.upper, kInfinity).at.curvature;
    if (curvature.size() == 0) continue;
    const Vector along = curvature.ldlt().solve(Vector::Unit(curvature.rows(), 0));
    const std::vector<Index> free = bounds(terms, request_.lower, request_.upper).free();
    const double below = own == minima.begin() ? request_.least : std::prev(own)->first;
    const double above = std::next(own) == minima.end() ? request_.upper : std::next(own)->first;
    for (const double end : {own == minima.begin() ? below : (below + own->first) / 2,
                             std::next(own) == minima.end() ? above : (above + own->first) / 2}) {
      Vector slope = Vector::Zero(centre.parameters.size());
      for (Index k = 0; k < along.size(); ++k) slope[free[k]] = along[k] / along[0];
      double step = std::clamp(std::sqrt(std::abs(along[0]) / 2), 1e-5, 0.05);
      Optimum last = centre;
      while (last.parameters[0] != end && last.at.deviance < lowest + kFarDeviance) {
        const double from = last.parameters[0];
        const double alpha = std::clamp(end, from - step, from + step);
        Optimum next = at(alpha, last.parameters + (alpha - from) * slope);
        if (!std::isfinite(next.at.deviance)) next = at(alpha, last.parameters);
        if (!std::isfinite(next.at.deviance)) break;
        slope = (next.parameters - last.parameters) / (alpha - from);
        const bool flat = std::abs(alpha - own->first) > 8 * step;
        if (flat || next.at.deviance > lowest + kNearDeviance) step = std::min(2 * step, 0.25);
        last = points[alpha] = std::move(next);
      }
    }
  }

  const auto size = static_cast<Index>(points.size());
  OrderProfile result{Vector(size), Vector(size), Vector::Zero(size), Vector::Zero(size)};
  Index g = 0;
  for (const auto& [alpha, optimum] : points) {
    result.alpha[g] = alpha;
    result.deviance[g] = std::max(optimum.at.deviance - lowest, 0.0);
    if (terms.own) {
      const Matrix& curvature = optimum.at.curvature;
      result.own[g] = optimum.parameters[1];
      result.own_variance[g] =
          2 * std::abs(curvature.ldlt().solve(Vector::Unit(curvature.rows(), 0))[0]);
    }
    ++g;
  }
  return result;
}

}  // namespace fogs
