// The Learner's second stage: all channels together.
#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <utility>

#include "estimate/learner.h"
#include "model/response.h"

namespace fogs {
namespace {

using Kind = Parameter::Kind;

// The most steps of a search from another minimum.
constexpr int kRivalSteps = 40;

void give_prior(Parameter& parameter, const PooledPrior& prior) {
  parameter.centre = prior.centre;
  parameter.ridge = prior.weight(prior.centre);
  parameter.degrees = PooledPrior::kDegrees + 1;
}

}  // namespace

// With many parameters the curvature costs as much as tens of steps. The search then ends when
// each parameter is within about a twentieth of its standard error.
Effort Learner::joint_effort(int steps) const {
  const Index n = system_.model.channels();
  return {n > 6 ? 2e-3 * static_cast<double>(n * n) : 1e-4, steps, n > 6 ? 30 : 1};
}

std::vector<Parameter> Learner::joint_parameters(const Model& model, double shrink) const {
  const Index n = model.channels();
  std::vector<Parameter> list;
  Index common = -1;
  for (Index i = 0; i < n; ++i) {
    if (!searches_[i]) continue;
    const Terms& terms = searches_[i]->best().terms;
    const Interval& interval = settings_.intervals[i];
    const bool estimated = interval.points() > 1 && !orders_held_;
    if (estimated && common >= 0) {
      list[common].places.push_back({Kind::kOrder, i});
    } else if (estimated) {
      if (settings_.commensurate) common = static_cast<Index>(list.size());
      list.push_back({{{Kind::kOrder, i}},
                      model.alpha[i] < 0 ? wanted_.least_orders[i] : interval.lower,
                      interval.upper});
      // Otherwise the joint likelihood knows more than the channels' own, which gave this prior.
      const std::optional<PooledPrior>& pooled = searches_[i]->order_prior();
      if (pooled && all_sensors_ && std::isnan(shrink)) give_prior(list.back(), *pooled);
    }
    for (Index col = 0; col < model.coupling.cols(); ++col) {
      const bool own = col % n == i;
      const double ridge = std::isnan(shrink) ? prior_.ridges(i, col) : shrink;
      if (!is_free(i, col) || (own ? !terms.own : ridge == kInfinity)) continue;
      Parameter parameter{{{Kind::kCoupling, i, col}}};
      if (!own)
        parameter.ridge =
            std::max(ridge, band_.is_whole() ? 0 : std::pow(kBandCoupling * band_.upper, -2));
      if (col == i && settings_.prior) {
        parameter.ridge = std::pow(kDiagonalPrior.scale, -2);
        parameter.degrees = kDiagonalPrior.degrees;
      }
      if (col == i && !band_.is_whole() && interval.points() > 1) parameter.upper = kMostOwnInBand;
      list.push_back(parameter);
    }
    for (Index k = 0; k < model.gain.cols(); ++k) list.push_back({{{Kind::kGain, i, k}}});
    for (Index k = 0; k < std::min(terms.ar, model.ar.cols()); ++k)
      list.push_back({{{Kind::kAr, i, k}}, -kInfinity, terms.ar == 1 ? kLargestArRoot : kInfinity});
    for (Index k = 0; k < std::min(terms.ma, model.ma.cols()); ++k)
      list.push_back({{{Kind::kMa, i, k}}, terms.ma == 1 ? -kLargestMaRoot : -kInfinity});
    if (terms.sensor || all_sensors_) list.push_back({{{Kind::kSensor, i}}, 0});
    // The size log(1 + variance) of the channel's own likelihood becomes the variance.
    const std::optional<PooledPrior>& size = searches_[i]->sensor_prior();
    if (size && std::isnan(shrink))
      give_prior(list.back(), {std::expm1(size->centre), size->scale * std::exp(size->centre)});
  }
  return list;
}

Vector Learner::joint_units() const {
  Vector units = Vector::Ones(alone_.model.channels() + alone_.model.gain.cols());
  units.head(alone_.model.channels()) = alone_.covariance.diagonal().cwiseSqrt();
  return units;
}

NoisyModel Learner::in_joint_units(const Vector& units) const {
  const Index n = system_.model.channels();
  Matrix covariance = system_.covariance.cwiseQuotient(units.head(n) * units.head(n).transpose());
  covariance.diagonal().array() += kLeastEigenvalue;
  return {system_.model.in_units(units.head(n), units.tail(units.size() - n)), covariance};
}

CrossSpectrum Learner::joint_spectrum(const Vector& units) const {
  const Index n = system_.model.channels();
  CrossSpectrum spectrum = spectra_->cross_spectrum(units, workers_);
  spectrum.count /=
      worth_.inflation.mean() * (band_.is_whole() || orders_held_ ? mean_dispersion() : 1);
  // The least eigenvalue of the channels' correlation, once each is whitened alone.
  const Model alone = alone_.model.in_units(units.head(n), units.tail(units.size() - n));
  std::vector<Vector> own(spectrum.values.size());
  Matrix covariance = Matrix::Zero(n, n);
  for (std::size_t b = 0; b < own.size(); ++b) {
    const Complex z = std::polar(1.0, -spectrum.frequency[static_cast<Index>(b)]);
    ComplexMatrix phi = ComplexMatrix::zero(n, units.size());
    phi.set(0, 0, characteristic(alone, z));
    const Eigen::ArrayXd noise =
        noise_colour(alone, z).cwiseAbs2().array() +
        alone.sensor_sd.array().square() * phi.diagonal().cwiseAbs2().array();
    own[b] = noise / phi.diagonal().cwiseAbs2().array();
    phi.real.rightCols(alone.gain.cols()) = -alone.gain;
    phi = phi.scaled(noise.rsqrt(), Vector::Ones(units.size()));
    covariance += spectrum.count[static_cast<Index>(b)] / spectrum.count.sum() *
                  (phi * spectrum.values[b] * phi.adjoint()).real;
  }
  for (Index i = 0; i < n; ++i) covariance(i, i) += constant_[i] ? 1 : 0;
  const double least =
      Eigen::SelfAdjointEigenSolver<Matrix>(covariance, Eigen::EigenvaluesOnly).eigenvalues()[0];
  for (std::size_t b = 0; b < own.size(); ++b) {
    for (Index i = 0; i < n; ++i) {
      spectrum.values[b].real(i, i) +=
          own[b][i] * (constant_[i] ? 1 : std::max(kLeastEigenvalue - least, 0.0));
    }
  }
  return spectrum;
}

std::vector<std::pair<Index, const Candidate*>> Learner::rivals() const {
  std::vector<std::pair<Index, const Candidate*>> found;
  const auto n = static_cast<Index>(searches_.size());
  if (n > kMostRivalChannels || settings_.commensurate || orders_held_ || !is_correlated())
    return found;
  for (Index i = 0; i < n; ++i) {
    if (!searches_[i]) continue;
    const Candidate& best = searches_[i]->best();
    for (const Candidate& other : searches_[i]->candidates()) {
      const double excess = other.optimum.at.deviance - best.optimum.at.deviance;
      // Order 0 with a first lag near 1 is the best order's own model, if that is near 1.
      const bool mirror = other.optimum.parameters[searches_[i]->layout.own] > kLargestMaRoot;
      if (other.terms == best.terms && other.order() >= 0 && excess < kRivalDeviance && !mirror &&
          &other != &best) {
        found.emplace_back(i, &other);
      }
    }
  }
  return found;
}

double Learner::score() const {
  double sum = deviance_;
  for (const auto& search : searches_) {
    if (!search) continue;
    sum += search->charge(search->best());
    if (all_sensors_ && search->best().terms.sensor) sum -= kChoiceCharges.sensor;
  }
  return sum + (all_sensors_ ? shared_sensor_charge(system_.model.channels()) : 0);
}

// A channel's own likelihood can take sensor noise for ARMA terms or for coupling. So each tries
// its best model with sensor noise alone, in the joint likelihood.
bool Learner::try_sensor_noise(const CrossSpectrum& spectrum, const Vector& units,
                               NoisyModel& found, double& least) {
  const Index n = found.model.channels();
  if (n > kMostRivalChannels || !band_.is_whole() || wanted_.ar >= 0 || settings_.commensurate)
    return false;
  const Terms sensor_alone{true, true};
  bool swapped = false;
  for (Index i = 0; i < n; ++i) {
    if (!searches_[i]) continue;
    TermSearch& search = *searches_[i];
    const Candidate& former = search.best();
    const Candidate* other = search.best_with(sensor_alone);
    const bool doubtful = former.terms.ar + former.terms.ma > 0 ||
                          (!former.terms.sensor && found.model.has_sensor_noise());
    if (other == nullptr || !doubtful) continue;
    const double saved = search.charge(former) - search.charge(*other);
    const auto adopt = [&](Model& model, double unit) {
      model.alpha[i] = other->order();
      model.coupling(i, i) = other->optimum.parameters[search.layout.own];
      model.ar.row(i).setZero();
      model.ma.row(i).setZero();
      model.sensor_sd[i] =
          std::sqrt(search.likelihood.adequacy(other->optimum.parameters).variance *
                    std::expm1(other->optimum.parameters[search.layout.sensor])) /
          unit;
    };
    NoisyModel start = found;
    adopt(start.model, units[i]);
    search.prefer(*other);
    std::vector<Parameter> parameters = joint_parameters(start.model, kMissing);
    JointLikelihood joint(spectrum, std::move(start), std::move(parameters), workers_);
    const double deviance = joint.minimise(joint_effort(2 * kRivalSteps));
    if (!(deviance < least + saved)) {
      search.prefer(former);
      continue;
    }
    adopt(alone_.model, 1);
    least = deviance;
    found = joint.estimate();
    swapped = true;
  }
  trim_noise_terms(found.model);
  return swapped;
}

bool Learner::has_weak_couplings() const {
  const Index n = system_.model.channels();
  if (n < 3 || n > kMostRivalChannels || !band_.is_whole() || !is_correlated()) return false;
  const Vector units = joint_units();
  const CrossSpectrum spectrum = joint_spectrum(units);
  double gain = 0;
  for (const bool all : {false, true}) {
    const NoisyModel start = in_joint_units(units);
    const std::vector<Parameter> parameters =
        joint_parameters(start.model, all ? kWeakRidge : kMissing);
    const double deviance =
        JointLikelihood(spectrum, start, parameters, workers_).minimise(joint_effort());
    gain += all ? -deviance : deviance;
  }
  // Chance gains about one for each coupling.
  const auto freed = static_cast<double>(n * (n - 1) * system_.model.lags());
  return std::isfinite(gain) && gain > freed + 4 * std::sqrt(2 * freed);
}

void Learner::start_uncoupled(bool sensors, const Learner& rival) {
  given_dispersion_ = rival.joint_dispersion_;
  if (prior_.probability.size() > 0) prior_.ridges.setConstant(kInfinity);
  all_sensors_ = sensors;
}

bool Learner::complete(bool alone) {
  const Index n = system_.model.channels();
  if (n == 1 || !can_join()) return true;
  for (const bool last : {false, true}) {
    const Vector units = joint_units();
    // In a band, many channels or a model that does not fit pull the orders of mixed channels to
    // one value, and not to the same one twice. Each channel then keeps the order of its own
    // spectrum.
    const bool many = n > kMostFreeInBand;
    orders_held_ = !band_.is_whole() && (many || mean_dispersion() > kBandMisfit);
    CrossSpectrum spectrum = joint_spectrum(units);
    const double dispersion = mean_dispersion();  // which has divided that deviance
    NoisyModel found = in_joint_units(units);
    double least = kInfinity, misfit = kInfinity;
    const auto descend = [&](NoisyModel start, int steps) {
      std::vector<Parameter> parameters = joint_parameters(start.model, kMissing);
      JointLikelihood joint(spectrum, std::move(start), std::move(parameters), workers_);
      const double deviance = joint.minimise(joint_effort(steps));
      if (!(deviance < least)) return;
      least = deviance;
      found = joint.estimate();
      misfit = joint.misfit();
    };
    descend(found, kJointSteps);
    if (orders_held_ && !many && misfit * mean_dispersion() < kBandMisfit) {
      orders_held_ = false;
      spectrum = joint_spectrum(units);
      least = kInfinity;
      descend(found, kJointSteps);
    }
    // Without a joint maximum, as beside a channel of event markers, each channel keeps its own.
    if (least == kInfinity) return true;
    // Correlated noise can decide between two minima that a channel alone cannot.
    for (const auto& [i, rival] : rivals()) {
      if (std::abs(found.model.alpha[i] - rival->order()) < kRivalDistance) continue;
      NoisyModel start = found;
      start.model.alpha[i] = rival->order();
      start.model.coupling(i, i) = rival->optimum.parameters[searches_[i]->layout.own];
      descend(start, kRivalSteps);
    }
    const bool swapped = try_sensor_noise(spectrum, units, found, least);
    double marginal = kMissing;
    // The selection takes the deviance as quadratic, which holds only near its own result.
    for (int round = found.model.is_coupled() ? 1 : 0; round < 2 && prior_.probability.size() > 0;
         ++round) {
      marginal = select_couplings(spectrum, found);
      least = kInfinity;
      descend(found, kJointSteps);
      if (!found.model.is_coupled()) break;
    }
    if (least == kInfinity) return true;
    const NoisyModel system{
        found.model.in_units(units.head(n).cwiseInverse(),
                             units.tail(units.size() - n).cwiseInverse()),
        found.covariance.cwiseProduct(units.head(n) * units.head(n).transpose())};
    // A poor first coupling can have passed for noise terms, or hidden them.
    const std::vector<Terms> before = terms();
    const bool plain =
        std::all_of(before.begin(), before.end(), [](const Terms& t) { return t == Terms{}; });
    const bool again =
        !last && !alone && !swapped && !plain && band_.is_whole() && system.model.is_coupled();
    if (again) choose_again(system.model);
    if (failed()) return false;
    if (again && terms() != before) continue;
    system_ = system;
    deviance_ =
        std::fmax(least, marginal) + 4 * spectrum.count.sum() * units.head(n).array().log().sum();
    joint_dispersion_ = dispersion;
    break;
  }
  joint_ = true;
  return true;
}

}  // namespace fogs
