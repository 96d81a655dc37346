// The default estimator: the one-pass fit, refined by a likelihood where the data calls for it.
//
// 0. If the one-pass fit leaves white noise, it stands (whiteness.h).
// 1. Lines and spikes are taken out, and the band is found (screen.h).
// 2. The one-pass fit whitens the data, whose spectra then show which terms each channel needs
//    (learner.h). A trend or shift that they find is taken out, and this step is repeated.
// 3. With gaps, inputs or several trials, the Kalman filter of the new model whitens the data
//    again, until the model returns to itself.
// 4. A short record with a season or a trend gets a model of its own (short_record.h). Intervals
//    and tests rest on the general model, which has no prior on the order.
//
// A few channels with inputs are fitted in time instead (plant.h).
#pragma once

#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "estimate/learner.h"
#include "estimate/record.h"
#include "estimate/stream_spectrum.h"
#include "model/levels.h"

namespace fogs {

// What the likelihood found, in place of the one-pass fit's model.
struct Refined {
  NoisyModel system;
  bool joint = false, scaled = false;
  // For each channel.
  Vector error_variance, parameters, dispersion;
  Vector rival, rival_deviance;  // as in Solution
  Matrix error_correlation;
  Vector order_se = {};  // given the other parameters; only for the model of short_record.h
};

struct Refinement {
  struct Spike {
    Index trial, row, channel;
  };

  Estimate first;              // of the data without its levels and spikes
  Matrix first_correlation;    // of its errors
  std::vector<Levels> levels;  // for each trial
  std::vector<Spike> spikes;
  Band band;
  std::optional<Refined> refined;
  bool failed = false;  // the likelihood was called for, and its search failed
  std::optional<Evidence> evidence;

  Refinement(Estimate fit, std::size_t trials)
      : first(std::move(fit)), levels(trials, Levels(first.model.channels())) {}

  const Model& model() const { return refined ? refined->system.model : first.model; }
};

// The first leaves out the correlation of the noise, unless the refinement needs it. The third
// stops at each channel's own profile.
enum class Wanted { kCoefficients, kEstimate, kChannelEvidence, kOrderEvidence, kAllEvidence };

// Throws a Failure where the data allows no one-pass fit. `stage_done` is called between its
// stages, up to five times, so that the caller can show progress.
Refinement refine(
    const std::vector<Trial>& trials, const Settings& settings, Wanted wanted, Workers& workers,
    const std::function<void()>& stage_done = [] {});

// The same for a stream, from its one-pass fit, its spectrum and its latest rows. The levels and
// spikes are those of these rows.
Refinement refine_stream(Estimate first, Matrix correlation, const StreamSpectrum& spectrum,
                         const Trial& latest, const Settings& settings, Wanted wanted,
                         Workers& workers);

}  // namespace fogs
