// The memory filter: causal convolution with full-length kernels, at a fixed cost a value.
//
// Time goes in blocks of kBlock rows. All that a block needs from earlier rows is a channel's
// `past`: its last few values, then one exponentially weighted sum of the older ones for each
// rate. So every step is a matrix product over many blocks.
#pragma once

#include "base/linalg.h"
#include "memory/coefficients.h"

namespace fogs {

constexpr Index kBlock = 16;
constexpr Index kTileBlocks = 18;
// The most rows that one call takes.
constexpr Index kTile = kBlock * kTileBlocks;

// Kernels by column: psi at lags 0 to lags + kBlock - 1, and the tail's weight for each rate.
struct Kernels {
  Matrix exact, weights;
};

// The kernel of one order above -1.
Kernels gl_kernel(double alpha, const Quadrature& quadrature);

// How the past moves on. It is the same for every kernel with these rates.
class Memory {
 public:
  Memory(Index lags, const Vector& rates);

  Index lags() const { return lags_; }
  Index size() const { return lags_ + rates_.size(); }
  const Vector& rates() const { return rates_; }
  // The weight of each rate's sum in a block's first row.
  Vector first_fade() const { return fade_.row(0).transpose(); }

  // The past after `rows` ones.
  Vector past_of_ones(double rows) const;

  // The weights (kBlock x size) of the past in a block's output, for one kernel.
  void past_weights(const Kernels& kernels, Index kernel, const Target& out) const;

  // Moves the past over `rows` values. Column b of `pasts` receives it as block b begins.
  void advance(double* past, const double* values, Index rows, const Target& pasts) const;

 private:
  Index lags_;
  Vector rates_;
  Matrix feed_;  // rates x kBlock: the weight of each value that leaves the exact lags
  Matrix loss_;  // rates x (kBlock + 1): 1 - exp(-rate b), kept apart from 1 for slow rates
  Matrix fade_;  // kBlock x rates: exp(-rate (lags + 1 + b))
};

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
