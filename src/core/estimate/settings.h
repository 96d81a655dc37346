// All that the caller chooses of a fit.
#pragma once

#include <cstdint>
#include <optional>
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

// A term that may be left to the data.
enum class Choice : std::uint8_t { kNo, kYes, kAuto };

// What the refinement may add to the one-pass fit.
struct Refining {
  Choice sensor_noise, trend, spikes, season, band;
  Index ar, ma;               // the numbers of terms, or -1 to choose them
  Vector periods;             // in rows: given, or likely if `season` is left to the data
  double lower, upper;        // a given band, in radians a row
  Matrix mask;                // 1 where an element of A is free; empty if all are
  Vector least_orders;        // for each channel; the one-pass fit may stop at 0 above it
  bool short_record = false;  // may the model of short_record.h serve?
  bool affordable = true;     // is there memory for the search's copies of the data?
  bool joint = true;          // may the channels be fitted together?

  // Has the user asked for something that the one-pass fit lacks?
  bool is_asked() const {
    return mask.size() > 0 || ar > 0 || ma > 0 || sensor_noise == Choice::kYes ||
           band == Choice::kYes || trend == Choice::kYes || season == Choice::kYes;
  }
};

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
  double shrink = 0;    // NaN to choose it
  bool sparse = false;  // if it is chosen: may the couplings have a spike-and-slab prior?
  Vector inflation;     // for that prior, as in Worth; empty for none
  Offsets offsets = Offsets::kNone;
  std::optional<Refining> refining;

  // The same with known orders, each moved into its interval.
  Settings with_orders(const Vector& alpha) const;

  // The same with these lags, and without the equations that they cannot use in so many trials.
  Settings with_lags(Index lags, std::size_t trials) const;
};

}  // namespace fogs
