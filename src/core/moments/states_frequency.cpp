// The sums at 5 or 6 multiplications a row for each pair of signals, where the kernels' columns
// would take K.
//
// Within a block, a kernel is a Toeplitz matrix, which a Fourier transform of twice the length
// makes diagonal. So all lags follow from the blocks' cross-spectrum at the B frequencies pi (f +
// 1/2) / B. What the summary adds lies in a few shapes, so only the signals' parts along those
// count.
#include <algorithm>
#include <complex>

#include "base/triangles.h"
#include "moments/states.h"

namespace fogs {
namespace {

// So many frequencies, and so many signals, are taken together.
constexpr Index kBand = 8;
constexpr Index kStrip = 8;

// A block is folded at its centre, into sums and differences of mirrored values. Cosines need only
// the first, and sines the second.
struct Transforms {
  Matrix cosines, sines;  // a column for each frequency
  Matrix shapes;          // folded
  // A row for each frequency. The weights of the real and imaginary cross-spectrum in each kernel's
  // products; the real one has a last column for the signals' own.
  Matrix real, imaginary;

  explicit Transforms(const LongFilter& filter) {
    const Index block = filter.block;
    const Index half = block / 2;
    // exp(i frequency half_steps / 2). Reducing the angle as a whole number keeps all digits.
    const int whole = 8 * static_cast<int>(block);
    Eigen::VectorXcd circle(whole);
    for (int k = 0; k < whole; ++k) circle[k] = std::polar(1.0, 2 * kPi * k / whole);
    const auto waves = [&](Index first_half_steps, Index count) {
      Eigen::MatrixXcd result(count, block);
      for (Index f = 0; f < block; ++f) {
        for (Index k = 0; k < count; ++k) {
          result(k, f) =
              circle[static_cast<int>((2 * f + 1) * (whole + first_half_steps + 2 * k)) % whole];
        }
      }
      return result;
    };
    const Eigen::MatrixXcd from_centre = waves(1, half);
    cosines = from_centre.real();
    sines = from_centre.imag();
    // The signal is itself a lag, so a kernel's lag 0 is its lag -1.
    const Eigen::MatrixXcd at_lags = waves(-2, block + 1);
    real.setOnes(block, filter.kernels() + 1);
    real.leftCols(filter.kernels()) = cross(Matrix(at_lags.real()), filter.coefficients);
    real /= static_cast<double>(block);
    imaginary = cross(Matrix(at_lags.imag()), filter.coefficients) / static_cast<double>(block);
    const auto late = filter.shapes.bottomRows(half);
    const Matrix early = filter.shapes.topRows(half).colwise().reverse();
    shapes.resize(block, late.cols());
    shapes.topRows(half) = (late + early) / 2;
    shapes.bottomRows(half) = (late - early) / 2;
  }
};

// Pairs of signals i <= j are kept strip by strip of j, each strip a full block down to its last j.
// Calls visit(first j, last j + 1, the strip's first pair), and returns the number of pairs.
template <class Visit>
Index for_each_strip(Index signals, const Visit& visit) {
  Index pair = 0;
  for (Index first = 0; first < signals; first += kStrip) {
    const Index end = std::min(first + kStrip, signals);
    visit(first, end, pair);
    pair += end * (end - first);
  }
  return pair;
}

// One thread's work. Its matrices have a row for each block, so that products are dot products.
class ChunkSums {
 public:
  ChunkSums(StatePass& pass, const Transforms& transforms, StateSums& sums, Matrix& near)
      : pass_(pass),
        transforms_(transforms),
        sums_(sums),
        total_near_(near),
        signals_(pass.design.regressors()),
        block_(pass.filter.block),
        summarised_(pass.filter.summary.rows()),
        state_(pass.filter.depth(), pass.most_blocks),
        folded_(pass.most_blocks * block_, signals_),
        summaries_(pass.most_blocks * summarised_, pass.filtered()) {}

