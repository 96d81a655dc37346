#include "estimate/refine.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "base/failure.h"
#include "estimate/correlation.h"
#include "estimate/fit.h"
#include "estimate/levels_fit.h"
#include "estimate/plant.h"
#include "estimate/screen.h"
#include "estimate/short_record.h"
#include "likelihood/autoregression.h"
#include "model/response.h"
#include "model/stability.h"

namespace fogs {
namespace {

// A trend and a shift are each found, and then corrected once the dynamics are better known.
constexpr int kMostLevelRounds = 4;

// Below this inflation of the variances, the couplings are not selected again.
constexpr double kNotedInflation = 1.15;
// Data explodes if its model grows by more than exp of this within it. A trend gives about 1.
constexpr double kVisibleGrowth = 3;
// Noise is strongly correlated if a channel's squared correlations with the others sum to this.
constexpr double kSharedNoise = 0.5;

// The correlation of a one-pass fit's errors.
Matrix correlation_in(const Estimate& fit, const std::vector<Recording>& trials, Workers& workers) {
  return error_correlation(fit, {fit.accumulator.basis, fit.design()}, Sample{trials, {}}.pieces(),
                           workers);
}

bool is_asked(const Refining& wanted) {
  return wanted.mask.size() > 0 || wanted.ar > 0 || wanted.ma > 0 ||
         wanted.sensor_noise == Choice::kYes || wanted.band == Choice::kYes ||
         wanted.trend == Choice::kYes || wanted.season == Choice::kYes;
}

// Does the one-pass model grow visibly within the record, which ends at its peak? Such data has no
// spectrum. The roots of many channels are dear, and are not sought.
bool grows(const Recording& trial, const Estimate& first, Workers& workers) {
  const auto ends_at_peak = [&](const Column& column) {
    return column.peak_row() > trial.rows * 9 / 10;
  };
  if (first.sigma.size() > kMostRivalChannels || first.sigma.minCoeff() == 0 ||
      std::none_of(trial.channels.begin(), trial.channels.end(), ends_at_peak)) {
    return false;
  }
  try {
    const Model model = first.model.in_units(first.sigma, Vector::Ones(first.model.gain.cols()));
    const double near = std::min(kVisibleGrowth / static_cast<double>(trial.rows), 0.1);
    const Stability roots = find_stability(model, near, workers);
    return roots.inside > roots.slow;
  } catch (const Failure&) {
    return false;
  }
}

// Short data cannot tell the terms apart. Noise below kFineNoise of the values means data that
// explodes or has none, and the one-pass fit is the exact one there.
bool can_refine(const std::vector<Recording>& trials, const Estimate& first,
                const Refining& wanted) {
  Index fewest = 0;
  const double count = first.accumulator.moments.count.minCoeff(&fewest);
  Index longest = 0;
  for (const Recording& trial : trials) longest = std::max(longest, trial.rows);
  if (is_asked(wanted)) {
    if (std::min(count, static_cast<double>(longest)) < kLeastAskedValues)
      throw Failure("refine_rows", fewest);
    return first.sigma.maxCoeff() > 0;
  }
  for (Index i = 0; i < first.sigma.size(); ++i) {
    for (const Recording& trial : trials) {
      const Column& column = trial.channels[i];
      if (column.growth() > kExplosiveGrowth && column.peak_row() > trial.rows * 9 / 10)
        return false;
      const bool constant = !first.dependence.constant.empty() && first.dependence.constant[i];
      const double size = column.peak() - std::abs(first.model.mean[i]);
      if (!constant && first.sigma[i] > 0 &&
          first.sigma[i] < 1e-12 * std::max(size, std::abs(first.model.mean[i])))
        return false;
      if (first.sigma[i] < 1e-7 * std::abs(first.model.drift[i])) return false;
    }
  }
  return count >= kLeastRefinedValues && static_cast<double>(longest) >= kLeastAskedValues &&
         first.sigma.maxCoeff() > 0;
}

// The deviance of errors with these variances and correlation, for one row.
double row_deviance(const Vector& variances, Matrix correlation) {
  correlation.diagonal().array() += kLeastEigenvalue;
  return (variances.array() > 0).select(variances.array().log(), 0).sum() +
         correlation.ldlt().vectorD().array().log().sum();
}

// What a trend must gain in one of n channels. A false one is extrapolated, so the level of this
// test falls as 1 / n.
double trend_charge(Index n) { return kTrendCharge + 4 * std::log(static_cast<double>(n)); }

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
      const double excess = search->score(terms, optimum, kChoiceCharges) -
                            search->score(best.terms, best.optimum, kChoiceCharges);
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

// One refinement. It works on a copy of the data in units of the one-pass fit's noise.
class Refiner {
 public:
  Refiner(const std::vector<Trial>& trials, const Settings& settings, Refinement& result,
          Workers& workers);

