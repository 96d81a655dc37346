// The Learner's profiles and covariances, on which intervals and tests rest.
#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

#include "estimate/learner.h"

namespace fogs {
namespace {

using Kind = Parameter::Kind;

// The variance of the first free parameter.
double first_variance(const Matrix& curvature) {
  return 2 * std::abs(curvature.ldlt().solve(Vector::Unit(curvature.rows(), 0))[0]);
}

}  // namespace

// A joint fit keeps the shape of each channel's own profile, which allows for its choice of terms.
// That profile is moved to the joint estimate, and made as much steeper as the variance is less.
// Noise terms have rivals that were never fitted jointly, so with them it is only stretched to it.
Evidence Learner::evidence(bool coefficients) const {
  const Model& model = system_.model;
  const Index n = model.channels();
  Evidence result{std::vector<OrderProfile>(n), {}, {}};
  workers_.for_each(n, 3 * kSearchWork * static_cast<double>(n), [&](Index i) {
    if (!searches_[i]) return;
    const bool tied = !untied_.empty() && untied_[i].alpha.size() > 0;
    result.profiles[i] = tied ? untied_[i] : order_profile(*searches_[i], kIntervalCharges, false);
    const double share = std::pow(worth_.sensitivity[i], 2);
    result.profiles[i].deviance *= share;
    result.profiles[i].own_variance /= share;
  });
  if (!coefficients || !can_join()) return result;

  const Vector units = joint_units();
  const CrossSpectrum spectrum = joint_spectrum(units);
  const double shrink = std::isnan(settings_.shrink) || shrink_ < kInfinity ? 0 : kInfinity;
  const std::vector<Parameter> parameters = joint_parameters(in_joint_units(units).model, shrink);
  JointLikelihood joint(spectrum, in_joint_units(units), parameters, workers_);
  // Sensor noise leaves the couplings' deviance far from quadratic. One step from the fit, with the
  // curvature there, then gives score tests, which keep their level.
  const bool one_step = joint_ && model.has_sensor_noise() && std::isnan(settings_.shrink);
  if (one_step && shrink == 0)
    result.no_coupling = score_of_couplings(spectrum, in_joint_units(units));
  Matrix curvature;
  if (one_step) curvature = joint.evaluate(true).curvature;
  if (n > 1 && shrink != prior_.shrink) joint.minimise(joint_effort(one_step ? 1 : kJointSteps));
  if (!one_step) curvature = joint.evaluate(true).curvature;
  if (curvature.size() == 0) return result;
  curvature.diagonal().array() += 1e-9 * curvature.diagonal().array() + 1e-6;
  const Matrix inverse = 2 * curvature.ldlt().solve(Matrix::Identity(
                                 curvature.rows(), static_cast<Index>(parameters.size())));

  // Where each order and coefficient stands among the parameters, and its unit.
  const Index size = 1 + model.coupling.cols() + model.gain.cols();
  Eigen::MatrixXi position = Eigen::MatrixXi::Constant(size, n, -1);
  for (std::size_t p = 0; p < parameters.size(); ++p) {
    for (const auto [kind, row, col] : parameters[p].places) {
      if (kind == Kind::kOrder) position(0, row) = static_cast<int>(p);
      if (kind == Kind::kCoupling) position(1 + col, row) = static_cast<int>(p);
      if (kind == Kind::kGain) position(1 + model.coupling.cols() + col, row) = static_cast<int>(p);
    }
  }
  const Model found = joint.estimate().model.in_units(units.head(n).cwiseInverse(),
                                                      units.tail(units.size() - n).cwiseInverse());
  result.estimates.resize(size, n);
  result.estimates << found.alpha.transpose(), found.coupling.transpose(), found.gain.transpose();
  result.covariance = Matrix::Zero(size, size * n);
  for (Index i = 0; i < n; ++i) {
    if (!searches_[i]) continue;
    const TermSearch& search = *searches_[i];
    Vector scales = Vector::Constant(size, units[i]);
    scales[0] = 1;
    scales.segment(1, model.coupling.cols()).array() /=
        units.head(n).replicate(model.lags(), 1).array();
    // The likelihood gives all channels one weight. A coupling is known as well as the worse of its
    // two.
    const Eigen::ArrayXd doubts =
        (worth_.inflation.array().max(worth_.inflation[i]) / worth_.inflation.mean()).sqrt() /
        worth_.sensitivity.array().min(worth_.sensitivity[i]);
    scales.segment(1, model.coupling.cols()).array() *=
        doubts.replicate(model.lags(), 1) / doubts[i];
    scales *= doubts[i];
    for (Index a = 0; a < size; ++a) {
      for (Index b = 0; b < size && position(a, i) >= 0; ++b) {
        if (position(b, i) < 0) continue;
        result.covariance(a, i * size + b) =
            inverse(position(a, i), position(b, i)) * scales[a] * scales[b];
      }
    }
    const int order = position(0, i);
    OrderProfile& profile = result.profiles[i];
    if (!joint_ || settings_.commensurate) continue;
    if (order >= 0) {
      const double gain = search.dispersion() * first_variance(search.best().optimum.at.curvature) /
                          inverse(order, order);
      const bool plain = search.best().terms.noise_terms() == 0;
      const double from = alone_.model.alpha[i];
      const double move = model.alpha[i] - from;
      profile.alpha = profile.alpha.unaryExpr(
          [&](double alpha) { return plain || (alpha - from) * move >= 0 ? alpha + move : alpha; });
      profile.deviance *= std::clamp(gain, 1 / kMostJointGain, plain ? kMostJointGain : 1);
    }
    profile.own.array() +=
        found.coupling(i, i) - alone_.model.coupling(i, i) + found.alpha[i] - model.alpha[i];
  }
  return result;
}

}  // namespace fogs
