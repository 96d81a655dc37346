#include "likelihood/periodogram.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unsupported/Eigen/FFT>

#include "likelihood/autoregression.h"

namespace fogs {
namespace {

// A series longer than the first number is cut into segments of the second. They serve from the
// third number of cycles on, and sums of the last number of rows serve below that.
constexpr Index kWholeRows = 8192;
constexpr Index kSegment = 1024;
constexpr Index kLeastCycles = 16;
constexpr Index kSummed = 8;

// The part of a MeanPower that comes from the sums of `step` rows.
struct Scale {
  Index step, length, segments;
  Index first, cells;  // its cycles in a segment begin at `first`
};

// From the highest frequencies down.
std::vector<Scale> scales_of(Index rows) {
  std::vector<Scale> scales;
  for (Index step = 1;; step *= kSummed, rows /= kSummed) {
    const bool whole = rows <= kWholeRows;
    const Index length = whole ? quick_length(rows) : kSegment;
    const Index first = whole ? 1 : kLeastCycles;
    const Index end = step == 1 ? (length + 1) / 2 : length * kSummed * kLeastCycles / kSegment;
    scales.push_back({step, length, rows / length, first, end - first});
    if (whole) return scales;
  }
}

}  // namespace

// The transform is slow at lengths with a large prime factor, and quickest at multiples of 4.
Index quick_length(Index rows) {
  if (rows < 128) return rows;
  for (Index length = rows / 4 * 4;; length -= 4) {
    Index rest = length;
    for (const Index prime : {2, 3, 5}) {
      while (rest % prime == 0) rest /= prime;
    }
    if (rest <= 13 || (rows < 1024 && rest <= 47)) return length;
  }
}

Periodogram periodogram(const Matrix& series, const std::vector<Stretch>& trials,
                        Workers& workers) {
  Periodogram result;
  std::vector<double> frequencies;
  for (const Stretch& trial : trials) {
    const Index length = quick_length(trial.rows);
    result.length = std::max(result.length, length);
    for (Index j = 1; 2 * j < length; ++j) {
      frequencies.push_back(2 * kPi * static_cast<double>(j) / static_cast<double>(length));
    }
  }
  const auto size = static_cast<Index>(frequencies.size());
  std::vector<Index> order(size), place(size);
  std::iota(order.begin(), order.end(), 0);
  if (trials.size() > 1) {
    std::stable_sort(order.begin(), order.end(),
                     [&](Index a, Index b) { return frequencies[a] < frequencies[b]; });
  }
  result.frequency.resize(size);
  for (Index k = 0; k < size; ++k) {
    result.frequency[k] = frequencies[order[k]];
    place[order[k]] = k;
  }
  result.count = Vector::Ones(size);
  result.values = {Matrix(size, series.cols()), Matrix(size, series.cols())};

  const double work = 200 * static_cast<double>(series.size());
  const Index parts = std::min(series.cols(), workers.threads_for(work));
  workers.for_each(parts, work, [&](Index part) {
    Eigen::FFT<double> fft;
    fft.SetFlag(Eigen::FFT<double>::HalfSpectrum);
    std::vector<Complex> transform(result.length + 1);
    for (Index i = part; i < series.cols(); i += parts) {
      workers.check();
      Index next = 0;
      for (const Stretch& trial : trials) {
        const Index length = quick_length(trial.rows);
        if (length < 3) continue;
        const Vector values =
            or_zero(centred(series.col(i).segment(trial.begin + trial.rows - length, length)));
        fft.fwd(transform.data(), values.data(), length);
        const double scale = 1 / std::sqrt(static_cast<double>(length));
        for (Index j = 1; 2 * j < length; ++j, ++next) {
          result.values.real(place[next], i) = scale * transform[j].real();
          result.values.imaginary(place[next], i) = scale * transform[j].imag();
        }
      }
    }
  });
  return result;
}

MeanPower mean_power(const Matrix& series, Workers& workers) {
  const std::vector<Scale> scales = scales_of(series.rows());
  Index size = 0;
  for (const Scale& scale : scales) size += scale.cells;
  MeanPower result{{Vector(size), Vector(size), {}, series.rows()},
                   Matrix::Zero(size, series.cols())};
  Index place = size;
  for (const auto& [step, length, segments, first, cells] : scales) {
    place -= cells;
    const double lowest = 2 * kPi / static_cast<double>(step * length);
    for (Index j = 0; j < cells; ++j)
      result.grid.frequency[place + j] = lowest * static_cast<double>(first + j);
    result.grid.count.segment(place, cells).setConstant(static_cast<double>(segments));
  }
  const double work = 100 * static_cast<double>(series.size());
  const Index parts = std::min(series.cols(), workers.threads_for(work));
  workers.for_each(parts, work, [&](Index part) {
    Eigen::FFT<double> fft;
    fft.SetFlag(Eigen::FFT<double>::HalfSpectrum);
    ComplexVector transform(kWholeRows / 2 + 1);
    for (Index i = part; i < series.cols(); i += parts) {
      workers.check();
      Vector sums;
      const double* end = series.col(i).data() + series.rows();
      Index row = size;
      for (const auto& [step, length, segments, first, cells] : scales) {
        if (step > 1) {
          const Index count = series.rows() / step;
          using Groups = Eigen::Matrix<double, kSummed, Eigen::Dynamic>;
          sums = Vector(Eigen::Map<const Groups>(end - kSummed * count, kSummed, count)
                            .colwise()
                            .sum()
                            .transpose());
          end = sums.data() + count;
        }
        row -= cells;
        auto power = result.power.col(i).segment(row, cells);
        for (Index k = 1; k <= segments; ++k) {
          fft.fwd(transform.data(), end - k * length, length);
          power += transform.segment(first, cells).cwiseAbs2();
        }
        power /= static_cast<double>(step * length * segments);
      }
    }
  });
  return result;
}

std::vector<Bin> make_bins(const Periodogram& periodogram, double lower, double upper, double ratio,
                           double width) {
  const double* first = periodogram.frequency.data();
  const double* last = first + periodogram.frequency.size();
  std::vector<Bin> bins;
  for (const double* begin = std::lower_bound(first, last, lower);
       begin < last && *begin <= upper;) {
    const double* end =
        std::upper_bound(begin, last, std::min({*begin * ratio, *begin + width, upper}));
    const auto counts = periodogram.count.segment(begin - first, end - begin);
    const double count = counts.sum();
    const double moment = counts.dot(periodogram.frequency.segment(begin - first, end - begin));
    if (count > 0) bins.push_back({begin - first, end - begin, moment / count, count});
    begin = end;
  }
  return bins;
}

ComplexMatrix bin_rows(const Periodogram& periodogram, const Bin& bin,
                       const ComplexMatrix& response) {
  const Vector weights = (periodogram.count.segment(bin.begin, bin.size) / bin.count).cwiseSqrt();
  const ComplexMatrix rows{
      weights.asDiagonal() * periodogram.values.real.middleRows(bin.begin, bin.size),
      weights.asDiagonal() * periodogram.values.imaginary.middleRows(bin.begin, bin.size)};
  return rows * response.transpose();
}

ComplexMatrix cross_periodogram(const ComplexMatrix& rows) {
  const Matrix mixed = cross(rows.imaginary, rows.real);
  return {cross(rows.real, rows.real) + cross(rows.imaginary, rows.imaginary),
          mixed - mixed.transpose()};
}

}  // namespace fogs
