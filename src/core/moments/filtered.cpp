#include "moments/filtered.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace fogs {

Matrix state_weights(const Kernels& kernels, const Memory& memory) {
  Matrix weights(1 + memory.size(), kernels.exact.cols());
  weights.topRows(kSingleLags) = kernels.exact.topRows(kSingleLags);
  weights.bottomRows(memory.rates().size()) = memory.first_fade().asDiagonal() * kernels.weights;
  return weights;
}

FilteredProducts::FilteredProducts(const LaggedProducts& lagged, const Vector& rates,
                                   Matrix kernels)
    : lagged_(lagged),
      ratios_((-rates).array().exp()),
      delays_((-double{kExactLags} * rates).array().exp()),
      overlaps_(rates.size(), rates.size()),
      kernels_(std::move(kernels)),
      gross_weights_(kernels_.rows(), kernels_.cols()) {
  // 1 / (1 - rho_r rho_q), from 1 - rho, which keeps the digits of slow rates.
  const Eigen::ArrayXd loss = rates.unaryExpr([](double rate) { return -std::expm1(-rate); });
  for (Index q = 0; q < rates.size(); ++q) overlaps_.col(q) = (loss + ratios_ * loss[q]).inverse();
  for (Index k = 0; k < kernels_.cols(); ++k) {
    correlations_.push_back(correlate(kernels_, kernels_.col(k)));
    const Vector sizes = kernels_.col(k).cwiseAbs();
    gross_weights_.col(k) = correlate(sizes, sizes);
  }
}

Matrix FilteredProducts::correlate(const Matrix& older, const Vector& newer) const {
  const Index rates = ratios_.size();
  // The sum of rho^k h[first + k] over k >= 0, by Horner's rule, as `first` falls to 0.
  Eigen::ArrayXd later = product(overlaps_, newer.tail(rates));
  Matrix single = Matrix::Zero(older.rows(), kSingleLags);
  for (Index lag = 0; lag < kSingleLags; ++lag) {
    const Index first = kSingleLags - lag;
    single.col(lag).segment(lag, first) = newer.head(first);
    single.col(lag).tail(rates) = later;
    later = newer[first - 1] + ratios_ * later;
  }
  single.col(0) /= 2;
  Matrix result(older.rows(), older.cols());
  result.topRows(kSingleLags) = fogs::cross(single, older);
  result.bottomRows(rates) = later.matrix().asDiagonal() * older.bottomRows(rates);
  return result;
}

FilteredProducts::Columns FilteredProducts::columns(std::vector<FilteredSignal> list) const {
  const Index rates = ratios_.size();
  const Index size = kExactLags + rates;
  const auto ends = static_cast<Index>(2 * lagged_.before.size());
  Matrix run_outs(ends * size, list.size());
  // The state in each of the rows after an end.
  Matrix states = Matrix::Zero(1 + size, kSingleLags);
  for (Index end = 0; end < ends; ++end) {
    const Matrix& pasts = (end % 2 == 0 ? lagged_.before : lagged_.after)[end / 2];
    for (Index c = 0; c < run_outs.cols(); ++c) {
      const auto [signal, kernel] = list[c];
      if (c == 0 || signal != list[c - 1].signal) {
        states.col(0).segment<kExactLags>(1) = pasts.col(signal).head<kExactLags>().reverse();
        states.col(0).tail(rates) = pasts.col(signal).tail(rates);
        for (Index row = 1; row < kSingleLags; ++row) {
          const auto last = states.col(row - 1);
          states.col(row).segment<kExactLags>(1) = last.head<kExactLags>();
          states.col(row).tail(rates) = ratios_ * last.tail(rates).array() + last[kExactLags];
        }
      }
      auto run_out = run_outs.col(c).segment(end * size, size);
      run_out.head<kExactLags>().setZero();
      add_cross(states.leftCols(kExactLags), kernels_.col(kernel), run_out.head(kExactLags));
      run_out.tail(rates) =
          kernels_.col(kernel).tail(rates).cwiseProduct(states.col(kExactLags).tail(rates));
    }
  }
  return {std::move(list), std::move(run_outs)};
}

Matrix FilteredProducts::run_out_products(const Columns& left, const Columns& right) const {
  const Index rates = ratios_.size();
  const Index size = kExactLags + rates;
  Matrix weighted = right.run_outs;
  for (Index end = 0; end * size < weighted.rows(); ++end) {
    const Index row = end * size + kExactLags;
    multiply(overlaps_, right.run_outs.middleRows(row, rates), weighted.middleRows(row, rates));
    if (end % 2 == 1) weighted.middleRows(end * size, size) *= -1;
  }
  return fogs::cross(left.run_outs, weighted);
}

double FilteredProducts::over_all_lags(const FilteredSignal& left,
                                       const FilteredSignal& right) const {
  const auto terms = [this](const FilteredSignal& older, const FilteredSignal& newer) {
    return correlations_[newer.kernel]
        .col(older.kernel)
        .cwiseProduct(lagged_.of(older.signal, newer.signal));
  };
  return (terms(left, right) + terms(right, left)).sum();
}

Matrix FilteredProducts::cross(const Columns& left, const Columns& right) const {
  Matrix sums = run_out_products(left, right);
  for (Index r = 0; r < sums.rows(); ++r) {
    for (Index c = 0; c < sums.cols(); ++c)
      sums(r, c) += over_all_lags(left.list[r], right.list[c]);
  }
  return sums;
}

Matrix FilteredProducts::gram(const Columns& columns) const {
  Matrix sums = run_out_products(columns, columns);
  for (Index c = 0; c < sums.cols(); ++c) {
    for (Index r = 0; r <= c; ++r) {
      sums(c, r) = sums(r, c) += over_all_lags(columns.list[r], columns.list[c]);
    }
  }
  return sums;
}

double FilteredProducts::gross_squares(const FilteredSignal& column) const {
  Vector sizes = lagged_.of(column.signal, column.signal).cwiseAbs();
  sizes.head<kSingleLags>().setConstant(sizes[0]);
  // Each rate's sum is what remained after taking out the exact lags: see blocks.cpp.
  sizes.tail(ratios_.size()).array() += sizes[0] / delays_;
  return 2 * gross_weights_.col(column.kernel).dot(sizes);
}

}  // namespace fogs
