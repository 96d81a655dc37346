// The frequencies that a recorder's filters have left alone.
#pragma once

#include "likelihood/periodogram.h"

namespace fogs {

// In radians a row.
struct Band {
  double lower = 0, upper = kPi;

  bool is_whole() const { return lower == 0 && upper == kPi; }
};

// Looks for a low-pass and a high-pass filter in the channels' mean log spectrum. `power` is as in
// find_lines().
Band find_band(const Periodogram& transform, const Matrix& power);

}  // namespace fogs
