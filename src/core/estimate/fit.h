// A whole fit: rows to moments to a model, for FO-GS and both baselines.
#pragma once

#include <optional>
#include <vector>

#include "estimate/solver.h"
#include "estimate/wavelet.h"
#include "model/one_step.h"
#include "moments/accumulator.h"

namespace fogs {

struct FitSettings {
  Design design;
  SolverSettings solver;
  Index memory = 0;                      // FO-BS: the last lag of the difference
  bool lifted = false;                   // FO-BS: then free all coefficients up to that lag
  std::optional<WaveletLevels> wavelet;  // FO-WT
};

struct Fit {
  Accumulator accumulator;
  Solution solution;
};

// The accumulator of a stream, which serves any data up to its horizon.
Accumulator stream_accumulator(const FitSettings& settings, double horizon);

// Throws a Failure if a value's square would overflow or, in a `whole` recording, if all vanish.
void check_magnitudes(const Recording& recording, bool whole = true);

// A piece for all of each trial.
std::vector<Piece> whole(const std::vector<Recording>& trials);

// Fits whole trials. Throws a Failure where the data allows no fit. `spread` is as in
// Moments::add_offset_error().
Fit fit_trials(const std::vector<Recording>& trials, const FitSettings& settings, Workers& workers,
               const Matrix& spread = {});

// Fits what the accumulator holds, together with the pieces.
Fit fit_pieces(Accumulator accumulator, const std::vector<Piece>& pieces,
               const SolverSettings& settings, Workers& workers, const Matrix& spread = {});

// A model's differences after the `rows` rows that an accumulator has taken.
std::vector<Difference> differences_after(const Accumulator& accumulator, Index rows,
                                          const Model& model);

}  // namespace fogs
