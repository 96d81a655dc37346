#include "estimate/lines.h"

#include <algorithm>
#include <cmath>

#include "estimate/constants.h"
#include "likelihood/autoregression.h"
#include "model/levels.h"

namespace fogs {
namespace {

// The mean power at each multiple of the longest trial's lowest frequency. `power` may lack the
// higher frequencies.
Matrix by_cycles(const Periodogram& transform, const Matrix& power) {
  const Index last = (transform.length - 1) / 2;
  const double scale = static_cast<double>(transform.length) / (2 * kPi);
  std::vector<Index> cell(power.rows());
  for (Index r = 0; r < power.rows(); ++r) {
    cell[r] = std::min<Index>(std::lround(transform.frequency[r] * scale), last);
  }
  Matrix sums = Matrix::Zero(cell.empty() ? 1 : cell.back() + 1, power.cols());
  Eigen::ArrayXd counts = Eigen::ArrayXd::Zero(sums.rows());
  for (const Index at : cell) counts[at] += 1;
  const Eigen::ArrayXd shares = counts.max(1).inverse();
  for (Index i = 0; i < power.cols(); ++i) {
    for (Index r = 0; r < power.rows(); ++r) sums(cell[r], i) += power(r, i) * shares[cell[r]];
  }
  return sums;
}

// The chance that an exponential variable stands at `height` or more, among others like it. For c
// times the k-th least of n, it is the product of (n - i) / (n - i + c) over i < k.
double chance_among(std::vector<double>& others, double height) {
  if (others.empty()) return 1;
  const auto count = static_cast<Index>(others.size());
  std::nth_element(others.begin(), others.begin() + count / 2, others.end());
  const double ratio = height / others[count / 2];
  double chance = 1;
  for (Index i = 0; i <= count / 2; ++i) chance /= 1 + ratio / static_cast<double>(count - i);
  return ratio >= 0 ? chance : 1;
}

// A line between two cells shares its power with both.
double height_at(const Eigen::Ref<const Vector>& power, Index cell) {
  const double beside = std::max(power[cell - 1], cell + 1 < power.size() ? power[cell + 1] : 0);
  return std::max(power[cell], 0.8 * (power[cell] + beside));
}

// The chance of such a peak without a line. Its neighbours lie evenly on both sides, so that a
// slope cancels. Near frequency zero they are too few for proof, and can only refute it. There the
// proof is in the whitened power, against higher frequencies.
double chance_of(const Eigen::Ref<const Vector>& power, const Eigen::Ref<const Vector>& whitened,
                 Index cell) {
  const Index last = power.size() - 1;
  std::vector<double> near;
  for (Index step = 2; step <= std::min({kLineNeighbours + 1, cell - 1, last / 2}); ++step) {
    near.push_back(power[cell - step]);
    near.push_back(power[cell + step <= last ? cell + step : 2 * last + 1 - cell - step]);
  }
  const double chance = chance_among(near, height_at(power, cell));
  if (cell > kLineNeighbours || chance > kLineRefuted) return chance;
  near.clear();
  for (Index other = 1; other <= std::min(2 * kLineNeighbours, last); ++other) {
    if (std::abs(other - cell) > 1) near.push_back(whitened[other]);
  }
  return std::min(chance, chance_among(near, height_at(whitened, cell)));
}

// Least squares on x[s] - rho x[s - 1], with rho the first autocorrelation, so that slow swings do
// not leak into the waves. Returns their coefficients, and adds the sum of squares that they gain.
Matrix regress_on_waves(const Source& values, const Vector& frequencies, double& gain) {
  const Index rows = values.rows - 1;
  const Index size = 2 + 2 * frequencies.size();
  Matrix result = Matrix::Zero(size - 2, values.cols);
  if (rows <= size) return result;
  Matrix x(values.rows, values.cols);
  double rho = 0;
  for (Index i = 0; i < x.cols(); ++i) {
    x.col(i) = centred(read(values).col(i));
    const Vector first = fit_autoregression(x.col(i), 1);
    rho += std::max(first.sum(), 0.0) / static_cast<double>(x.cols());
  }
  const Matrix waves = wave_columns(frequencies, 0, values.rows);
  Matrix columns(rows, size);
  columns << Vector::Ones(rows), Vector::LinSpaced(rows, -1, 1),
      waves.bottomRows(rows) - rho * waves.topRows(rows);
  Matrix complete;
  for (Index i = 0; i < x.cols(); ++i) {
    const Vector y = x.col(i).tail(rows) - rho * x.col(i).head(rows);
    const bool gappy = y.hasNaN();
    Matrix root = complete;
    if (gappy || root.size() == 0) {
      const Matrix used = (1 - y.array().isNaN().cast<double>()).matrix().asDiagonal() * columns;
      root = cross(used, used);
      // The sine at the Nyquist frequency is zero, and gaps can hide other columns.
      root.diagonal().array() += 1e-9 * root.diagonal().array() + 1e-12 * static_cast<double>(rows);
      cholesky(root);
      if (!gappy) complete = root;
    }
    Vector along = cross(columns, or_zero(y));
    solve_transposed(root, along);
    gain += along.tail(size - 2).squaredNorm();
    solve_upper(root, along);
    result.col(i) = along.tail(size - 2);
  }
  return result;
}

// The frequency near `start` whose wave explains most of a channel, by parabolas.
double sharpen(const Record& record, Index channel, double start, double cell) {
  const auto gain_at = [&](double frequency) {
    double gain = 0;
    for (const auto [begin, rows] : record.trials) {
      regress_on_waves(record.values.col(channel).segment(begin, rows),
                       Vector::Constant(1, frequency), gain);
    }
    return gain;
  };
  double best = start;
  for (const double share : {0.4, 0.1, 0.01}) {
    const double step = share * cell;
    const double below = std::sqrt(gain_at(best - step));
    const double above = std::sqrt(gain_at(best + step));
    const double bend = 2 * std::sqrt(gain_at(best)) - below - above;
    best += bend > 0 ? std::clamp((above - below) / (2 * bend), -2.0, 2.0) * step : 0;
  }
  return std::min(best, kPi);
}

}  // namespace

void find_lines(const Record& record, const Periodogram& transform, const Matrix& power,
                const Refining& wanted, const Band& band, std::vector<double>& frequencies) {
  const Matrix cells = by_cycles(transform, power);
  const Index last = cells.rows() - 1;
  const double width = 2 * kPi / static_cast<double>(transform.length);
  const Index low = (transform.frequency.array() < (2 * kLineNeighbours + 0.75) * width).count();
  const Matrix whitened =
      by_cycles(transform, transform.values.real.topRows(low).cwiseAbs2() +
                               transform.values.imaginary.topRows(low).cwiseAbs2());
  const auto channels = static_cast<double>(cells.cols());
  const auto most = static_cast<std::size_t>(std::min(kMostLines, transform.length / 5));
  const auto is_new = [&](double frequency) {
    return frequencies.size() < most && band.lower <= frequency && frequency <= band.upper &&
           std::none_of(frequencies.begin(), frequencies.end(),
                        [&](double other) { return std::abs(frequency - other) < 1.5 * width; });
  };
  const bool given = wanted.season == Choice::kYes;
  for (Index k = 0; k < wanted.periods.size(); ++k) {
    const double period = wanted.periods[k];
    const Index harmonics = harmonics_sought(period);
    Vector chances = Vector::Ones(harmonics);
    for (Index h = 0; h < harmonics; ++h) {
      const Index cell = std::lround(2 * kPi * static_cast<double>(h + 1) / period / width);
      for (Index i = 0; i < cells.cols() && cell >= 1 && cell <= last; ++i) {
        const double chance = chance_of(cells.col(i), whitened.col(i), cell);
        chances[h] = std::min(chances[h], channels * chance);
      }
    }
    if (!given && !(chances.minCoeff() * static_cast<double>(harmonics) < kLineLevel)) continue;
    for (Index h = 0; h < harmonics; ++h) {
      const double frequency = 2 * kPi * static_cast<double>(h + 1) / period;
      const bool nyquist = 2 * static_cast<double>(h + 1) == period;
      const bool taken =
          h == 0 || nyquist || (given && period <= 24) || chances[h] < kHarmonicLevel;
      if (taken && (given || is_new(frequency)) &&
          std::find(frequencies.begin(), frequencies.end(), frequency) == frequencies.end()) {
        frequencies.push_back(frequency);
      }
    }
  }
  if (given || transform.length < kLeastLineRows) return;

  struct Peak {
    double chance;
    Index cell, channel;
  };
  std::vector<Peak> peaks;
  // The level is spread evenly over the logarithm of the frequency. A line has about three chances
  // in each cell: on it, and between it and either neighbour.
  const double spread = 3 * channels * std::log(static_cast<double>(last));
  for (Index i = 0; i < cells.cols(); ++i) {
    const auto column = cells.col(i);
    for (Index cell = 3; cell <= last && width * static_cast<double>(cell) <= band.upper; ++cell) {
      const Index from = std::max<Index>(cell - 3, 1);
      const auto near = column.segment(from, std::min(cell + 4, last + 1) - from);
      if (column[cell] < column[cell - 1] || column[cell] <= 0.25 * near.sum() ||
          column[cell] < near.maxCoeff()) {
        continue;
      }
      // A quick bound spares most peaks their median.
      const double height = height_at(column, cell);
      const Index reach = std::min({kLineNeighbours + 1, cell - 1, last - cell});
      const auto all = column.segment(cell - reach, 2 * reach + 1);
      if ((all.array() < height / 6).count() < reach - 1) continue;
      const double chance =
          chance_of(column, whitened.col(i), cell) * spread * static_cast<double>(cell);
      if (chance < kLineLevel) peaks.push_back({chance, cell, i});
    }
  }
  std::stable_sort(peaks.begin(), peaks.end(),
                   [](const Peak& a, const Peak& b) { return a.chance < b.chance; });
  for (const Peak& peak : peaks) {
    const double start = width * static_cast<double>(peak.cell);
    if (!is_new(start)) continue;
    const double frequency = sharpen(record, peak.channel, start, width);
    if (is_new(frequency)) frequencies.push_back(frequency);
  }
}

Matrix fit_waves(const Source& values, const Vector& frequencies) {
  double gain = 0;
  return regress_on_waves(values, frequencies, gain);
}

}  // namespace fogs
