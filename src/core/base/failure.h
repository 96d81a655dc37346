// Faults that lie in the user's data. R words them; the core only says what and where.
#pragma once

#include <stdexcept>

#include "base/simd.h"

namespace fogs {

struct Failure : std::runtime_error {
  Index channel, row, trial = 0;

  explicit Failure(const char* kind, Index channel = 0, Index row = 0)
      : std::runtime_error(kind), channel(channel), row(row) {}
};

}  // namespace fogs
