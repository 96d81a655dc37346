#include "estimate/spikes.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "estimate/constants.h"
#include "likelihood/autoregression.h"

namespace fogs {
namespace {

// Errors within this many deviations are ordinary.
constexpr double kOrdinary = kSpikeDeviations - 2;

// The root mean square of the ordinary errors; zero if there is none.
double deviation_of(const Eigen::Ref<const Vector>& errors) {
  double limit = kInfinity, deviation = 0;
  for (int round = 0; round < 8; ++round) {
    double squares = 0, count = 0;
    for (Index s = 0; s < errors.size(); ++s) {
      const bool ordinary = std::abs(errors[s]) < limit;
      squares += ordinary ? errors[s] * errors[s] : 0;
      count += ordinary ? 1 : 0;
    }
    const double before = std::exchange(deviation, std::sqrt(squares / std::max(count, 1.0)));
    if (deviation == 0 || (round > 0 && deviation > 0.9 * before)) break;
    limit = kOrdinary * deviation;
  }
  return deviation;
}

struct Run {
  Index length = 0;
  double score = 0;
  Vector effect;  // on the errors from its first row on
};

// The run of wrong values at the head of `errors`, in units of their deviation, that explains them
// best. Each of its rows must be a spike by itself.
Run best_run(const Vector& errors, const Vector& ar) {
  const Vector known = 1 - errors.array().isNaN().cast<double>();
  const Vector e = or_zero(errors);
  Matrix pattern = Matrix::Zero(e.size(), kLongestSpike);
  Run best;
  for (Index length = 1; length <= std::min(kLongestSpike, e.size() - 1); ++length) {
    const Index lags = std::min(ar.size(), e.size() - length);
    pattern(length - 1, length - 1) = 1;
    pattern.col(length - 1).segment(length, lags) = -ar.head(lags);
    Matrix basis = known.asDiagonal() * pattern.leftCols(length);
    orthogonalise(basis);
    const Vector along = cross(basis, e);
    const double gain = along.squaredNorm();
    const double score = gain - kSpikeDeviations * kSpikeDeviations * static_cast<double>(length);
    const Vector effect = product(basis, along);
    const bool explains = gain - e.head(length).squaredNorm() > kSpikeMargin &&
                          (e - effect).squaredNorm() < 0.25 * gain + 2 * known.sum();
    if (score > best.score && explains) best = {length, score, effect};
  }
  return best;
}

}  // namespace

std::vector<Index> find_spikes(const Vector& x, const Vector& ar) {
  Vector errors = autoregression_errors(x, ar, AfterGap::kPredicted);
  double deviation = deviation_of(errors);
  const Eigen::Array<bool, Eigen::Dynamic, 1> suspect =
      errors.array().abs() > (kSpikeDeviations - 1) * deviation;
  const double most = kMostSpikeShare * static_cast<double>(x.size());
  if (deviation == 0 || !suspect.any() || static_cast<double>(suspect.count()) > 4 * most)
    return {};

  // The suspects would make the channel look white, and a spike like a shock.
  const Vector others = suspect.select(kMissing, x);
  const Vector trusted = fit_autoregression(centred(others), kWhiteningLags / 2);
  const double mean =
      or_zero(others).sum() / static_cast<double>((others.array() == others.array()).count());
  errors = autoregression_errors(x.array() - mean, trusted, AfterGap::kPredicted);
  deviation = deviation_of(errors);
  std::vector<Index> rows;
  for (Index s = 0; s < x.size() && deviation > 0; ++s) {
    if (!(std::abs(errors[s]) > kOrdinary * deviation)) continue;
    const Index span = std::min(kLongestSpike + trusted.size(), x.size() - s);
    const Index before = std::min(s, kSpikeNeighbours);
    const Index after = std::min(x.size() - s - span, kSpikeNeighbours);
    Vector near(before + after);
    near << errors.segment(s - before, before), errors.segment(s + span, after);
    const double unit = std::max(deviation, deviation_of(near));
    const Run run = best_run(errors.segment(s, span) / unit, trusted);
    if (run.length == 0) continue;
    errors.segment(s, span) -= unit * run.effect;
    for (Index row = s; row < s + run.length; ++row) {
      if (!std::isnan(x[row])) rows.push_back(row);
    }
    s += run.length - 1;
  }
  if (static_cast<double>(rows.size()) > most) rows.clear();
  return rows;
}

}  // namespace fogs
