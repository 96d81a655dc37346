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
  Matrix nmse;  // see window_nmse()
  Vector shrink;
  std::vector<std::optional<Failure>> failures;
};

// `done` counts the windows as they are finished.
WindowFits fit_windows(const Source& values, const Source& inputs, const Windows& windows,
                       Settings settings, Workers& workers, std::atomic<Index>& done);

}  // namespace fogs
