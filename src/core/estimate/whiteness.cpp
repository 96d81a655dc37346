#include "estimate/whiteness.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <utility>

#include "estimate/constants.h"
#include "estimate/correlation.h"
#include "estimate/levels_fit.h"
#include "estimate/whitening.h"
#include "likelihood/periodogram.h"
#include "model/response.h"

namespace fogs {
namespace {

// An AR and an MA term that cancel at any of these roots leave the model as it is.
constexpr std::array<double, 7> kRoots = {-0.7, 0, 0.5, 0.8, 0.95, 0.99, 0.998};

// Is the sum of the errors large over any stretch? A spike shows in the shortest, and a shift or a
// trend in the longest. Stretches double in length, and overlap by half.
bool has_large_sum(const Eigen::Ref<const Vector>& errors, double variance, double channels,
                   double slack) {
  const auto rows = static_cast<double>(errors.size());
  const auto is_large = [&](double square, double length) {
    return square > variance * length * (1 - length / rows) *
                        (kWhiteSum + kWhiteSumSearch * std::log(channels * rows / length) + slack);
  };
  if (is_large(errors.cwiseAbs2().maxCoeff(), 1)) return true;
  Vector halved(errors.size() / 2);
  const double* last = errors.data();
  for (Index count = errors.size(), length = 2; count >= 4; count /= 2, length *= 2) {
    const Eigen::Map<const Vector> sums(std::exchange(last, halved.data()), count);
    const double most = (sums.head(count - 1) + sums.segment(1, count - 1)).cwiseAbs2().maxCoeff();
    if (is_large(most, static_cast<double>(length))) return true;
    for (Index k = 0; k < count / 2; ++k) halved[k] = sums[2 * k] + sums[2 * k + 1];
  }
  return false;
}

// `power` is that of errors with unit variance. As in find_lines(), the level is spread evenly over
// the logarithm of the frequency.
bool has_peak(const Periodogram& grid, const Eigen::ArrayXd& power, const Vector& periods,
              double level) {
  // About minus the log of the chance of a mean of so many exponential variables.
  const auto surprise = [&](Index k) {
    const double p = std::max(power[k], 1.0);
    return p + (grid.count[k] - 1) * (p - 1 - std::log(p));
  };
  const auto rows = static_cast<double>(grid.length);
  const double lowest = std::log(std::log(rows / 2) / level);
  for (Index k = 0; k < power.size(); ++k) {
    if (grid.count[k] * power[k] < lowest) continue;
    const double cycles = grid.frequency[k] * rows / (2 * kPi * grid.count[k]);
    if (surprise(k) > lowest + std::log(cycles)) return true;
  }
  for (Index p = 0; p < periods.size(); ++p) {
    const auto harmonics = static_cast<int>(harmonics_sought(periods[p]));
    for (int h = 1; h <= harmonics; ++h) {
      Index k = 0;
      (grid.frequency.array() - 2 * kPi * h / periods[p]).abs().minCoeff(&k);
      if (surprise(k) > std::log(harmonics / level)) return true;
    }
  }
  return false;
}

struct Scores {
  double best;    // the most deviance that a further term would gain
  double sensor;  // the normal statistic for sensor noise
};

// The score tests for sensor noise, for ARMA(1, 1) noise and for a change in the order or the own
// lags. The best is infinite if the spectrum is rough beyond chance. Cube roots make the bins'
// means nearly normal. `sums` is the power times its count.
Scores score_tests(const Model& model, Index channel, const Eigen::ArrayXd& sums,
                   const std::vector<Bin>& bins, double slack) {
  const auto count = static_cast<Index>(bins.size());
  const Index lags = model.lags();
  Matrix own_lags(1, lags);
  for (Index k = 0; k < lags; ++k)
    own_lags(0, k) = model.coupling(channel, k * model.channels() + channel);
  // Each column is the derivative of the log spectrum in one parameter.
  Matrix fitted(count, 2 + lags), further(count, 1 + kRoots.size());
  Vector y(count);
  for (Index b = 0; b < count; ++b) {
    const auto [begin, size, frequency, weight] = bins[b];
    const double root = std::sqrt(weight);
    y[b] = 3 * root * (std::cbrt(sums.segment(begin, size).sum() / weight) - 1 + 1 / (9 * weight));
    const Complex z = std::polar(1.0, -frequency);
    const Complex difference = std::log(1.0 - z);
    const Complex memory = std::exp(model.alpha[channel] * difference);
    const Complex phi = memory - lag_polynomial(own_lags, 0, z);
    fitted(b, 0) = root;
    fitted(b, 1) = root * (memory * difference / phi).real();
    Complex delay = z / phi;
    for (Index k = 0; k < lags; ++k, delay *= z) fitted(b, 2 + k) = root * delay.real();
    further(b, 0) = root * std::norm(phi);
    for (Index k = 1; k < further.cols(); ++k) {
      const double r = kRoots[k - 1];
      further(b, k) = root * (z.real() - r) / (1 - 2 * r * z.real() + r * r);
    }
  }
  const auto degrees = static_cast<double>(count - fitted.cols());
  orthogonalise(fitted);
  const double own = project_out(fitted, y).bottomRows(1 + lags).squaredNorm();
  if (degrees < 1 || y.squaredNorm() > degrees + kMisfitDeviations * std::sqrt(2 * degrees) + slack)
    return {kInfinity, 0};
  const Eigen::ArrayXd sizes = further.colwise().squaredNorm().transpose();
  project_out(fitted, further);
  const Eigen::ArrayXd left = further.colwise().squaredNorm().transpose();
  Eigen::ArrayXd scores = cross(further, y);
  scores = (left > 1e-12 * sizes).select(scores / left.sqrt(), 0);
  const double sensor = scores[0];
  scores[0] = std::max(sensor, 0.0);  // Sensor noise has no negative variance.
  return {own + scores.square().maxCoeff(), sensor};
}

}  // namespace

bool leaves_white_noise(const Model& model, const Source& values, const Matrix& errors,
                        const Matrix& correlation, const Vector& periods, Workers& workers) {
  const Index n = model.channels();
  const auto channels = static_cast<double>(n);
  const auto rows = static_cast<double>(errors.rows());
  // With A[i, i] near -1, an order may be the mirror image of a negative one, and leave no trace.
  const Eigen::ArrayXd own = model.coupling.diagonal();
  const Index mirrored = (own < kMirrorLag - 1 && own + model.alpha.array() < 0).count();
  if (mirrored * kChannelsPerMirror > n || shares_noise(correlation, rows / 2)) return false;
  const double slack = kWhiteGrowth * std::max(std::log(rows / kWhiteRows), 0.0);
  const double work = 50 * static_cast<double>(errors.size());

  std::atomic<bool> flawed{false};
  Vector variances(n), inflation(n), scores(n), sensor(n);
  workers.for_each(n, work, [&](Index i) {
    if (flawed) return;
    variances[i] = errors.col(i).squaredNorm() / rows;
    inflation[i] = n > 1 ? inflation_of(errors.col(i), rows) : 1;
    if (straight_line(read(values).col(i)).share > kPlainTrendShare ||
        straight_line(errors.col(i)).share * rows > kWhiteShare * trend_charge(n) ||
        has_large_sum(errors.col(i), variances[i], channels, slack)) {
      flawed = true;
    }
  });
  if (flawed || inflation.mean() > kNotedInflation) return false;

  const MeanPower spectra = mean_power(errors, workers);
  const std::vector<Bin> bins = make_bins(spectra.grid, 0, kPi, kBinRatio, kBinWidth);
  const double level = kWhitePeakLevel * std::exp(-slack / 2) / channels;
  workers.for_each(n, 2e5 * channels, [&](Index i) {
    const Eigen::ArrayXd power = spectra.power.col(i) / variances[i];
    const double exception = exception_charge(channels);
    const Scores found =
        score_tests(model, i, power * spectra.grid.count.array(), bins, slack + 2 * exception);
    scores[i] = found.best - slack;
    sensor[i] = found.sensor;
    if (!(scores[i] < kWhiteScore + exception) || has_peak(spectra.grid, power, periods, level))
      flawed = true;
  });
  // As in Learner::charge_exceptions() and pool_sensor_noise().
  return !flawed && 2 * (scores.array() > kWhiteScore).count() <= n &&
         sensor.sum() < std::sqrt(channels * (kWhiteShare * shared_sensor_charge(n) + slack));
}

}  // namespace fogs
