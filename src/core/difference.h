// The Grunwald-Letnikov difference of a series, and the one-step errors of a model.
#pragma once

#include <array>
#include <functional>
#include <utility>
#include <vector>

#include "filter.h"
#include "model.h"
#include "recording.h"
#include "workers.h"

namespace fogs {

// About the multiplications that one kernel costs a value.
constexpr double kFilterWork = 150;

// Exact differences (a positive count, up to 2) or sums (a negative one) of a running series.
class WholeDifference {
 public:
  explicit WholeDifference(int count) : count_(count) {}

  double operator()(double value) {
    for (int k = 0; k < count_; ++k) value -= std::exchange(last_[k], value);
    for (int k = 0; k < -count_; ++k) value = last_[k] += value;
    return value;
  }

  bool is_identity() const { return count_ == 0; }

 private:
  int count_;
  std::array<double, 2> last_{};
};

// D^alpha of one channel, tile after tile.
class Difference {
 public:
  // From rest.
  Difference(double alpha, const Quadrature& quadrature, const Memory& memory);
  // From a past, with the kernel of the whole order.
  Difference(const Kernels& kernel, const Memory& memory, Vector past);

  // Overwrites `rows` values, in a buffer of kTile, by their differences.
  void apply(double* values, Index rows, FilterSpace& space);

 private:
  WholeDifference whole_;
  Filter filter_;
  Vector past_;
};

// The memory that the operator needs for a series of some length.
struct FullMemory {
  Quadrature quadrature;
  Memory memory;

  explicit FullMemory(Index rows, double tolerance = kFineTolerance);
  std::vector<Difference> differences(const Vector& alpha) const;
};

// out = D^alpha x, with the gaps in x bridged. Throws a Failure on overflow.
void gl_difference(const Recording& recording, const Vector& alpha, const Target& out,
                   Workers& workers);

// Receives the first row and a block of rows by channels. It may overwrite the block.
using ErrorSink = std::function<void(Index, const Target&)>;

// The one-step errors of rows `begin` onwards, block by block, with differences that stand at
// `begin`. An error is missing in the first row and where the channel's own value, one of its
// lags or an input is. With `predictions`, the sink gets those instead, also for missing values.
void one_step(const Model& model, const Recording& recording, Index begin,
              std::vector<Difference> differences, bool predictions, Workers& workers,
              const ErrorSink& sink);

}  // namespace fogs
