#include "recording.h"

#include <algorithm>
#include <cmath>

#include "failure.h"

namespace fogs {

namespace {

// The weight of one end of a bridge, `far` rows from the other: sinh(rate far) / sinh(rate span).
double end_weight(double rate, Index far, Index span) {
  const auto ratio = static_cast<double>(far) / static_cast<double>(span);
  const double whole = rate * static_cast<double>(span);
  if (whole < 1e-8) return ratio;
  return std::exp(whole * (ratio - 1)) * std::expm1(-2 * whole * ratio) / std::expm1(-2 * whole);
}

}  // namespace

Column::Column(const double* values, Index rows, const Approach* open)
    : values_(values), rows_(rows) {
  constexpr Index kPiece = 1024;
  for (Index from = 0; from < rows; from += kPiece) {
    const Eigen::Map<const Vector> piece(values + from, std::min(kPiece, rows - from));
    if (std::isfinite(piece.sum())) {
      peak_ = std::max(peak_, piece.cwiseAbs().maxCoeff());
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
  for (Gap& gap : gaps_) {
    const bool given = open != nullptr && gap.begin <= kGapReach && kGapReach < gap.end;
    gap.approach = given ? *open : approach_to(gap);
  }
}

Approach Column::approach_to(const Gap& gap) const {
  if (gap.begin == 0) return {};
  const double last = values_[gap.begin - 1];
  const Index length = gap.end - gap.begin;
  if (length < 3) return {last, last, 0};
  double count = 0, sum = 0, squares = 0, pairs = 0, changes = 0;
  for (Index row = std::max<Index>(gap.begin - std::min(16 * length, kGapReach), 0);
       row < gap.begin; ++row) {
    const double value = values_[row] - last;
    if (std::isnan(value)) continue;
    count += 1;
    sum += value;
    squares += value * value;
    const double change = values_[row + 1] - values_[row];
    if (std::isnan(change)) continue;
    pairs += 1;
    changes += change * change;
  }
  const double variance = (squares - sum * sum / count) / count;
  if (pairs < 8 || !(variance > 0 && variance + changes < kInfinity)) return {last, last, 0};
  const double correlation = 1 - changes / pairs / (2 * variance);
  return {last, last + sum / count, -std::log(std::max(correlation, 1e-3))};
}

Approach Column::approach_at(Index row) const {
  const auto gap = first_gap_past(row);
  return gap != gaps_.end() && gap->begin <= row ? gap->approach : Approach();
}

// A long gap settles within kGapReach rows, and only that many last rows lead to its end. A short
// gap without an end is where a forecast starts from, and holds the last value.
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
  return row < rows_ ? values_[row] : kMissing;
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

Recording::Recording(const Source& values, const Source& input_values, const Approach* open)
    : rows(values.rows) {
  const auto scan = [this](const Source& source, const Approach* given, const char* fault) {
    std::vector<Column> columns;
    columns.reserve(source.cols);
    for (Index j = 0; j < source.cols; ++j) {
      columns.emplace_back(source.data + j * source.stride, rows,
                           given != nullptr ? given + j : nullptr);
      if (std::isinf(columns[j].peak())) throw Failure(fault, j, columns[j].peak_row());
    }
    return columns;
  };
  channels = scan(values, open, "infinite");
  inputs = scan(input_values, nullptr, "infinite_input");
}

}  // namespace fogs
