// The Refiner's search for trends and shifts.
#include <algorithm>
#include <cmath>

#include "estimate/levels_fit.h"
#include "estimate/refiner.h"

namespace fogs {

// False if there is nothing to take out, or what is left of it is within its standard error.
bool Refiner::take_out_levels() {
  const Choice choice = settings_.refining->trend;
  if (choice == Choice::kNo || (choice == Choice::kAuto && !screening_.band.is_whole()))
    return false;
  const Index n = record_.channels();
  const std::vector<Terms> terms = learner_->terms();
  const bool had_trend = !levels_.trend.isZero(0);
  const double charge = exception_charge(static_cast<double>(n));
  std::vector<TrendFit> fits(n);
  Vector rows = Vector::Zero(n);
  const auto fit = [&](Index i, bool with_trend) {
    return fit_trend(learner_->system().model, record_, i, static_cast<Index>(rows[i]), with_trend,
                     workers_);
  };
  workers_.for_each(n, 1000 * static_cast<double>(record_.values.size()), [&](Index i) {
    const TermSearch* search = learner_->search(i);
    if (search == nullptr) return;
    if (terms[i].shift && (levels_.shift[i] != 0 || search->shift_gain() > charge)) {
      rows[i] = static_cast<double>(screening_.shift_rows[i]);
    }
    // Under any model with memory, a line gains less than it would in white noise.
    const bool slopes =
        straight_line(record_.centred_channel(i)).share * record_.rows() > kTrendCharge;
    if (slopes || had_trend || rows[i] > 0 || choice == Choice::kYes) fits[i] = fit(i, true);
    fits[i].precision /= worth_.inflation[i] * search->dispersion();
  });

  // Channels that are coupled share a trend, so once one has it, all that lean that way get theirs.
  Vector gains(n);
  for (Index i = 0; i < n; ++i)
    gains[i] = fits[i].precision * std::pow(levels_.trend[i] + fits[i].trend, 2);
  bool trending = gains.maxCoeff() > trend_charge(n);
  if (trending && !had_trend && choice == Choice::kAuto && n > 1) {
    // Each channel's gain leaves out the others, which may drive it along their common drift.
    Levels lines(n);
    for (Index i = 0; i < n; ++i) lines.trend[i] = gains[i] > kTrendCharge / 3 ? fits[i].trend : 0;
    if (take_out_if_better(lines)) return true;
    trending = false;
  }
  Levels change(n);
  bool changed = false;
  for (Index i = 0; i < n; ++i) {
    const bool trend = choice == Choice::kYes || (trending && gains[i] > kTrendCharge / 3);
    change.trend[i] = trend ? fits[i].trend : -levels_.trend[i];
    if (!trend && rows[i] > 0 && levels_.trend[i] == 0) fits[i] = fit(i, false);
    change.shift_row[i] = static_cast<double>(screening_.shift_rows[i]);
    change.shift[i] = rows[i] > 0 ? fits[i].shift : -levels_.shift[i];
    changed = changed || (trend && fits[i].trend != 0) != (levels_.trend[i] != 0) ||
              (trend && fits[i].precision * std::pow(fits[i].trend, 2) > 0.25) ||
              std::abs(change.shift[i]) > 0.05 * std::min(std::abs(levels_.shift[i]), 4.0);
  }
  if (changed) take_out(change);
  return changed;
}

void Refiner::take_out(const Levels& change) {
  for (const auto [begin, count] : record_.trials) {
    change.add_to(record_.values.middleRows(begin, count), 0, -1);
  }
  levels_.trend += change.trend;
  levels_.shift += change.shift;
  levels_.shift_row = change.shift_row;
}

// A model with a root near 1 can pass a plain trend off as its own slow mode. So the search starts
// without the trend if the one-pass fit is clearly better for that.
void Refiner::try_without_trend() {
  if (settings_.refining->trend != Choice::kAuto || !screening_.band.is_whole()) return;
  Levels lines(record_.channels());
  for (Index i = 0; i < record_.channels(); ++i) {
    const StraightLine line = straight_line(record_.centred_channel(i));
    if (line.share > kPlainTrendShare) lines.trend[i] = line.slope;
  }
  if (!lines.trend.isZero(0)) take_out_if_better(lines);
}

bool Refiner::take_out_if_better(const Levels& lines) {
  const Levels levels = levels_;
  const Estimate before = result_.first;
  const Matrix correlation = result_.first_correlation;
  const Matrix values = record_.values;
  take_out(lines);
  refit_first();
  const Eigen::ArrayXd ratios = before.sigma.array() / result_.first.sigma.array();
  const Eigen::ArrayXd gains = 2 * before.accumulator.moments.count.array() * ratios.log();
  if ((gains > trend_charge(gains.size())).any()) return true;
  result_.first = before;
  result_.first_correlation = correlation;
  record_.values = values;
  levels_ = levels;
  return false;
}

void Refiner::report_levels() {
  for (std::size_t k = 0; k < record_.trials.size(); ++k) {
    Levels& levels = result_.levels[k];
    levels.trend = levels_.trend.cwiseProduct(units_);
    levels.shift = levels_.shift.cwiseProduct(units_);
    levels.shift_row = levels_.shift_row;
    levels.frequencies = screening_.frequencies;
    if (!screening_.waves.empty()) levels.waves = screening_.waves[k] * units_.asDiagonal();
  }
  for (const auto [row, channel] : screening_.spikes) {
    const auto after =
        std::partition_point(record_.trials.begin(), record_.trials.end(),
                             [row = row](const Stretch& s) { return s.begin <= row; });
    result_.spikes.push_back(
        {after - record_.trials.begin() - 1, row - (after - 1)->begin, channel});
  }
  result_.band = screening_.band;
}

}  // namespace fogs
