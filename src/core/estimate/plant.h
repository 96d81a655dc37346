// A plant: a few channels that known inputs drive. Each channel is fitted in time, with the others'
// last values as further drivers.
#pragma once

#include <memory>
#include <vector>

#include "estimate/plant_channel.h"
#include "estimate/refine.h"

namespace fogs {

// Can the likelihood in time serve these settings, for so many rows?
bool is_plant(const Settings& settings, const Record& record);

// The columns of `values`, `delay` rows later in each trial, with `before` in the first rows. A
// missing value keeps the last known one.
Matrix delayed(const Source& values, const std::vector<Stretch>& trials, Index delay,
               const Vector& before);

// The mean of each column's first known value in the trials.
Vector first_values(const Matrix& values, const std::vector<Stretch>& trials);

class Plant {
 public:
  // The record's channels are in units of about their noise. `inputs` are delayed already, and
  // `states` are the channels as they drive each other. The settings' design gives the lags and
  // the first equation.
  Plant(const Record& record, Matrix inputs, Matrix states, const Settings& settings, double shrink,
        Workers& workers);

  bool failed() const;
  // The sum of the channels' scores.
  double score() const;
  // Do the channels drive each other through values with sensor noise or gaps?
  bool has_noisy_drivers() const;
  // The channels as their filters know them, to drive a better fit.
  Matrix filtered() const;

  const PlantChannel& channel(Index i) const { return *channels_[i]; }
  Refined solve();
  // The errors of the channels, missing where they do not count.
  Matrix errors() const;
  // It removes the shrinkage, so it comes last.
  Evidence evidence();

 private:
  std::vector<Index> couplings(Index channel, double shrink) const;
  PlantSeries series(Index channel, double shrink) const;
  void settle_level(Index channel);

  const Record& record_;
  Matrix inputs_, states_;
  Settings settings_;
  double shrink_;
  Workers& workers_;
  Vector origin_, input_origin_, counted_;
  Vector held_;  // 1 for a channel whose level is its first value
  std::vector<std::unique_ptr<PlantChannel>> channels_;
};

// The plant of a record whose inputs act after the design's one delay. Channels that drive each
// other through noisy values are fitted again, with those values filtered.
std::unique_ptr<Plant> fit_plant(const Record& record, const Settings& settings, double shrink,
                                 Workers& workers);

}  // namespace fogs
