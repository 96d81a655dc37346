#include "likelihood/autoregression.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

namespace fogs {
namespace {

// A long series is fitted on this many stretches of this many rows, which is ample for a filter.
constexpr Index kStretches = 8;
constexpr Index kStretchRows = 1024;
// The search ends after this many lags without a gain.
constexpr Index kPatience = 5;

Vector sample_of(const Vector& x) {
  if (x.size() <= kStretches * (kStretchRows + 1)) return x;
  Vector sample = Vector::Constant(kStretches * (kStretchRows + 1), kMissing);
  for (Index k = 0; k < kStretches; ++k) {
    sample.segment(k * (kStretchRows + 1), kStretchRows) =
        x.segment(k * (x.size() - kStretchRows) / (kStretches - 1), kStretchRows);
  }
  return sample;
}

// The first row of each run of known values, and the row after its last.
std::vector<std::pair<Index, Index>> known_runs(const Vector& x) {
  std::vector<std::pair<Index, Index>> runs;
  for (Index begin = 0, end = 0; begin < x.size(); begin = ++end) {
    while (end < x.size() && !std::isnan(x[end])) ++end;
    if (end > begin) runs.emplace_back(begin, end);
  }
  return runs;
}

}  // namespace

Vector or_zero(const Vector& x) {
  return x.unaryExpr([](double value) { return std::isnan(value) ? 0 : value; });
}

Vector centred(const Vector& x) {
  const double sum = x.sum();
  if (!std::isnan(sum)) return x.array() - sum / static_cast<double>(x.size());
  const auto known = static_cast<double>(x.size() - x.array().isNaN().count());
  return x.array() - or_zero(x).sum() / std::max(known, 1.0);
}

// After k lags, row s of `errors` has the forward and the backward error of the rows from s to
// s + k; or zeros, if one of those is missing.
Vector fit_autoregression(const Vector& x, Index most) {
  const Vector sample = sample_of(x);
  const Index size = sample.size();
  const std::vector<std::pair<Index, Index>> runs = known_runs(sample);
  Matrix errors = or_zero(sample).replicate(1, 2);
  Matrix next(size, 2);
  Vector ar(most), best;
  double values = 0, criterion = 0, least = 0;
  for (const auto& [begin, end] : runs) values += static_cast<double>(end - begin);
  for (Index k = 0; k < std::min(most, best.size() + kPatience); ++k) {
    double count = 0;
    for (const auto& [begin, end] : runs) {
      if (end - begin <= k) continue;
      errors(begin, 0) = errors(end - k - 1, 1) = 0;
      count += static_cast<double>(end - begin - k - 1);
    }
    if (count < std::max(values / 2, 4.0 * static_cast<double>(k + 1))) break;
    // Each forward error beside the backward one of the row before.
    const Source pairs(errors.data() + 1, size - k - 1, 2, size - 1);
    Eigen::Matrix2d gram = Eigen::Matrix2d::Zero();
    add_cross(pairs, pairs, gram);
    const double reflection = 2 * gram(0, 1) / gram.trace();
    if (!(std::abs(reflection) < 1 - 1e-13)) break;
    Eigen::Matrix2d lattice;
    lattice << 1, -reflection, -reflection, 1;
    multiply(pairs, lattice, next.topRows(pairs.rows));
    errors.swap(next);
    ar.head(k) -= reflection * ar.head(k).reverse().eval();
    ar[k] = reflection;
    criterion += count * std::log1p(-reflection * reflection) + std::log(count);
    if (criterion < least) {
      least = criterion;
      best = ar.head(k + 1);
    }
  }
  return best;
}

Vector autoregression_errors(const Vector& x, const Vector& ar, AfterGap rule) {
  const Index lags = std::min(ar.size(), x.size());
  const Index rows = x.size() - lags;
  Vector errors = x;
  errors.head(lags).setConstant(kMissing);
  if (rows == 0 || lags == 0) return errors;
  const Vector oldest_first = ar.reverse();
  Vector filled;
  if (rule == AfterGap::kPredicted && x.hasNaN()) {
    filled = x;
    for (Index s = 0; s < x.size(); ++s) {
      if (std::isnan(x[s]))
        filled[s] = s < lags ? 0 : oldest_first.dot(filled.segment(s - lags, lags));
    }
  }
  multiply({filled.size() > 0 ? filled.data() : x.data(), rows, lags, 1}, oldest_first,
           errors.tail(rows), Into::kSubtract);
  return errors;
}

bool is_stationary(Vector ar) {
  for (Index k = ar.size() - 1; k >= 0; --k) {
    const double reflection = ar[k];
    if (!(std::abs(reflection) < 1 - 1e-4)) return false;
    if (reflection == 0) continue;
    ar.head(k) = (ar.head(k) + reflection * ar.head(k).reverse()).eval();
    ar.head(k) /= 1 - reflection * reflection;
  }
  return true;
}

}  // namespace fogs
