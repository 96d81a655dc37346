#include "estimate/screen.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "estimate/constants.h"
#include "estimate/lines.h"
#include "estimate/spikes.h"
#include "likelihood/autoregression.h"
#include "model/levels.h"

namespace fogs {
namespace {

// Lines can hide spikes, and spikes lines.
constexpr int kMostPasses = 5;

// The row from which a step explains the errors best. The step's own errors are the partial sums of
// 1, -ar_1, -ar_2, ..., and then stay at their total. A constant is fitted beside it.
Index likeliest_shift(const Vector& errors, const Vector& ar) {
  const Index rows = errors.size();
  const Index lags = ar.size();
  Vector pattern(lags + 1);
  pattern[0] = 1;
  for (Index k = 0; k < lags; ++k) pattern[k + 1] = pattern[k] - ar[k];
  const double total = pattern[lags];
  const Vector early = pattern.array() - total;
  const Vector e = or_zero(centred(errors));
  const Index margin = std::max(kWhiteningLags + 1, rows / 50);
  if (rows < 4 * margin) return 0;
  Vector along(rows - lags);
  multiply({e.data(), rows - lags, lags + 1, 1}, early, along);
  double later = e.tail(margin).sum(), most = 0;
  Index best = 0;
  for (Index row = rows - margin - 1; row >= margin; --row) {
    later += e[row];
    const auto length = static_cast<double>(rows - row);
    const double sum = total * length + early.sum();
    const double squares = total * (2 * sum - total * length) + early.squaredNorm() -
                           sum * sum / static_cast<double>(rows);
    const double gain = std::pow(along[row] + total * later, 2) / squares;
    if (gain > most) {
      most = gain;
      best = row;
    }
  }
  return best;
}

}  // namespace

std::vector<Index> likeliest_shifts(const Record& record) {
  std::vector<Index> rows(record.channels());
  for (Index i = 0; i < record.channels(); ++i) {
    const Vector x = record.centred_channel(i);
    const Vector ar = fit_autoregression(x, kWhiteningLags);
    rows[i] = likeliest_shift(autoregression_errors(x, ar), ar);
  }
  return rows;
}

Matrix raw_power(const Periodogram& transform, const Matrix& ar) {
  Matrix power = transform.values.real.cwiseAbs2() + transform.values.imaginary.cwiseAbs2();
  if (ar.cols() == 0) return power;
  constexpr Index kPiece = 256;
  const Matrix weights = ar.transpose();
  Eigen::ArrayXXd cosines(kPiece, ar.cols()), sines(kPiece, ar.cols());
  for (Index from = 0; from < power.rows(); from += kPiece) {
    const Index rows = std::min(kPiece, power.rows() - from);
    cosines.col(0).head(rows) = transform.frequency.segment(from, rows).array().cos();
    sines.col(0).head(rows) = transform.frequency.segment(from, rows).array().sin();
    const auto c = cosines.topRows(rows);
    const auto s = sines.topRows(rows);
    for (Index k = 1; k < ar.cols(); ++k) {
      cosines.col(k).head(rows) = c.col(k - 1) * c.col(0) - s.col(k - 1) * s.col(0);
      sines.col(k).head(rows) = s.col(k - 1) * c.col(0) + c.col(k - 1) * s.col(0);
    }
    power.middleRows(from, rows).array() /=
        (1 - product(c, weights).array()).square() + product(s, weights).array().square();
  }
  return power;
}

Matrix padded_rows(const std::vector<Vector>& rows) {
  Index width = 0;
  for (const Vector& row : rows) width = std::max(width, row.size());
  Matrix result = Matrix::Zero(static_cast<Index>(rows.size()), width);
  for (Index i = 0; i < result.rows(); ++i) result.row(i).head(rows[i].size()) = rows[i];
  return result;
}

void leave_out_lines(Periodogram& transform, const Vector& frequencies) {
  const double reach = kPi / static_cast<double>(transform.length);
  for (Index k = 0; k < frequencies.size(); ++k) {
    const auto distance = (transform.frequency.array() - frequencies[k]).abs();
    transform.count = (distance < 1.5 * reach).select(0, transform.count);
  }
}

Screening screen(Record& record, const Refining& wanted, Workers& workers) {
  const Index n = record.channels();
  const double work = 100 * static_cast<double>(record.values.size());
  Screening found;
  if (wanted.band == Choice::kYes) found.band = {wanted.lower, wanted.upper};
  found.errors.resize(record.values.rows(), n);
  std::vector<Vector> ar(n);
  std::vector<std::vector<Index>> spikes(n);
  std::vector<double> lines;
  const auto whiten = [&](Index i, bool with_spikes) {
    Vector x = record.centred_channel(i);
    ar[i] = fit_autoregression(x, kWhiteningLags);
    const std::vector<Index> rows = with_spikes ? find_spikes(x, ar[i]) : std::vector<Index>();
    if (!rows.empty()) {
      for (const Index row : rows) record.values(row, i) = kMissing;
      spikes[i].insert(spikes[i].end(), rows.begin(), rows.end());
      x = record.centred_channel(i);
      ar[i] = fit_autoregression(x, kWhiteningLags);
    }
    found.errors.col(i) = autoregression_errors(x, ar[i]);
  };

  // A season's sharp peak would pass for spikes, so they wait where a season is likely.
  bool spikes_wait = wanted.periods.size() > 0 && wanted.periods.minCoeff() <= 52;
  Matrix power;
  for (int pass = 1;; ++pass) {
    const bool with_spikes = wanted.spikes != Choice::kNo && !spikes_wait;
    workers.for_each(n, work, [&](Index i) { whiten(i, with_spikes); });
    found.ar = padded_rows(ar);
    found.transform = {};
    if (wanted.season == Choice::kNo && wanted.band != Choice::kAuto && !spikes_wait) break;
    found.transform = periodogram(found.errors, record.trials, workers);
    power = raw_power(found.transform, found.ar);
    if (wanted.band == Choice::kAuto) found.band = find_band(found.transform, power);
    const std::size_t known = lines.size();
    if (wanted.season != Choice::kNo && pass < kMostPasses) {
      find_lines(record, found.transform, power, wanted, found.band, lines);
    }
    if (lines.size() == known && !std::exchange(spikes_wait, false)) break;
    spikes_wait = false;
    if (lines.size() == known) continue;
    Levels levels(n);
    levels.frequencies = Eigen::Map<const Vector>(lines.data(), static_cast<Index>(lines.size()));
    found.frequencies = levels.frequencies;
    found.waves.resize(record.trials.size(), Matrix(0, n));
    for (std::size_t k = 0; k < record.trials.size(); ++k) {
      auto values = record.values.middleRows(record.trials[k].begin, record.trials[k].rows);
      levels.waves = fit_waves(values, levels.frequencies);
      levels.add_to(values, 0, -1);
      levels.waves.topRows(found.waves[k].rows()) += found.waves[k];
      found.waves[k] = levels.waves;
    }
  }
  leave_out_lines(found.transform, found.frequencies);

  found.shift_rows.resize(n);
  for (Index i = 0; i < n; ++i) {
    for (const Index row : spikes[i]) found.spikes.push_back({row, i});
    if (wanted.trend != Choice::kNo && record.trials.size() == 1 && found.band.is_whole()) {
      found.shift_rows[i] = likeliest_shift(found.errors.col(i), ar[i]);
    }
  }
  return found;
}

}  // namespace fogs
