#include "moments/reader.h"

#include <algorithm>
#include <cmath>

namespace fogs {
namespace {

// A span is at most an eighth as long as the rows before it, for an error below 1e-9.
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
  const Index rows_before = piece.recording->rows_before;
  const Index tiles = std::min((rows_before + begin) / kSpanShare, kLongestSpan) / kTile;
  Span span{begin, std::min(piece.end, begin + kTile * (tiles > 0 ? tiles : kSpanShare)), {}};
  const Index length = span.end - span.begin;
  if (tiles == 0 || length < kTile || design_.extras() <= kPowers) return span;

  Matrix powers(kPowers, kPowers);
  Matrix samples = Matrix::Zero(kPowers, design_.extras());
  for (Index p = 0; p < kPowers; ++p) {
    const double node = (1 - std::cos(kPi * (static_cast<double>(p) + 0.5) / kPowers)) / 2;
    const auto step = static_cast<Index>(node * static_cast<double>(length));
    powers(p, 1) = 2 * static_cast<double>(step) / static_cast<double>(length) - 1;
    samples.row(p).tail(design_.basis_size) =
        basis_.step_response(rows_before + begin + step).transpose();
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
  basis_.filter.apply(past.data(), values_.data(), out.rows, columns.rightCols(design_.basis_size),
                      space_);
}

double EquationReader::weigh(const Piece& piece, Index rows) {
  const EquationRule rule = design_.rule();
  unused_ = rule.lost_at_start(*recording_, from_, rows);
  weighted_ = design_.forget < 1 || rule.may_lose_to_gaps(*recording_, gappy_);
  if (!weighted_) return static_cast<double>(rows - unused_);

  const double ratio = std::sqrt(design_.forget);
  double root = std::pow(ratio, static_cast<double>(piece.later + piece.end - from_ - rows));
  for (Index r = rows - 1; r >= 0; --r, root *= ratio) roots_[r] = root > 1e-20 ? root : 0;
  rule.mark_lost(*recording_, gappy_, from_, rows, 0, roots_.data());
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
  MatrixView columns = view(out);
  const Index free = design_.free();
  const Index col = design_.regressors();
  if (design_.include_mean) columns.col(0).setOnes();
  read_regressors(*recording_, origin_, design_.input_lag, from,
                  columns.middleCols(free, col - free),
                  columns.middleCols(free - design_.inputs, design_.inputs));
  if (span.expansion.size() > 0) {
    const double slope = 2 / static_cast<double>(span.end - span.begin);
    const double first = slope * static_cast<double>(from - span.begin) - 1;
    for (Index r = 0; r < out.rows; ++r)
      columns(r, col + 1) = first + slope * static_cast<double>(r);
    raise_powers(view(columns.rightCols(kPowers)));
  } else if (design_.include_mean) {
    read_start_up(recording_->rows_before + from, columns.rightCols(design_.extras()));
  }
  const double weight = weigh(piece, out.rows);
  apply_weights(out);
  return weight;
}

void EquationReader::read_own(Index channel, double* past, const Target& out) {
  const Column& column = recording_->channels[channel];
  MatrixView columns = view(out);
  if (recording_->rows_before + from_ == 0) std::fill_n(past, basis_.memory.size(), 0.0);
  for (Index k = 0; k < design_.private_lags(); ++k) {
    column.read(from_ - 2 - k, out.rows, origin_[channel], Fill::kHold, &columns(0, k));
  }
  column.read(from_, out.rows, origin_[channel], Fill::kBridge, values_.data());
  basis_.filter.apply(past, values_.data(), out.rows, columns.rightCols(design_.basis_size),
                      space_);
  apply_weights(out);
}

double EquationReader::find_lost(Index channel, Index rows, std::vector<Index>& lost) {
  auto roots = values_.head(rows);
  if (weighted_) {
    roots = roots_.head(rows);
  } else {
    roots.setOnes();
  }
  design_.rule().mark_lost(*recording_, channel, from_, rows, 0, roots.data());
  lost.clear();
  for (Index r = unused_; r < rows; ++r) {
    if (roots[r] == 0 && (!weighted_ || roots_[r] > 0)) lost.push_back(r);
  }
  return roots.squaredNorm();
}

}  // namespace fogs
