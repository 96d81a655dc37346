// The refinement's own copy of the data, in which it removes levels and spikes.
#pragma once

#include <vector>

#include "data/recording.h"
#include "likelihood/periodogram.h"

namespace fogs {

// The rows of one trial as the user holds them.
struct Trial {
  Source values, inputs;
};

// All trials, one below the other, with a missing row between two so that no lag reaches across.
struct Record {
  Matrix values, inputs;
  std::vector<Stretch> trials;

  explicit Record(const std::vector<Trial>& given);

  Index channels() const { return values.cols(); }
  Trial trial(std::size_t k) const;
  std::vector<Recording> recordings() const;
  // A channel, with each trial's own mean taken out.
  Vector centred_channel(Index channel) const;
  // The share of the values that is missing in the channel that lacks most.
  double missing_share() const;
  double rows() const { return static_cast<double>(values.rows() + 1 - trials.size()); }
};

}  // namespace fogs
