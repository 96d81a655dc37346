// The transforms of a block of B rows from which the products of two signals at all lags follow.
//
// Two values in the same block are less than B rows apart, so the sums of their products are the
// inverse transform of the blocks' cross-spectrum at the B frequencies pi (f + 1/2) / B.
//
// For two values in different blocks, the weight exp(-rate lag) is a product of two factors: one
// from the older value to the start of the later block, and one from there on. So each rate takes
// one product a block. Only the exact lags are multiplied out across the blocks' edges.
#pragma once

#include "memory/memory.h"

namespace fogs {

// B. A longer block costs more for each signal, and less for each pair of them.
constexpr Index kLongBlock = 48;

// Lags 0 to kExactLags, whose products are kept one by one.
constexpr Index kSingleLags = kExactLags + 1;

// A block is first folded at its centre, into the sums (the even part) and the differences (the odd
// part) of mirrored values. That halves the cost of each transform.
struct BlockTransforms {
  // B / 2 x B. The block's Fourier transform is even * cosines - i odd * sines = c - i s.
  Matrix cosines, sines;
  // B / 2 x rates. With rho = exp(-rate), even * even_decays + odd * odd_decays is the sum of
  // rho^(B - 1 - b) x[b], and their difference is the sum of rho^b x[b].
  Matrix even_decays, odd_decays;

  // The lagged products of signal i with signal j (see lagged.h) are the sum of three terms:
  // this matrix times S(i, j) at all frequencies, where S(i, j) = c_i (c_j - s_j) + s_i (c_j + s_j)
  // is the real plus the imaginary part of the cross-spectrum;
  Matrix from_spectrum;
  // this one times S(j, i);
  Matrix from_reversed_spectrum;
  // and this one times the products across blocks: those at each exact lag, then for each rate
  // their sum over all lags from 1 on, with the weights rho^(lag - 1).
  Matrix from_across;

  explicit BlockTransforms(const Vector& rates);
};

}  // namespace fogs
