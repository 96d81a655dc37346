// Causal convolution with kernels of full length, at a fixed cost for each value. A block's output
// is linear in its values and its past, so each step is one matrix product over many blocks.
#pragma once

#include "memory/memory.h"

namespace fogs {

// Scratch space for one thread.
struct FilterSpace {
  Matrix pasts, blocks;
};

class Filter {
 public:
  // With a tolerance, the past is first projected on the few directions that these kernels respond
  // to within the horizon, which saves time from three kernels on. `memory` must outlive the
  // filter.
  Filter(const Memory& memory, const Kernels& kernels, double tolerance = 0, double horizon = 0);

  // Column k of `out` receives kernel k applied to at most kTile values, and undefined values up
  // to the end of the last block.
  void apply(double* past, const double* values, Index rows, const Target& out,
             FilterSpace& space) const;

 private:
  // A column for each block holds its values, then what the kernels need of its past. It lies in
  // `space`.
  Source states(double* past, const double* values, Index rows, FilterSpace& space) const;

  const Memory* memory_;
  Matrix summary_;  // directions x size, or empty
  Matrix weights_;  // kBlock x (kBlock + directions) for each kernel, side by side
  Index depth_;
};

}  // namespace fogs