  void run(Wanted wanted);
  void run(const StreamSpectrum& spectrum, Wanted wanted);

 private:
  void refit_first();
  void learn(Whitened whitened, const Model& start);
  void learn_from_first();
  void try_without_trend();
  bool take_out_if_better(const Levels& lines);
  void take_least_squares(Model& model, bool joint, CouplingPrior& prior) const;
  Record in_own_units() const;
  bool take_out_levels();
  void take_out(const Levels& change);
  bool complete();
  bool iterate_filter();
  Matrix finish(Model& model);
  void conclude();
  bool try_to_conclude();
  bool run_plant(Wanted wanted);
  void keep(Refined refined);
  void keep(Evidence evidence);
  void report_levels();
  void report(bool sound, Wanted wanted);
  Matrix offsets() const;
  std::unique_ptr<Learner> new_learner() const {
    return std::make_unique<Learner>(settings_, result_.first, screening_.band,
                                     result_.first_correlation, workers_);
  }
  Model first_model() const { return result_.first.model.in_units(units_, input_units_); }
  Index first_equation() const {
    return std::max<Index>(result_.first.design().first_equation,
                           result_.first.first_error.isZero(0) ? 1 : 2);
  }

  Settings settings_;
  Refinement& result_;
  Workers& workers_;
  Record record_;
  Vector units_, input_units_;
  Screening screening_;
  Levels levels_;
  Worth worth_;
  std::vector<LevelSignals> signals_;
  Matrix first_errors_;
  std::shared_ptr<const Spectra> spectra_;
  bool first_is_best_ = false;
  bool least_squares_ = false;  // are all coefficients those of least squares at the orders?
  std::unique_ptr<Learner> learner_;
};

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

Record Refiner::in_own_units() const {
  Record own = record_;
  own.values *= units_.asDiagonal();
  own.inputs *= input_units_.asDiagonal();
  return own;
}

void Refiner::refit_first() {
  const Record own = in_own_units();
  std::vector<Recording> trials = own.recordings();
  result_.first = fit_trials(trials, settings_, workers_);
  result_.first_correlation = correlation_in(result_.first, trials, workers_);
}

Matrix Refiner::offsets() const {
  const Matrix& found = result_.first.offsets;
  return found.size() > 0 ? Matrix(units_.cwiseInverse().asDiagonal() * found) : found;
}

void Refiner::learn(Whitened whitened, const Model& start) {
  worth_ = weigh(whitened.series, record_, settings_.design.forget);
  Periodogram transform = periodogram(whitened.series, record_.trials, workers_);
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
// for coupling, beside which a channel chooses the wrong terms. So the terms of each channel's own
// spectrum are tried too, and the joint likelihood decides.
bool Refiner::complete() {
  const std::vector<Terms> before = learner_->terms();
  const bool completed = learner_->complete();
  Model start = first_model();
  const bool plain = std::all_of(before.begin(), before.end(),
                                 [](const Terms& t) { return t.noise_terms() == 0; });
  if ((plain && completed) || !start.is_coupled() || start.channels() > kMostRivalChannels ||
      !screening_.band.is_whole() || spectra_->is_apart()) {
    return completed;
  }
  start.coupling -= start.between_channels();
  std::unique_ptr<Learner> other = new_learner();
  other->choose(spectra_, worth_, start, signals_, levels_.shift);
  if (other->failed() || !other->complete(true) || !(other->score() < learner_->score()))
    return completed;
  learner_ = std::move(other);
  return true;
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
    learn({screening_.errors, [&](double omega) { return frequency_response(whitening, omega); }},
          start);
    return;
  }
  if (start.channels() > kMostWhitenedTogether) start.coupling -= start.between_channels();
  first_errors_ = equation_errors(start, record_, offsets(), first_equation(), workers_);
  learn(whiten_by_lags(start, first_errors_, record_, workers_), first_model());
}

// False if there is nothing to take out, or what is left of it is within its standard error.
bool Refiner::take_out_levels() {
  const Choice choice = settings_.refining->trend;
  if (choice == Choice::kNo || (choice == Choice::kAuto && !screening_.band.is_whole()))
    return false;
  const Index n = record_.channels();
  const std::vector<Terms> terms = learner_->terms();
  const bool had_trend = !levels_.trend.isZero(0);
  const double charge = 2 * std::log(static_cast<double>(n));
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
    const bool slopes = straight_line(record_, i).share * record_.rows() > kTrendCharge;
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
    const StraightLine line = straight_line(record_, i);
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

// Sets the mean and drift, and returns the equation's errors.
Matrix Refiner::finish(Model& model) {
  if (settings_.design.include_mean) {
    return fit_mean(model, record_, offsets(), first_equation(), settings_.design.forget, workers_);
  }
  return equation_errors(model, record_, {}, first_equation(), workers_);
}

// The filter gives each model's exact deviance. A step that raises it has been misled by the
// spectra, and is taken back.
bool Refiner::iterate_filter() {
  const double slack = kWorseDeviance * static_cast<double>(record_.channels());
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
    for (Index i = 0; i < start.channels(); ++i) {
      if (learner_->search(i) == nullptr)
        system.covariance.row(i) *= 0, system.covariance.col(i) *= 0;
    }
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
    const double change = std::max((now.alpha - start.alpha).cwiseAbs().maxCoeff(),
                                   (now.coupling - start.coupling).cwiseAbs().maxCoeff());
    if (change < kFilterTolerance) break;
  }
  return true;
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
  const Record own = in_own_units();
  std::vector<Recording> trials = own.recordings();
  const bool moved = joint || settings_.commensurate;
  const Estimate fit = moved ? fit_trials(trials, known, workers_) : result_.first;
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

// Completes the model from its errors in time. It is dropped if it predicts worse than the one-pass
// fit, which has fewer terms: then the spectra have misled, as they do where a transient carries
// the information.
void Refiner::conclude() {
  Refined refined = describe(*learner_, result_.first, worth_.scaled);
  NoisyModel& system = refined.system;
  Model& model = system.model;
  const Index n = model.channels();
  const bool in_band = !screening_.band.is_whole();
  const bool gappy = record_.missing_share() > kNegligibleGaps;
  // Does the one-pass fit describe the same rows, with the same weights and free coefficients?
  const bool comparable = first_errors_.size() > 0 && !in_band && !gappy && !worth_.scaled &&
                          !is_asked(*settings_.refining) && result_.first.offsets.size() == 0;
  CouplingPrior prior = learner_->prior();
  const Matrix& mask = settings_.refining->mask;
  if (mask.size() > 0 && prior.probability.size() > 0) prior.probability.array() *= mask.array();
  if (comparable && !(refined.joint && model.has_sensor_noise())) {
    take_least_squares(model, refined.joint, prior);
    least_squares_ = !model.has_sensor_noise() && !model.is_coloured();
  }
  Matrix errors = finish(model);
  if (in_band) {
    // The band says nothing of the other frequencies. An autoregression of the errors describes
    // them, and leaves the orders and couplings as they are.
    std::vector<Vector> ar(n);
    workers_.for_each(n, 50 * static_cast<double>(errors.size()), [&](Index i) {
      for (const auto [begin, rows] : record_.trials) {
        errors.col(i).segment(begin, std::min(rows / 8, kWhiteningLags)).setConstant(kMissing);
      }
      ar[i] = fit_autoregression(errors.col(i), kWhiteningLags);
      errors.col(i) = autoregression_errors(errors.col(i), ar[i]);
    });
    model.ar = padded_rows(ar);
    model.ma.resize(n, 0);
    model.sensor_sd.setZero();
    for (Index i = 0; i < n; ++i) refined.parameters[i] += static_cast<double>(ar[i].size());
  } else if (model.has_sensor_noise() || (gappy && model.is_coloured())) {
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
  } else {
    for (const auto [begin, rows] : record_.trials) model.whiten(errors.middleRows(begin, rows));
  }
  const Vector roots = forgetting_roots(errors.rows(), settings_.design.forget);
  const Matrix correlation = correlation_of(errors, roots, refined.error_variance);
  if (!correlation.allFinite() || !refined.error_variance.allFinite()) return;

  if (comparable && n <= kMostWhitenedTogether && model.alpha.minCoeff() > -kRivalDistance) {
    Vector variances;
    const Matrix first = correlation_of(first_errors_, roots, variances);
    const double loss =
        row_deviance(refined.error_variance, correlation) - row_deviance(variances, first);
    if (loss * roots.squaredNorm() > kWorseDeviance * static_cast<double>(n)) return;
  }
  if (in_band || !(model.has_sensor_noise() || gappy)) {
    const Eigen::ArrayXd count = result_.first.accumulator.moments.count;
    const Vector sigma = (refined.error_variance.array() * count /
                          (count - refined.parameters.array()).max(count / 2))
                             .sqrt();
    system.covariance = sigma.asDiagonal() * correlation * sigma.asDiagonal();
  }
  for (Index i = 0; i < n; ++i) {
    if (learner_->search(i) == nullptr)
      system.covariance.row(i) *= 0, system.covariance.col(i) *= 0;
  }
  refined.error_correlation = correlation;
  result_.first.probability = prior.probability;
  result_.first.shrink = prior.shrink;
  keep(std::move(refined));
}

// From the units of the copy to the user's.
void Refiner::keep(Refined refined) {
  Model& model = refined.system.model;
  model = model.in_units(units_.cwiseInverse(), input_units_.cwiseInverse());
  refined.system.covariance.array() *= (units_ * units_.transpose()).array();
  refined.error_variance.array() *= units_.array().square();
  result_.refined = std::move(refined);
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

// The filter of a model that explodes overflows.
bool Refiner::try_to_conclude() {
  try {
    conclude();
    return true;
  } catch (const Failure&) {
    return false;
  }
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

void Refiner::run(Wanted wanted) {
  if (run_plant(wanted)) return;
  screening_ = screen(record_, *settings_.refining, workers_);
  // In a band that was found, the one-pass fit gives no more than the shrinkage.
  const bool filtered_out =
      settings_.refining->band == Choice::kAuto && !screening_.band.is_whole();
  if (screening_.changed_data() && !(filtered_out && screening_.frequencies.size() == 0))
    refit_first();
  try_without_trend();
  learn_from_first();
  // A changing variance makes couplings look surer than they are.
  if (result_.first.probability.size() > 0 && result_.first.shrink < kInfinity &&
      screening_.band.is_whole() && worth_.inflation.mean() > kNotedInflation) {
    settings_.inflation = worth_.inflation;
    refit_first();
    learn_from_first();
  }
  for (int round = 0; round < kMostLevelRounds && !learner_->failed() && take_out_levels();
       ++round) {
    refit_first();
    learn_from_first();
  }
  report_levels();

  if (wanted == Wanted::kChannelEvidence) return report(!learner_->failed(), wanted);

  if (std::isnan(settings_.shrink) && result_.first.shrink > 0 && !learner_->failed() &&
      learner_->has_weak_couplings()) {
    settings_.shrink = Learner::kWeakRidge;
    refit_first();
    learn_from_first();
  }

  // Gaps and offsets bias the one-pass fit by themselves.
  const bool gappy = record_.missing_share() > kNegligibleGaps;
  const bool biased = gappy || result_.first.offsets.size() > 0;
  bool sound = !learner_->failed();
  if (sound && (biased || learner_->finds_more())) {
    sound = complete();
    const bool filtered = gappy || record_.trials.size() > 1 || input_units_.size() > 0;
    if (sound && filtered && screening_.band.is_whole()) {
      try {
        sound = iterate_filter();
      } catch (const Failure&) {
        sound = false;
      }
    }
    if (sound && !first_is_best_ && (biased || learner_->finds_more())) sound = try_to_conclude();
  }
  report(sound, wanted);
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
    sound = learner_->complete();
    if (sound) sound = try_to_conclude();
  }
  // The one-pass fit has seen the lines and spikes of all rows, so it goes without any.
  if (!result_.refined) {
    result_.levels = {Levels(n)};
    result_.spikes.clear();
  }
  report(sound, wanted);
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

}  // namespace

Refinement refine(const std::vector<Trial>& trials, const Settings& settings, Wanted wanted,
                  Workers& workers) {
  std::vector<Recording> recordings;
  recordings.reserve(trials.size());
  for (const Trial& trial : trials) {
    try {
      recordings.emplace_back(trial.values, trial.inputs);
    } catch (Failure& failure) {
      failure.trial = static_cast<Index>(recordings.size());
      throw;
    }
  }
  Refinement result(fit_trials(recordings, settings, workers), trials.size());
  const bool refining =
      settings.refining && can_refine(recordings, result.first, *settings.refining) &&
      (is_asked(*settings.refining) || !grows(recordings.back(), result.first, workers));
  if (refining || wanted != Wanted::kCoefficients) {
    result.first_correlation = correlation_in(result.first, recordings, workers);
  }
  if (refining) Refiner(trials, settings, result, workers).run(wanted);
  if (settings.refining && trials.size() == 1 && wanted <= Wanted::kEstimate) {
    prefer_short_record(trials[0], settings, result, workers);
  }
  return result;
}

Refinement refine_stream(Estimate first, Matrix correlation, const StreamSpectrum& spectrum,
                         const Trial& latest, const Settings& settings, Wanted wanted,
                         Workers& workers) {
  Refinement result(std::move(first), 1);
  result.first_correlation = std::move(correlation);
  if (settings.refining && spectrum.segments > 0 &&
      can_refine({{latest.values, latest.inputs}}, result.first, *settings.refining)) {
    Refiner({latest}, settings, result, workers).run(spectrum, wanted);
  }
  return result;
}

}  // namespace fogs
