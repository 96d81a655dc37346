// The choice of a plant's lags, and of the delays at which each input acts, by BIC.
//
// Each number of lags is fitted in full, with its orders and noise terms. Around such a fit the
// errors are nearly linear in all parameters, so least squares can rank every run of delays. The
// best is fitted in full again, and kept if it does better.
#pragma once

#include <vector>

#include "base/workers.h"
#include "estimate/record.h"
#include "estimate/settings.h"

namespace fogs {

// An input acts at the delays from `first` to first + count - 1.
struct Delays {
  Index first = 1, count = 1;

  bool operator==(const Delays& other) const {
    return first == other.first && count == other.count;
  }
};

struct Structure {
  Index lags;
  std::vector<Delays> delays;  // for each input
};

// `before` holds the inputs before the first row; `at_rest` says that they are known to have been
// so. Data that allows no choice gets the fewest lags, and a delay of 1.
Structure choose_structure(const std::vector<Trial>& trials, const Vector& before, bool at_rest,
                           const Settings& settings, Workers& workers);

}  // namespace fogs
