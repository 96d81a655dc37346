#include "estimate/fo_wt.h"

#include <algorithm>
#include <array>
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

// The number of one level's details, and their mean and sum of squares about it (Welford's update).
struct Level {
  double count = 0, mean = 0, squares = 0;

  void add(double detail) {
    const double step = detail - mean;
    mean += step / ++count;
    squares += step * (detail - mean);
  }
};
using Pyramid = std::array<Level, kLevels>;

// Each trial loses its linear trend, and their details are pooled.
Pyramid haar_pyramid(const std::vector<Recording>& trials, Index channel) {
  Pyramid pyramid;
  for (const Recording& trial : trials) {
    Vector x = detrended(trial, channel);
    for (Index level = 1, size = trial.rows / 2; size > 0; ++level, size /= 2) {
      for (Index k = 0; k < size; ++k) {
        pyramid[level].add((x[2 * k] - x[2 * k + 1]) * std::sqrt(0.5));
        x[k] = (x[2 * k] + x[2 * k + 1]) * std::sqrt(0.5);
      }
    }
  }
  return pyramid;
}

// Where the usual last level leaves fewer than two, the last level with two details is taken. If
// that is level 2, level 1 comes in too.
WaveletSlope with_levels(WaveletSlope method, const Pyramid& pyramid) {
  if (method.last_level > 0) return method;
  Index& last = method.last_level;
  while (pyramid[last + 1].count >= kLeastDetails) ++last;
  if (last > method.first_level) return method;
  while (pyramid[last + 1].count >= 2) ++last;
  if (last == 2 && method.first_level == 2) method.first_level = 1;
  return method;
}

// The regression is weighted by the number of details.
double wavelet_order(const std::vector<Recording>& trials, Index channel,
                     const WaveletSlope& method) {
  const Pyramid pyramid = haar_pyramid(trials, channel);
  const auto [first, last] = with_levels(method, pyramid);
  if (last <= first || pyramid[last].count < 2) throw Failure("levels", channel);
  double peak = 0;
  for (const Recording& trial : trials) peak = std::max(peak, trial.channels[channel].peak());
  const double floor = kLeastDetailVariance * std::min(peak * peak, 1.0);

  const Index size = last - first + 1;
  Eigen::ArrayXd count(size), variance(size);
  for (Index k = 0; k < size; ++k) {
    count[k] = pyramid[first + k].count;
    variance[k] = std::max(pyramid[first + k].squares / (count[k] - 1), floor);
  }
  if (!(variance > 0).all()) return 0;
  Eigen::ArrayXd level = Eigen::ArrayXd::LinSpaced(size, 0, static_cast<double>(size - 1));
  level -= (count * level).sum() / count.sum();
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
