#include "moments/equations.h"

#include <algorithm>
#include <cmath>

namespace fogs {
namespace {

// A span covers at most this share of the rows before it, for an error below 1e-9.
constexpr Index kSpanShare = 8;
// Sums are gathered span by span, which keeps their rounding error low.
constexpr Index kLongestSpan = 256 * kTile;

// Powers 0 to kPowers - 1 of the first column after the ones, which the caller has filled.
void raise_powers(MatrixView powers) {
  powers.col(0).setOnes();
  for (Index p = 2; p < kPowers; ++p) powers.col(p) = powers.col(p - 1).cwiseProduct(powers.col(1));
}

}  // namespace

EquationReader::EquationReader(const Design& design, const Basis& basis, const Vector& origin,
                               Index gappy)
    : design_(design),
      basis_(basis),
      origin_(origin),
      gappy_(gappy),
      roots_(kTile),
      values_(kTile) {}

Span EquationReader::span_from(const Piece& piece, Index begin) {
  if (!design_.include_mean) return {begin, std::min(piece.end, begin + kLongestSpan), {}};
  const Index offset = piece.recording->offset;
  const Index tiles = std::min((offset + begin) / kSpanShare, kLongestSpan) / kTile;
  Span span{begin, std::min(piece.end, begin + kTile * (tiles > 0 ? tiles : kSpanShare)), {}};
  const Index length = span.end - span.begin;
  if (tiles == 0 || length < kTile || design_.extras() <= kPowers) return span;

  Matrix powers(kPowers, kPowers);
  Matrix samples = Matrix::Zero(kPowers, design_.extras());
  for (Index p = 0; p < kPowers; ++p) {
    const double node = (1 - std::cos(kPi * (static_cast<double>(p) + 0.5) / kPowers)) / 2;
    const auto step = static_cast<Index>(node * static_cast<double>(length));
    powers(p, 1) = 2 * static_cast<double>(step) / static_cast<double>(length) - 1;
    samples.row(p).tail(design_.kernels) = basis_.step_response(offset + begin + step).transpose();
  }
  raise_powers(view(powers));
  const Matrix triangle = orthogonalise(powers);
  span.expansion = cross(powers, samples);
  solve_upper(triangle, span.expansion);
  return span;
}

void EquationReader::read_start_up(Index row, const Target& out) {
  MatrixView columns = view(out);
  columns.col(0).setZero();
  if (row <= 1 && 1 < row + out.rows) columns(1 - row, 0) = 1;
  Vector past = basis_.memory.past_of_ones(static_cast<double>(row));
  values_.setOnes();
  basis_.filter.apply(past.data(), values_.data(), out.rows, columns.rightCols(design_.kernels),
                      space_);
}

double EquationReader::weigh(const Piece& piece, Index rows) {
  unused_ = std::clamp<Index>(design_.first_equation - recording_->offset - from_, 0, rows);
  weighted_ = design_.forget < 1 || gappy_ >= 0 || design_.complete > 0 ||
              std::any_of(recording_->inputs.begin(), recording_->inputs.end(),
                          [](const Column& input) { return input.has_gaps(); });
  if (!weighted_) return static_cast<double>(rows - unused_);

  const double ratio = std::sqrt(design_.forget);
  double root = std::pow(ratio, static_cast<double>(piece.later + piece.end - from_ - rows));
  for (Index r = rows - 1; r >= 0; --r, root *= ratio) roots_[r] = root > 1e-20 ? root : 0;
  roots_.head(unused_).setZero();
  if (gappy_ >= 0) {
    recording_->channels[gappy_].mark_gaps(from_, rows, std::max(design_.reach, design_.lags), 0,
                                           roots_.data());
  }
  recording_->mark_incomplete(from_, rows, design_.complete, 0, roots_.data());
  for (const Column& input : recording_->inputs) {
    input.mark_gaps(from_ - design_.input_lag, rows, 0, 0, roots_.data());
  }
  return roots_.head(rows).squaredNorm();
}

void EquationReader::apply_weights(const Target& out) const {
  MatrixView columns = view(out);
  if (weighted_) {
    for (Index j = 0; j < out.cols; ++j) columns.col(j).array() *= roots_.head(out.rows).array();
  } else if (unused_ > 0) {
    columns.topRows(unused_).setZero();
  }
}

double EquationReader::read_shared(const Piece& piece, const Span& span, Index from,
                                   const Target& out) {
  recording_ = piece.recording;
  from_ = from;
  const Index n = design_.channels;
  MatrixView columns = view(out);
  Index col = 0;
  if (design_.include_mean) columns.col(col++).setOnes();
  for (Index k = 0; k < design_.inputs; ++k) {
    recording_->inputs[k].read(from - design_.input_lag, out.rows, origin_[n + k], Fill::kHold,
                               &columns(0, col++));
  }
  for (Index k = 0; col < design_.regressors(); ++k) {
    recording_->channels[k % n].read(from - 1 - k / n, out.rows, origin_[k % n], Fill::kHold,
                                     &columns(0, col++));
  }
  if (span.expansion.size() > 0) {
    const double slope = 2 / static_cast<double>(span.end - span.begin);
    const double first = slope * static_cast<double>(from - span.begin) - 1;
    for (Index r = 0; r < out.rows; ++r)
      columns(r, col + 1) = first + slope * static_cast<double>(r);
    raise_powers(view(columns.rightCols(kPowers)));
  } else if (design_.include_mean) {
    read_start_up(recording_->offset + from, columns.rightCols(design_.extras()));
  }
  const double weight = weigh(piece, out.rows);
  apply_weights(out);
  return weight;
}

void EquationReader::read_own(Index channel, double* past, const Target& out) {
  const Column& column = recording_->channels[channel];
  MatrixView columns = view(out);
  if (recording_->offset + from_ == 0) std::fill_n(past, basis_.memory.size(), 0.0);
  for (Index k = 0; k < design_.private_lags(); ++k) {
    column.read(from_ - 2 - k, out.rows, origin_[channel], Fill::kHold, &columns(0, k));
  }
  column.read(from_, out.rows, origin_[channel], Fill::kBridge, values_.data());
  basis_.filter.apply(past, values_.data(), out.rows, columns.rightCols(design_.kernels), space_);
  apply_weights(out);
}

Source EquationReader::read_states(Index channel, double* past, Index rows) {
  recording_->channels[channel].read(from_, rows, origin_[channel], Fill::kBridge, values_.data());
  return basis_.filter.states(past, values_.data(), rows, space_);
}

}  // namespace fogs
