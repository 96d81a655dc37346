// All that the caller chooses of a fit.
#pragma once

#include <cstdint>
#include <variant>
#include <vector>

#include "moments/moments.h"
#include "profile/search.h"

namespace fogs {

// FO-GS.
struct GridSearch {
  bool average = false;  // the mean under the profile likelihood, not its maximum
};

// FO-BS.
struct Bisection {
  Index memory;      // the last lag of the difference
  double tolerance;  // the length of interval at which the search stops
  bool free_lifted;  // then estimate all coefficients up to that lag
  bool published;    // with the score, regression and predictions of published.h
};

// FO-WT.
struct WaveletSlope {
  Index first_level;  // level 1 is the finest
  Index last_level;   // 0 to choose it
};

// Does each trial have a mean of its own?
enum class Offsets : std::uint8_t { kNone, kAlways, kIfNeeded };

struct Settings {
  std::variant<GridSearch, Bisection, WaveletSlope> method;
  Design design;
  std::vector<Interval> intervals;  // for each channel's order; a single point if it is known
  bool drop_gaps = false;     // leave out equations with a missing regressor, and hold no values
  bool commensurate = false;  // one order for all the channels without a known one
  bool choose_lags = false;   // by BIC, up to the design's
  bool prior = false;  // on A[i, i]; also gives each channel its own variance, if commensurate
  bool name_dependent = true;  // look for dependent channels even if a ridge makes them harmless
  double ridge = 0;
  double shrink = 0;  // NaN to choose it
  Offsets offsets = Offsets::kNone;

  // The same with known orders, each moved into its interval.
  Settings with_orders(const Vector& alpha) const;

  // The same with these lags, and without the equations that they cannot use in so many trials.
  Settings with_lags(Index lags, std::size_t trials) const;
};

}  // namespace fogs
