// The Grunwald-Letnikov difference of a series.
#pragma once

#include <array>
#include <optional>
#include <utility>
#include <vector>

#include "memory/filter.h"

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

struct FullMemory;

// D^alpha of one channel, tile after tile.
class Difference {
 public:
  // From rest.
  Difference(double alpha, const FullMemory& full);
  // From a past, with the kernel of the whole order.
  Difference(const Kernels& kernel, const Memory& memory, Vector past);

  // Overwrites `rows` values, in a buffer of kTile, by their differences.
  void apply(double* values, Index rows, FilterSpace& space);

 private:
  void sum_directly(double* values, Index rows);

  double alpha_ = 0;
  WholeDifference whole_{0};
  // A series of one tile has no filter, which would take longer to set up than the plain sum takes.
  // Its past is then all its values so far.
  std::optional<Filter> filter_;
  Vector past_;
};

// The memory that the operator needs for a series of some length.
struct FullMemory {
  Index rows;
  Quadrature quadrature;
  Memory memory;

  explicit FullMemory(Index rows, double tolerance = kFineTolerance);
  std::vector<Difference> differences(const Vector& alpha) const;
};

}  // namespace fogs
