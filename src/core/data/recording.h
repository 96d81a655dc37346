// A trajectory and its inputs as the user holds them, read piece by piece with gaps filled.
#pragma once

#include <vector>

#include "base/linalg.h"

namespace fogs {

// A fill looks no further ahead than this, which bounds what a stream must hold back.
constexpr Index kGapReach = 256;

// kHold repeats the last value. kBridge joins both ends of a gap, so it serves only rows after it.
enum class Fill { kHold, kBridge };

// Sums over a channel's known values up to some row, measured from the first of them.
struct History {
  double first = kMissing, last = kMissing;  // the first and last known value
  double previous = kMissing;                // the value in the last row, known or not
  double count = 0, sum = 0, squares = 0;
  double pairs = 0, changes = 0;  // successive known values: their number, and squared differences

  void add(const double* known_values, Index rows);
};

// What is known as a gap begins. Its bridge is the mean path of a first-order autoregression with
// the level and rate of all the rows before it: a line for a smooth channel, while a noisy one soon
// returns to its level. A line there would carry the noise of two rows through the whole gap.
struct Approach {
  double last, level, rate;
};

// One channel.
class Column {
 public:
  // Scans the values once. A stream gives the history of the rows before them.
  Column(const double* values, Index rows, const History& before = {});

  // out[r] = value[from + r] - offset - origin; zero before the first value.
  void read(Index from, Index count, double origin, Fill fill, double* out) const;

  // Sets out[r] = mark where any of the rows from + r - back to from + r is missing.
  void mark_gaps(Index from, Index count, Index back, double mark, double* out) const;

  // The history of the rows before this one.
  History history_at(Index row) const { return extended(before_, 0, row); }

  bool has_gaps() const { return !gaps_.empty(); }
  Index missing() const;
  double first() const;
  double peak() const { return peak_; }
  Index peak_row() const;
  // The peak, divided by the peak of the first 5% of the rows (2 to 100), skipping leading zeros.
  double growth() const;

  // A trial's own offset, which read() and first() subtract.
  double offset = 0;

 private:
  struct Gap {
    Index begin, end;
    Approach approach;
  };
  std::vector<Gap>::const_iterator first_gap_past(Index row) const;
  History extended(History history, Index from, Index to) const;
  double bridge(const Gap& gap, Index row) const;

  const double* values_;
  Index rows_;
  History before_;
  double peak_ = 0;
  std::vector<Gap> gaps_;
};

struct Recording {
  std::vector<Column> channels, inputs;
  Index rows = 0;
  // The rows of a stream that came before row 0.
  Index rows_before = 0;

  // Throws a Failure at an infinite value. `before` has a history for each channel, or is null.
  Recording(const Source& values, const Source& input_values, const History* before = nullptr);
};

}  // namespace fogs
