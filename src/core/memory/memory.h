// What a channel's earlier rows leave for its later ones.
//
// Time goes in blocks of kBlock rows. All that a block needs from earlier rows is the channel's
// `past`: its last few values, then one exponentially weighted sum of the older ones for each rate.
#pragma once

#include "base/linalg.h"
#include "memory/coefficients.h"

namespace fogs {

constexpr Index kBlock = 16;
constexpr Index kTileBlocks = 18;
// The most rows that one call takes.
constexpr Index kTile = kBlock * kTileBlocks;

using BlockView = Eigen::Map<Eigen::Matrix<double, kBlock, 1>>;

// Kernels by column: psi at lags 0 to lags + kBlock - 1, and the tail's weight for each rate.
struct Kernels {
  Matrix exact, weights;
};

// The kernel of one order above -1.
Kernels gl_kernel(double alpha, const Quadrature& quadrature);

// Clears the sums that have decayed to almost nothing, since some processors are slow on them.
void flush_subnormal(double* sums, Index count);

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

}  // namespace fogs
