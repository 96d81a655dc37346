#include "data/equations.h"

#include <algorithm>

namespace fogs {

EquationRule EquationRule::dropping_first(bool dropped) const {
  return {std::max<Index>(first_equation, dropped ? 2 : 1), reach, complete, input_lag};
}

Index EquationRule::lost_at_start(const Recording& recording, Index from, Index count) const {
  return std::clamp<Index>(first_equation - recording.rows_before - from, 0, count);
}

bool EquationRule::may_lose_to_gaps(const Recording& recording, Index channel) const {
  return channel != kCompleteChannel || complete > 0 ||
         std::any_of(recording.inputs.begin(), recording.inputs.end(),
                     [](const Column& input) { return input.has_gaps(); });
}

void EquationRule::mark_unpredictable(const Recording& recording, Index channel, Index from,
                                      Index count, double mark, double* out) const {
  std::fill_n(out, lost_at_start(recording, from, count), mark);
  if (channel != kCompleteChannel) {
    recording.channels[channel].mark_gaps(from - 1, count, reach - 1, mark, out);
  }
  if (complete > 0) {
    for (const Column& column : recording.channels) {
      column.mark_gaps(from - 1, count, complete - 1, mark, out);
    }
  }
  for (const Column& input : recording.inputs) {
    input.mark_gaps(from - input_lag, count, 0, mark, out);
  }
}

void EquationRule::mark_lost(const Recording& recording, Index channel, Index from, Index count,
                             double mark, double* out) const {
  mark_unpredictable(recording, channel, from, count, mark, out);
  if (channel != kCompleteChannel) recording.channels[channel].mark_gaps(from, count, 0, mark, out);
}

void read_regressors(const Recording& recording, const Vector& origin, Index input_lag, Index from,
                     const Target& lagged, const Target& inputs) {
  const auto n = static_cast<Index>(recording.channels.size());
  for (Index j = 0; j < lagged.cols; ++j) {
    recording.channels[j % n].read(from - 1 - j / n, lagged.rows, origin[j % n], Fill::kHold,
                                   lagged.data + j * lagged.stride);
  }
  for (Index k = 0; k < inputs.cols; ++k) {
    recording.inputs[k].read(from - input_lag, inputs.rows, origin[n + k], Fill::kHold,
                             inputs.data + k * inputs.stride);
  }
}

}  // namespace fogs
