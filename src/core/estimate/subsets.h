// Least squares on subsets of columns, from their inner products alone.
#pragma once

#include <algorithm>

#include "base/linalg.h"

namespace fogs {

// The inner products of some columns, as far as the regressors taken so far leave them unexplained.
class Subsets {
 public:
  explicit Subsets(const Matrix& columns)
      : products_(cross(columns, columns)),
        floor_(kRounding * products_.diagonal().array() + 1e-300) {}

  // A column's sum of squares; at least its rounding error.
  double left(Index column) const { return std::max(products_(column, column), floor_[column]); }
  bool is_explained(Index column) const { return products_(column, column) <= floor_[column]; }

  // The same once `regressor` is taken too.
  double left(Index column, Index regressor) const {
    if (is_explained(regressor)) return left(column);
    const double along = products_(column, regressor);
    return std::max(left(column) - along * along / left(regressor), floor_[column]);
  }

  void take(Index regressor) {
    if (is_explained(regressor)) return;
    const Vector along = products_.col(regressor);
    const Vector shares = -along / along[regressor];
    add_outer(along, shares, products_);
  }

  // The columns from `first` to first + count - 1, and then the last one.
  Subsets stretch(Index first, Index count) const {
    const Index last = floor_.size() - 1;
    Subsets result;
    result.products_.resize(count + 1, count + 1);
    result.floor_.resize(count + 1);
    for (Index c = 0; c <= count; ++c) {
      const Index from = c < count ? first + c : last;
      result.products_.col(c) << products_.col(from).segment(first, count), products_(last, from);
      result.floor_[c] = floor_[from];
    }
    return result;
  }

 private:
  static constexpr double kRounding = 1e-12;
  Subsets() = default;

  Matrix products_;
  Vector floor_;
};

}  // namespace fogs
