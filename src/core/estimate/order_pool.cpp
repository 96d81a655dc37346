#include "estimate/order_pool.h"

#include <algorithm>
#include <cmath>

#include "estimate/constants.h"

namespace fogs {
namespace {

// The scale is learned as if two more orders lay this far from the centre. Otherwise orders on a
// bound would pull it to zero.
constexpr double kPriorScale = 0.5;
constexpr double kPriorOrders = 2;
constexpr int kSteps = 30;

// One step of EM. Returns -2 log of the marginal likelihood before it.
double improve(PooledPrior& prior, const std::vector<std::vector<OrderChoice>>& channels) {
  const auto count = static_cast<double>(channels.size()) + kPriorOrders;
  double deviance =
      2 * count * std::log(prior.scale) + kPriorOrders * std::pow(kPriorScale / prior.scale, 2);
  double weights = 0, sum = 0, squares = kPriorOrders * kPriorScale * kPriorScale;
  for (const std::vector<OrderChoice>& minima : channels) {
    double total = 0, own_weights = 0, own_sum = 0, own_squares = 0;
    for (const auto [alpha, excess] : minima) {
      const double distance = alpha - prior.centre;
      const double chance = std::exp(-(excess + prior.deviance(alpha)) / 2);
      const double weight = chance * prior.weight(alpha) * prior.scale * prior.scale;
      total += chance;
      own_weights += weight;
      own_sum += weight * alpha;
      own_squares += weight * distance * distance;
    }
    deviance -= 2 * std::log(total);
    weights += own_weights / total;
    sum += own_sum / total;
    squares += own_squares / total;
  }
  prior = {sum / weights, std::sqrt(squares / count)};
  return deviance;
}

}  // namespace

double PooledPrior::deviance(double alpha) const {
  return (kDegrees + 1) * std::log1p(std::pow((alpha - centre) / scale, 2) / kDegrees);
}

double PooledPrior::weight(double alpha) const {
  return (kDegrees + 1) / (kDegrees * scale * scale + std::pow(alpha - centre, 2));
}

std::optional<PooledPrior> learn_order_prior(
    const std::vector<std::vector<OrderChoice>>& channels) {
  if (channels.size() < kLeastPooled) return {};
  PooledPrior best{0, 1};
  double least = kInfinity;
  for (const double centre : {0.1, 0.8, 1.5}) {
    PooledPrior prior{centre, kPriorScale / 2};
    double deviance = 0;
    for (int step = 0; step < kSteps; ++step) deviance = improve(prior, channels);
    if (!(deviance < least)) continue;
    least = deviance;
    best = prior;
  }
  for (const std::vector<OrderChoice>& minima : channels) {
    for (const auto [alpha, excess] : minima) {
      const bool far = std::abs(alpha - minima[0].alpha) > kRivalDistance;
      if (far && excess + best.deviance(alpha) < best.deviance(minima[0].alpha)) return best;
    }
  }
  return {};
}

}  // namespace fogs
