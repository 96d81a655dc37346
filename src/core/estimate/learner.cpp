// The Learner's first stage: each channel by itself.
#include "estimate/learner.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "estimate/correlation.h"

namespace fogs {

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
  trim_noise_terms(alone_.model);
  system_ = alone_;
  joint_ = false;
}

void Learner::trim_noise_terms(Model& model) {
  for (Matrix* terms : {&model.ar, &model.ma}) {
    Index width = terms->cols();
    while (width > 0 && terms->col(width - 1).isZero(0)) --width;
    terms->conservativeResize(Eigen::NoChange, width);
  }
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

}  // namespace fogs
