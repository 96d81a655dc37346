// The quick route to moments: sums of products, then Cholesky.
#pragma once

#include <vector>

#include "moments/accumulator.h"

namespace fogs {

// Channels of one group, for one thread. Results do not depend on which job has which channel.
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
    return {before.moments.design, *before.basis, origin,
            job.group > 0 ? job.channels[0] : kCompleteChannel};
  }
};

// `gram` holds the products of a channel's own columns after regression on the shared ones, and
// `squares` their sums of squares before it. Overwrites `gram` by its Cholesky factor. False if the
// subtraction has cancelled digits that the fit needs.
bool factorise_rest(Matrix& gram, const Vector& squares, const Design& design, const Basis& basis);

// False, leaving `after` undefined, if the sums have lost digits that the fit needs.
bool absorb_by_products(const Pass& pass, Accumulator& after);

}  // namespace fogs
