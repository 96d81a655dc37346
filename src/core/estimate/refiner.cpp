#include "estimate/refiner.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/failure.h"
#include "estimate/correlation.h"
#include "estimate/fit.h"
#include "estimate/plant.h"
#include "likelihood/autoregression.h"
#include "model/response.h"

namespace fogs {
namespace {

// A trend and a shift are each found, and then corrected once the dynamics are better known.
constexpr int kMostLevelRounds = 4;

}  // namespace

Refiner::Refiner(const std::vector<Trial>& trials, const Settings& settings, Refinement& result,
                 Workers& workers)
    : settings_(settings),
      result_(result),
      workers_(workers),
      record_(trials),
      units_((result.first.sigma.array() > 0).select(result.first.sigma, 1)),
      input_units_(record_.inputs.cols()),
      levels_(record_.channels()) {
  record_.values *= units_.cwiseInverse().asDiagonal();
  for (Index k = 0; k < input_units_.size(); ++k) {
    const double size = or_zero(centred(record_.inputs.col(k))).norm() / std::sqrt(record_.rows());
    input_units_[k] = size > 0 ? size : 1;
    record_.inputs.col(k) /= input_units_[k];
  }
  // Inputs leave steps, lines and steep spectra in the channels, which are no fault of the record.
  Refining& wanted = *settings_.refining;
  for (Choice* choice : {&wanted.season, &wanted.band, &wanted.trend}) {
    if (*choice == Choice::kAuto && input_units_.size() > 0) *choice = Choice::kNo;
  }
  if (wanted.trend == Choice::kAuto && (!settings.design.include_mean || trials.size() > 1)) {
    wanted.trend = Choice::kNo;
  }
}

// Of the record as it now stands, in the user's units.
Estimate Refiner::one_pass(const Settings& settings, Matrix* correlation) const {
  Record own = record_;
  own.values *= units_.asDiagonal();
  own.inputs *= input_units_.asDiagonal();
  std::vector<Recording> trials = own.recordings();
  Estimate fit = fit_trials(trials, settings, workers_);
  if (correlation != nullptr) *correlation = error_correlation(fit, trials, workers_);
  return fit;
}

void Refiner::refit_first() { result_.first = one_pass(settings_, &result_.first_correlation); }

void Refiner::start_again() {
  refit_first();
  learn_from_first();
}

std::unique_ptr<Learner> Refiner::new_learner() const {
  return std::make_unique<Learner>(settings_, result_.first, screening_.band,
                                   result_.first_correlation, workers_);
}

Model Refiner::first_model() const {
  Model model = result_.first.model.in_units(units_, input_units_);
  if (!settings_.refining->joint)
    model.coupling -= (1 - kDoubtedCoupling) * model.between_channels();
  return model;
}

Index Refiner::first_equation() const {
  return std::max<Index>(result_.first.design().first_equation,
                         result_.first.first_error.isZero(0) ? 1 : 2);
}

void Refiner::silence_constants(Matrix& covariance) const {
  for (Index i = 0; i < covariance.rows(); ++i) {
    if (learner_->search(i) != nullptr) continue;
    covariance.row(i).setZero();
    covariance.col(i).setZero();
  }
}

Matrix Refiner::offsets() const {
  const Matrix& found = result_.first.offsets;
  return found.size() > 0 ? Matrix(units_.cwiseInverse().asDiagonal() * found) : found;
}

void Refiner::learn(Whitened whitened, const Model& start) {
  worth_ = weigh(whitened, record_, settings_.design.forget, workers_);
  Periodogram& transform = whitened.transform;
  leave_out_lines(transform, screening_.frequencies);
  const Index skipped = record_.values.rows() - transform.length;
  signals_.assign(record_.channels(), {});
  for (Index i = 0; i < record_.channels(); ++i) {
    const Index row = screening_.shift_rows[i];
    if (row <= skipped || row == 0 || settings_.design.forget < 1) continue;
    const double shock = std::abs(whitened.series(row, i));
    const double deviation = or_zero(whitened.series.col(i)).norm() / std::sqrt(record_.rows());
    signals_[i] = {true, row - skipped, shock > (kSpikeDeviations - 2) * deviation};
  }
  const Matrix& correlation = result_.first_correlation;
  const auto n = static_cast<double>(record_.channels());
  const bool shared = correlation.squaredNorm() - n > n * (kSharedNoise + n / record_.rows());
  if ((record_.trials.size() == 1 && !shared) || n == 1 || input_units_.size() > 0 ||
      !screening_.band.is_whole()) {
    whitened.own = {};
  }
  spectra_ = std::make_shared<const Spectra>(std::move(transform), whitened.response, whitened.own,
                                             screening_.band, workers_);
  learner_->choose(spectra_, worth_, start, signals_, levels_.shift);
}

// Where channels share their noise, each helps to see through the others' sensor noise. That passes
// for coupling, beside which a channel chooses the wrong terms or none. So the joint search also
// starts from no coupling: with the terms of each channel's own spectrum, and with sensor noise in
// all. The likeliest result stands, unless its sensors need more couplings.
bool Refiner::complete() {
  const std::vector<Terms> before = learner_->terms();
  bool completed = learner_->complete();
  Model start = first_model();
  if (start.channels() > kMostRivalChannels || !screening_.band.is_whole()) return completed;
  const auto couplings = [](const Learner& learner) {
    return (learner.system().model.between_channels().array() != 0).count();
  };
  const auto try_uncoupled = [&](bool sensors) {
    std::unique_ptr<Learner> other = new_learner();
    other->start_uncoupled(sensors, *learner_);
    other->choose(spectra_, worth_, start, signals_, levels_.shift);
    if (other->failed() || !other->complete(true) || !(other->score() < learner_->score())) return;
    if (sensors && couplings(*other) > couplings(*learner_)) return;
    learner_ = std::move(other);
    completed = true;
  };
  const bool plain = std::all_of(before.begin(), before.end(),
                                 [](const Terms& t) { return t.noise_terms() == 0; });
  const bool driven = start.is_coupled() && !spectra_->is_apart();
  start.coupling -= start.between_channels();
  if (driven && !(plain && completed)) try_uncoupled(false);
  const Model& best = learner_->system().model;
  if (completed && best.is_coupled() && learner_->prior().probability.size() > 0 &&
      settings_.refining->sensor_noise == Choice::kAuto &&
      shared_noise(result_.first_correlation) < kMostSharedWithSensors) {
    try_uncoupled(true);
  }
  return completed;
}

void Refiner::learn_from_first() {
  learner_ = new_learner();
  Model start = first_model();
  if (!screening_.band.is_whole() && input_units_.size() == 0) {
    // The one-pass fit may describe a filter here, so the channels' autoregressions whiten better.
    Model whitening = start;
    whitening.alpha.setZero();
    whitening.coupling.setZero();
    whitening.ar = screening_.ar;
    const auto response = [&](double omega) { return frequency_response(whitening, omega); };
    learn({screening_.errors, response, {}, std::exchange(screening_.transform, {})}, start);
    return;
  }
  if (start.channels() > kMostWhitenedTogether) start.coupling -= start.between_channels();
  first_errors_ = equation_errors(start, record_, offsets(), first_equation(), workers_);
  learn(whiten_by_lags(start, first_errors_, record_, workers_), first_model());
}

// The filter gives each model's exact deviance. A step that raises it has been misled by the
// spectra, and is taken back.
bool Refiner::iterate_filter() {
  const double slack = kWorseDeviance * static_cast<double>(record_.channels());
  // As in the EM algorithm, a round leaves about the share of an error that the gaps hide. A
  // missing value hides two equations.
  const bool only_gaps = record_.trials.size() == 1 && input_units_.size() == 0;
  const double left = only_gaps ? std::min(2 * record_.missing_share(), 1.0) : 1;
  double least = kInfinity;
  std::unique_ptr<Learner> previous;
  for (int round = 0; round <= kMostFilterRounds; ++round) {
    NoisyModel system = learner_->system();
    const bool from_first = round == 0 && result_.first.offsets.size() > 0;
    if (from_first) {
      // Offsets take the low frequencies out of the first spectra. The one-pass fit allows for
      // that.
      const Vector sigma = result_.first.sigma.cwiseQuotient(units_);
      system = {first_model(), sigma.asDiagonal() * result_.first_correlation * sigma.asDiagonal()};
      system.model.sensor_sd.setZero(sigma.size());
    }
    const Model start = system.model;
    if (start.channels() > kMostWhitenedTogether) system.model.coupling -= start.between_channels();
    finish(system.model);
    silence_constants(system.covariance);
    Whitened whitened = whiten_by_filter(system, record_, offsets(), workers_);
    double score = whitened.deviance;
    for (const Terms& terms : learner_->terms()) {
      score += from_first ? 0 : kIntervalCharges.arma * static_cast<double>(terms.noise_terms());
    }
    if (!(score < least + slack)) {
      first_is_best_ = round == 1 && result_.first.offsets.size() > 0;
      if (previous && !first_is_best_) learner_ = std::move(previous);
      return round > 0;
    }
    least = std::min(least, score);
    if (round == kMostFilterRounds) break;
    previous = std::exchange(learner_, new_learner());
    learn(std::move(whitened), start);
    if (learner_->failed() || !learner_->complete()) return false;
    const Model& now = learner_->system().model;
    const Vector changes = (now.coupling - start.coupling)
                               .cwiseAbs()
                               .rowwise()
                               .maxCoeff()
                               .cwiseMax((now.alpha - start.alpha).cwiseAbs());
    const double change = changes.mean();
    if (left * change < kFilterTolerance) break;
  }
  return true;
}

// False if the data is no plant, or the search fails.
bool Refiner::run_plant(Wanted wanted) {
  const Estimate& first = result_.first;
  if (!is_plant(settings_, record_) || first.offsets.size() > 0 || first.sigma.minCoeff() == 0 ||
      first.dependence.shrinkage.size() > 0) {
    return false;
  }
  // Without noise the one-pass fit is exact.
  for (Index i = 0; i < record_.channels(); ++i) {
    if (or_zero(record_.centred_channel(i)).cwiseAbs().maxCoeff() * kNoiselessPlant > 1)
      return true;
  }
  Settings settings = settings_;
  settings.design = first.design();
  settings.design.lags = first.model.lags();
  const auto fit = [&] { return fit_plant(record_, settings, result_.first.shrink, workers_); };
  std::unique_ptr<Plant> plant = fit();
  if (plant->failed()) return false;
  // What looks like a spike in a channel by itself may be its answer to an input.
  Record alone = record_;
  const Matrix errors = plant->errors();
  Vector variances;
  correlation_of(errors, Vector::Ones(errors.rows()), variances);
  for (const auto [row, channel] : screen(alone, *settings_.refining, workers_).spikes) {
    if (!(std::abs(errors(row, channel)) > kSpikeDeviations * std::sqrt(variances[channel])))
      continue;
    screening_.spikes.push_back({row, channel});
    record_.values(row, channel) = kMissing;
  }
  if (screening_.changed_data()) {
    refit_first();
    plant = fit();
  }
  report_levels();
  result_.failed = plant->failed();
  if (result_.failed) return true;
  keep(plant->solve());
  // The plant has neither the one-pass fit's terms for the start, nor its sparse prior.
  result_.first.probability.resize(0, 0);
  result_.first.shift.setZero();
  result_.first.first_error.setZero();
  if (wanted > Wanted::kEstimate) keep(plant->evidence());
  return true;
}

void Refiner::run(Wanted wanted, const std::function<void()>& stage_done) {
  if (run_plant(wanted)) return;
  screening_ = screen(record_, *settings_.refining, workers_);
  // In a band that was found, the one-pass fit gives no more than the shrinkage.
  const bool filtered_out =
      settings_.refining->band == Choice::kAuto && !screening_.band.is_whole();
  if (screening_.changed_data() && !(filtered_out && screening_.frequencies.size() == 0))
    refit_first();
  stage_done();
  try_without_trend();
  learn_from_first();
  // A changing variance makes couplings look surer than they are.
  if (result_.first.probability.size() > 0 && result_.first.shrink < kInfinity &&
      screening_.band.is_whole() && worth_.inflation.mean() > kNotedInflation) {
    settings_.inflation = worth_.inflation;
    start_again();
  }
  for (int round = 0; round < kMostLevelRounds && !learner_->failed() && take_out_levels();
       ++round) {
    start_again();
  }
  report_levels();
  stage_done();

  if (wanted == Wanted::kChannelEvidence) return report(!learner_->failed(), wanted);

  // Gaps and offsets bias the one-pass fit by themselves.
  const bool biased = is_gappy() || result_.first.offsets.size() > 0;
  const auto is_needed = [&] { return biased || learner_->finds_more(); };
  bool sound = !learner_->failed();
  try {
    if (sound && is_needed()) {
      const bool weak = std::isnan(settings_.shrink) && result_.first.shrink > 0 &&
                        learner_->has_weak_couplings();
      sound = complete();
      if (sound && weak && !learner_->system().model.has_sensor_noise()) {
        settings_.shrink = Learner::kWeakRidge;
        start_again();
        sound = !learner_->failed() && complete();
      }
      if (sound && spoils_channels()) {
        settings_.refining->joint = false;
        learn_from_first();
      }
      stage_done();
      const bool filtered = is_gappy() || record_.trials.size() > 1 || input_units_.size() > 0;
      if (sound && filtered && screening_.band.is_whole()) sound = iterate_filter();
      stage_done();
      // A one-pass fit that predicts better may stand, unless its gaps are enough to bias it.
      if (sound && !first_is_best_ && is_needed())
        sound = conclude() || record_.missing_share() < kBiasingGaps;
    }
  } catch (const Failure&) {
    sound = false;  // The filter of a model that explodes overflows.
  }
  report(sound, wanted);
}

void Refiner::add_evidence(Wanted wanted) {
  screening_.shift_rows.assign(record_.channels(), 0);
  if (settings_.refining->trend != Choice::kNo) screening_.shift_rows = likeliest_shifts(record_);
  learn_from_first();
  if (!learner_->failed()) report(true, wanted);
}

void Refiner::run(const StreamSpectrum& spectrum, Wanted wanted) {
  const Index n = record_.channels();
  Refining& refining = *settings_.refining;
  refining.trend = Choice::kNo;
  screening_ = screen(record_, refining, workers_);
  if (refining.band == Choice::kAuto) screening_.band = spectrum.band();
  report_levels();
  learner_ = new_learner();
  worth_ = {Vector::Ones(n), Vector::Ones(n)};
  const auto identity = [n](double) {
    return ComplexMatrix{Matrix::Identity(n, n), Matrix::Zero(n, n)};
  };
  learner_->choose(std::make_shared<const Spectra>(spectrum.transform(units_), identity,
                                                   OwnResponse(), screening_.band, workers_),
                   worth_, first_model(), std::vector<LevelSignals>(n), Vector::Zero(n));
  bool sound = !learner_->failed();
  if (sound && (spectrum.flawed > kFlawedSegments * spectrum.segments || learner_->finds_more())) {
    try {
      sound = learner_->complete();
      if (sound) conclude();
    } catch (const Failure&) {
      sound = false;
    }
  }
  // The one-pass fit has seen the lines and spikes of all rows, so it goes without any.
  if (!result_.refined) {
    result_.levels = {Levels(n)};
    result_.spikes.clear();
  }
  report(sound, wanted);
}

}  // namespace fogs