  void operator()(Index chunk) {
    blocks_ = pass_.chunks[chunk].blocks;
    for (Index j = 0; j < signals_; ++j) take_signal(chunk, j);
    sum_near();
    sum_far();
    pass_.in_order(pass_.filtered(), chunk, [&] {
      total_near_ += near_;
      sums_.cross += far_;
    });
  }

 private:
  // A column of a buffer, from some column on, as a matrix with a row for each block.
  Target by_block(Matrix& buffer, Index col, Index first, Index count) const {
    return {&buffer(0, col) + first * blocks_, blocks_, count, blocks_};
  }

  void take_signal(Index chunk, Index signal) {
    const Index number = pass_.number_of(signal);
    auto state = state_.topLeftCorner(number < 0 ? block_ : state_.rows(), blocks_);
    pass_.read(chunk, signal, state, space_);
    const Index half = block_ / 2;
    for (Index m = 0; m < half; ++m) {
      double* even = &folded_(m * blocks_, signal);
      double* odd = even + half * blocks_;
      for (Index b = 0; b < blocks_; ++b) {
        const double late = state(half + m, b), early = state(half - 1 - m, b);
        even[b] = late + early;
        odd[b] = late - early;
      }
    }
    if (number < 0) return;
    view(by_block(summaries_, number, 0, summarised_)) = state.bottomRows(summarised_).transpose();
    square_.setZero(state.rows(), state.rows());
    add_outer_square(state, square_);
    if (pass_.is_constant(signal)) constant_ = state.bottomRows(summarised_ + 1);
    const bool starts = number < sums_.start.cols();
    if (starts) {
      start_.setZero(constant_.rows(), state.rows());
      add_outer(constant_, state, start_);
    }
    pass_.in_order(number, chunk, [&] {
      sums_.add_own(number, square_);
      if (starts) sums_.start.col(number) += Eigen::Map<const Vector>(start_.data(), start_.size());
    });
  }

  // With s and c for the blocks' transforms at one frequency, the cross-spectrum of signals i and j
  // is s_i' s_j + c_i' c_j and s_i' c_j - c_i' s_j: products of (s, c) with (s, c) and (c, -s).
  void sum_near() {
    const Index kernels = pass_.filter.kernels();
    const Index half = block_ / 2;
    near_.setZero(total_near_.rows(), total_near_.cols());
    features_.resize(3 * pass_.most_blocks, kBand * signals_);
    const Index stride = features_.rows();
    for (Index band = 0; band < block_; band += kBand) {
      for (Index j = 0; j < signals_; ++j) {
        const auto part = [&](Index k) {
          return Target(&features_(k * blocks_, j), blocks_, kBand, stride * signals_);
        };
        multiply(view(by_block(folded_, j, half, half)), transforms_.sines.middleCols(band, kBand),
                 part(0));
        multiply(view(by_block(folded_, j, 0, half)), transforms_.cosines.middleCols(band, kBand),
                 part(1));
        view(part(2)) = -view(part(0));
      }
      for_each_strip(signals_, [&](Index first, Index end, Index pair) {
        pass_.workers.check();
        const Index pairs = end * (end - first);
        spectra_.resize(signals_ * kStrip, 2 * kBand);
        spectra_.topRows(pairs).setZero();
        for (Index f = 0; f < kBand; ++f) {
          for (const Index imaginary : {0, 1}) {
            add_cross(features_.block(0, f * signals_, 2 * blocks_, end),
                      features_.block(imaginary * blocks_, f * signals_ + first, 2 * blocks_,
                                      end - first),
                      {&spectra_(0, imaginary * kBand + f), end, end - first, end});
          }
        }
        multiply(spectra_.topLeftCorner(pairs, kBand), transforms_.real.middleRows(band, kBand),
                 near_.block(pair, 0, pairs, kernels + 1), Into::kAdd);
        multiply(spectra_.topRightCorner(pairs, kBand),
                 transforms_.imaginary.middleRows(band, kBand),
                 near_.block(pair, kernels + 1, pairs, kernels), Into::kAdd);
      });
    }
  }

