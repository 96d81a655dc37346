// Whittle's likelihood of one channel, given the signals that drive it.
//
// At z = exp(-i omega), let phi = (1 - z)^alpha - a_1 z - ... - a_p z^p. The residual
//   r = phi (y - levels) - drivers
// has the spectrum g = sigma^2 |ma(z) / ar(z)|^2 + sensor_sd^2 |phi|^2, and the deviance is
//   2 sum over frequencies of log(g / |phi|^2) + |r|^2 / g.
// sigma^2 has a closed form, so it is no parameter.
#pragma once

#include <vector>

#include "base/complex.h"
#include "likelihood/optimiser.h"

namespace fogs {

// A channel's signals are y, then its drivers (coupling, inputs), then its levels (trend, shift).
struct ChannelSpectrum {
  Vector frequency, count;  // of each bin
  Index drivers = 0, levels = 0;
  // For each bin, side by side, a triangle with a column for each signal. Their inner products are
  // the signals' mean cross-periodogram.
  Eigen::MatrixXcd roots;
  double rows = 0;  // of the longest trial

  Index signals() const { return 1 + drivers + levels; }
};

// Where each parameter stands in the vector. The order comes first. The sensor noise is given by
// log(1 + sensor_sd^2 / sigma^2).
struct ChannelLayout {
  Index own = 1, drivers, levels, sensor, ar, ma, size;

  ChannelLayout(const ChannelSpectrum& spectrum, Index lags, Index ar_terms, Index ma_terms);
};

class ChannelLikelihood {
 public:
  ChannelLikelihood(ChannelSpectrum spectrum, const ChannelLayout& layout);

  Evaluation evaluate(const Vector& parameters, const std::vector<Index>& free) const;

  struct Adequacy {
    double variance;  // sigma^2
    double pearson;   // the sum over bins of count (|r|^2 / g - 1)^2
  };
  Adequacy adequacy(const Vector& parameters) const;

  const ChannelSpectrum& spectrum() const { return spectrum_; }

 private:
  struct AtBin;
  AtBin at_bin(const Vector& parameters, Index bin) const;
  void charge_growth(const Vector& parameters, const std::vector<Index>& free,
                     Evaluation& result) const;

  ChannelSpectrum spectrum_;
  ChannelLayout layout_;
  Eigen::MatrixXcd powers_;       // z, z^2, ... down a column for each bin
  Eigen::VectorXcd differences_;  // log(1 - z)
};

}  // namespace fogs
