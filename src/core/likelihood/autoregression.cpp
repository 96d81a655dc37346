#include "likelihood/autoregression.h"

#include <algorithm>
#include <cmath>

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

Vector fit_autoregression(const Vector& x, Index most) {
  const Vector sample = sample_of(x);
  Eigen::ArrayXd known = 1 - sample.array().isNaN().cast<double>();
  Eigen::ArrayXd forward = or_zero(sample);
  Eigen::ArrayXd backward = forward;
  Eigen::ArrayXd earlier(sample.size());
  const double values = known.sum();
  Vector ar(most), best;
  double criterion = 0, least = 0;
  // After k lags, element s of each array belongs to the rows from s to s + k.
  for (Index k = 0; k < std::min(most, best.size() + kPatience) && k + 1 < sample.size(); ++k) {
    const Index rows = sample.size() - k - 1;
    known.head(rows) *= known.segment(1, rows);
    const double count = known.head(rows).sum();
    if (count < std::max(values / 2, 4.0 * static_cast<double>(k + 1))) break;
    earlier.head(rows) = backward.head(rows) * known.head(rows);
    forward.head(rows) = forward.segment(1, rows) * known.head(rows);
    const double reflection = 2 * (forward.head(rows) * earlier.head(rows)).sum() /
                              (forward.head(rows).square() + earlier.head(rows).square()).sum();
    if (!(std::abs(reflection) < 1 - 1e-13)) break;
    backward.head(rows) = earlier.head(rows) - reflection * forward.head(rows);
    forward.head(rows) -= reflection * earlier.head(rows);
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
