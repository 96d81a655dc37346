// What many channels say about each other's orders.
//
// A channel's deviance often has two minima that it can hardly tell apart. If the orders are taken
// to come from one Student distribution, whose centre and scale are learned, the others decide.
#pragma once

#include <optional>
#include <vector>

namespace fogs {

// Fewer orders say too little about their distribution.
constexpr std::size_t kLeastPooled = 8;

struct OrderChoice {
  double alpha, deviance;
};

// A Student prior that the channels share: on their orders, or on their sensor noise.
struct PooledPrior {
  // Tails this heavy let a channel with clear evidence stand apart.
  static constexpr double kDegrees = 8;

  double centre, scale;

  // Up to a constant.
  double deviance(double alpha) const;
  // The deviance's slope is 2 weight (alpha - centre).
  double weight(double alpha) const;
};

// From the orders that each channel might take, all equally likely before the data: its estimate
// first, and the deviances above that one's. Empty if there are few channels, or if the prior would
// move none to another minimum.
std::optional<PooledPrior> learn_order_prior(const std::vector<std::vector<OrderChoice>>& channels);

}  // namespace fogs
