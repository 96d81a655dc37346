#include "estimate/trials.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "estimate/constants.h"
#include "estimate/correlation.h"
#include "estimate/offset.h"

namespace fogs {
namespace {

void set_offsets(std::vector<Recording>& trials, const Matrix& offsets) {
  for (Index k = 0; k < offsets.cols(); ++k) {
    for (Index i = 0; i < offsets.rows(); ++i) trials[k].channels[i].offset = offsets(i, k);
  }
}

// A channel that a trial lacks gets its average over the other trials.
Matrix or_average(Matrix values) {
  for (Index i = 0; i < values.rows(); ++i) {
    auto row = values.row(i).array();
    const auto known = static_cast<double>(row.isFinite().count());
    const double average = row.isFinite().select(row, 0).sum() / known;
    row = row.isFinite().select(row, average);
  }
  return values;
}

// The root of the covariance of centred trials. Being singular where they are, it keeps constant
// channels constant and dependent ones dependent.
Matrix wide_prior(const Moments& moments) {
  const Design& design = moments.design;
  Index fullest = 0;
  const double count = moments.count.maxCoeff(&fullest);
  Matrix lagged = moments.triangle(moments.group[fullest])
                      .block(1, design.free(), design.inputs + design.channels, design.channels);
  return kOffsetDeviations / std::sqrt(count) * orthogonalise(lagged);
}

struct Expectation {
  Matrix offsets;
  Matrix error_root;  // a root of the covariance of their errors, averaged over the rows
  double excess;      // the variance of the means around their centres, over the prior's
};

Expectation expect(const Estimate& fit, const std::vector<Recording>& trials, const Matrix& centres,
                   const Matrix& prior, Workers& workers) {
  const Design& design = fit.design();
  const Index n = design.channels;
  const OffsetEstimator estimate(fit.model, fit.sigma, error_correlation(fit, trials, workers),
                                 design.first_equation);
  Expectation result{Matrix(n, centres.cols()), Matrix::Zero(n, n), 1};
  Matrix stack(2 * n, n);
  double rows = 0, squares = 0, expected = 0;
  for (Index k = 0; k < centres.cols(); ++k) {
    const OffsetPosterior found = estimate(trials[k], centres.col(k), prior, workers);
    result.offsets.col(k) = found.offset;
    stack << result.error_root, std::sqrt(static_cast<double>(trials[k].rows)) * found.root;
    result.error_root = orthogonalise(stack);
    rows += static_cast<double>(trials[k].rows);
    squares += found.squares;
    expected += found.expected;
  }
  // The average error goes into the model's mean, which leaves 1 - 1 / trials of the variance.
  const double share = 1 - 1 / static_cast<double>(centres.cols());
  result.error_root *= std::sqrt(share / rows);
  if (expected > 0) result.excess = squares / (share * expected);
  return result;
}

// Do `extra` offsets lower some channel's deviance by more than chance would? A chi-squared
// variable with k degrees of freedom exceeds its mean, here `chance`, by 2 sqrt(k t) + 2 t with a
// probability below exp(-t) (Laurent and Massart). The level is divided among the channels.
bool gains(const Estimate& shared, const Estimate& own, double extra, double chance) {
  const Vector& count = own.accumulator.moments.count;
  const double tail = std::log(static_cast<double>(count.size()) / kOffsetLevel);
  const double needed = chance + 2 * std::sqrt(extra * tail) + 2 * tail;
  for (Index i = 0; i < count.size(); ++i) {
    const double degrees = count[i] - own.parameters[i] - extra;
    const double ratio = shared.sigma[i] / own.sigma[i];
    const bool varies = own.sigma[i] > 0;
    if (varies && degrees > extra && degrees * (ratio * ratio - 1) > needed) return true;
  }
  return false;
}

// Counts the offsets as parameters. The moments include the offsets' errors, so sigma is already
// unbiased, and the residual sum of squares is lowered to match it.
void count_offsets(Estimate& fit, double extra) {
  const Eigen::ArrayXd degrees = (fit.accumulator.moments.count - fit.parameters).cwiseMax(1);
  fit.residual_squares.array() *= (degrees - extra).max(1) / degrees;
  fit.parameters.array() += extra;
}

}  // namespace

Estimate fit_with_offsets(std::vector<Recording>& trials, const Estimator& estimator,
                          Offsets wanted, Workers& workers) {
  Estimate shared = estimator({trials, {}});
  if (wanted == Offsets::kNone || trials.size() == 1) return shared;

  Matrix means(shared.design().channels, trials.size());
  Matrix starts(means.rows(), means.cols());
  for (Index k = 0; k < means.cols(); ++k) {
    means.col(k) = sample_means(trials[k]);
    for (Index i = 0; i < means.rows(); ++i) starts(i, k) = trials[k].channels[i].first();
  }
  Matrix offsets;
  const auto refit = [&](const Matrix& next, const Matrix& error_root) {
    offsets = next;
    set_offsets(trials, offsets);
    return estimator({trials, error_root});
  };
  Estimate fit = refit(or_average(means), {});
  const Matrix prior = wide_prior(fit.accumulator.moments);
  fit = refit(expect(fit, trials, means, prior, workers).offsets, {});
  const auto extra = static_cast<double>(trials.size() - 1);
  const auto needless = [&](double chance) {
    if (wanted == Offsets::kAlways || gains(shared, fit, extra, chance)) return false;
    set_offsets(trials, Matrix::Zero(means.rows(), means.cols()));
    return true;
  };
  if (needless(kOffsetChanceGain * extra)) return shared;

  double scale = 1;
  bool settled = false;
  for (int round = 0; round < kMostOffsetRounds && !settled; ++round) {
    const Model before = fit.model;
    // The prior's centre is a trial's first row, plus the average distance from that to its mean.
    const Vector rise = or_average((offsets - starts).colwise() + before.mean).rowwise().mean();
    const Expectation next = expect(fit, trials, starts.colwise() + rise, scale * prior, workers);
    fit = refit(next.offsets, next.error_root);
    if (needless(0)) return shared;
    const double last = std::exchange(scale, std::clamp(scale * std::sqrt(next.excess),
                                                        1 / kOffsetScaleRange, kOffsetScaleRange));
    const double change = (fit.model.alpha - before.alpha).cwiseAbs().mean();
    settled = round > 0 && change < kOffsetOrderTolerance &&
              std::abs(scale / last - 1) < kOffsetScaleTolerance;
  }
  count_offsets(fit, extra);

  offsets = expect(fit, trials, means, prior, workers).offsets;
  const Vector common = offsets.rowwise().mean();
  fit.model.mean += common;
  offsets.colwise() -= common;
  set_offsets(trials, offsets);
  fit.offsets = offsets;
  fit.offset_prior = prior;
  return fit;
}

}  // namespace fogs
