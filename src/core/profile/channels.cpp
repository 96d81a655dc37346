#include "profile/channels.h"

#include <algorithm>
#include <optional>

namespace fogs {

void for_each_channel(const Moments& moments, const Penalty& penalty, Workers& workers,
                      const std::function<void(Index, const ChannelProfile&)>& visit) {
  const Index n = moments.design.channels;
  const Index size = moments.design.height();
  const auto work = static_cast<double>(n * size * (size + 200) * moments.design.own());
  std::optional<SharedRegression> complete;
  if (std::find(moments.group.begin(), moments.group.end(), 0) != moments.group.end()) {
    complete.emplace(moments, 0, penalty);
  }
  workers.for_each(n, work, [&](Index i) {
    if (moments.group[i] == 0) return visit(i, ChannelProfile(moments, i, penalty, *complete));
    const SharedRegression shared(moments, moments.group[i], penalty);
    visit(i, ChannelProfile(moments, i, penalty, shared));
  });
}

Pool::Pool(const Moments& moments, const Penalty& penalty, const std::vector<Interval>& intervals,
           bool own_variances)
    : shared_(moments.groups()), interval_(intervals[0]), own_variances_(own_variances) {
  for (Index i = 0; i < moments.design.channels; ++i) {
    if (intervals[i].points() == 1) continue;
    auto& shared = shared_[moments.group[i]];
    if (!shared) shared = std::make_unique<SharedRegression>(moments, moments.group[i], penalty);
    profiles_.emplace_back(moments, i, penalty, *shared);
    interval_ = intervals[i];
    count_ += moments.count[i];
  }
}

Vector Pool::operator()(const Matrix& weights) const {
  Eigen::ArrayXd total = Eigen::ArrayXd::Zero(weights.cols());
  for (const ChannelProfile& profile : profiles_) {
    const Eigen::ArrayXd values = profile.objective(weights);
    if (!own_variances_) total += values;
    if (own_variances_ && values.maxCoeff() > 0) total += profile.count() / count_ * values.log();
  }
  if (own_variances_) total = total.exp();
  return total;
}

std::vector<LevelSet> level_sets(const Moments& moments, const Interpolant& interpolant,
                                 const Penalty& penalty, const std::vector<Interval>& intervals,
                                 const Vector& ratios, bool pooled, Workers& workers) {
  const Search search(interpolant, intervals[0]);
  std::optional<LevelSet> common;
  if (pooled) {
    const Pool pool(moments, penalty, intervals, true);
    common = search.level_set(std::cref(pool), pool.interval(), ratios[0]);
  }
  std::vector<LevelSet> sets(intervals.size());
  for_each_channel(moments, penalty, workers, [&](Index i, const ChannelProfile& profile) {
    const auto objective = [&profile](const Matrix& weights) { return profile.objective(weights); };
    sets[i] = common && intervals[i].points() > 1
                  ? *common
                  : search.level_set(objective, intervals[i], ratios[i]);
  });
  return sets;
}

}  // namespace fogs
