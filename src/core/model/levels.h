// What a recording holds besides its system and its noise: a trend, a shift and cycles.
#pragma once

#include "base/linalg.h"

namespace fogs {

// At row s, counted from 0, a channel has
//   trend s + shift [s >= shift_row] + the sum of cosine cos(frequency s) + sine sin(frequency s).
struct Levels {
  Vector trend, shift, shift_row;  // for each channel
  Vector frequencies;              // in radians a row
  Matrix waves;                    // the cosine and sine of each frequency in turn, by channel

  explicit Levels(Index channels)
      : trend(Vector::Zero(channels)), shift(trend), shift_row(trend), waves(0, channels) {}

  bool is_zero() const { return trend.isZero(0) && shift.isZero(0) && waves.size() == 0; }

  // out += sign * the levels, from row `from` on.
  void add_to(const Target& out, Index from, double sign) const;
};

// The cosine and sine of each frequency in turn, for `rows` rows from row `from`.
Matrix wave_columns(const Vector& frequencies, Index from, Index rows);

}  // namespace fogs
