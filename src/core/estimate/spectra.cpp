#include "estimate/spectra.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "estimate/constants.h"
#include "model/response.h"

namespace fogs {
namespace {

// Overwrites the columns by orthonormal ones, and writes their triangle.
void triangulate(Eigen::MatrixXcd& columns, Eigen::Ref<Eigen::MatrixXcd> triangle) {
  triangle.setZero();
  for (Index j = 0; j < columns.cols(); ++j) {
    const double size = columns.col(j).norm();
    for (Index k = 0; k < j; ++k) {
      triangle(k, j) = columns.col(k).dot(columns.col(j));
      columns.col(j) -= triangle(k, j) * columns.col(k);
    }
    const double left = columns.col(j).norm();
    triangle(j, j) = left > 1e-9 * size ? left : 0;
    columns.col(j) *= left > 1e-9 * size ? 1 / left : 0;
  }
}

}  // namespace

Spectra::Spectra(Periodogram transform, const Response& response, const OwnResponse& own,
                 const Band& band, Workers& workers)
    : transform_(std::move(transform)),
      bins_(make_bins(transform_, band.lower, band.upper, kBinRatio,
                      std::min(kBinWidth, (band.upper - band.lower) / kBandBins))),
      frequency_(bins_.size()),
      count_(bins_.size()),
      rows_(bins_.size()),
      own_response_(bins_.size()),
      alone_(own ? bins_.size() : 0) {
  const auto size = static_cast<double>(transform_.values.cols());
  const double work =
      4 * size * size * (static_cast<double>(transform_.values.rows()) + 100 * size);
  workers.for_each(count_.size(), work, [&](Index b) {
    frequency_[b] = bins_[b].frequency;
    count_[b] = bins_[b].count;
    const ComplexMatrix map = response(frequency_[b]);
    rows_[b] = bin_rows(transform_, bins_[b], map);
    own_response_[b] = map.diagonal();
    if (!own) return;
    ComplexMatrix gains = ComplexMatrix::zero(map.rows(), map.cols());
    const ComplexVector diagonal = own(frequency_[b]);
    gains.real.diagonal() = diagonal.real();
    gains.imaginary.diagonal() = diagonal.imag();
    alone_[b] = bin_rows(transform_, bins_[b], gains);
  });
  transform_.values = {};
}

std::vector<ComplexMatrix> Spectra::coupled(const Model& model, Workers& workers) const {
  const Index n = model.channels();
  std::vector<ComplexMatrix> result(bins_.size());
  workers.for_each(count_.size(), 4 * frequencies() * static_cast<double>(n * n), [&](Index b) {
    const ComplexMatrix phi = characteristic(model, std::polar(1.0, -frequency_[b]));
    ComplexMatrix pull = ComplexMatrix::zero(rows_[b].cols(), n);
    pull.real.topRows(n) = -phi.real.transpose();
    pull.imaginary.topRows(n) = -phi.imaginary.transpose();
    pull.real.diagonal().setZero();
    pull.imaginary.diagonal().setZero();
    result[b] = rows_[b] * pull;
  });
  return result;
}

// A ramp's transform is proportional to 1 / (1 - z), and a step's at row t is z^t / (1 - z). The
// ramp stands in the whitened errors, where it also takes up the step's jump at the ends.
ChannelSpectrum Spectra::channel(Index channel, const std::vector<ComplexMatrix>* coupling,
                                 Index inputs, const LevelSignals& levels) const {
  const bool shift = levels.shift_row > 0;
  ChannelSpectrum result{frequency_,
                         count_,
                         (coupling != nullptr ? 1 : 0) + inputs + (levels.shock ? 1 : 0),
                         (levels.trend ? 1 : 0) + (shift ? 1 : 0),
                         {},
                         static_cast<double>(length())};
  const Index size = result.signals();
  result.roots.resize(size, size * count_.size());
  const double lowest = 2 * kPi / result.rows;
  Eigen::MatrixXcd columns;
  for (Index b = 0; b < count_.size(); ++b) {
    const Bin& bin = bins_[b];
    columns.resize(bin.size, size);
    Index next = 0;
    columns.col(next++) = (is_apart() && coupling == nullptr ? alone_ : rows_)[b].column(channel);
    if (coupling != nullptr) columns.col(next++) = (*coupling)[b].column(channel);
    for (Index k = rows_[b].cols() - inputs; k < rows_[b].cols(); ++k) {
      columns.col(next++) = rows_[b].column(k);
    }
    // Levels come with one trial, whose frequencies are evenly spaced.
    const auto row = static_cast<double>(levels.shift_row);
    const Complex turn = std::polar(1.0, -lowest * row);
    const Complex half_turn = std::polar(1.0, lowest / 2);
    Complex delay = std::polar(1 / std::sqrt(result.rows), -transform_.frequency[bin.begin] * row);
    Complex half = std::polar(1.0, transform_.frequency[bin.begin] / 2);
    for (Index r = 0; r < bin.size && next < size; ++r, delay *= turn, half *= half_turn) {
      const double weight = std::sqrt(transform_.count[bin.begin + r] / bin.count);
      const Complex sum = weight * Complex(0.5, -0.5 * half.real() / half.imag());
      Index col = next;
      if (levels.shock) columns(r, col++) = weight * delay;
      if (levels.trend) columns(r, col++) = lowest * sum * own_response_[b][channel];
      if (shift) columns(r, col) = delay * sum;
    }
    triangulate(columns, result.roots.middleCols(b * size, size));
  }
  return result;
}

CrossSpectrum Spectra::cross_spectrum(const Vector& units, Workers& workers) const {
  CrossSpectrum result{frequency_, count_, std::vector<ComplexMatrix>(bins_.size()),
                       static_cast<double>(length())};
  const Vector scales = units.cwiseInverse();
  const auto size = static_cast<double>(units.size());
  workers.for_each(count_.size(), 3 * frequencies() * size * size, [&](Index b) {
    result.values[b] = cross_periodogram(rows_[b]).scaled(scales, scales);
  });
  return result;
}

}  // namespace fogs
