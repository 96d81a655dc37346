#include "estimate/fit.h"

#include "estimate/fo_bs.h"
#include "estimate/fo_gs.h"
#include "estimate/fo_wt.h"
#include "estimate/trials.h"

namespace fogs {

Estimate fit_trials(std::vector<Recording>& trials, const Settings& settings, Workers& workers) {
  const auto estimator = [&](const Sample& sample) {
    return std::visit([&](const auto& method) { return fit_by(method, sample, settings, workers); },
                      settings.method);
  };
  return fit_with_offsets(trials, estimator, settings.offsets, workers);
}

}  // namespace fogs
