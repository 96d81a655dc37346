// One pass from rows to moments. A batch fit and a stream differ only in how the rows are cut.
#pragma once

#include <memory>
#include <vector>

#include "base/workers.h"
#include "moments/reader.h"

namespace fogs {

struct LaggedProducts;

struct Accumulator {
  std::shared_ptr<const Basis> basis;
  Moments moments;
  Matrix pasts;  // the filter's past of each channel
  // Channels, then inputs. With a mean, each one's first value, so that a large offset costs no
  // digits; missing until it is seen.
  Vector origin;
  // Of the plain rows that the last absorb() took, if there were any: see lagged.h. They give the
  // errors' correlation without a second pass. They are never stored.
  std::shared_ptr<const LaggedProducts> lagged;

  Accumulator(std::shared_ptr<const Basis> basis, Design design);

  // Adds the equations of the pieces, in order. Sums of products are quickest, but square the
  // condition number; where they lose digits that matter, the rows go through QR instead.
  void absorb(std::vector<Piece> pieces, Workers& workers);

  // `origin`, with zero for what has not been seen.
  Vector known_origin() const;
};

}  // namespace fogs
