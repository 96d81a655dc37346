// The quick route to moments: sums of products, then Cholesky.
#pragma once

#include <vector>

#include "moments/accumulator.h"

namespace fogs {

// Channels of one group, for one thread. No number depends on how the channels are dealt.
struct Job {
  Index group;
  std::vector<Index> channels;
  Index part, parts;  // its place among the group's jobs
};

// One call of Accumulator::absorb().
struct Pass {
  const Accumulator& before;
  Vector origin;
  const std::vector<Piece>& pieces;
  const std::vector<Job>& jobs;
  double work;
  Workers& workers;

  EquationReader reader(const Job& job) const {
    return {before.moments.design, *before.basis, origin, job.group > 0 ? job.channels[0] : -1};
  }
};

// Overwrites the Gram matrix of what is left of a channel's own columns by its triangle. False if
// that has lost digits which the fit needs, given the sums of `squares` that it was taken from.
bool factorise_rest(Matrix& gram, const Vector& squares, const Design& design, const Basis& basis);

// False, with `after` spoiled, if the sums have lost digits that the fit needs.
bool absorb_by_products(const Pass& pass, Accumulator& after);

}  // namespace fogs
