// From rows to an Estimate: the steps that the estimators share.
#pragma once

#include <memory>
#include <vector>

#include "estimate/solver.h"
#include "model/one_step.h"

namespace fogs {

// Does any channel have a missing value?
bool has_gaps(const Recording& trial);

// The data of a fit.
struct Sample {
  const std::vector<Recording>& trials;
  Matrix offset_error_root;  // see Moments::add_offset_error()

  // A piece for all of each trial.
  std::vector<Piece> pieces() const;
  // The longest lag that a basis must serve. It is rounded up, so that similar lengths share one.
  double horizon() const;
};

// The basis for all the settings' orders. `memory` is as in BasisRequest.
std::shared_ptr<const Basis> basis_for(const Settings& settings, double horizon, double tolerance,
                                       Index memory = 0);

// Fits what the accumulator holds, together with the pieces. Throws a Failure where the data allows
// no fit.
Estimate fit_pieces(Accumulator accumulator, const std::vector<Piece>& pieces,
                    const Matrix& offset_error_root, const Settings& settings, const Solver& solver,
                    Workers& workers);

// Fits whole trials, with a basis that is precise enough for their noise.
Estimate fit_sample(const Sample& sample, const Settings& settings, Index memory,
                    const Solver& solver, Workers& workers);

// A model's differences after the `rows` rows that an accumulator has taken.
std::vector<Difference> differences_after(const Accumulator& accumulator, Index rows,
                                          const Model& model);

}  // namespace fogs
