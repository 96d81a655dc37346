#include "estimate/learner.h"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <utility>

#include "estimate/correlation.h"
#include "model/response.h"

namespace fogs {
namespace {

using Kind = Parameter::Kind;

// About the multiplications of one channel's search.
constexpr double kSearchWork = 3e6;

// The most steps of the joint search, and of one from another minimum.
constexpr int kJointSteps = 300;
constexpr int kRivalSteps = 40;

// Drops the last columns, as far as they are zero.
void trim(Matrix& coefficients) {
  Index width = coefficients.cols();
  while (width > 0 && coefficients.col(width - 1).isZero(0)) --width;
  coefficients.conservativeResize(Eigen::NoChange, width);
}

// With many parameters the curvature costs as much as tens of steps. The search then ends when
// each parameter is within about a twentieth of its standard error.
Effort joint_effort(Index channels, int steps) {
  return {channels > 6 ? 2e-3 * static_cast<double>(channels * channels) : 1e-4, steps,
          channels > 6 ? 30 : 1};
}

void give_prior(Parameter& parameter, const PooledPrior& prior) {
  parameter.centre = prior.centre;
  parameter.ridge = prior.weight(prior.centre);
  parameter.degrees = PooledPrior::kDegrees + 1;
}

// The variance of the first free parameter.
double first_variance(const Matrix& curvature) {
  return 2 * std::abs(curvature.ldlt().solve(Vector::Unit(curvature.rows(), 0))[0]);
}

}  // namespace

Learner::Learner(const Settings& settings, const Solution& first, const Band& band,
                 Matrix correlation, Workers& workers)
    : settings_(settings),
      wanted_(*settings.refining),
      constant_(first.dependence.constant),
      dependent_(std::count(first.dependence.dependent.begin(), first.dependence.dependent.end(),
                            true) > 0),
      shrink_(first.shrink),
      prior_(first),
      band_(band),
      correlation_(std::move(correlation)),
      workers_(workers) {
  constant_.resize(first.model.channels());
  for (Index i = 0; i < first.sigma.size(); ++i) constant_[i] = constant_[i] || first.sigma[i] == 0;
}

bool Learner::is_free(Index to, Index col) const {
  const Index n = settings_.design.channels;
  const Index from = col % n;
  const bool masked = wanted_.mask.size() > 0 && wanted_.mask(to, from) == 0;
  return !masked && !constant_[from] && (from == to || col < n || !settings_.design.own_lags);
}

TermRequest Learner::request(Index channel, const Model& start) const {
  const Interval& interval = settings_.intervals[channel];
  const double ar = start.ar.cols() > 0 ? start.ar(channel, 0) : 0;
  // Among many channels in a band, a few would always trade their order for a term, at random.
  const bool plain = !band_.is_whole() && start.channels() > kMostFreeInBand;
  return {wanted_.least_orders[channel],
          interval.upper,
          start.lags(),
          is_free(channel, channel),
          settings_.prior,
          !band_.is_whole(),
          all_sensors_                                     ? Choice::kYes
          : plain && wanted_.sensor_noise == Choice::kAuto ? Choice::kNo
                                                           : wanted_.sensor_noise,
          plain ? std::max<Index>(wanted_.ar, 0) : wanted_.ar,
          plain ? std::max<Index>(wanted_.ma, 0) : wanted_.ma,
          start.alpha[channel] + start.coupling(channel, channel) + ar,
          {},
          levels_[channel].shift_row > 0,
          removed_[channel]};
}

void Learner::choose(std::shared_ptr<const Spectra> spectra, const Worth& worth, const Model& start,
                     const std::vector<LevelSignals>& levels, const Vector& removed_shifts) {
  spectra_ = std::move(spectra);
  worth_ = worth;
  levels_ = levels;
  removed_ = removed_shifts;
  choose_again(start);
}

void Learner::choose_again(const Model& start) {
  const Index n = start.channels();
  const Index inputs = start.gain.cols();
  // Within a band, a neighbour's last value says much of the present noise. Only the joint
  // likelihood allows for that, so there each channel begins alone.
  Model direction = start;
  for (Index col = 0; col < start.coupling.cols(); ++col) {
    for (Index i = 0; i < n; ++i) {
      if (!is_free(i, col) || !band_.is_whole()) direction.coupling(i, col) = 0;
    }
  }
  const Matrix between = direction.between_channels();
  alone_ = {direction, correlation_};
  alone_.model.ar = Matrix::Zero(n, std::max(kMostAr, wanted_.ar));
  alone_.model.ma = Matrix::Zero(n, std::max(kMostMa, wanted_.ma));
  alone_.model.sensor_sd = Vector::Zero(n);
  system_ = alone_;
  // A channel apart has its own lags stand in for its couplings, until the joint fit parts them.
  const bool driven = !between.isZero(0) && !(spectra_->is_apart() && can_join());
  std::vector<ComplexMatrix> coupling;
  if (driven) coupling = spectra_->coupled(direction, workers_);
  searches_.clear();
  searches_.resize(n);
  untied_.clear();
  workers_.for_each(n, kSearchWork * static_cast<double>(n), [&](Index i) {
    if (constant_[i]) return;
    const bool coupled = driven && !between.row(i).isZero(0);
    ChannelSpectrum spectrum =
        spectra_->channel(i, coupled ? &coupling : nullptr, inputs, levels_[i]);
    spectrum.count /= worth_.inflation[i];
    TermRequest wanted = request(i, start);
    wanted.drivers = Vector::Ones((coupled ? 1 : 0) + inputs);
    // The coupling was fitted to this data. A larger factor would only undo its shrinkage.
    if (coupled && shrink_ > 0 && !can_join()) wanted.most_coupling = 1;
    wanted.drivers.tail(inputs) = start.gain.row(i);
    searches_[i] = std::make_unique<TermSearch>(std::move(spectrum), std::move(wanted));
    searches_[i]->run();
  });
  if (failed()) return;
  charge_exceptions();
  pool_sensor_noise();
  if (failed()) return;
  if (settings_.commensurate) tie_orders();
  pool_orders();
  for (Index i = 0; i < n; ++i) {
    if (searches_[i]) take_channel(i, between);
  }
  trim(alone_.model.ar);
  trim(alone_.model.ma);
  system_ = alone_;
  joint_ = false;
}

void Learner::take_channel(Index channel, const Matrix& between) {
  const TermSearch& search = *searches_[channel];
  const ChannelLayout& in = search.layout;
  const Vector& found = search.best().optimum.parameters;
  Model& model = alone_.model;
  const Index n = model.channels();
  const Index coupled = search.request().drivers.size() - model.gain.cols();
  model.alpha[channel] = found[0];
  model.coupling.row(channel) = (coupled > 0 ? found[in.drivers] : 1) * between.row(channel);
  for (Index k = 0; k < model.lags(); ++k)
    model.coupling(channel, k * n + channel) = found[in.own + k];
  model.gain.row(channel) = found.segment(in.drivers + coupled, model.gain.cols());
  model.ar.row(channel).head(in.ma - in.ar) = found.segment(in.ar, in.ma - in.ar);
  model.ma.row(channel).head(in.size - in.ma) = found.tail(in.size - in.ma);
  const double sigma = std::sqrt(search.likelihood.adequacy(found).variance);
  model.sensor_sd[channel] = sigma * std::sqrt(std::expm1(found[in.sensor]));
  alone_.covariance.row(channel) *= sigma;
  alone_.covariance.col(channel) *= sigma;
}

// The common order is the lowest point of the summed profiles.
void Learner::tie_orders() {
  std::vector<Index> pool;
  for (Index i = 0; i < static_cast<Index>(searches_.size()); ++i) {
    if (searches_[i] && settings_.intervals[i].points() > 1) pool.push_back(i);
  }
  const auto size = static_cast<Index>(pool.size());
  const double work = kSearchWork * static_cast<double>(size);
  std::vector<OrderProfile> profiles(size);
  untied_.resize(searches_.size());
  workers_.for_each(size, work, [&](Index k) {
    profiles[k] =
        order_profile(*searches_[pool[k]], searches_[pool[k]]->charges(), settings_.prior);
    untied_[pool[k]] = order_profile(*searches_[pool[k]], kIntervalCharges, false);
  });
  double best = kMissing, least = kInfinity;
  for (const OrderProfile& candidates : profiles) {
    for (Index g = 0; g < candidates.alpha.size(); ++g) {
      double total = 0;
      for (const OrderProfile& profile : profiles) total += profile.at(candidates.alpha[g]);
      if (total < least) {
        least = total;
        best = candidates.alpha[g];
      }
    }
  }
  if (std::isnan(best)) return;
  workers_.for_each(size, work, [&](Index k) { searches_[pool[k]]->fix_order(best); });
}

bool Learner::failed() const {
  return std::any_of(searches_.begin(), searches_.end(),
                     [](const auto& search) { return search && search->failed(); });
}

std::vector<Terms> Learner::terms() const {
  std::vector<Terms> found;
  found.reserve(searches_.size());
  for (const auto& search : searches_) found.push_back(search ? search->best().terms : Terms{});
  return found;
}

double Learner::mean_dispersion() const {
  if (given_dispersion_ > 0) return given_dispersion_;
  double sum = 0;
  for (const auto& search : searches_) sum += search ? search->dispersion() : 1;
  return sum / static_cast<double>(searches_.size());
}

bool Learner::can_join() const {
  const Model& model = system_.model;
  const Index n = model.channels();
  const Index regressors =
      (settings_.design.own_lags ? n + model.lags() - 1 : model.coupling.cols()) +
      model.gain.cols();
  return wanted_.joint && n <= kMostJointRegressors &&
         n * regressors <= kMostJointRegressors * kMostJointRegressors &&
         spectra_->frequencies() >= kJointFrequencies * static_cast<double>(regressors);
}

bool Learner::is_correlated() const {
  return !dependent_ && can_join() && shares_noise(correlation_, spectra_->frequencies());
}

bool Learner::finds_more() const {
  const bool asked = all_sensors_ || !wanted_.joint || wanted_.mask.size() > 0 ||
                     wanted_.sensor_noise == Choice::kYes || wanted_.ar > 0 || wanted_.ma > 0 ||
                     !band_.is_whole();
  const auto goes_further = [this](const auto& search) {
    return search && (search->goes_further(search->best()) ||
                      (search->best().order() < 0 && settings_.commensurate));
  };
  return asked || std::any_of(searches_.begin(), searches_.end(), goes_further) || worth_.scaled ||
         is_correlated();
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
    const double deviance = joint.minimise(joint_effort(n, 2 * kRivalSteps));
    if (!(deviance < least + saved)) {
      search.prefer(former);
      continue;
    }
    adopt(alone_.model, 1);
    least = deviance;
    found = joint.estimate();
    swapped = true;
  }
  trim(found.model.ar);
  trim(found.model.ma);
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
    const double deviance = JointLikelihood(spectrum, start, parameters, workers_)
                                .minimise(joint_effort(n, kJointSteps));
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
      const double deviance = joint.minimise(joint_effort(n, steps));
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
  if (n > 1 && shrink != prior_.shrink) joint.minimise(joint_effort(n, one_step ? 1 : kJointSteps));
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
