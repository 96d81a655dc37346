#include "profile/search.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/failure.h"

namespace fogs {
namespace {

// A grid is scanned in pieces, so that memory does not grow with it.
constexpr Index kPiece = 256;
// A continuous search scans the orders at this step, then refines each local minimum with
// differences over the second.
constexpr double kScanStep = 0.04;
constexpr double kPolishStep = 3e-5;

double order_at(const Interval& interval, Index point) {
  const Index last = interval.points() - 1;
  if (point >= last) return last == 0 ? interval.lower : interval.upper;
  const double step = (interval.upper - interval.lower) / static_cast<double>(last);
  return interval.lower + static_cast<double>(std::max<Index>(point, 0)) * step;
}

// The lowest point of the parabola through three points in order, or NaN.
double vertex(const Minimum& left, const Minimum& middle, const Minimum& right) {
  const double before = (middle.value - left.value) / (middle.alpha - left.alpha);
  const double after = (right.value - middle.value) / (right.alpha - middle.alpha);
  if (!(after > before)) return kMissing;
  return (left.alpha + middle.alpha - before * (right.alpha - left.alpha) / (after - before)) / 2;
}

void keep(Minima& minima, const Minimum& found) {
  if (found.value < minima.best.value) {
    minima = {found, minima.best};
  } else if (found.value < minima.rival.value) {
    minima.rival = found;
  }
}

}  // namespace

Index Interval::points() const {
  if (lower == upper) return 1;
  return grid > 0 ? grid : std::max<Index>(41, std::lround((upper - lower) / kScanStep) + 1);
}

Vector Interval::orders(Index first, Index count) const {
  Vector alpha(count);
  for (Index g = 0; g < count; ++g) alpha[g] = order_at(*this, first + g);
  return alpha;
}

Search::Search(const Interpolant& interpolant, const Interval& usual)
    : interpolant_(interpolant),
      usual_(usual),
      usual_weights_(interpolant.at(usual.orders(0, std::min(kPiece, usual.points())))) {}

double Search::value_at(const Objective& objective, double alpha) const {
  return objective(interpolant_.at(Vector::Constant(1, alpha)))[0];
}

Minima Search::minimise(const Objective& objective, const Interval& interval) const {
  const Index points = interval.points();
  const bool continuous = interval.grid == 0 && points > 1;
  Minima minima;
  double earlier = kInfinity;
  double previous = kInfinity;
  const auto step = [&](Index point, double value) {
    if (previous < earlier && previous <= value) {
      keep(minima, continuous ? refine(objective, interval, point - 1, previous)
                              : Minimum{order_at(interval, point - 1), previous});
    }
    earlier = previous;
    previous = value;
  };
  for (Index first = 0; first < points; first += kPiece) {
    const Index count = std::min(kPiece, points - first);
    const Vector values = first == 0 && interval == usual_
                              ? objective(usual_weights_)
                              : objective(interpolant_.at(interval.orders(first, count)));
    for (Index g = 0; g < count; ++g) step(first + g, values[g]);
  }
  step(points, kInfinity);
  return minima;
}

// Newton's method with central differences, inside the bracket around a grid point. A step that
// would leave the bracket, and every sixth step, is replaced by bisection.
Minimum Search::refine(const Objective& objective, const Interval& interval, Index point,
                       double value) const {
  Minimum best{order_at(interval, point), value};
  double low = order_at(interval, point - 1);
  double high = order_at(interval, point + 1);
  const double reach = std::min(kPolishStep, (high - low) / 8);
  double centre = best.alpha;
  Vector alpha(3);
  for (int round = 0; round < 40; ++round) {
    centre = std::clamp(centre, interval.lower + reach, interval.upper - reach);
    alpha << centre - reach, centre, centre + reach;
    const Vector values = objective(interpolant_.at(alpha));
    const Minimum middle{centre, values[1]};
    const double next = vertex({alpha[0], values[0]}, middle, {alpha[2], values[2]});
    if (std::abs(next - centre) <= reach) {
      const double curvature = (values[0] + values[2]) / 2 - values[1];
      const double step = (next - centre) / reach;
      const double lowest = std::max(middle.value - curvature * step * step, 0.0);
      if (lowest <= best.value * (1 + 1e-9) + 1e-3 * curvature) return {next, lowest};
    }
    if (round == 0 || middle.value < best.value) {
      (values[2] < values[0] ? low : high) = centre;
      if (middle.value < best.value) best = middle;
    } else {
      (centre < best.alpha ? low : high) = centre;
    }
    if (high - low <= 1.5 * reach) return best;
    centre = next > low && next < high && round % 6 < 5 ? next : (low + high) / 2;
  }
  return best;
}

LevelSet Search::level_set(const Objective& objective, const Interval& interval,
                           double ratio) const {
  const Minima minima = minimise(objective, interval);
  if (std::isnan(minima.best.alpha)) throw Failure("damaged");
  const Vector scan = interval.orders(0, interval.points());
  std::vector<double> nodes(scan.data(), scan.data() + scan.size());
  nodes.push_back(minima.best.alpha);
  if (!std::isnan(minima.rival.alpha)) nodes.push_back(minima.rival.alpha);
  std::sort(nodes.begin(), nodes.end());
  const auto size = static_cast<Index>(nodes.size());
  const Vector values = objective(interpolant_.at(Eigen::Map<const Vector>(nodes.data(), size)));
  const double level = ratio * values.minCoeff();
  LevelSet set{minima.best.alpha, {}};
  if (values[0] <= level) set.ends.push_back(nodes[0]);
  for (Index g = 1; g < size; ++g) {
    const bool entering = values[g] <= level;
    if (entering == (values[g - 1] <= level)) continue;
    const double start = nodes[entering ? g : g - 1];
    double inside = start;
    double outside = nodes[entering ? g - 1 : g];
    while (std::abs(outside - inside) > 1e-5 * std::abs(inside - start) + 1e-14) {
      const double middle = (inside + outside) / 2;
      (value_at(objective, middle) <= level ? inside : outside) = middle;
    }
    set.ends.push_back(inside);
  }
  if (values[size - 1] <= level) set.ends.push_back(nodes[size - 1]);
  return set;
}

Mixture Search::likelihood(const Objective& objective, const Interval& interval,
                           const Minima& minima, double count) const {
  // On a grid of up to 512 orders, each has the same prior weight. Otherwise integrate by the
  // trapezoid rule, on nodes that crowd geometrically towards each minimum, where the peak may be
  // narrow.
  const bool listed = interval.points() == 1 || (interval.grid > 0 && interval.grid <= 2 * kPiece);
  const Interval even{interval.lower, interval.upper, listed ? interval.points() : 201};
  const Vector regular = even.orders(0, even.points());
  std::vector<double> nodes(regular.data(), regular.data() + regular.size());
  for (const double centre : {minima.best.alpha, minima.rival.alpha}) {
    if (listed || std::isnan(centre)) continue;
    nodes.push_back(centre);
    for (int k = 0; k < 56; ++k) {
      const double distance = 1e-6 * std::pow(1.22, k);
      nodes.push_back(std::max(centre - distance, interval.lower));
      nodes.push_back(std::min(centre + distance, interval.upper));
    }
  }
  std::sort(nodes.begin(), nodes.end());
  const auto size = static_cast<Index>(nodes.size());
  Mixture mixture{Eigen::Map<const Vector>(nodes.data(), size), Vector(size)};
  const Vector values = objective(interpolant_.at(mixture.alpha));
  const double least = values.minCoeff();
  for (Index g = 0; g < size; ++g) {
    const double width = nodes[std::min(g + 1, size - 1)] - nodes[std::max<Index>(g - 1, 0)];
    const double density = values[g] == least ? 1 : std::pow(least / values[g], count / 2);
    mixture.shares[g] = (listed ? 1 : width + 1e-300) * density;
  }
  mixture.shares /= mixture.shares.sum();
  return mixture;
}

}  // namespace fogs
