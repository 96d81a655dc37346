#include "estimate/trials.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "estimate/correlation.h"
#include "estimate/offset.h"

namespace fogs {
namespace {

// A trial's mean lies within about this many of the data's deviations from its sample mean.
constexpr double kPriorDeviations = 2;
constexpr int kMostRounds = 30;
constexpr double kOrderTolerance = 1e-3;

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
  return kPriorDeviations / std::sqrt(count) * orthogonalise(lagged);
}

struct Expectation {
  Matrix offsets;
  Matrix spread;  // a root of the covariance of their errors, averaged over the rows
  double excess;  // the variance of the means around their centres, over the prior's
};

Expectation expect(const Fit& fit, const std::vector<Recording>& trials, const Matrix& centres,
                   const Matrix& prior, Workers& workers) {
  const Design& design = fit.accumulator.moments.design;
  const Index n = design.channels;
  const OffsetEstimator estimate(
      fit.solution.model, fit.solution.sigma,
      error_correlation(fit, {fit.accumulator.basis, design}, whole(trials), workers),
      design.first_equation);
  Expectation result{Matrix(n, centres.cols()), Matrix::Zero(n, n), 1};
  Matrix stack(2 * n, n);
  double rows = 0, squares = 0, expected = 0;
  for (Index k = 0; k < centres.cols(); ++k) {
    const Posterior found = estimate(trials[k], centres.col(k), prior, workers);
    result.offsets.col(k) = found.offset;
    stack << result.spread, std::sqrt(static_cast<double>(trials[k].rows)) * found.root;
    result.spread = orthogonalise(stack);
    rows += static_cast<double>(trials[k].rows);
    squares += found.squares;
    expected += found.expected;
  }
  // What all trials share goes into the model's mean.
  const double share = 1 - 1 / static_cast<double>(centres.cols());
  result.spread *= std::sqrt(share / rows);
  if (expected > 0) result.excess = squares / (share * expected);
  return result;
}

// Does some channel gain more deviance than `chance`, by a chi-squared tail bound at 5% over all?
bool gains(const Fit& shared, const Fit& own, double extra, double chance) {
  const Vector& count = own.accumulator.moments.count;
  const double tail = std::log(20 * static_cast<double>(count.size()));
  const double needed = chance + 2 * std::sqrt(extra * tail) + 2 * tail;
  for (Index i = 0; i < count.size(); ++i) {
    const double degrees = count[i] - own.solution.parameters[i] - extra;
    const double ratio = shared.solution.sigma[i] / own.solution.sigma[i];
    const bool varies = own.solution.sigma[i] > 0;
    if (varies && degrees > extra && degrees * (ratio * ratio - 1) > needed) return true;
  }
  return false;
}

// The spread has put back the noise that the offsets took, so sigma is right as it is.
void count_offsets(Fit& fit, double extra) {
  Solution& solution = fit.solution;
  const Eigen::ArrayXd degrees = (fit.accumulator.moments.count - solution.parameters).cwiseMax(1);
  solution.residual_squares.array() *= (degrees - extra).max(1) / degrees;
  solution.parameters.array() += extra;
}

}  // namespace

OffsetFit fit_with_offsets(std::vector<Recording>& trials, const FitSettings& settings,
                           Offsets wanted, Workers& workers) {
  Fit shared = fit_trials(trials, settings, workers);
  if (wanted == Offsets::kNone || trials.size() == 1) return {std::move(shared), {}, {}};

  Matrix means(settings.design.channels, trials.size());
  Matrix starts(means.rows(), means.cols());
  for (Index k = 0; k < means.cols(); ++k) {
    means.col(k) = sample_means(trials[k]);
    for (Index i = 0; i < means.rows(); ++i) starts(i, k) = trials[k].channels[i].first();
  }
  Matrix offsets;
  const auto refit = [&](const Matrix& next, const Matrix& spread) {
    offsets = next;
    set_offsets(trials, offsets);
    return fit_trials(trials, settings, workers, spread);
  };
  Fit fit = refit(or_average(means), {});
  const Matrix prior = wide_prior(fit.accumulator.moments);
  fit = refit(expect(fit, trials, means, prior, workers).offsets, {});
  const auto extra = static_cast<double>(trials.size() - 1);
  const auto needless = [&](double chance) {
    if (wanted == Offsets::kAlways || gains(shared, fit, extra, chance)) return false;
    set_offsets(trials, Matrix::Zero(means.rows(), means.cols()));
    return true;
  };
  // Each offset gains one or more by chance, until the spread charges for it.
  if (needless(1.5 * extra)) return {std::move(shared), {}, {}};

  double scale = 1;
  for (int round = 0; round < kMostRounds; ++round) {
    const Model before = fit.solution.model;
    const Vector rise = or_average((offsets - starts).colwise() + before.mean).rowwise().mean();
    const Expectation next = expect(fit, trials, starts.colwise() + rise, scale * prior, workers);
    fit = refit(next.offsets, next.spread);
    if (needless(0)) return {std::move(shared), {}, {}};
    const double last = std::exchange(scale, std::clamp(scale * std::sqrt(next.excess), 1e-2, 1e2));
    const double change = (fit.solution.model.alpha - before.alpha).cwiseAbs().mean();
    if (round > 0 && change < kOrderTolerance && std::abs(scale / last - 1) < 0.05) break;
  }
  count_offsets(fit, extra);

  offsets = expect(fit, trials, means, prior, workers).offsets;
  const Vector common = offsets.rowwise().mean();
  fit.solution.model.mean += common;
  offsets.colwise() -= common;
  set_offsets(trials, offsets);
  return {std::move(fit), offsets, prior};
}

}  // namespace fogs
