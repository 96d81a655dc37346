#include "data/differenced.h"

#include <algorithm>
#include <cmath>

#include "base/failure.h"
#include "memory/difference.h"

namespace fogs {

void gl_difference(const Recording& recording, const Vector& alpha, const Target& out,
                   Workers& workers) {
  const FullMemory full(recording.rows);
  const double work = kFilterWork * static_cast<double>(out.rows * out.cols);
  workers.for_each(alpha.size(), work, [&](Index i) {
    Difference difference(alpha[i], full);
    FilterSpace space;
    Vector tile(kTile);
    for (Index from = 0; from < recording.rows; from += kTile) {
      workers.check();
      const Index rows = std::min(kTile, recording.rows - from);
      recording.channels[i].read(from, rows, 0, Fill::kBridge, tile.data());
      difference.apply(tile.data(), rows, space);
      if (!std::isfinite(tile.head(rows).sum()) && !tile.head(rows).allFinite()) {
        throw Failure("overflow", i, from);
      }
      std::copy_n(tile.data(), rows, out.data + i * out.stride + from);
    }
  });
}

}  // namespace fogs
