#include "estimate/wavelet.h"

#include <cmath>

#include "base/failure.h"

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

}  // namespace

double wavelet_order(const std::vector<Recording>& trials, Index channel, WaveletLevels levels) {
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
  Index last = levels.last;
  while (levels.last == 0 && counts[last + 1] >= 4) ++last;
  if (last <= levels.first || counts[last] < 2) throw Failure("levels", channel);

  const Index size = last - levels.first + 1;
  const Eigen::ArrayXd count = counts.segment(levels.first, size);
  const Eigen::ArrayXd variance = (squares.segment(levels.first, size).array() -
                                   sums.segment(levels.first, size).array().square() / count) /
                                  (count - 1);
  Eigen::ArrayXd level = Eigen::ArrayXd::LinSpaced(size, 0, static_cast<double>(size - 1));
  level -= (count * level).sum() / count.sum();
  if (!(variance > 0).all()) return 0;
  return (count * level * variance.log()).sum() / (count * level.square()).sum() / std::log(4.0);
}

}  // namespace fogs
