#include "estimate/fit.h"

#include <algorithm>

#include "estimate/fo_bs.h"
#include "estimate/fo_gs.h"
#include "estimate/fo_wt.h"
#include "estimate/trials.h"

namespace fogs {
namespace {

Estimate fit_once(std::vector<Recording>& trials, const Settings& settings, Workers& workers) {
  const auto estimator = [&](const Sample& sample) {
    return std::visit([&](const auto& method) { return fit_by(method, sample, settings, workers); },
                      settings.method);
  };
  return fit_with_offsets(trials, estimator, settings.offsets, workers);
}

}  // namespace

Estimate fit_trials(std::vector<Recording>& trials, const Settings& settings, Workers& workers) {
  Estimate fit = fit_once(trials, settings.with_lags(settings.design.lags, trials.size()), workers);
  const Index lags = fit.model.lags();
  if (!settings.choose_lags || lags >= settings.design.lags ||
      std::none_of(trials.begin(), trials.end(), has_gaps)) {
    return fit;
  }
  // To compare lags, each gap has cost as many equations as the most lags need. The chosen lags can
  // have some of them back.
  Settings chosen = settings.with_lags(lags, trials.size());
  chosen.choose_lags = false;
  for (Recording& trial : trials) {
    for (Column& column : trial.channels) column.offset = 0;
  }
  return fit_once(trials, chosen, workers);
}

}  // namespace fogs
