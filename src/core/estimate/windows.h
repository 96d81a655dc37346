// The same fit over sliding windows of one recording.
#pragma once

#include <atomic>
#include <optional>
#include <vector>

#include "base/failure.h"
#include "estimate/fit.h"

namespace fogs {

struct Windows {
  Index width, stride, train;  // the first `train` rows of a window are fitted
};

// A column for each window; missing where it has a failure.
struct WindowFits {
  Matrix alpha, coupling, sigma;
  Matrix nmse;  // rows: training, test, and the last value's on the test rows, or else on all
  Vector shrink;
  std::vector<std::optional<Failure>> failures;
};

// The sums of squared errors and of squared values, where both are known. Throws a Failure if a
// value is infinite or too large to square.
Vector error_squares(const Source& observed, const Source& predicted);

// `done` counts the windows as they are finished.
WindowFits fit_windows(const Source& values, const Source& inputs, const Windows& windows,
                       Settings settings, Workers& workers, std::atomic<Index>& done);

}  // namespace fogs
