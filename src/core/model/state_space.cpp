#include "model/state_space.h"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <utility>

#include "memory/coefficients.h"

namespace fogs {
namespace {

constexpr Index kShortLags = 2;

// The coefficients in a row, up to its last that is not zero.
Index terms_of(const Matrix& coefficients, Index row) {
  Index count = coefficients.cols();
  while (count > 0 && coefficients(row, count - 1) == 0) --count;
  return count;
}

SparseMatrix by_rows(SparseMatrix matrix) {
  std::stable_sort(matrix.elements.begin(), matrix.elements.end(),
                   [](const auto& a, const auto& b) { return a.row < b.row; });
  return matrix;
}

}  // namespace

// The tail's weights share one sign, so it is a symmetric system, with one Gramian. Its leading
// eigenvectors give a smaller symmetric system, whose eigenvalues are the new ratios.
ShortKernel::ShortKernel(double alpha, double horizon, double tolerance) : exact(kShortLags + 1) {
  gl_coefficients(alpha, exact.data(), exact.size());
  if (alpha == std::round(alpha)) return;
  // The quadrature's slowest rates have weights of both signs. Far beyond the horizon, one rate
  // with their sum and their mean does as well.
  const double reach = std::max(horizon, 32.0) * std::pow(tolerance, -0.4);
  const Quadrature fine(reach, tolerance / 30, kShortLags - 1);
  const Vector all = fine.weights(alpha);
  const Index slow = (fine.rates().array() <= 1 / reach).count();
  Eigen::ArrayXd rates = fine.rates().tail(all.size() - slow + 1);
  Eigen::ArrayXd masses = all.tail(rates.size());
  masses[0] = all.head(slow).sum();
  rates[0] = all.head(slow).dot(fine.rates().head(slow)) / masses[0];
  masses *= (-(kShortLags + 1) * rates).exp();
  const Vector roots = masses.abs().sqrt();
  Matrix gramian(rates.size(), rates.size());
  for (Index c = 0; c < rates.size(); ++c) {
    for (Index r = 0; r < rates.size(); ++r) {
      gramian(r, c) = -roots[r] * roots[c] / std::expm1(-rates[r] - rates[c] - 1 / horizon);
    }
  }
  const Eigen::SelfAdjointEigenSolver<Matrix> balanced(gramian);
  const Index kept = (balanced.eigenvalues().array() > tolerance / 10).count();
  if (kept == 0) return;
  const Matrix directions = balanced.eigenvectors().rightCols(kept);
  const Vector losses = -rates.unaryExpr([](double rate) { return std::expm1(-rate); });
  const Eigen::SelfAdjointEigenSolver<Matrix> reduced(
      cross(directions, Matrix(losses.asDiagonal() * directions)));
  ratios = 1 - reduced.eigenvalues().array();
  weights = std::copysign(1.0, masses.sum()) *
            cross(reduced.eigenvectors(), cross(directions, roots)).cwiseAbs2();
}

// A few columns of the result at a time, so that they stay in cache, and only from the diagonal on.
void SparseMatrix::congruence(const Matrix& in, Matrix& out) const {
  constexpr int kRows = 8;
  const Index size = in.rows();
  Eigen::Matrix<double, Eigen::Dynamic, kRows> columns(size, kRows);  // of in this'
  Eigen::Matrix<double, kRows, Eigen::Dynamic> rows(kRows, size);     // of this in
  out.resize(size, size);
  auto next = elements.begin();
  for (Index first = 0; first < size; first += kRows) {
    auto e = next;
    columns.setZero();
    for (; next != elements.end() && next->row < first + kRows; ++next) {
      columns.col(next->row - first) += next->value * in.col(next->col);
    }
    rows = columns.transpose();
    for (Index j = first; j < size; ++j) {
      Eigen::Matrix<double, kRows, 1> sum = Eigen::Matrix<double, kRows, 1>::Zero();
      for (; e != elements.end() && e->row == j; ++e) sum += e->value * rows.col(e->col);
      columns.row(j) = sum;
    }
    const Index count = std::min<Index>(kRows, size - first);
    out.block(first, first, size - first, count) = columns.bottomLeftCorner(size - first, count);
    // The rows above come from the earlier columns.
    for (Index k = std::max<Index>(first, 1); k < first + count; ++k) {
      out.col(k).head(k) = out.row(k).head(k);
    }
  }
}

void SparseMatrix::apply(const Vector& in, Vector& out) const {
  out.setZero(in.size());
  for (const Element& e : elements) out[e.row] += e.value * in[e.col];
}

SparseMatrix SparseMatrix::transpose() const {
  SparseMatrix result = *this;
  for (Element& e : result.elements) std::swap(e.row, e.col);
  return by_rows(std::move(result));
}

SparseMatrix SparseMatrix::block(Index first, Index size) const {
  SparseMatrix result;
  for (const Element& e : elements) {
    if (std::min(e.row, e.col) >= first && std::max(e.row, e.col) < first + size) {
      result.elements.push_back({e.row - first, e.col - first, e.value});
    }
  }
  return by_rows(std::move(result));
}

Matrix SparseMatrix::dense(Index size) const {
  Matrix result = Matrix::Zero(size, size);
  for (const Element& e : elements) result(e.row, e.col) += e.value;
  return result;
}

// With w for the ARMA states, the noise is e[s] = w_1[s - 1] + eta[s], and
//   w_k[s] = ar_k e[s] + ma_k eta[s] + w_(k+1)[s - 1].
StateSpace::StateSpace(const Model& model, double horizon, double tolerance, bool own_mean)
    : first{0} {
  const Index n = model.channels();
  const Index lags = std::max(model.lags(), kShortLags);
  const auto add = [this](Index to, Index from, double value) {
    if (value != 0) transition.elements.push_back({to, from, value});
  };
  std::vector<double> loadings;
  for (Index i = 0; i < n; ++i) {
    const Index x = first.back();
    const ShortKernel kernel(model.alpha[i], horizon, tolerance);
    for (Index k = 0; k < kShortLags; ++k) add(x, x + k, -kernel.exact[k + 1]);
    for (Index k = 1; k < lags; ++k) add(x + k, x + k - 1, 1);
    Index next = x + lags;
    for (Index r = 0; r < kernel.ratios.size(); ++r, ++next) {
      // Equal factors into and out of a sum keep all states near the size of the values.
      const double root = std::sqrt(std::abs(kernel.weights[r]));
      add(x, next, -std::copysign(root, kernel.weights[r]));
      add(next, next, kernel.ratios[r]);
      add(next, x + kShortLags - 1, root);
    }
    loadings.resize(next);
    loadings[x] = 1;
    const Index ar = terms_of(model.ar, i);
    const Index ma = terms_of(model.ma, i);
    const Index noise = next;
    for (Index k = 0; k < std::max(ar, ma); ++k, ++next) {
      add(k == 0 ? x : next - 1, next, 1);
      if (k < ar) add(next, noise, model.ar(i, k));
      loadings.push_back((k < ar ? model.ar(i, k) : 0) + (k < ma ? model.ma(i, k) : 0));
    }
    if (own_mean) {
      add(next, next, 1);
      loadings.resize(++next);
    }
    first.push_back(next);
  }
  for (Index col = 0; col < model.coupling.cols(); ++col) {
    for (Index i = 0; i < n; ++i) add(first[i], first[col % n] + col / n, model.coupling(i, col));
  }
  loading = Eigen::Map<const Vector>(loadings.data(), size());
}

}  // namespace fogs
