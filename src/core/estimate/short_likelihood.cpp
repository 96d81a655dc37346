#include "estimate/short_likelihood.h"

#include <cmath>
#include <cstdint>

#include "estimate/constants.h"
#include "likelihood/autoregression.h"
#include "memory/coefficients.h"
#include "model/levels.h"

namespace fogs {
namespace {

// The season's renewal is Phi + Theta: the share of an error that it keeps. Its size is the log of
// the first harmonic's prior deviation, in units of the noise.
enum Slot : std::uint8_t { kOrder, kMa, kPersistence, kRenewal, kSize, kSlots };

// The step of the numerical derivatives.
constexpr double kStep = 1e-3;
// The precision that stands for a flat prior.
constexpr double kFlat = 1e-6;

double squared_score(double value, const NormalPrior& prior) {
  return std::pow((value - prior.mean) / prior.deviation, 2);
}

class ShortLikelihood {
 public:
  ShortLikelihood(const Vector& values, Index period);

  double deviance(const Vector& parameters);
  // With derivatives in the first `size` parameters, by differences.
  Evaluation evaluate(const Vector& parameters, Index size, bool curvature);
  ShortFit describe(const Vector& parameters, double trend_doubt);

 private:
  void difference(double alpha);
  void whiten(const Vector& parameters);
  Matrix inverse_root() const;

