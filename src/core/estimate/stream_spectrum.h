// What a stream keeps for the refinement: sums of the periodograms of its segments.
//
// Each segment is screened and whitened by itself, as a whole record is. The sums have a fixed
// size.
#pragma once

#include "estimate/screen.h"

namespace fogs {

constexpr Index kSegmentRows = 2048;

struct StreamSpectrum {
  // For each bin, side by side: the real part of the summed cross-periodogram plus its imaginary
  // part. One is symmetric and the other antisymmetric, so a real matrix holds both.
  Matrix cross;
  Vector counts;  // the complex observations in each bin
  Matrix power;   // each channel's summed periodogram, at every frequency
  double segments = 0;
  double flawed = 0;  // the segments that had lines, spikes or gaps

  explicit StreamSpectrum(Index channels);

  // Adds kSegmentRows rows, after multiplying the weight of all earlier ones by `fade`.
  void add(const Source& rows, double weight, double fade, const Refining& wanted,
           Workers& workers);

  // A few rows for each bin with the same cross-periodogram, for channels divided by `units`.
  Periodogram transform(const Vector& units) const;

  Band band() const;
};

}  // namespace fogs
