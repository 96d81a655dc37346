#include "estimate/delays.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "estimate/feedback.h"
#include "estimate/plant.h"
#include "estimate/subsets.h"
#include "likelihood/autoregression.h"

namespace fogs {
namespace {

// The most rounds of fitting and ranking, and of passes over the inputs in one ranking.
constexpr int kMostRounds = 4;

class StructureSearch {
 public:
  StructureSearch(Record record, const Vector& before, bool at_rest, const Settings& settings,
                  Workers& workers);

  Structure run();

 private:
  struct Fit {
    Structure structure;
    Plant plant;
    double score;
  };

  const Fit& fit(const Structure& structure);
  const Fit& settle(const Structure& start);
  const Fit& climb(Structure start);
  std::vector<Delays> rank(const Fit& around) const;
  Delays best_run(Index input, const std::vector<Subsets>& channels, const Vector& counts) const;

  Record record_;
  Settings settings_;
  Workers& workers_;
  Index span_;  // the delays from 0 to span_ - 1 are tried
  Index most_lags_;
  Matrix candidates_;  // each input at each of them
  Matrix states_;
  std::vector<bool> fed_back_;
  std::vector<std::unique_ptr<Fit>> fits_;
};

StructureSearch::StructureSearch(Record record, const Vector& before, bool at_rest,
                                 const Settings& settings, Workers& workers)
    : record_(std::move(record)),
      settings_(settings),
      workers_(workers),
      most_lags_(settings.design.lags),
      states_(record_.values) {
  const Index m = record_.inputs.cols();
  const auto length =
      static_cast<Index>(record_.rows()) / static_cast<Index>(record_.trials.size());
  span_ = 1 + std::clamp<Index>(std::min(length / kRowsPerDelay, kMostDelayedInputs / m), 1,
                                kMostDelay);
  candidates_.resize(record_.inputs.rows(), m * span_);
  for (Index k = 0; k < m; ++k) {
    for (Index delay = 0; delay < span_; ++delay) {
      candidates_.col(k * span_ + delay) =
          delayed(record_.inputs.col(k), record_.trials, delay, before.segment(k, 1)).array() -
          (settings.design.include_mean ? before[k] : 0);
    }
    fed_back_.push_back(reacts_to_channels(record_, k));
  }
  // All candidates are judged on the same equations.
  Design& design = settings_.design;
  design.first_equation = std::max({design.first_equation, most_lags_, at_rest ? 0 : span_ - 1});
  design.reach = std::max(design.reach, std::min<Index>(most_lags_, 2));
}

// The best of many runs gains by chance. So a run that ends at d has the prior odds 1 / d^2.
double charge(const Delays& delays) {
  const auto last = static_cast<double>(delays.first + delays.count - 1);
  return delays == Delays{} ? 0 : kDelayCharge + 4 * std::log(std::max(last, 1.0));
}

const StructureSearch::Fit& StructureSearch::fit(const Structure& structure) {
  for (const auto& known : fits_) {
    const Structure& own = known->structure;
    if (own.lags == structure.lags && own.delays == structure.delays) return *known;
  }
  Matrix inputs(candidates_.rows(), 0);
  double charges = 0;
  for (Index k = 0; k < record_.inputs.cols(); ++k) {
    const auto [first, count] = structure.delays[k];
    inputs.conservativeResize(Eigen::NoChange, inputs.cols() + count);
    inputs.rightCols(count) = candidates_.middleCols(k * span_ + first, count);
    charges += charge(structure.delays[k]);
  }
  settings_.design.lags = structure.lags;
  const double shrink = std::isnan(settings_.shrink) ? 0 : settings_.shrink;
  Plant plant(record_, std::move(inputs), states_, settings_, shrink, workers_);
  const double score = plant.score() + charges;
  fits_.push_back(std::make_unique<Fit>(Fit{structure, std::move(plant), score}));
  return *fits_.back();
}

// The run of an input's delays with the least BIC, once the other inputs have been taken.
Delays StructureSearch::best_run(Index input, const std::vector<Subsets>& channels,
                                 const Vector& counts) const {
  Delays best;
  double least = kInfinity;
  // No more coefficients than a tenth of the equations.
  const Index longest = std::clamp<Index>(
      static_cast<Index>(counts.minCoeff()) / (10 * record_.inputs.cols()), 1, kMostInputLags);
  for (Index first = fed_back_[input] ? 1 : 0; first < span_; ++first) {
    const Index count = std::min(longest, span_ - first);
    Vector scores = Vector::Zero(count);
    for (Index i = 0; i < counts.size(); ++i) {
      Subsets run = channels[i].stretch(input * span_ + first, count);
      for (Index k = 0; k < count; ++k) {
        run.take(k);
        scores[k] += counts[i] * std::log(run.left(count)) +
                     static_cast<double>(k + 1) * std::log(counts[i]);
      }
    }
    for (Index k = 0; k < count; ++k) {
      const double score = scores[k] + charge({first, k + 1});
      if (score < least) {
        least = score;
        best = {first, k + 1};
      }
    }
  }
  return best;
}

std::vector<Delays> StructureSearch::rank(const Fit& around) const {
  const Index n = record_.channels();
  const Index m = record_.inputs.cols();
  std::vector<Delays> delays = around.structure.delays;
  Index used = 0;
  for (const Delays& own : delays) used += own.count;
  // For each channel, the candidates and then the errors without any input, clear of all that the
  // other parameters can explain.
  std::vector<Subsets> channels;
  Vector counts(n);
  for (Index i = 0; i < n; ++i) {
    const PlantChannel& channel = around.plant.channel(i);
    const PlantLikelihood& likelihood = channel.likelihood();
    const Vector& found = channel.best().optimum.parameters;
    const PlantRegression fit = likelihood.regress(found);
    const Matrix regressors = product(fit.basis, fit.triangle);
    const Matrix slopes = likelihood.slopes(found, channel.free(), fit);
    Matrix others(regressors.rows(), slopes.cols() + regressors.cols() - used);
    others.leftCols(slopes.cols()) = slopes;
    others.rightCols(regressors.cols() - used) = regressors.rightCols(regressors.cols() - used);
    orthogonalise(others);
    Matrix columns(regressors.rows(), candidates_.cols() + 1);
    columns << likelihood.regressors(found, candidates_),
        fit.errors + product(regressors.leftCols(used), fit.coefficients.head(used));
    project_out(others, columns);
    channels.emplace_back(columns);
    counts[i] = likelihood.count();
  }
  for (int round = 0; round < (m > 1 ? kMostRounds : 1); ++round) {
    const std::vector<Delays> before = delays;
    for (Index k = 0; k < m; ++k) {
      workers_.check();
      std::vector<Subsets> rest = channels;
      for (Index other = 0; other < m; ++other) {
        for (Index j = 0; j < delays[other].count && other != k; ++j) {
          for (Subsets& own : rest) own.take(other * span_ + delays[other].first + j);
        }
      }
      delays[k] = best_run(k, rest, counts);
    }
    if (delays == before) break;
  }
  return delays;
}

// The best delays for a number of lags.
const StructureSearch::Fit& StructureSearch::settle(const Structure& start) {
  const Fit* best = &fit(start);
  for (int round = 0; round < kMostRounds && std::isfinite(best->score); ++round) {
    const Fit& next = fit({start.lags, rank(*best)});
    if (!(next.score < best->score)) break;
    best = &next;
  }
  return *best;
}

// Adds lags while they pay, and then takes away those that the delays have made needless.
const StructureSearch::Fit& StructureSearch::climb(Structure start) {
  const Fit* best = &settle(start);
  for (const Index change : {1, -1}) {
    while (settings_.choose_lags && std::isfinite(best->score)) {
      start = {best->structure.lags + change, best->structure.delays};
      if (start.lags < 1 || start.lags > most_lags_) break;
      const Fit& next = settle(start);
      if (!(next.score < best->score)) break;
      best = &next;
    }
  }
  return *best;
}

Structure StructureSearch::run() {
  Structure start{most_lags_, std::vector<Delays>(record_.inputs.cols())};
  // A long autoregression of order 1 with white noise is cheap, and shows where the delays lie.
  const Settings wanted = settings_;
  settings_.refining->sensor_noise = Choice::kNo;
  settings_.refining->ar = settings_.refining->ma = 0;
  for (Interval& interval : settings_.intervals) interval.lower = interval.upper = 1;
  const Fit& rough = fit(start);
  if (std::isfinite(rough.score)) start.delays = rank(rough);
  fits_.clear();
  settings_ = wanted;
  // Inputs that seem at rest may have moved just before the record.
  for (const Delays& own : start.delays) {
    settings_.design.first_equation = std::max(settings_.design.first_equation, own.first + 1);
  }

  if (settings_.choose_lags) start.lags = 1;
  const Fit* best = &climb(start);
  if (best->plant.has_noisy_drivers()) {
    start = best->structure;
    states_ = best->plant.filtered();
    fits_.clear();
    best = &climb(start);
  }
  return best->structure;
}

}  // namespace

Structure choose_structure(const std::vector<Trial>& trials, const Vector& before, bool at_rest,
                           const Settings& settings, Workers& workers) {
  Record record(trials);
  const Index m = record.inputs.cols();
  Structure plain{settings.choose_lags ? 1 : settings.design.lags, std::vector<Delays>(m)};
  if (record.channels() > kMostPlantChannels || m > kMostDelayedInputs / 2 ||
      record.rows() * (1 - record.missing_share()) < kLeastRefinedValues) {
    return plain;
  }
  // A channel's unit is its usual change in a row, and an input's its deviation.
  const auto deviation = [](const Vector& x) {
    return or_zero(centred(x)).norm() / std::sqrt(static_cast<double>(x.size()));
  };
  const Index pairs = record.values.rows() - 1;
  Vector units(record.channels() + m);
  for (Index i = 0; i < record.channels(); ++i) {
    units[i] = deviation(record.values.col(i).tail(pairs) - record.values.col(i).head(pairs));
  }
  for (Index k = 0; k < m; ++k) units[record.channels() + k] = deviation(record.inputs.col(k));
  if (!units.allFinite() || !(units.minCoeff() > 0)) return plain;
  record.values *= units.head(record.channels()).cwiseInverse().asDiagonal();
  record.inputs *= units.tail(m).cwiseInverse().asDiagonal();
  return StructureSearch(std::move(record), before.cwiseQuotient(units.tail(m)), at_rest, settings,
                         workers)
      .run();
}

}  // namespace fogs