  Vector values_;
  Index period_, waves_;
  double unit_, known_ = 0;
  // The regressors: a constant, a ramp, the waves and a pulse for each missing value. Then y.
  Matrix columns_, differenced_, whitened_;
  double alpha_ = kMissing;  // of `differenced_`
  Vector precisions_;        // of the coefficients' priors, in units of the noise
  Matrix root_;              // of the whitened columns' cross products, plus those precisions
};

ShortLikelihood::ShortLikelihood(const Vector& values, Index period)
    : values_(values), period_(period), waves_(2 * (period / 2)) {
  const Index rows = values.size();
  const Index missing = values.array().isNaN().count();
  const Vector y = or_zero(centred(values));
  known_ = static_cast<double>(rows - missing);
  unit_ = y.stableNorm() / std::sqrt(known_);
  columns_.setZero(rows, 3 + waves_ + missing);
  columns_.col(0).setOnes();
  columns_.col(1).setLinSpaced(0, static_cast<double>(rows - 1));
  columns_.middleCols(2, waves_) = wave_columns(harmonics_of(period), 0, rows);
  for (Index s = 0, col = 2 + waves_; s < rows; ++s) {
    if (std::isnan(values[s])) columns_(s, col++) = 1;
  }
  columns_.rightCols(1) = y / unit_;
  differenced_.resizeLike(columns_);
  precisions_.setConstant(columns_.cols() - 1, kFlat);
  precisions_[1] = std::pow(kShortTrend, -2);
}

void ShortLikelihood::difference(double alpha) {
  if (alpha == alpha_) return;
  alpha_ = alpha;
  const Index rows = columns_.rows();
  Vector kernel(rows), padded = Vector::Zero(2 * rows - 1);
  gl_coefficients(alpha, kernel.data(), rows);
  kernel.reverseInPlace();
  for (Index j = 0; j < columns_.cols(); ++j) {
    padded.tail(rows) = columns_.col(j);
    multiply({padded.data(), rows, rows, 1}, kernel, differenced_.col(j));
  }
}

void ShortLikelihood::whiten(const Vector& parameters) {
  difference(parameters[kOrder]);
  whitened_ = differenced_;
  const double persistence = parameters[kPersistence];
  const double seasonal_ma = parameters[kRenewal] - persistence;
  for (Index s = period_; period_ > 0 && s < whitened_.rows(); ++s) {
    whitened_.row(s) -=
        persistence * differenced_.row(s - period_) + seasonal_ma * whitened_.row(s - period_);
  }
  for (Index s = 1; s < whitened_.rows(); ++s) {
    whitened_.row(s) -= parameters[kMa] * whitened_.row(s - 1);
  }
}

// With the variance of the noise at its best, this is (N - 1) log RSS + log det (X'X + P) - log det
// P, for the whitened regressors X, the precisions P, and the RSS with the priors' penalty.
double ShortLikelihood::deviance(const Vector& parameters) {
  whiten(parameters);
  // The prior deviation of harmonic k falls as 1 / k, which favours smooth seasons.
  for (Index j = 0; j < waves_; ++j) {
    const Index harmonic = j / 2 + 1;
    precisions_[2 + j] = std::pow(static_cast<double>(harmonic) * std::exp(-parameters[kSize]), 2);
  }
  const Index size = precisions_.size();
  root_ = cross(whitened_, whitened_);
  root_.diagonal().head(size) += precisions_;
  if (!cholesky(root_) || !(root_(size, size) > kLeastShortNoise * std::sqrt(known_))) {
    return kInfinity;
  }
  const auto [scale, degrees] = kShortOrder;
  double total =
      2 * (known_ - 1) * std::log(root_(size, size)) +
      (root_.diagonal().head(size).array().square() / precisions_.array()).log().sum() +
      (degrees + 1) * std::log1p(std::pow((parameters[kOrder] - 1) / scale, 2) / degrees) +
      squared_score(parameters[kMa], kShortMa);
  if (period_ > 0) {
    total += squared_score(parameters[kPersistence], kSeasonPersistence) +
             squared_score(parameters[kRenewal], kSeasonRenewal);
  }
  return total;
}

Evaluation ShortLikelihood::evaluate(const Vector& parameters, Index size, bool curvature) {
  Evaluation result{deviance(parameters), Vector(size), Matrix(size, size)};
  const Matrix steps = kStep * Matrix::Identity(kSlots, kSlots);
  Vector above(size);
  // The order comes last, since a change in it costs most.
  for (Index a = size - 1; a >= 0; --a) {
    const double below = deviance(parameters - steps.col(a));
    above[a] = deviance(parameters + steps.col(a));
    result.gradient[a] = (above[a] - below) / (2 * kStep);
    result.curvature(a, a) = (above[a] + below - 2 * result.deviance) / (kStep * kStep);
    for (Index b = a + 1; b < size && curvature; ++b) {
      const double both = deviance(parameters + steps.col(a) + steps.col(b));
      result.curvature(a, b) = result.curvature(b, a) =
          (both - above[a] - above[b] + result.deviance) / (kStep * kStep);
    }
    result.curvature(a, a) = std::abs(result.curvature(a, a)) + 0.1 * kLeastCurvature;
  }
  if (!result.gradient.allFinite()) return {};
  if (!curvature) result.curvature.resize(0, 0);
  return result;
}

// The coefficients' covariance, in units of the noise, is this times its transpose.
Matrix ShortLikelihood::inverse_root() const {
  const Index size = precisions_.size();
  Matrix inverse = Matrix::Identity(size, size);
  solve_upper(root_.topLeftCorner(size, size), inverse);
  return inverse;
}

ShortFit ShortLikelihood::describe(const Vector& parameters, double trend_doubt) {
  ShortFit fit;
  fit.deviance = deviance(parameters);
  const Index size = precisions_.size();
  if (trend_doubt > 0) {
    // A further precision of doubt / trend^2 shrinks the trend by t^2 / (t^2 + doubt).
    const double trend = inverse_root().row(1).dot(root_.col(size).head(size)) *
                         std::sqrt(known_ - 1) / root_(size, size);
    precisions_[1] += trend_doubt / (trend * trend + 1e-12);
    deviance(parameters);
  }
  const Matrix inverse = inverse_root();
  const Vector coefficients = unit_ * product(inverse, root_.col(size).head(size));
  const Vector freedom = 1 - inverse.rowwise().squaredNorm().array() * precisions_.array();

  fit.alpha = parameters[kOrder];
  fit.mean = or_zero(values_).sum() / known_ + coefficients[0];
  fit.trend = coefficients[1];
  fit.waves = coefficients.segment(2, waves_);
  fit.ar.setZero(period_);
  fit.ma.setZero(period_ + 1);
  fit.ma[0] = parameters[kMa];
  fit.dynamic_parameters = 2;
  if (period_ > 0 && parameters[kRenewal] > 0) {
    fit.ar[period_ - 1] = parameters[kPersistence];
    fit.ma[period_ - 1] = parameters[kRenewal] - parameters[kPersistence];
    fit.ma[period_] = fit.ma[0] * fit.ma[period_ - 1];
    fit.dynamic_parameters += 2;
  }
  fit.level_parameters = freedom.head(2 + waves_).sum();
  fit.errors = unit_ * whitened_.col(size) - product(whitened_.leftCols(size), coefficients);
  fit.errors = values_.array().isNaN().select(values_, fit.errors);
  fit.variance = std::pow(unit_ * root_(size, size), 2) / (known_ - 1);
  return fit;
}

}  // namespace

Vector harmonics_of(Index period) {
  Vector frequencies(period / 2);
  for (Index k = 0; k < frequencies.size(); ++k) {
    frequencies[k] = 2 * kPi * static_cast<double>(k + 1) / static_cast<double>(period);
  }
  return frequencies;
}

ShortFit fit_short_channel(const Vector& values, Index period, double trend_doubt) {
  ShortLikelihood likelihood(values, period);
  Vector start(kSlots);
  start << 1, kShortMa.mean, kSeasonPersistence.mean, kSeasonRenewal.mean, 0;
  Bounds bounds{Vector(kSlots), Vector(kSlots)};
  bounds.lower << 0, -kLargestMaRoot, 0, 0, -4;
  bounds.upper << 2, kLargestMaRoot, kLargestArRoot, kLargestMaRoot, 8;
  const Index size = period > 0 ? kSlots : kPersistence;
  for (Index p = size; p < kSlots; ++p) bounds.fix(p, 0);
  const auto deviance = [&](const Vector& parameters, bool curvature) {
    return likelihood.evaluate(parameters, size, curvature);
  };
  const Optimum best = minimise(deviance, start, bounds, {1e-4, 50});
  if (!std::isfinite(best.at.deviance)) return {};
  ShortFit fit = likelihood.describe(best.parameters, trend_doubt);
  fit.alpha_se = std::sqrt(2 / best.at.curvature(kOrder, kOrder));
  return fit;
}

}  // namespace fogs
