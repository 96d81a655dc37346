// Fourier transforms of whitened data, and their bins.
//
// The periodogram of a steep spectrum, or of a transient, leaks from one frequency into all others.
// That of nearly white errors does not. So the data is whitened by some model, transformed, and
// multiplied by that model's response. The result estimates the data's own spectrum.
#pragma once

#include <functional>
#include <vector>

#include "base/complex.h"
#include "base/workers.h"

namespace fogs {

// The rows of one trial among those of all.
struct Stretch {
  Index begin, rows;
};

// The transforms of all trials at their Fourier frequencies above zero, sorted by frequency.
struct Periodogram {
  Vector frequency;      // in radians a row
  Vector count;          // the complex observations that each stands for; 0 leaves it out
  ComplexMatrix values;  // frequencies x series, scaled so that white noise keeps its variance
  Index length = 0;      // of the longest transform
};

// The number of rows, at most `rows`, whose transform is quick.
Index quick_length(Index rows);

// Transforms the last quick_length() rows of each trial. Missing values count as the trial's mean.
Periodogram periodogram(const Matrix& series, const std::vector<Stretch>& trials, Workers& workers);

// The periodogram of complete, nearly white series, at a fraction of the cost if they are long.
// Its higher frequencies are then the means over short segments, whose number is their `count`.
// The lower ones come in the same way from sums of neighbouring rows.
struct MeanPower {
  Periodogram grid;  // without values
  Matrix power;      // frequencies x series
};
MeanPower mean_power(const Matrix& series, Workers& workers);

// Neighbouring frequencies, over which the spectrum is taken as constant.
struct Bin {
  Index begin, size;  // in the periodogram
  double frequency, count;
};

// Bins for the frequencies from `lower` to `upper`. Each ends within `ratio` times its first
// frequency, and spans at most `width`.
std::vector<Bin> make_bins(const Periodogram& periodogram, double lower, double upper, double ratio,
                           double width);

// The response of the whitening model at a frequency: from its errors and inputs to the channels
// and inputs.
using Response = std::function<ComplexMatrix(double frequency)>;

// A bin's transforms of the data, a row for each frequency. They are weighted so that
// cross_periodogram() of them is the mean over the bin.
ComplexMatrix bin_rows(const Periodogram& periodogram, const Bin& bin,
                       const ComplexMatrix& response);

// The sum of d d^H over the rows d.
ComplexMatrix cross_periodogram(const ComplexMatrix& rows);

}  // namespace fogs
