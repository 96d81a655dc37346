#include "data/recording.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/failure.h"

namespace fogs {
namespace {

// The weight of one end of a bridge, `far` rows from the other: sinh(rate far) / sinh(rate span).
double end_weight(double rate, Index far, Index span) {
  const auto ratio = static_cast<double>(far) / static_cast<double>(span);
  const double whole = rate * static_cast<double>(span);
  if (whole < 1e-8) return ratio;
  return std::exp(whole * (ratio - 1)) * std::expm1(-2 * whole * ratio) / std::expm1(-2 * whole);
}

// The largest absolute value, or NaN if any value is not finite. Several run side by side, since
// each step waits for the one before.
double finite_peak(const Eigen::Map<const Vector>& values) {
  using Lanes = Eigen::Array<double, 8, 1>;
  const Index rest = values.size() % Lanes::SizeAtCompileTime;
  Lanes peaks = Lanes::Zero();
  for (Index row = 0; row < rest; ++row) peaks[row] = std::abs(values[row]);
  Lanes sums = peaks;
  for (Index row = rest; row < values.size(); row += Lanes::SizeAtCompileTime) {
    const Lanes sizes = Eigen::Map<const Lanes>(values.data() + row).abs();
    sums += sizes;
    peaks = peaks.max(sizes);
  }
  return std::isfinite(sums.sum()) ? peaks.maxCoeff() : kMissing;
}

// The lag-1 correlation is 1 - (mean squared change) / (2 variance). With fewer than 8 changes, or
// no finite variance, the bridge is a straight line.
Approach approach_after(const History& history) {
  const double mean = history.sum / history.count;
  const double variance = history.squares / history.count - mean * mean;
  if (history.pairs < 8 || !(variance > 0 && variance + history.changes < kInfinity)) {
    return {history.last, history.last, 0};
  }
  const double correlation = 1 - history.changes / history.pairs / (2 * variance);
  return {history.last, history.first + mean, -std::log(std::max(correlation, 1e-3))};
}

}  // namespace

void History::add(const double* known_values, Index rows) {
  if (rows <= 0) return;
  const Eigen::Map<const Eigen::ArrayXd> x(known_values, rows);
  if (std::isnan(first)) first = x[0];
  count += static_cast<double>(rows);
  sum += (x - first).sum();
  squares += (x - first).square().sum();
  pairs += static_cast<double>(std::isnan(previous) ? rows - 1 : rows);
  changes += (x.tail(rows - 1) - x.head(rows - 1)).square().sum();
  if (!std::isnan(previous)) changes += (x[0] - previous) * (x[0] - previous);
  last = previous = x[rows - 1];
}

Column::Column(const double* values, Index rows, const History& before)
    : values_(values), rows_(rows), before_(before) {
  constexpr Index kPiece = 1024;
  for (Index from = 0; from < rows; from += kPiece) {
    const Eigen::Map<const Vector> piece(values + from, std::min(kPiece, rows - from));
    if (const double peak = finite_peak(piece); !std::isnan(peak)) {
      peak_ = std::max(peak_, peak);
      continue;
    }
    for (Index row = from; row < from + piece.size(); ++row) {
      if (!std::isnan(values[row])) {
        peak_ = std::max(peak_, std::abs(values[row]));
      } else if (has_gaps() && gaps_.back().end == row) {
        ++gaps_.back().end;
      } else {
        gaps_.push_back({row, row + 1, {}});
      }
    }
  }
  History history = before;
  Index summed = 0;
  for (Gap& gap : gaps_) {
    history = extended(history, std::exchange(summed, gap.begin), gap.begin);
    gap.approach = approach_after(history);
  }
}

History Column::extended(History history, Index from, Index to) const {
  for (auto gap = first_gap_past(from); gap != gaps_.end() && gap->begin < to; ++gap) {
    history.add(values_ + from, gap->begin - from);
    history.previous = kMissing;
    from = gap->end;
  }
  history.add(values_ + from, to - from);
  return history;
}

// The conditional mean of the autoregression, given the values at both ends. In a long gap it
// decays towards the level for kGapReach rows, and only the last kGapReach rows see the value after
// the gap. A short gap at the end of the recording holds the last value, since forecasts start from
// it.
double Column::bridge(const Gap& gap, Index row) const {
  const auto [last, level, rate] = gap.approach;
  const bool ended = gap.end < rows_;
  if (!ended && gap.end - gap.begin <= kGapReach) return last;
  const Index start = std::max(gap.begin, ended ? gap.end - kGapReach : gap.end);
  const auto steps =
      static_cast<double>(std::min({row + 1 - gap.begin, start - gap.begin, kGapReach}));
  const double left = steps == 0 ? last - level : (last - level) * std::exp(-rate * steps);
  if (row < start) return level + left;
  const Index span = gap.end - start + 1;
  return level + left * end_weight(rate, gap.end - row, span) +
         (values_[gap.end] - level) * end_weight(rate, row + 1 - start, span);
}

std::vector<Column::Gap>::const_iterator Column::first_gap_past(Index row) const {
  return std::partition_point(gaps_.begin(), gaps_.end(),
                              [row](const Gap& gap) { return gap.end <= row; });
}

void Column::read(Index from, Index count, double origin, Fill fill, double* out) const {
  const Index early = std::clamp<Index>(-from, 0, count);
  std::fill_n(out, early, 0.0);
  if (early == count) return;
  origin += offset;
  Eigen::Map<Eigen::ArrayXd>(out + early, count - early) =
      Eigen::Map<const Eigen::ArrayXd>(values_ + from + early, count - early) - origin;
  for (auto gap = first_gap_past(from); gap != gaps_.end() && gap->begin < from + count; ++gap) {
    const double last = gap->approach.last;
    for (Index row = std::max(gap->begin, from); row < std::min(gap->end, from + count); ++row) {
      out[row - from] =
          std::isnan(last) ? 0 : (fill == Fill::kHold ? last : bridge(*gap, row)) - origin;
    }
  }
}

void Column::mark_gaps(Index from, Index count, Index back, double mark, double* out) const {
  for (auto gap = first_gap_past(from - back); gap != gaps_.end() && gap->begin < from + count;
       ++gap) {
    std::fill(out + std::max<Index>(gap->begin - from, 0),
              out + std::min(gap->end + back - from, count), mark);
  }
}

Index Column::missing() const {
  Index count = 0;
  for (const Gap& gap : gaps_) count += gap.end - gap.begin;
  return count;
}

double Column::first() const {
  const Index row = has_gaps() && gaps_[0].begin == 0 ? gaps_[0].end : 0;
  return row < rows_ ? values_[row] - offset : kMissing;
}

Index Column::peak_row() const {
  return std::find_if(values_, values_ + rows_, [this](double x) { return std::abs(x) == peak_; }) -
         values_;
}

double Column::growth() const {
  const double* end = values_ + rows_;
  const double* first = std::find_if(values_, end, [](double x) { return std::abs(x) > 0; });
  const Index count = std::min(end - first, std::clamp<Index>(rows_ / 20, 2, 100));
  return count == 0 ? 1 : peak_ / Column(first, count).peak();
}

Recording::Recording(const Source& values, const Source& input_values, const History* before)
    : rows(values.rows) {
  const auto scan = [this](const Source& source, const History* given, const char* fault) {
    std::vector<Column> columns;
    columns.reserve(source.cols);
    for (Index j = 0; j < source.cols; ++j) {
      columns.emplace_back(source.data + j * source.stride, rows,
                           given != nullptr ? given[j] : History());
      if (std::isinf(columns[j].peak())) throw Failure(fault, j, columns[j].peak_row());
    }
    return columns;
  };
  channels = scan(values, before, "infinite");
  inputs = scan(input_values, nullptr, "infinite_input");
}

}  // namespace fogs
