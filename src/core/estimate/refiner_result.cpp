// The Refiner's last steps: a model's errors in time, the checks on them, and the result.
#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <utility>

#include "estimate/correlation.h"
#include "estimate/levels_fit.h"
#include "estimate/refiner.h"
#include "likelihood/autoregression.h"

namespace fogs {
namespace {

// The deviance of errors with these variances and correlation, for one row.
double row_deviance(const Vector& variances, Matrix correlation) {
  correlation.diagonal().array() += kLeastEigenvalue;
  return (variances.array() > 0).select(variances.array().log(), 0).sum() +
         correlation.ldlt().vectorD().array().log().sum();
}

// The rest of a Refined, but for its errors' variance.
Refined describe(const Learner& learner, const Solution& first, bool scaled) {
  const Index n = first.model.channels();
  const Vector none = Vector::Constant(n, kMissing);
  Refined refined{learner.system(),
                  learner.is_joint(),
                  scaled,
                  none,
                  first.parameters,
                  Vector::Ones(n),
                  none,
                  none,
                  {}};
  for (Index i = 0; i < n; ++i) {
    const TermSearch* search = learner.search(i);
    if (search == nullptr) continue;
    const Candidate& best = search->best();
    refined.parameters[i] +=
        static_cast<double>(best.terms.noise_terms() - (best.terms.own ? 0 : first.model.lags()));
    refined.dispersion[i] = search->dispersion();
    for (const auto& [terms, optimum] : search->candidates()) {
      const double excess = search->score(terms, optimum) - search->score(best.terms, best.optimum);
      if (std::abs(optimum.parameters[0] - best.order()) < kRivalDistance || excess < 0 ||
          excess > refined.rival_deviance[i]) {
        continue;
      }
      refined.rival[i] = optimum.parameters[0];
      refined.rival_deviance[i] = excess;
    }
  }
  return refined;
}

}  // namespace

// Sets the mean and drift, and returns the equation's errors.
Matrix Refiner::finish(Model& model) const {
  if (settings_.design.include_mean) {
    return fit_mean(model, record_, offsets(), first_equation(), settings_.design.forget,
                    !screening_.band.is_whole(), workers_);
  }
  return equation_errors(model, record_, {}, first_equation(), workers_);
}

// Turns the equation's errors into those of the whole model.
void Refiner::whiten(const NoisyModel& system, Matrix& errors) const {
  const Model& model = system.model;
  if (!model.has_sensor_noise() && !(is_gappy() && model.is_coloured())) {
    for (const auto [begin, rows] : record_.trials) model.whiten(errors.middleRows(begin, rows));
    return;
  }
  KalmanFilter filter(model, system.covariance,
                      filter_settings(model, system.covariance, record_.values, 0, false));
  const Matrix shifts = offsets();
  for (std::size_t k = 0; k < record_.trials.size(); ++k) {
    const auto [begin, rows] = record_.trials[k];
    Matrix values = record_.values.middleRows(begin, rows);
    if (shifts.size() > 0) values.rowwise() -= shifts.col(static_cast<Index>(k)).transpose();
    values -= filter.filter(values, record_.trial(k).inputs, workers_).predictions;
    auto own = errors.middleRows(begin, rows);
    own = own.array().isNaN().select(own, values);
  }
}

// Does the one-pass fit describe the same frequencies, with the same weights and free coefficients?
bool Refiner::is_comparable() const {
  return first_errors_.size() > 0 && screening_.band.is_whole() && !worth_.scaled &&
         settings_.refining->joint && !settings_.refining->is_asked() &&
         result_.first.offsets.size() == 0;
}

// Where channels share their noise, the joint likelihood rests on the contrasts between them. If
// the model is right, it also predicts each channel as well as the one-pass fit does, but for the
// chi-squared deviance that the latter's coefficients gain by chance. Otherwise it describes the
// contrasts and not the channels, as when those have a common factor with a longer memory. This is
// Hausman's argument. It is not made where a channel wanders, since the spectra are not exact
// there; nor with sensor noise in most channels, for which a fit's filter is too rough.
bool Refiner::spoils_channels() const {
  NoisyModel system = learner_->system();
  const Index n = system.model.channels();
  const Vector& wandering = result_.first.wandering;
  if (!learner_->is_joint() || !is_comparable() || wandering.size() == 0 ||
      wandering.maxCoeff() > kMostWandering ||
      !shares_noise(result_.first_correlation, spectra_->frequencies()) ||
      2 * (system.model.sensor_sd.array() > 0).count() > n) {
    return false;
  }
  Matrix errors = finish(system.model);
  whiten(system, errors);
  const Vector roots = forgetting_roots(errors.rows(), settings_.design.forget);
  const auto unknown = errors.array().isNaN() || first_errors_.array().isNaN();
  const auto squares = [&](const Matrix& of) -> Eigen::ArrayXd {
    return cross(Matrix(unknown.select(0, of.cwiseAbs2())), Vector(roots.cwiseAbs2()));
  };
  const Eigen::ArrayXd losses = result_.first.accumulator.moments.count.array() *
                                (squares(errors) / squares(first_errors_)).log();
  const double chance = result_.first.parameters.mean();
  return or_zero(losses).mean() > chance + 4 * std::sqrt(2 * chance) + kWorseDeviance;
}

// A channel that needs no further term takes its coefficients from least squares, which is exact in
// short records and near unit roots, where the spectra are not. Given the orders, that is also the
// joint estimate, since all equations have the same regressors.
void Refiner::take_least_squares(Model& model, bool joint, CouplingPrior& prior) const {
  Settings known = settings_;
  for (Index i = 0; i < model.channels(); ++i)
    known.intervals[i] = {model.alpha[i], model.alpha[i], 0};
  known.choose_lags = false;
  known.design = result_.first.design();
  known.design.lags = model.lags();
  std::optional<Estimate> refitted;
  if (joint || settings_.commensurate) refitted.emplace(one_pass(known));
  const Solution& fit = refitted ? *refitted : result_.first;
  const Model found = fit.model.in_units(units_, input_units_);
  for (Index i = 0; i < model.channels(); ++i) {
    const TermSearch* search = learner_->search(i);
    if (search == nullptr || search->best().terms.noise_terms() > 0 || model.alpha[i] < 0) continue;
    model.alpha[i] = found.alpha[i];
    model.coupling.row(i) = found.coupling.row(i);
    model.gain.row(i) = found.gain.row(i);
    if (prior.probability.size() > 0 && fit.probability.size() > 0)
      prior.probability.row(i) = fit.probability.row(i);
  }
  if (prior.probability.size() > 0) {
    prior.shrink = model.is_coupled() ? std::min(prior.shrink, fit.shrink) : kInfinity;
  }
}

// Does the model predict worse than the one-pass fit, which has fewer terms? Then the spectra have
// misled, as they do where a transient carries the information.
bool Refiner::is_astray(const Refined& refined, const Vector& roots) const {
  const Vector& variances = refined.error_variance;
  if (!refined.error_correlation.allFinite() || !variances.allFinite()) return true;
  if (!screening_.band.is_whole() || settings_.refining->is_asked()) return false;
  const Eigen::ArrayXd allowed =
      kMostErrorRatio * result_.first.sigma.cwiseQuotient(units_).cwiseAbs2();
  if ((allowed > 0 && variances.array() > allowed).any()) return true;
  if (!is_comparable() || is_gappy() || refined.system.model.alpha.minCoeff() <= -kRivalDistance)
    return false;
  const Index n = variances.size();
  Vector first_variances;
  const Matrix first =
      correlation_of(n <= kMostWhitenedTogether
                         ? first_errors_
                         : equation_errors(first_model(), record_, {}, first_equation(), workers_),
                     roots, first_variances);
  const double loss =
      row_deviance(variances, refined.error_correlation) - row_deviance(first_variances, first);
  return loss * roots.squaredNorm() > kWorseDeviance * static_cast<double>(n);
}

// The band says nothing of the other frequencies. An autoregression of the errors describes them,
// and leaves the orders and couplings as they are.
void Refiner::extend_beyond_band(Refined& refined, Matrix& errors) const {
  const Index n = errors.cols();
  std::vector<Vector> ar(n);
  workers_.for_each(n, 50 * static_cast<double>(errors.size()), [&](Index i) {
    for (const auto [begin, rows] : record_.trials) {
      errors.col(i).segment(begin, std::min(rows / 8, kWhiteningLags)).setConstant(kMissing);
    }
    ar[i] = fit_autoregression(errors.col(i), kWhiteningLags);
    errors.col(i) = autoregression_errors(errors.col(i), ar[i]);
    refined.parameters[i] += static_cast<double>(ar[i].size());
  });
  Model& model = refined.system.model;
  model.ar = padded_rows(ar);
  model.ma.resize(n, 0);
  model.sensor_sd.setZero();
}

// Completes the model from its errors in time, and keeps it. False if it has gone astray.
bool Refiner::conclude() {
  Refined refined = describe(*learner_, result_.first, worth_.scaled);
  NoisyModel& system = refined.system;
  Model& model = system.model;
  const bool in_band = !screening_.band.is_whole();
  const bool gappy = is_gappy();
  CouplingPrior prior = learner_->prior();
  const Matrix& mask = settings_.refining->mask;
  if (mask.size() > 0 && prior.probability.size() > 0) prior.probability.array() *= mask.array();
  if (is_comparable() && !gappy && !(refined.joint && model.has_sensor_noise())) {
    take_least_squares(model, refined.joint, prior);
    least_squares_ = !model.has_sensor_noise() && !model.is_coloured();
  }
  Matrix errors = finish(model);
  if (in_band) {
    extend_beyond_band(refined, errors);
  } else {
    whiten(system, errors);
  }
  const Vector roots = forgetting_roots(errors.rows(), settings_.design.forget);
  refined.error_correlation = correlation_of(errors, roots, refined.error_variance);
  if (is_astray(refined, roots)) return false;
  if (in_band || !(model.has_sensor_noise() || gappy)) {
    const Eigen::ArrayXd count = result_.first.accumulator.moments.count;
    const Vector sigma = (refined.error_variance.array() * count /
                          (count - refined.parameters.array()).max(count / 2))
                             .sqrt();
    // Outside a band the errors are the recorder's, and share less than the system's noise does.
    const Eigen::ArrayXd variances = system.covariance.diagonal();
    const Vector scales =
        in_band ? Vector((variances > 0).select(sigma.array() / variances.sqrt(), 0)) : sigma;
    system.covariance = scales.asDiagonal() *
                        (in_band ? system.covariance : refined.error_correlation) *
                        scales.asDiagonal();
  }
  silence_constants(system.covariance);
  result_.first.probability = prior.probability;
  result_.first.shrink = prior.shrink;
  keep(std::move(refined));
  return true;
}

// From the units of the copy to the user's.
void Refiner::keep(Refined refined) {
  Model& model = refined.system.model;
  model = model.in_units(units_.cwiseInverse(), input_units_.cwiseInverse());
  refined.system.covariance.array() *= (units_ * units_.transpose()).array();
  refined.error_variance.array() *= units_.array().square();
  result_.refined = std::move(refined);
}

void Refiner::report(bool sound, Wanted wanted) {
  result_.failed = !sound;
  if (!result_.refined) result_.band = {};
  if (!sound || wanted <= Wanted::kEstimate) return;

  const bool coefficients = wanted == Wanted::kAllEvidence && !least_squares_;
  const bool joint = result_.refined && (coefficients || result_.refined->joint);
  Evidence evidence = learner_->evidence(joint);
  if (!coefficients) evidence.estimates.resize(0, 0);
  keep(std::move(evidence));
}

void Refiner::keep(Evidence evidence) {
  const Index size = evidence.estimates.rows();
  for (Index i = 0; i < evidence.estimates.cols(); ++i) {
    Vector scales(size);
    scales << units_[i], units_.replicate(result_.first.model.lags(), 1), input_units_;
    scales = units_[i] * scales.cwiseInverse();
    evidence.estimates.col(i).array() *= scales.array();
    evidence.covariance.middleCols(i * size, size).array() *= (scales * scales.transpose()).array();
  }
  result_.evidence = std::move(evidence);
}

}  // namespace fogs
