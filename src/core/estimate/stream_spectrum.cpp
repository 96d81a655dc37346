#include "estimate/stream_spectrum.h"

#include <Eigen/Cholesky>
#include <cmath>
#include <vector>

#include "estimate/constants.h"
#include "model/response.h"

namespace fogs {
namespace {

// A segment's frequencies, without values.
const Periodogram& grid() {
  static const Periodogram frequencies = [] {
    const Index size = kSegmentRows / 2 - 1;
    const double lowest = 2 * kPi / kSegmentRows;
    return Periodogram{
        Vector::LinSpaced(size, lowest, lowest * size), Vector::Ones(size), {}, kSegmentRows};
  }();
  return frequencies;
}

// Stored streams hold sums over these bins, so they must never change.
const std::vector<Bin>& stream_bins() {
  static const std::vector<Bin> bins = make_bins(grid(), 0, kPi, 1.101, 0.07);
  return bins;
}

}  // namespace

StreamSpectrum::StreamSpectrum(Index channels)
    : cross(Matrix::Zero(channels, channels * static_cast<Index>(stream_bins().size()))),
      counts(Vector::Zero(static_cast<Index>(stream_bins().size()))),
      power(Matrix::Zero(grid().frequency.size(), channels)) {}

void StreamSpectrum::add(const Source& rows, double weight, double fade, const Refining& wanted,
                         Workers& workers) {
  cross *= fade;
  counts *= fade;
  power *= fade;
  segments *= fade;
  flawed *= fade;
  Record record({{rows, {nullptr, 0, 0, 0}}});
  const double missing = record.missing_share();
  if (missing > kMostSegmentGaps) return;
  Refining screening = wanted;
  screening.band = Choice::kAuto;  // Then the screen transforms the errors.
  screening.trend = Choice::kNo;
  const Screening found = screen(record, screening, workers);
  const Index n = rows.cols;
  const Vector known =
      (found.errors.array() == found.errors.array()).cast<double>().colwise().mean();
  weight *= known.mean();
  const Vector scales = known.cwiseMax(1e-3).cwiseSqrt().cwiseInverse();
  power += weight * raw_power(found.transform, found.ar) * scales.cwiseAbs2().asDiagonal();
  segments += weight;
  flawed += found.changed_data() || missing > kNegligibleGaps ? weight : 0;
  Model whitening;
  whitening.alpha = Vector::Zero(n);
  whitening.ar = found.ar;
  for (Index b = 0; b < counts.size(); ++b) {
    Bin bin = stream_bins()[b];
    bin.count = found.transform.count.segment(bin.begin, bin.size).sum();
    if (bin.count == 0) continue;
    const ComplexVector colour =
        noise_colour(whitening, std::polar(1.0, -bin.frequency)).cwiseProduct(scales);
    const ComplexMatrix mean = cross_periodogram(
        bin_rows(found.transform, bin, {colour.real().asDiagonal(), colour.imag().asDiagonal()}));
    cross.middleCols(b * n, n) += weight * bin.count * (mean.real + mean.imaginary);
    counts[b] += weight * bin.count;
  }
}

Periodogram StreamSpectrum::transform(const Vector& units) const {
  const Index n = units.size();
  const Index size = n * counts.size();
  Periodogram result{Vector(size), Vector(size), ComplexMatrix::zero(size, n), kSegmentRows};
  for (Index b = 0; b < counts.size(); ++b) {
    result.frequency.segment(b * n, n).setConstant(stream_bins()[b].frequency);
    result.count.segment(b * n, n).setConstant(counts[b] / static_cast<double>(n));
    if (counts[b] == 0) continue;
    const Matrix sum = cross.middleCols(b * n, n).cwiseQuotient(units * units.transpose());
    Eigen::MatrixXcd mean(n, n);
    mean.real() = sum + sum.transpose();
    mean.imag() = sum - sum.transpose();
    mean *= static_cast<double>(n) / (2 * counts[b]);
    mean.diagonal().array() += 1e-12 * mean.diagonal().array() + 1e-200;
    const Eigen::MatrixXcd root = mean.llt().matrixL();
    result.values.set(b * n, 0, {root.real().transpose(), root.imag().transpose()});
  }
  return result;
}

Band StreamSpectrum::band() const {
  Periodogram frequencies = grid();
  frequencies.count *= segments;
  return find_band(frequencies, power);
}

}  // namespace fogs
