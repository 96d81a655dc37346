#include "recording.h"

#include <algorithm>
#include <cmath>

#include "failure.h"

namespace fogs {

Column::Column(const double* values, Index rows, double before)
    : values_(values), rows_(rows), before_(before) {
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
        gaps_.push_back({row, row + 1});
      }
    }
  }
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
    const double last = gap->begin > 0 ? values_[gap->begin - 1] : before_;
    const double level = std::isnan(last) ? 0 : last - origin;
    const Index length = gap->end - gap->begin;
    const bool bridge =
        fill == Fill::kBridge && gap->begin > 0 && gap->end < rows_ && length <= kLongestBridge;
    const double slope = bridge ? (values_[gap->end] - last) / static_cast<double>(length + 1) : 0;
    for (Index row = std::max(gap->begin, from); row < std::min(gap->end, from + count); ++row) {
      out[row - from] = level + slope * static_cast<double>(row - gap->begin + 1);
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

Recording::Recording(const Source& values, const Source& input_values, const double* before)
    : rows(values.rows) {
  const auto scan = [this](const Source& source, const double* held, const char* fault) {
    std::vector<Column> columns;
    columns.reserve(source.cols);
    for (Index j = 0; j < source.cols; ++j) {
      columns.emplace_back(source.data + j * source.stride, rows, held ? held[j] : kMissing);
      if (std::isinf(columns[j].peak())) throw Failure(fault, j, columns[j].peak_row());
    }
    return columns;
  };
  channels = scan(values, before, "infinite");
  inputs = scan(input_values, nullptr, "infinite_input");
}

}  // namespace fogs
