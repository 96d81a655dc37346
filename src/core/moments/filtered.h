// The sums of products of filtered signals, from the signals' lagged products alone.
//
// Let y and z be the signals x and w under the kernels g and h. Over the rows of a stretch,
//   sum of y[s] z[s] = sum over all lags m of a[m] c[m] + T(first row) - T(row after the last).
// Here a[m] is the sum of g[k + m] h[k] over k, and c[m] is the sum of x[s - m] w[s] over the pairs
// whose later row is in the stretch. Beyond the exact lags, a is a sum of the kernels' own
// exponentials, so the lagged products hold all that is needed of c. T(t) is the sum of y z from
// row t on if both signals were zero from there: the product of their run-outs.
#pragma once

#include <vector>

#include "moments/lagged.h"

namespace fogs {

// Kernels as weights on a signal's state, a column each.
Matrix state_weights(const Kernels& kernels, const Memory& memory);

// One kernel applied to one signal.
struct FilteredSignal {
  Index signal, kernel;
};

class FilteredProducts {
 public:
  // `kernels` are weights on a state. The lagged products must outlive this.
  FilteredProducts(const LaggedProducts& lagged, const Vector& rates, Matrix kernels);

  struct Columns {
    std::vector<FilteredSignal> list;
    // A column for each. For each end of each stretch: the next kExactLags values if the signal
    // stopped there, then the amplitudes of the exponentials that follow.
    Matrix run_outs;
  };
  Columns columns(std::vector<FilteredSignal> list) const;

  // left' right
  Matrix cross(const Columns& left, const Columns& right) const;
  // columns' columns, at half the cost.
  Matrix gram(const Columns& columns) const;

  // The sum of the absolute terms in a column's sum of squares, which sizes its rounding error.
  double gross_squares(const FilteredSignal& column) const;

 private:
  // The weights of the lagged products in a[m] for m >= 0, for each g among `older`. Lag 0 counts
  // half, since the other order of the two signals has it too.
  Matrix correlate(const Matrix& older, const Vector& newer) const;

  // What the run-outs add to left' right.
  Matrix run_out_products(const Columns& left, const Columns& right) const;
  // The rest of one element of it.
  double over_all_lags(const FilteredSignal& left, const FilteredSignal& right) const;

  const LaggedProducts& lagged_;
  Eigen::ArrayXd ratios_, delays_;  // exp(-rate), and its power kExactLags
  Matrix overlaps_;                 // the inner products of the exponentials
  Matrix kernels_;
  std::vector<Matrix> correlations_;  // for each kernel as the newer one
  Matrix gross_weights_;              // of each kernel with itself, without signs
};

}  // namespace fogs
