#include "model/spectrum.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "base/failure.h"
#include "memory/filter.h"
#include "model/response.h"

namespace fogs {
namespace {

// The 8-point Gauss rule on [-1, 1]: its positive nodes and their weights.
constexpr std::array<double, 4> kNodes = {0.1834346424956498, 0.5255324099163290,
                                          0.7966664774136267, 0.9602898564975363};
constexpr std::array<double, 4> kWeights = {0.3626837833783620, 0.3137066458778873,
                                            0.2223810344533745, 0.1012285362903763};
constexpr Index kPoints = 8;
constexpr double kTolerance = 1e-10;
constexpr double kLowest = -120;

// Integrates over log(omega), where the memory's power laws are smooth.
class Integral {
 public:
  Integral(const Model& model, const Matrix& root, Index last_lag, bool scores, Workers& workers)
      : model_(model),
        spectrum_(model, root),
        size_(model.channels() * (scores ? 2 : 1)),
        total_(Matrix::Zero(size_ * size_, last_lag + 1)),
        workers_(workers) {}

  // The weighted spectral matrices at a panel's nodes: the real parts, then the imaginary ones.
  struct Panel {
    double low, high;
    Matrix values;
    Vector frequencies, variances;
  };

  Panel panel(double low, double high) const {
    Panel result{low, high, Matrix(size_ * size_, 2 * kPoints), Vector(kPoints), {}};
    const double half = (high - low) / 2;
    Matrix variances(size_, kPoints);
    workers_.for_each(kPoints, kPoints * spectrum_.work(), [&](Index k) {
      const double s = low + half * (1 + (k % 2 == 0 ? 1 : -1) * kNodes[k / 2]);
      const ComplexMatrix h = output(log_difference(s));
      const ComplexMatrix square = h * h.adjoint();
      const double weight = half * kWeights[k / 2] * (result.frequencies[k] = std::exp(s)) / kPi;
      view({&result.values(0, k), size_, size_, size_}) = weight * square.real;
      view({&result.values(0, kPoints + k), size_, size_, size_}) = weight * square.imaginary;
      variances.col(k) = weight * square.real.diagonal();
    });
    result.variances = variances.rowwise().sum();
    if (!result.variances.allFinite()) throw Failure("variance");
    return result;
  }

  // Halves the panel until the variances agree, and returns them.
  Vector add(const Panel& whole, int depth = 0) {
    const double middle = (whole.low + whole.high) / 2;
    const std::array<Panel, 2> parts{panel(middle, whole.high), panel(whole.low, middle)};
    Vector sum = parts[0].variances + parts[1].variances;
    const Vector allowed = kTolerance * std::pow(1.3, depth) * (sum + variances());
    if (((sum - whole.variances).cwiseAbs().array() > allowed.array()).any()) {
      if (depth == 40) throw Failure("variance");
      sum = add(parts[0], depth + 1);
      return sum + add(parts[1], depth + 1);
    }
    for (const Panel& part : parts) accumulate(part);
    return sum;
  }

  void accumulate(const Panel& part) {
    Matrix phases(2 * kPoints, total_.cols());
    for (Index k = 0; k < kPoints; ++k) {
      const Complex turn = std::polar(1.0, part.frequencies[k]);
      Complex phase = 1;
      for (Index h = 0; h < total_.cols(); ++h, phase *= turn) {
        phases(k, h) = phase.real();
        phases(kPoints + k, h) = phase.imag();
      }
    }
    multiply(part.values, phases, total_, Into::kAdd);
  }

  Vector variances() const { return read({total_.data(), size_, size_, size_}).diagonal(); }
  Matrix& total() { return total_; }

 private:
  ComplexMatrix output(Complex log_delta) const {
    ComplexMatrix h = spectrum_.response(log_delta);
    const Index n = model_.channels();
    h.real.conservativeResize(size_, Eigen::NoChange);
    h.imaginary.conservativeResize(size_, Eigen::NoChange);
    for (Index i = 0; n + i < size_; ++i) {
      const Complex slope = log_delta * std::exp(model_.alpha[i] * log_delta);
      h.real.row(n + i) = slope.real() * h.real.row(i) - slope.imag() * h.imaginary.row(i);
      h.imaginary.row(n + i) = slope.real() * h.imaginary.row(i) + slope.imag() * h.real.row(i);
    }
    return h;
  }

  const Model& model_;
  Spectrum spectrum_;
  Index size_;
  Matrix total_;
  Workers& workers_;
};

}  // namespace

Spectrum::Spectrum(Model model, Matrix root)
    : model_(std::move(model)), transfer_(model_), root_(std::move(root)) {}

ComplexMatrix Spectrum::response(Complex log_delta) const {
  const ComplexVector colour = noise_colour(model_, 1.0 - std::exp(log_delta));
  const Vector re = colour.real();
  const Vector im = colour.imag();
  const ComplexMatrix h = transfer_.response(log_delta);
  return {product(Matrix(h.real * re.asDiagonal() - h.imaginary * im.asDiagonal()), root_),
          product(Matrix(h.real * im.asDiagonal() + h.imaginary * re.asDiagonal()), root_)};
}

ComplexMatrix Spectrum::matrix(double frequency) const {
  const ComplexMatrix h = response(log_difference(std::log(frequency)));
  ComplexMatrix spectrum = h * h.adjoint();
  spectrum.real.diagonal() += model_.sensor_sd.cwiseAbs2();
  return spectrum;
}

Vector Spectrum::diagonal(double frequency) const {
  const ComplexMatrix h = response(log_difference(std::log(frequency)));
  return h.real.rowwise().squaredNorm() + h.imaginary.rowwise().squaredNorm() +
         model_.sensor_sd.cwiseAbs2();
}

Matrix autocovariance(const Model& model, const Matrix& root, Index last_lag, bool scores,
                      Workers& workers) {
  Integral integral(model, root, last_lag, scores, workers);
  const auto oscillation = static_cast<double>(last_lag + model.lags());
  double high = std::log(kPi);
  while (high > kLowest) {
    const double low = high - std::min(3.0, 8 / (oscillation * std::exp(high)));
    const Vector added = integral.add(integral.panel(low, high));
    high = low;
    if (high < -20 && (added.array() <= 1e-2 * kTolerance * integral.variances().array()).all()) {
      return integral.total();
    }
  }
  // At still lower frequencies the spectrum is a power law, so the integrals over further panels of
  // equal width form a geometric series.
  const Matrix first = integral.panel(high - 1, high).values.leftCols(kPoints).rowwise().sum();
  const Matrix second = integral.panel(high - 2, high - 1).values.leftCols(kPoints).rowwise().sum();
  for (Index j = 0; j < first.size(); ++j) {
    if (first(j) == 0) continue;
    if (!(second(j) / first(j) < 1 - 1e-9)) throw Failure("variance");
    integral.total().row(j).array() += first(j) / (1 - second(j) / first(j));
  }
  return integral.total();
}

Matrix lagged_products(const Source& x, Index last_lag, Workers& workers) {
  const Index n = x.cols;
  Matrix sums = Matrix::Zero(n * n, last_lag + 1);
  workers.for_each(last_lag + 1, static_cast<double>(x.rows * sums.size()), [&](Index h) {
    for (Index from = 0; from < x.rows - h; from += kTile) {
      workers.check();
      const Index rows = std::min(kTile, x.rows - h - from);
      add_cross({x.data + from + h, rows, n, x.stride}, {x.data + from, rows, n, x.stride},
                {&sums(0, h), n, n, n});
    }
  });
  return sums;
}

}  // namespace fogs
