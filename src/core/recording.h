// A trajectory and its inputs as the user holds them, read piece by piece with gaps filled.
#pragma once

#include <vector>

#include "linalg.h"

namespace fogs {

// Longer gaps are never bridged, which bounds how far a stream must look ahead.
constexpr Index kLongestBridge = 256;

// kHold repeats the last value. kBridge draws a line over a gap, so it serves only rows after it.
enum class Fill { kHold, kBridge };

// One channel.
class Column {
 public:
  // Scans the values once. `before` is the last value seen before them, if any.
  Column(const double* values, Index rows, double before = kMissing);

  // out[r] = value[from + r] - origin; zero before the first value.
  void read(Index from, Index count, double origin, Fill fill, double* out) const;

  // Sets out[r] = mark where any of the rows from + r - back to from + r is missing.
  void mark_gaps(Index from, Index count, Index back, double mark, double* out) const;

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
  };
  std::vector<Gap>::const_iterator first_gap_past(Index row) const;

  const double* values_;
  Index rows_;
  double before_;
  double peak_ = 0;
  std::vector<Gap> gaps_;
};

struct Recording {
  std::vector<Column> channels, inputs;
  Index rows = 0;
  // The rows of a stream that came before row 0.
  Index offset = 0;

  // Throws a Failure at an infinite value. `before` holds a value for each channel, or is null.
  Recording(const Source& values, const Source& input_values, const double* before = nullptr);
};

}  // namespace fogs
