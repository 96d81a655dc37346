#include "estimate/refine.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/failure.h"
#include "estimate/correlation.h"
#include "estimate/fit.h"
#include "estimate/refiner.h"
#include "estimate/short_record.h"
#include "estimate/whiteness.h"
#include "model/stability.h"

namespace fogs {
namespace {

// Does the last tenth of a channel lie more than twice as far from the mean of its first half as
// that half does?
bool departs(const Column& column, Index rows) {
  Vector x(rows);
  column.read(0, rows, column.first(), Fill::kBridge, x.data());
  x.array() -= x.head(rows / 2).mean();
  return x.tail(rows / 10 + 1).cwiseAbs2().mean() > 4 * x.head(rows / 2).cwiseAbs2().mean();
}

// Does the record end at its peak, after much growth, or after some under a model that grows
// visibly within it? Such data has no spectrum. The roots of many channels are dear, and are not
// sought.
bool explodes(const std::vector<Recording>& trials, const Estimate& first, Workers& workers) {
  bool peaks_late = false;
  for (const Recording& trial : trials) {
    peaks_late = false;
    for (const Column& column : trial.channels) {
      if (column.peak_row() <= trial.rows * 9 / 10) continue;
      if (column.growth() > kExplosiveGrowth) return true;
      peaks_late = peaks_late || departs(column, trial.rows);
    }
  }
  if (!peaks_late || first.sigma.size() > kMostRivalChannels || first.sigma.minCoeff() == 0)
    return false;
  try {
    const Model model = first.model.in_units(first.sigma, Vector::Ones(first.model.gain.cols()));
    const double near = std::min(kVisibleGrowth / static_cast<double>(trials.back().rows), 0.1);
    const Stability roots = find_stability(model, near, workers);
    return roots.inside > roots.slow;
  } catch (const Failure&) {
    return false;
  }
}

// Is a channel's noise no more than the rounding of its values? The one-pass fit is exact there.
bool lacks_noise(const std::vector<Recording>& trials, const Estimate& first) {
  for (Index i = 0; i < first.sigma.size(); ++i) {
    if (first.sigma[i] < 1e-7 * std::abs(first.model.drift[i])) return true;
    const bool constant = !first.dependence.constant.empty() && first.dependence.constant[i];
    if (constant || first.sigma[i] == 0) continue;
    const double level = std::abs(first.model.mean[i]);
    for (const Recording& trial : trials) {
      if (first.sigma[i] < 1e-12 * std::max(trial.channels[i].peak() - level, level)) return true;
    }
  }
  return false;
}

// Short data cannot tell the terms apart.
bool can_refine(const std::vector<Recording>& trials, const Estimate& first, const Refining& wanted,
                Workers& workers) {
  Index fewest = 0;
  const double count = first.accumulator.moments.count.minCoeff(&fewest);
  double longest = 0;
  for (const Recording& trial : trials)
    longest = std::max(longest, static_cast<double>(trial.rows));
  if (wanted.is_asked() && std::min(count, longest) < kLeastAskedValues)
    throw Failure("refine_rows", fewest);
  return first.sigma.maxCoeff() > 0 &&
         (wanted.is_asked() || (count >= kLeastRefinedValues && longest >= kLeastAskedValues &&
                                !lacks_noise(trials, first) && !explodes(trials, first, workers)));
}

// Could the one-pass fit be the last word? It is unbiased on one complete trial without inputs.
bool may_suffice(const std::vector<Recording>& trials, const Estimate& first,
                 const Settings& settings) {
  return trials.size() == 1 && !has_gaps(trials[0]) && settings.design.inputs == 0 &&
         settings.design.forget == 1 && !settings.refining->is_asked() &&
         first.sigma.minCoeff() > 0;
}

// The one-pass fit has no mask, so it cannot stand in for a search that failed under one.
void require_mask(const Refinement& result, const Settings& settings) {
  if (settings.refining->mask.size() > 0 && !result.refined) throw Failure("refine_mask");
}

}  // namespace

Refinement refine(const std::vector<Trial>& trials, const Settings& settings, Wanted wanted,
                  Workers& workers, const std::function<void()>& stage_done) {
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
  stage_done();
  const bool refining =
      settings.refining && can_refine(recordings, result.first, *settings.refining, workers);
  const bool testing = refining && may_suffice(recordings, result.first, settings);
  Matrix errors;
  if (refining || wanted != Wanted::kCoefficients) {
    result.first_correlation =
        error_correlation(result.first, recordings, workers, testing ? &errors : nullptr);
  }
  const bool suffices =
      testing && leaves_white_noise(result.first.model, trials[0].values, errors,
                                    result.first_correlation, settings.refining->periods, workers);
  errors.resize(0, 0);
  if (suffices && wanted > Wanted::kEstimate && settings.refining->affordable) {
    Refiner(trials, settings, result, workers).add_evidence(wanted);
  } else if (refining && !suffices) {
    if (!settings.refining->affordable) throw Failure("refine_memory");
    Refiner(trials, settings, result, workers).run(wanted, stage_done);
    if (wanted <= Wanted::kEstimate) require_mask(result, settings);
  }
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
      can_refine({{latest.values, latest.inputs}}, result.first, *settings.refining, workers)) {
    Refiner({latest}, settings, result, workers).run(spectrum, wanted);
    require_mask(result, settings);
  }
  return result;
}

}  // namespace fogs
