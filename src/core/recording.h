// A trajectory and its inputs as the user holds them, read piece by piece with gaps filled.
#pragma once

#include <vector>

#include "linalg.h"

namespace fogs {

// A fill looks no further than this before a gap, or ahead to its end. That bounds what a stream
// must keep.
constexpr Index kGapReach = 256;

// kHold repeats the last value. kBridge joins both ends of a gap, so it serves only rows after it.
enum class Fill { kHold, kBridge };

// What is known as a gap begins. Its bridge is the mean path of a first-order autoregression with
// the level and rate of the rows before it: a line for a smooth channel, while a noisy one soon
// returns to its level. A line there would carry the noise of two rows through the whole gap.
struct Approach {
  double last = kMissing, level = 0, rate = 0;
};

// One channel.
class Column {
 public:
  // Scans the values once. A stream gives the approach to a gap that is open at row kGapReach,
  // since it no longer has the rows before that gap.
  Column(const double* values, Index rows, const Approach* open = nullptr);

  // out[r] = value[from + r] - origin; zero before the first value.
  void read(Index from, Index count, double origin, Fill fill, double* out) const;

  // Sets out[r] = mark where any of the rows from + r - back to from + r is missing.
  void mark_gaps(Index from, Index count, Index back, double mark, double* out) const;

  // The approach to the gap that holds this row, if there is one.
  Approach approach_at(Index row) const;

  bool has_gaps() const { return !gaps_.empty(); }
  Index missing() const;
  double first() const;
  double peak() const { return peak_; }
  Index peak_row() const;
  // The peak over the largest of the first few values from the first that is not zero.
  double growth() const;

 private:
  struct Gap {
    Index begin, end;
    Approach approach;
  };
  std::vector<Gap>::const_iterator first_gap_past(Index row) const;
  Approach approach_to(const Gap& gap) const;
  double bridge(const Gap& gap, Index row) const;

  const double* values_;
  Index rows_;
  double peak_ = 0;
  std::vector<Gap> gaps_;
};

struct Recording {
  std::vector<Column> channels, inputs;
  Index rows = 0;
  // The rows of a stream that came before row 0.
  Index offset = 0;

  // Throws a Failure at an infinite value. `open` has an approach for each channel, or is null.
  Recording(const Source& values, const Source& input_values, const Approach* open = nullptr);
};

}  // namespace fogs
