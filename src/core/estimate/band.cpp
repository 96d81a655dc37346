#include "estimate/band.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "estimate/constants.h"

namespace fogs {
namespace {

// A stretch of the spectrum. `place` is the log of its frequency, and rises towards the filter.
struct Step {
  double place, level, count;
};

// The axis is log tan(omega / 2), on which a digital filter falls as its analogue one does.
std::vector<Step> log_spectrum(const Periodogram& transform, const Matrix& power) {
  std::vector<Step> steps;
  const Index size = transform.frequency.size();
  for (Index begin = 0, end = 0; begin < size; begin = end) {
    const double from = transform.frequency[begin];
    double count = 0;
    for (; end < size && (count < 3 || transform.frequency[end] <= from + 0.05 * std::sin(from));) {
      count += transform.count[end++];
    }
    const auto counts = transform.count.segment(begin, end - begin);
    const double frequency = counts.dot(transform.frequency.segment(begin, end - begin)) / count;
    if (count < 3 || frequency > 0.98 * kPi) break;
    const Eigen::ArrayXd means = cross(power.middleRows(begin, end - begin), counts) / count;
    const auto heard = static_cast<double>((means > 0).count());
    // The last term undoes the bias of the logarithm of a mean of exponential variables.
    steps.push_back({std::log(std::tan(frequency / 2)),
                     (means > 0).select(means.log(), 0).sum() / heard + 0.5 / count, count});
  }
  return steps;
}

// A fall of the spectrum that is too fast for a system.
struct Cliff {
  Index knee;        // the step at which it begins
  double steepness;  // its greatest slope from there
};

// The first cliff at or after `from`. The fall counts from the lowest level before it, so that the
// flank of a peak is none. It must last for an octave, unless `notches` count too. `worth` is the
// number of independent channels in each level.
std::optional<Cliff> find_cliff(const std::vector<Step>& steps, const EdgeRule& rule, double worth,
                                double from, bool notches) {
  const auto size = static_cast<Index>(steps.size());
  // The mean of the steps from `first` on, within `width`; or a little further, if that holds few.
  const auto mean_from = [&](Index first, Index way, double width) {
    Step sum{0, 0, 0};
    for (Index k = first; k >= 0 && k < size; k += way) {
      const double distance = std::abs(steps[k].place - steps[first].place);
      if (distance > std::max(width, sum.count < 12 ? 0.2 : 0)) break;
      sum.level += steps[k].count * steps[k].level;
      sum.count += steps[k].count;
    }
    return Step{steps[first].place, sum.level / sum.count, sum.count};
  };
  std::vector<Step> before, after;
  for (Index k = 0; k < size; ++k) {
    before.push_back(mean_from(k, -1, 0));
    after.push_back(mean_from(k, 1, 0));
    if (!notches) after[k].level = std::max(after[k].level, mean_from(k, 1, std::log(2)).level);
  }
  for (Index top = 1; top < size; ++top) {
    if (steps[top].place < from) continue;
    double floor = before[top].level;
    for (Index k = top; k >= 0 && steps[top].place - steps[k].place < std::log(3); --k) {
      floor = std::min(floor, before[k].level);
    }
    for (Index foot = top + 1;
         foot < size && steps[foot].place - steps[top].place < (notches ? 0.3 : 1.5); ++foot) {
      const double error = std::sqrt((1 / before[top].count + 1 / after[foot].count) / worth);
      const double allowed = rule.slope * (steps[foot].place - steps[top].place) + kEdgeMargin +
                             kEdgeDeviations * error;
      if (floor - after[foot].level <= allowed) continue;
      const auto height = [&](Index k) { return before[k].level + rule.knee * steps[k].place; };
      Cliff cliff{top, rule.knee};
      for (Index k = top; k < foot; ++k)
        cliff.knee = height(k) > height(cliff.knee) ? k : cliff.knee;
      for (Index k = cliff.knee + 1; k < size; ++k) {
        const double width = std::max(steps[k].place - steps[cliff.knee].place, 0.1);
        cliff.steepness =
            std::max(cliff.steepness, (before[cliff.knee].level - steps[k].level) / width);
      }
      return cliff;
    }
  }
  return std::nullopt;
}

double frequency_at(double place) { return 2 * std::atan(std::exp(place)); }

}  // namespace

Band find_band(const Periodogram& transform, const Matrix& power) {
  std::vector<Step> steps = log_spectrum(transform, power);
  // Channels that share their sources count for less than their number.
  const double worth = std::sqrt(static_cast<double>(power.cols()));
  Band band;
  if (auto cliff = find_cliff(steps, kUpperEdge, worth, -kInfinity, false)) {
    // A notch for the mains often lies just below a low-pass filter.
    const auto notch =
        find_cliff(steps, kUpperEdge, worth, steps[cliff->knee].place - std::log(2), true);
    if (notch && notch->knee < cliff->knee) cliff->knee = notch->knee;
    const double knee = steps[cliff->knee].place;
    band.upper = std::min(kUpperEdge.share * frequency_at(knee),
                          frequency_at(knee - kGradualFall / cliff->steepness));
  }
  // A high-pass filter is a low-pass one seen backwards. It lies in the lower frequencies.
  while (!steps.empty() && frequency_at(steps.back().place) > std::min(band.upper, kPi / 2))
    steps.pop_back();
  std::reverse(steps.begin(), steps.end());
  for (Step& step : steps) step.place = -step.place;
  if (const auto cliff = find_cliff(steps, kLowerEdge, worth, -kInfinity, false)) {
    band.lower =
        std::min(frequency_at(-steps[cliff->knee].place) / kLowerEdge.share, band.upper / 3);
  }
  return band;
}

}  // namespace fogs
