// The profiles of all channels: each alone, or pooled under one order.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "base/workers.h"
#include "profile/channel.h"
#include "profile/search.h"

namespace fogs {

// Calls visit(channel, profile) for each channel, in parallel.
void for_each_channel(const Moments& moments, const Penalty& penalty, Workers& workers,
                      const std::function<void(Index, const ChannelProfile&)>& visit);

// The Objective of one order for all the channels whose order is not known. The paper adds their
// losses. With `own_variances` their deviances are added, so that units do not matter.
class Pool {
 public:
  Pool(const Moments& moments, const Penalty& penalty, const std::vector<Interval>& intervals,
       bool own_variances);

  Vector operator()(const Matrix& weights) const;

  const Interval& interval() const { return interval_; }
  double count() const { return count_; }

 private:
  std::vector<std::unique_ptr<SharedRegression>> shared_;
  std::vector<ChannelProfile> profiles_;
  Interval interval_;
  double count_ = 0;
  bool own_variances_;
};

// For each channel, the orders whose objective is within its ratio of the least. If `pooled`, that
// is the Pool's objective.
std::vector<LevelSet> level_sets(const Moments& moments, const Interpolant& interpolant,
                                 const Penalty& penalty, const std::vector<Interval>& intervals,
                                 const Vector& ratios, bool pooled, Workers& workers);

}  // namespace fogs
