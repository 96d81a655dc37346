#include "estimate/terms.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

namespace fogs {
namespace {

// Deviances are compared to the first tolerance; the chosen model is then solved to the second.
constexpr double kRoughTolerance = 0.02;
constexpr double kFinalTolerance = 1e-7;
constexpr int kMostSteps = 60;
// Sensor noise up to exp(25) times the system's.
constexpr double kMostSensor = 25;

// Is 1 - c_1 z - c_2 z^2 - ... negative at z = 1 / root?
template <class Coefficients>
bool has_root_near_one(const Coefficients& c, double root) {
  double sum = 0;
  for (Index k = c.size() - 1; k >= 0; --k) sum = (sum + c[k]) / root;
  return sum > 1;
}

}  // namespace

bool Terms::operator==(const Terms& other) const {
  return std::tie(own, sensor, shift, ar, ma) ==
         std::tie(other.own, other.sensor, other.shift, other.ar, other.ma);
}

TermSearch::TermSearch(ChannelSpectrum spectrum, TermRequest request)
    : layout(spectrum, request.lags, request.ar < 0 ? kMostAr : request.ar,
             request.ma < 0 ? kMostMa : request.ma),
      likelihood(std::move(spectrum), layout),
      request_(std::move(request)) {}

Bounds TermSearch::bounds(const Terms& terms, double lower, double upper) const {
  Bounds result{Vector::Constant(layout.size, -kInfinity),
                Vector::Constant(layout.size, kInfinity)};
  result.lower[0] = lower;
  result.upper[0] = upper;
  if (request_.in_band && request_.lower < request_.upper)
    result.upper[layout.own] = kMostOwnInBand;
  for (Index p = layout.own; p < layout.drivers && !terms.own; ++p) result.fix(p, 0);
  if (request_.has_shift && !terms.shift) result.fix(layout.sensor - 1, -request_.removed);
  if (request_.drivers.size() > 0) result.upper[layout.drivers] = request_.most_coupling;
  result.lower[layout.sensor] = 0;
  result.upper[layout.sensor] = terms.sensor ? kMostSensor : 0;
  for (Index p = layout.ar + terms.ar; p < layout.ma; ++p) result.fix(p, 0);
  for (Index p = layout.ma + terms.ma; p < layout.size; ++p) result.fix(p, 0);
  if (terms.ar == 1) result.upper[layout.ar] = kLargestArRoot;
  if (terms.ma == 1) result.lower[layout.ma] = -kLargestMaRoot;
  return result;
}

Optimum TermSearch::descend(const Terms& terms, const Vector& start, double lower, double upper,
                            bool prior, double tolerance) const {
  return descend(terms, start, bounds(terms, lower, upper), prior, tolerance);
}

Optimum TermSearch::descend(const Terms& terms, const Vector& start, const Bounds& limits,
                            bool prior, double tolerance) const {
  const std::vector<Index> free = limits.free();
  const auto deviance = [&](const Vector& parameters, bool) {
    if (has_root_near_one(parameters.segment(layout.ar, terms.ar), kLargestArRoot) ||
        has_root_near_one(-parameters.segment(layout.ma, terms.ma), kLargestMaRoot)) {
      return Evaluation();
    }
    Evaluation result = likelihood.evaluate(parameters, free);
    if (!std::isfinite(result.deviance)) return result;
    for (Index k = 0; k < result.gradient.size(); ++k) {
      const Index p = free[k];
      if (p < layout.drivers || p >= layout.sensor) result.curvature(k, k) += kLeastCurvature;
      const std::optional<PooledPrior>& pooled = p == 0 ? pooled_ : pooled_sensor_;
      if ((p == 0 || p == layout.sensor) && prior && pooled) {
        // The score divides the deviance by the dispersion, and this prior is not to be.
        const double weight = dispersion_ * pooled->weight(parameters[p]);
        result.deviance += dispersion_ * pooled->deviance(parameters[p]);
        result.gradient[k] += 2 * weight * (parameters[p] - pooled->centre);
        result.curvature(k, k) += 2 * weight;
      }
      if (p != layout.own || !prior) continue;
      const auto [scale, degrees] = kDiagonalPrior;
      const double a = parameters[p];
      const double weight = 2 * degrees / (degrees * scale * scale + a * a);
      result.deviance += degrees * std::log1p(a * a / (degrees * scale * scale));
      result.gradient[k] += weight * a;
      result.curvature(k, k) += weight;
    }
    return result;
  };
  return minimise(deviance, start, limits, {tolerance, kMostSteps});
}

// The best of m independent rows gains about 2 log m by chance. Steps at two rows are alike as long
// as the information in a step outweighs the rows between them.
double TermSearch::search_charge() const {
  return 2 * std::log1p(likelihood.spectrum().rows * shift_variance_);
}

double TermSearch::score(const Terms& terms, const Optimum& optimum, const Charges& charges) const {
  const Vector& found = optimum.parameters;
  const bool negative = found[0] < 0 && request_.upper > 0;
  const bool mirror =
      (negative && found[layout.own] + (terms.ar > 0 ? found[layout.ar] : 0) > kMirrorLag) ||
      (terms.ma > 0 && found.tail(layout.size - layout.ma).sum() < kMirrorMa);
  return optimum.at.deviance / dispersion_ + (mirror ? charges.mirror : 0) +
         (terms.own ? charges.own : 0) + (terms.sensor ? charges.sensor : 0) +
         (terms.shift ? charges.shift + search_charge() : 0) +
         charges.arma * static_cast<double>(terms.ar + terms.ma) +
         (negative ? charges.negative : 0) +
         (goes_further(terms, found[0]) ? charges.exception : 0);
}

bool TermSearch::goes_further(const Terms& terms, double alpha) const {
  return terms.noise_terms() > least_terms().noise_terms() ||
         alpha < std::min(request_.upper, 0.0) - 1e-9;
}

void TermSearch::charge_exception(double charge) {
  charges_.exception = charge;
  if (goes_further(best())) settle();
}

double TermSearch::charge(const Candidate& candidate) const {
  const auto& [terms, optimum] = candidate;
  return score(terms, optimum) - optimum.at.deviance / dispersion_;
}

const Candidate* TermSearch::best_with(const Terms& terms) const {
  const Candidate* found = nullptr;
  for (const Candidate& candidate : candidates_) {
    if (!(candidate.terms == terms) || candidate.order() < 0) continue;
    if (found == nullptr || candidate.optimum.at.deviance < found->optimum.at.deviance)
      found = &candidate;
  }
  return found;
}

Terms TermSearch::least_terms() const {
  return {request_.own, request_.sensor == Choice::kYes, false, std::max<Index>(request_.ar, 0),
          std::max<Index>(request_.ma, 0)};
}

std::vector<Terms> TermSearch::neighbours(const Terms& terms) const {
  const double frequencies = likelihood.spectrum().count.sum();
  std::vector<Terms> found;
  const auto offer = [&](Terms next) {
    // Each noise term needs ten frequencies, and several times that in a band.
    const double needed = (request_.in_band ? 50 : 10) * static_cast<double>(next.noise_terms());
    if (next.ar < 0 || next.ma < 0 || next.ar > kMostAr || next.ma > kMostMa ||
        (next.noise_terms() > terms.noise_terms() && frequencies < needed)) {
      return;
    }
    found.push_back(next);
    next.own = !next.own;
    if (request_.own && request_.lags == 1 && !request_.in_band && !pooled_sensor_)
      found.push_back(next);
  };
  const auto& [own, sensor, shift, ar, ma] = terms;
  offer(terms);
  if (request_.has_shift) offer({own, sensor, !shift, ar, ma});
  if (request_.sensor == Choice::kAuto) offer({own, !sensor, shift, ar, ma});
  if (request_.ar >= 0) return found;
  for (const Index change : {1, -1}) {
    if (!request_.in_band || ar + change <= 2) offer({own, sensor, shift, ar + change, ma});
    if (!request_.in_band) offer({own, sensor, shift, ar, ma + change});
  }
  // Sensor noise and an MA term look alike, and a cycle needs two AR terms at once.
  if (sensor && request_.sensor == Choice::kAuto && !request_.in_band) {
    offer({own, false, shift, ar, ma + 1});
  }
  if (ar == 0 && terms.noise_terms() > 0) offer({own, false, shift, 2, 0});
  return found;
}

// The first lag is shared out between the order, A[i, i] and the first AR term.
Vector TermSearch::start_at(const Terms& terms, double alpha) const {
  Vector start = Vector::Zero(layout.size);
  start[0] = alpha = std::clamp(alpha, request_.lower, request_.upper);
  const double rest = request_.first_lag - alpha;
  double own = std::clamp(rest, -0.9, alpha > 0.1 ? -0.02 : 0.9);
  if ((terms.ar > 0 || terms.sensor) && alpha > 0.1) own = -0.05;
  if (request_.in_band && alpha > 0.1) {
    const Vector& frequency = likelihood.spectrum().frequency;
    own = -std::pow(std::sqrt(frequency[0] * frequency[frequency.size() - 1]), alpha);
    own = std::max(own, -0.9);
  }
  start[layout.own] = terms.own ? own : 0;
  start.segment(layout.drivers, request_.drivers.size()) = request_.drivers;
  start[layout.sensor] = terms.sensor ? 0.5 : 0;
  if (terms.ar > 0) start[layout.ar] = std::clamp(rest - start[layout.own], -0.8, 0.8);
  if (terms.ma > 0)
    start[layout.ma] = std::clamp(rest - start[layout.own] - start[layout.ar], -0.7, 0.7);
  return start;
}

void TermSearch::add(const Terms& terms, const Vector& start) {
  Optimum found =
      descend(terms, start, request_.lower, request_.upper, request_.prior, kRoughTolerance);
  while (std::isfinite(found.at.deviance)) {
    const double alpha = found.parameters[0];
    const auto same = std::find_if(candidates_.begin(), candidates_.end(), [&](const Candidate& c) {
      return c.terms == terms && std::abs(c.order() - alpha) < 0.1 &&
             (c.order() < 0) == (alpha < 0);
    });
    if (same == candidates_.end()) {
      candidates_.push_back({terms, found});
    } else if (found.at.deviance < same->optimum.at.deviance - kRoughTolerance) {
      same->optimum = found;
    } else {
      return;
    }
    // A negative order is charged for, so the best order that is not competes with it.
    if (alpha >= 0 || request_.upper <= 0) return;
    Vector moved = found.parameters;
    moved[layout.own] += alpha;
    found = descend(terms, moved, 0, request_.upper, request_.prior, kRoughTolerance);
  }
}

void TermSearch::explore(const Terms& terms) {
  if (std::find(explored_.begin(), explored_.end(), terms) != explored_.end()) return;
  explored_.push_back(terms);
  const bool known = request_.lower == request_.upper;
  if (!failed()) {
    add(terms, Vector(best().optimum.parameters));
    // Further AR terms refine a model; they no longer move it to another minimum.
    if (terms.ar + terms.ma > 2) return;
  }
  for (const double alpha : kStartingOrders) {
    add(terms, start_at(terms, alpha));
    if (known) break;
  }
}

double TermSearch::misfit(const Candidate& candidate) const {
  const Index parameters = candidate.optimum.at.gradient.size() + 1;
  const auto degrees = static_cast<double>(likelihood.spectrum().count.size() - parameters);
  if (degrees < 5) return 1;
  const double ratio = likelihood.adequacy(candidate.optimum.parameters).pearson / degrees;
  return ratio > 1 + kMisfitDeviations * std::sqrt(3 / degrees) ? ratio : 1;
}

void TermSearch::choose() {
  const Terms least = least_terms();
  double lowest = kInfinity;
  for (const auto& [terms, optimum] : candidates_) {
    const double value =
        optimum.at.deviance + kChoiceCharges.arma * static_cast<double>(terms.noise_terms());
    if (!terms.shift || value >= lowest) continue;
    lowest = value;
    const Index position = optimum.at.gradient.size() - terms.noise_terms() - 1;
    shift_variance_ = 2 / optimum.at.curvature(position, position);
  }
  lowest = kInfinity;
  for (std::size_t k = 0; k < candidates_.size(); ++k) {
    const auto& [terms, optimum] = candidates_[k];
    const bool further = terms.noise_terms() > least.noise_terms();
    // By itself, A[i, i] = 0 is no reason to leave the one-pass fit.
    const bool idle = terms.own != least.own && terms.noise_terms() == 0 && !terms.shift &&
                      optimum.parameters[0] >= 0;
    if (idle || (further && request_.in_band && dispersion_ > kBandMisfit)) continue;
    const double value = score(terms, optimum);
    if (value < lowest) {
      lowest = value;
      best_ = k;
    }
  }
}

void TermSearch::run() {
  explore(least_terms());
  if (failed()) return;
  dispersion_ = 1;
  choose();
  for (std::size_t known = 0; known < explored_.size();) {
    known = explored_.size();
    for (const Terms& next : neighbours(best().terms)) explore(next);
    choose();
    if (request_.in_band && misfit(best()) > 2 * kBandMisfit) break;
  }
  dispersion_ = misfit(best());
  settle();
}

std::vector<OrderChoice> TermSearch::choices() const {
  const double least = score(best().terms, best().optimum);
  std::vector<OrderChoice> found{{best().order(), 0}};
  for (const auto& [terms, optimum] : candidates_) {
    const double excess = score(terms, optimum) - least;
    if (excess > 0) found.push_back({optimum.parameters[0], excess});
  }
  return found;
}

void TermSearch::prefer(const PooledPrior& prior) {
  pooled_ = prior;
  for (auto& [terms, optimum] : candidates_) {
    const double lower = optimum.parameters[0] < 0 ? request_.lower : std::max(request_.lower, 0.0);
    optimum = descend(terms, optimum.parameters, lower, request_.upper, true, kRoughTolerance);
  }
  settle();
}

Vector TermSearch::sensor_scores(const Vector& sizes) const {
  const Terms plain{request_.own, false, best().terms.shift};
  Vector scores(sizes.size());
  Optimum found = best().optimum;
  Bounds limits =
      bounds(plain, std::max(request_.lower, std::min(request_.upper, 0.0)), request_.upper);
  for (Index k = 0; k < sizes.size(); ++k) {
    limits.fix(layout.sensor, sizes[k]);
    found = descend(plain, found.parameters, limits, request_.prior, kRoughTolerance);
    scores[k] = score(plain, found) - score(best().terms, best().optimum);
  }
  return scores;
}

void TermSearch::share_sensor_noise(const PooledPrior& prior) {
  pooled_sensor_ = prior;
  request_.sensor = Choice::kYes;
  candidates_.clear();
  explored_.clear();
  run();
}

// Chooses, and solves the chosen model to the final tolerance.
void TermSearch::settle() {
  choose();
  Candidate& chosen = candidates_[best_];
  const double lower = chosen.order() < 0 ? request_.lower : std::max(request_.lower, 0.0);
  chosen.optimum = descend(chosen.terms, chosen.optimum.parameters, lower, request_.upper,
                           request_.prior, kFinalTolerance);
}

void TermSearch::fix_order(double alpha) {
  request_.lower = request_.upper = alpha;
  const std::vector<Candidate> earlier = std::exchange(candidates_, {});
  explored_.clear();
  best_ = 0;
  for (const auto& [terms, optimum] : earlier) {
    if (std::abs(optimum.parameters[0] - alpha) < 0.3) add(terms, optimum.parameters);
  }
  run();
}

double TermSearch::shift_gain() const {
  double plain = kInfinity;
  for (const auto& [terms, optimum] : candidates_) {
    if (!terms.shift) plain = std::min(plain, score(terms, optimum));
  }
  return plain - score(best().terms, best().optimum);
}

}  // namespace fogs