  void sum_far() {
    constexpr Index kWideStrip = 3 * kStrip;
    const LongFilter& filter = pass_.filter;
    const Index shapes = filter.shapes.cols();
    far_.setZero(signals_, sums_.cross.cols());
    along_.resize(pass_.most_blocks * shapes, signals_);
    loaded_.resize(along_.rows(), std::min(kWideStrip, pass_.filtered()));
    if (shapes == 0) return;
    for (Index j = 0; j < signals_; ++j) {
      multiply(view(by_block(folded_, j, 0, block_)), transforms_.shapes,
               by_block(along_, j, 0, shapes));
    }
    for (Index first = 0; first < pass_.filtered(); first += kWideStrip) {
      const Index count = std::min(kWideStrip, pass_.filtered() - first);
      for (Index k = 0; k < filter.kernels(); ++k) {
        pass_.workers.check();
        const Matrix& loadings = filter.loadings[k];
        for (Index i = 0; i < count; ++i) {
          multiply(view(by_block(summaries_, first + i, 0, summarised_)), loadings,
                   by_block(loaded_, i, 0, loadings.cols()));
        }
        const Index rows = blocks_ * loadings.cols();
        add_cross(
            along_.topRows(rows), loaded_.topLeftCorner(rows, count),
            {&far_(0, first * filter.kernels() + k), signals_, count, signals_ * filter.kernels()});
      }
    }
  }

  StatePass& pass_;
  const Transforms& transforms_;
  StateSums& sums_;
  Matrix& total_near_;
  Index signals_, block_, summarised_, blocks_ = 0;
  StatePass::Space space_;
  Matrix state_, constant_, square_, start_;    // of one signal, with a column for each block
  Matrix folded_, summaries_, along_, loaded_;  // a column for each signal
  Matrix features_, spectra_;
  Matrix near_, far_;
};

}  // namespace

double frequency_work(const Design& design, Index block, Index summarised) {
  const Index signals = design.regressors();
  const Index filtered = design.channels + (design.include_mean ? 1 : 0);
  const Index each_signal = 2 * block + 2 * signals + 6 * summarised * filtered / block;
  const Index each_filtered = block + summarised * (design.include_mean ? 10 : 8);
  return static_cast<double>(signals * each_signal + filtered * each_filtered);
}

StateSums sum_by_frequency(StatePass& pass) {
  const Index signals = pass.design.regressors();
  const Index kernels = pass.filter.kernels();
  const Transforms transforms(pass.filter);
  StateSums sums(pass);
  // For each pair: what the real cross-spectrum adds to the kernels and lag 0, then the imaginary.
  Matrix near = Matrix::Zero(for_each_strip(signals, [](Index, Index, Index) {}), 2 * kernels + 1);
  pass.run(frequency_work(pass.design, pass.filter.block, pass.filter.summary.rows()),
           [&] { return ChunkSums(pass, transforms, sums, near); });

  const auto add = [&](Index signal, Index filtered, Index pair, double sign) {
    const Index number = pass.number_of(filtered);
    for (Index k = 0; k < kernels && number >= 0; ++k) {
      sums.cross(signal, number * kernels + k) +=
          near(pair, k) + sign * near(pair, kernels + 1 + k);
    }
  };
  for_each_strip(signals, [&](Index first, Index end, Index pair) {
    for (Index j = first; j < end; ++j, pair += end) {
      for (Index i = 0; i <= j; ++i) {
        sums.shared(i, j) = near(pair + i, kernels);
        add(i, j, pair + i, 1);
        if (i < j) add(j, i, pair + i, -1);
      }
    }
  });
  return sums;
}

}  // namespace fogs
