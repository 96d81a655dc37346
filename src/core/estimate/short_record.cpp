#include "estimate/short_record.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "estimate/levels_fit.h"
#include "estimate/screen.h"
#include "estimate/short_likelihood.h"
#include "likelihood/autoregression.h"

namespace fogs {
namespace {

// Has the user left the model to the data? A season may be given.
bool is_left_open(const Settings& settings) {
  const Refining& wanted = *settings.refining;
  const Design& design = settings.design;
  const auto is_whole = [](const Interval& range) { return range.lower <= 0 && range.upper >= 2; };
  return wanted.short_record && settings.prior && std::isnan(settings.shrink) &&
         !settings.commensurate && !settings.choose_lags && design.lags == 1 &&
         design.include_mean && design.forget == 1 &&
         std::all_of(settings.intervals.begin(), settings.intervals.end(), is_whole) &&
         wanted.trend == Choice::kAuto && wanted.sensor_noise != Choice::kYes &&
         wanted.band != Choice::kYes && wanted.ar < 0 && wanted.mask.size() == 0;
}

// The one whole period of the season, or 0 if there is none such.
Index whole_period(const Refining& wanted) {
  if (wanted.season == Choice::kNo || wanted.periods.size() != 1) return 0;
  const double period = wanted.periods[0];
  const bool whole = std::abs(period - std::round(period)) < 1e-6;
  return whole && period <= kLongestShortPeriod ? std::lround(period) : 0;
}

// The period whose pattern best explains the channels' steps, by Schwarz's criterion and the charge
// for a season; or 0 if none does.
Index guess_period(const Record& record) {
  const Index rows = record.values.rows() - 1;
  const double charge = kSeasonCharge + exception_charge(static_cast<double>(record.channels()));
  Vector gains = Vector::Zero(1 + std::min(kLongestGuessedPeriod, rows / 3));
  for (Index i = 0; i < record.channels(); ++i) {
    const Vector steps = centred(record.values.col(i).tail(rows) - record.values.col(i).head(rows));
    const double squares = or_zero(steps).squaredNorm();
    for (Index period = 3; period < gains.size(); ++period) {
      Eigen::ArrayXd sums = Eigen::ArrayXd::Zero(period), counts = sums;
      for (Index s = 0; s < rows; ++s) {
        if (std::isnan(steps[s])) continue;
        sums[s % period] += steps[s];
        counts[s % period] += 1;
      }
      const double share = (sums.square() / counts.max(1)).sum() / squares;
      const auto terms = static_cast<double>(period - 1);
      const double gain = -(counts.sum() - terms - 1) * std::log1p(-std::min(share, 1 - 1e-9)) -
                          terms * std::log(counts.sum()) - charge;
      gains[period] += gain > 0 ? gain : 0;
    }
  }
  Index best = 0;
  gains.maxCoeff(&best);
  return best;
}

bool is_trending(const Record& record, bool has_period) {
  const auto n = static_cast<double>(record.channels());
  double share = 0, persistence = 0;
  for (Index i = 0; i < record.channels(); ++i) {
    share += straight_line(record.values.col(i)).share / n;
    // Von Neumann's ratio is about 2 - 2 r, for the first autocorrelation r.
    const Vector x = record.centred_channel(i);
    const Vector steps = x.tail(x.size() - 1) - x.head(x.size() - 1);
    persistence += (1 - or_zero(steps).squaredNorm() / (2 * or_zero(x).squaredNorm())) / n;
  }
  return share > kShortTrendShare || (has_period && persistence > kCalendarPersistence) ||
         (record.rows() < kLeastRefinedValues && persistence > kShortPersistence);
}

// Schwarz's criterion of a channel with this mean squared error.
double criterion(double variance, double parameters, double count) {
  return count * std::log(variance) + parameters * std::log(count);
}

// How far the criterion of `fits` lies above that of the model of `result`, for each channel.
double excess_over(const Refinement& result, const std::vector<ShortFit>& fits) {
  const Levels& levels = result.levels[0];
  double excess = 0;
  for (Index i = 0; i < levels.trend.size(); ++i) {
    const ShortFit& fit = fits[i];
    const double count = result.first.accumulator.moments.count[i];
    const double level_parameters = static_cast<double>(levels.waves.rows()) +
                                    (levels.trend[i] != 0 ? 1 : 0) + (levels.shift[i] != 0 ? 2 : 0);
    const auto& refined = result.refined;
    excess +=
        criterion(or_zero(fit.errors).squaredNorm() / count,
                  fit.dynamic_parameters + fit.level_parameters, count) -
        criterion(refined ? refined->error_variance[i] : result.first.residual_squares[i] / count,
                  (refined ? refined->parameters : result.first.parameters)[i] + level_parameters,
                  count);
  }
  return excess / static_cast<double>(fits.size());
}

void adopt(const std::vector<ShortFit>& fits, Index period, Refinement& result) {
  const auto n = static_cast<Index>(fits.size());
  const Vector zero = Vector::Zero(n);
  Model model{zero, zero, zero, Matrix::Zero(n, n), Matrix(n, 0), result.first.model.input_lag};
  Levels levels(n);
  levels.frequencies = harmonics_of(period);
  levels.waves.setZero(2 * levels.frequencies.size(), n);
  Refined refined;
  refined.parameters = refined.order_se = zero;
  refined.dispersion = Vector::Ones(n);
  refined.rival = refined.rival_deviance = Vector::Constant(n, kMissing);
  Matrix errors(fits[0].errors.size(), n);
  Vector sigma(n);
  std::vector<Vector> ar, ma;
  for (Index i = 0; i < n; ++i) {
    const ShortFit& fit = fits[i];
    model.alpha[i] = fit.alpha;
    model.mean[i] = fit.mean;
    levels.trend[i] = fit.trend;
    levels.waves.col(i).head(fit.waves.size()) = fit.waves;
    const bool renewed = !fit.ar.isZero(0);
    ar.emplace_back(renewed ? fit.ar : Vector());
    ma.emplace_back(renewed ? fit.ma : Vector(fit.ma.head(1)));
    errors.col(i) = fit.errors;
    sigma[i] = std::sqrt(fit.variance);
    refined.parameters[i] = fit.dynamic_parameters + 1;
    refined.order_se[i] = fit.alpha_se;
  }
  model.ar = padded_rows(ar);
  model.ma = padded_rows(ma);
  refined.error_correlation =
      correlation_of(errors, Vector::Ones(errors.rows()), refined.error_variance);
  refined.system = {model, sigma.asDiagonal() * refined.error_correlation * sigma.asDiagonal()};
  result.refined = std::move(refined);
  result.levels = {levels};
  result.failed = false;
}

}  // namespace

void prefer_short_record(const Trial& trial, const Settings& settings, Refinement& result,
                         Workers& workers) {
  const Index rows = trial.values.rows;
  const Index n = trial.values.cols;
  Index period = whole_period(*settings.refining);
  const bool given = settings.refining->season == Choice::kYes;
  if (rows > kLongestShortRecord || trial.inputs.cols > 0 || !is_left_open(settings) ||
      (given && period == 0) || !(result.first.sigma.minCoeff() > 0) ||
      result.first.accumulator.moments.count.minCoeff() < kLeastShortEquations) {
    return;
  }
  Record record({trial});
  const bool trending = rows <= kLongestTrendingRecord && is_trending(record, period > 0);
  if (period == 0 && !trending) return;
  for (const Refinement::Spike& spike : result.spikes) {
    record.values(spike.row, spike.channel) = kMissing;
  }
  if (record.missing_share() * static_cast<double>(rows) > kMostShortGaps) return;

  const Refining& wanted = *settings.refining;
  if (wanted.season == Choice::kAuto && wanted.periods.size() == 0) period = guess_period(record);
  if (rows > std::max(kShortSeasons * period, kShortRows)) return;
  const double doubt = period > 0 ? kTrendDoubt : 0;
  std::vector<ShortFit> fits(n);
  workers.for_each(n, 300 * static_cast<double>(rows * rows * n), [&](Index i) {
    fits[i] = fit_short_channel(record.values.col(i), 0, doubt);
    if (period == 0) return;
    ShortFit seasonal = fit_short_channel(record.values.col(i), period, doubt);
    if (given || !std::isfinite(seasonal.deviance) ||
        seasonal.deviance + kSeasonCharge < fits[i].deviance) {
      fits[i] = std::move(seasonal);
    }
  });
  bool seasonal = false;
  for (const ShortFit& fit : fits) {
    if (!std::isfinite(fit.deviance)) return;
    seasonal = seasonal || fit.waves.size() > 0;
  }
  if ((seasonal || trending) && excess_over(result, fits) < kShortMargin) {
    adopt(fits, seasonal ? period : 0, result);
    result.band = {};
  }
}

}  // namespace fogs
