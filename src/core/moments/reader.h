// Reads the columns of moments.h from a recording, a tile of rows at a time.
#pragma once

#include <vector>

#include "memory/basis.h"
#include "moments/moments.h"

namespace fogs {

// Rows [begin, end) of a recording, with `later` rows to come before the weights reach 1.
struct Piece {
  const Recording* recording;
  Index begin, end, later = 0;
};

// Far from the start, the start-up columns are so smooth that polynomials in time match them over a
// span of many tiles. There only the kPowers powers of time are read, which is quicker, and the
// columns are the powers times `expansion` (kPowers x extras).
constexpr Index kPowers = 6;

struct Span {
  Index begin, end;
  Matrix expansion;  // empty when the columns are read as they are
};

class EquationReader {
 public:
  // `origin` has the channels, then the inputs. The equations are those that count for the
  // channel `gappy`, which may be kCompleteChannel.
  EquationReader(const Design& design, const Basis& basis, const Vector& origin, Index gappy);

  // The span that starts at a row.
  Span span_from(const Piece& piece, Index begin);

  // Moves to the tile of `out.rows` rows at `from`, and writes its shared columns. Both readers
  // may write undefined values up to kTile rows. Returns the total weight of the tile's equations.
  double read_shared(const Piece& piece, const Span& span, Index from, const Target& out);

  // Writes a channel's own columns for that tile, and moves its past on.
  void read_own(Index channel, double* past, const Target& out);

  // Lists those of the tile's equations that a channel loses, and returns the weight of the others.
  double find_lost(Index channel, Index rows, std::vector<Index>& lost);

 private:
  double weigh(const Piece& piece, Index rows);
  void read_start_up(Index row, const Target& out);
  void apply_weights(const Target& out) const;

  const Design& design_;
  const Basis& basis_;
  const Vector& origin_;
  Index gappy_;
  const Recording* recording_ = nullptr;
  Index from_ = 0;
  Index unused_ = 0;  // leading rows of the tile that are no equations
  bool weighted_ = false;
  Vector roots_, values_;  // square roots of the weights; one channel's tile
  FilterSpace space_;
};

}  // namespace fogs
