// The data's transforms in a band, in the forms that the two likelihoods take.
#pragma once

#include <vector>

#include "estimate/band.h"
#include "likelihood/channel_likelihood.h"
#include "likelihood/joint_likelihood.h"

namespace fogs {

// Each channel's response to its own error, if there were no coupling.
using OwnResponse = std::function<ComplexVector(double frequency)>;

// Signals in time that a channel's likelihood may fit beside the system. Rows count from the first
// of the transform.
struct LevelSignals {
  bool trend = false;
  Index shift_row = 0;  // 0 for none
  bool shock = false;   // a shock in that row, which would otherwise pass for a shift
};

class Spectra {
 public:
  // With `own`, each channel is also kept apart: as its own errors would make it, without coupling.
  // A transform takes a trial as a circle, in which a long filter of another channel's past reaches
  // its present. With many trials or strongly correlated noise, that would pass for memory in one
  // channel's likelihood.
  Spectra(Periodogram transform, const Response& response, const OwnResponse& own, const Band& band,
          Workers& workers);

  bool is_apart() const { return !alone_.empty(); }

  // The transforms of the coupling between channels, in each bin.
  std::vector<ComplexMatrix> coupled(const Model& model, Workers& workers) const;

  // Its drivers are the coupling, unless `coupling` is null, then the inputs and the shock.
  ChannelSpectrum channel(Index channel, const std::vector<ComplexMatrix>* coupling, Index inputs,
                          const LevelSignals& levels) const;

  // With the channels and inputs divided by `units`.
  CrossSpectrum cross_spectrum(const Vector& units, Workers& workers) const;

  double frequencies() const { return count_.sum(); }
  Index length() const { return transform_.length; }

 private:
  Periodogram transform_;
  std::vector<Bin> bins_;
  Vector frequency_, count_;
  std::vector<ComplexMatrix> rows_;
  std::vector<ComplexVector> own_response_;  // the diagonal of the whitening model's
  std::vector<ComplexMatrix> alone_;
};

}  // namespace fogs
