#include "estimate/held_out.h"

#include <algorithm>
#include <cmath>

#include "estimate/constants.h"

namespace fogs {
namespace {

// 1 for each of the rows whose equation counts for the channel, and 0 for the others.
Vector equation_flags(const Design& design, const Recording& recording, Index channel, Index from,
                      Index rows) {
  Vector flags = Vector::Ones(rows);
  design.rule().mark_lost(recording, channel, from, rows, 0, flags.data());
  return flags;
}

// For each channel, what Moments::count will be once the pieces are added.
Vector count_after(const Moments& before, const std::vector<Piece>& pieces) {
  const Design& design = before.design;
  Vector weights(kTile);
  double weight = 1;
  for (Index r = kTile - 1; r >= 0; --r, weight *= design.forget) weights[r] = weight;
  Vector count = before.count;
  for (const auto& piece : pieces) {
    for (Index from = piece.begin; from < piece.end; from += kTile) {
      const Index rows = std::min(kTile, piece.end - from);
      const auto added = [&](Index channel) {
        return equation_flags(design, *piece.recording, channel, from, rows)
            .dot(weights.tail(rows));
      };
      const double complete = added(kCompleteChannel);
      count *= design.forget * weights[kTile - rows];
      for (Index i = 0; i < design.channels; ++i) {
        count[i] += piece.recording->channels[i].has_gaps() ? added(i) : complete;
      }
    }
  }
  return count;
}

// The fewest last rows, up to kMostHeldOutRows, that hold `wanted` equations of an average channel.
Index last_rows_with(double wanted, const Design& design, const std::vector<Piece>& pieces) {
  double left = wanted * static_cast<double>(design.channels);
  Index taken = 0;
  for (auto piece = pieces.rbegin(); piece != pieces.rend() && left > 0; ++piece) {
    const Index rows = std::min(piece->end - piece->begin, kMostHeldOutRows - taken);
    Vector equations = Vector::Zero(rows);
    for (Index i = 0; i < design.channels; ++i) {
      equations += equation_flags(design, *piece->recording, i, piece->end - rows, rows);
    }
    for (Index r = rows - 1; r >= 0 && left > 0; --r, ++taken) left -= equations[r];
  }
  return taken;
}

}  // namespace

std::optional<HeldOut> hold_out(const Moments& before, const std::vector<Piece>& pieces) {
  const Design& design = before.design;
  if (design.channels == 1) return {};
  const Vector count = count_after(before, pieces);
  const auto shrunk = static_cast<double>(design.regressors() - design.free());
  if (count.minCoeff() >= kPlentifulEquations * shrunk) return {};

  HeldOut split{{}, {}, last_rows_with(std::round(kHeldOutShare * count.mean()), design, pieces)};
  Index early_rows = -split.rows;
  for (const Piece& piece : pieces) early_rows += piece.end - piece.begin;
  for (const Piece& piece : pieces) {
    const Index middle = std::clamp(piece.begin + early_rows, piece.begin, piece.end);
    if (middle > piece.begin) split.early.push_back({piece.recording, piece.begin, middle});
    if (middle < piece.end) split.late.push_back({piece.recording, middle, piece.end});
    early_rows -= piece.end - piece.begin;
  }
  return split;
}

}  // namespace fogs
