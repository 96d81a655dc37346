#include "estimate/fo_wt.h"

#include <cmath>

#include "base/failure.h"
#include "estimate/constants.h"

namespace fogs {
namespace {

constexpr Index kLevels = 64;

Vector detrended(const Recording& trial, Index channel) {
  Vector x(trial.rows);
  const Column& column = trial.channels[channel];
  const double first = column.first();
  column.read(0, trial.rows, std::isnan(first) ? 0 : first, Fill::kBridge, x.data());
  const Vector time = Vector::LinSpaced(trial.rows, -1, 1);
  x.array() -= x.mean();
  x -= x.dot(time) / time.squaredNorm() * time;
  return x;
}

// Each trial loses its linear trend, and their details are pooled. The regression is weighted by
// the number of details.
double wavelet_order(const std::vector<Recording>& trials, Index channel,
                     const WaveletSlope& method) {
  Vector counts = Vector::Zero(kLevels);
  Vector sums = counts;
  Vector squares = counts;
  for (const Recording& trial : trials) {
    Vector x = detrended(trial, channel);
    for (Index level = 1, size = trial.rows / 2; size > 0; ++level, size /= 2) {
      for (Index k = 0; k < size; ++k) {
        const double detail = (x[2 * k] - x[2 * k + 1]) * std::sqrt(0.5);
        x[k] = (x[2 * k] + x[2 * k + 1]) * std::sqrt(0.5);
        sums[level] += detail;
        squares[level] += detail * detail;
      }
      counts[level] += static_cast<double>(size);
    }
  }
  Index last = method.last_level;
  while (method.last_level == 0 && counts[last + 1] >= kLeastDetails) ++last;
  if (last <= method.first_level || counts[last] < 2) throw Failure("levels", channel);

  const Index size = last - method.first_level + 1;
  const Eigen::ArrayXd count = counts.segment(method.first_level, size);
  const Eigen::ArrayXd variance =
      (squares.segment(method.first_level, size).array() -
       sums.segment(method.first_level, size).array().square() / count) /
      (count - 1);
  Eigen::ArrayXd level = Eigen::ArrayXd::LinSpaced(size, 0, static_cast<double>(size - 1));
  level -= (count * level).sum() / count.sum();
  if (!(variance > 0).all()) return 0;
  return (count * level * variance.log()).sum() / (count * level.square()).sum() / std::log(4.0);
}

}  // namespace

Estimate fit_by(const WaveletSlope& method, const Sample& sample, const Settings& settings,
                Workers& workers) {
  Vector alpha(settings.design.channels);
  for (Index i = 0; i < alpha.size(); ++i) alpha[i] = wavelet_order(sample.trials, i, method);
  const Settings known = settings.with_orders(alpha);
  // The basis covers the whole intervals, so that the fit has a profile.
  return fit_sample(sample, settings, 0, determined_solver(known, {}, workers), workers);
}

}  // namespace fogs
