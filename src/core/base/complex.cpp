#include "base/complex.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace fogs {
namespace {

// c += a b
void add_product(const ComplexMatrix& a, const ComplexMatrix& b, ComplexMatrix& c) {
  multiply(a.real, b.real, c.real, Into::kAdd);
  multiply(a.real, b.imaginary, c.imaginary, Into::kAdd);
  multiply(a.imaginary, b.imaginary, c.real, Into::kSubtract);
  multiply(a.imaginary, b.real, c.imaginary, Into::kAdd);
}

// Rows that are eliminated together, so that the other rows follow by matrix products.
constexpr Index kPanelRows = 48;

// One step of Gauss-Jordan elimination on columns, with the pivot from row r into column k. Returns
// the log of its factor in the determinant.
Complex eliminate(ComplexMatrix& m, Index r, Index k, std::vector<Index>& swaps) {
  const Index n = m.cols();
  Index best = 0;
  (m.real.row(r).tail(n - k).cwiseAbs() + m.imaginary.row(r).tail(n - k).cwiseAbs())
      .maxCoeff(&best);
  swaps[k] = best += k;
  m.real.col(k).swap(m.real.col(best));
  m.imaginary.col(k).swap(m.imaginary.col(best));
  const Complex pivot(m.real(r, k), m.imaginary(r, k));
  Matrix row(2, n);
  row << m.real.row(r), m.imaginary.row(r);
  row.col(k).setZero();
  m.real.row(r).setZero();
  m.imaginary.row(r).setZero();
  m.real(r, k) = 1;
  Matrix column(m.rows(), 2);
  column << m.real.col(k), m.imaginary.col(k);
  const Complex factor = 1.0 / pivot;
  m.real.col(k) = factor.real() * column.col(0) - factor.imag() * column.col(1);
  m.imaginary.col(k) = factor.real() * column.col(1) + factor.imag() * column.col(0);
  column << m.real.col(k), -m.imaginary.col(k);
  multiply(column, row, m.real, Into::kSubtract);
  column << m.imaginary.col(k), m.real.col(k);
  multiply(column, row, m.imaginary, Into::kSubtract);
  return {std::log(std::abs(pivot)), std::arg(pivot) + (best == k ? 0 : kPi)};
}

// The same for the pivots of several rows. The steps act on those rows alone, and leave there the
// factors by which all other rows combine the pivots' columns.
Complex eliminate_rows(ComplexMatrix& m, Index first, Index count, std::vector<Index>& swaps) {
  Complex logarithm = 0;
  if (count == m.rows()) {
    for (Index k = 0; k < count; ++k) logarithm += eliminate(m, k, k, swaps);
    return logarithm;
  }
  ComplexMatrix panel{m.real.middleRows(first, count), m.imaginary.middleRows(first, count)};
  for (Index k = first; k < first + count; ++k) {
    logarithm += eliminate(panel, k - first, k, swaps);
    m.real.col(k).swap(m.real.col(swaps[k]));
    m.imaginary.col(k).swap(m.imaginary.col(swaps[k]));
  }
  const ComplexMatrix pivots{m.real.middleCols(first, count), m.imaginary.middleCols(first, count)};
  m.real.middleCols(first, count).setZero();
  m.imaginary.middleCols(first, count).setZero();
  add_product(pivots, panel, m);
  m.set(first, 0, panel);
  return logarithm;
}

}  // namespace

void ComplexMatrix::set(Index i, Index j, const ComplexMatrix& block) {
  real.block(i, j, block.rows(), block.cols()) = block.real;
  imaginary.block(i, j, block.rows(), block.cols()) = block.imaginary;
}

void ComplexMatrix::operator+=(const ComplexMatrix& other) {
  real += other.real;
  imaginary += other.imaginary;
}

ComplexVector ComplexMatrix::column(Index j) const {
  ComplexVector result(rows());
  result.real() = real.col(j);
  result.imag() = imaginary.col(j);
  return result;
}

ComplexVector ComplexMatrix::diagonal() const {
  return ComplexMatrix{real.diagonal(), imaginary.diagonal()}.column(0);
}

ComplexMatrix ComplexMatrix::rows_scaled(const ComplexVector& factors) const {
  const Vector re = factors.real();
  const Vector im = factors.imag();
  return {re.asDiagonal() * real - im.asDiagonal() * imaginary,
          re.asDiagonal() * imaginary + im.asDiagonal() * real};
}

ComplexMatrix ComplexMatrix::scaled(const Vector& left, const Vector& right) const {
  return {left.asDiagonal() * real * right.asDiagonal(),
          left.asDiagonal() * imaginary * right.asDiagonal()};
}

ComplexMatrix operator*(const ComplexMatrix& a, const ComplexMatrix& b) {
  ComplexMatrix c = ComplexMatrix::zero(a.rows(), b.cols());
  add_product(a, b, c);
  return c;
}

Complex invert(ComplexMatrix& matrix) {
  const Index n = matrix.real.cols();
  std::vector<Index> swaps(n);
  Complex logarithm = 0;
  for (Index first = 0; first < n; first += kPanelRows) {
    logarithm += eliminate_rows(matrix, first, std::min(kPanelRows, n - first), swaps);
  }
  for (Index k = n - 1; k >= 0; --k) {
    if (swaps[k] == k) continue;
    matrix.real.row(k).swap(matrix.real.row(swaps[k]));
    matrix.imaginary.row(k).swap(matrix.imaginary.row(swaps[k]));
  }
  return logarithm;
}

// Power iteration on m* m, scaled so that no square overflows.
double spectral_norm(const ComplexMatrix& m) {
  const Index n = m.real.cols();
  const double size = std::max(m.real.cwiseAbs().maxCoeff(), m.imaginary.cwiseAbs().maxCoeff());
  if (!(size > 1e-300 && size < kInfinity)) return size > 1e-300 ? kInfinity : 0;
  const ComplexMatrix unit{m.real / size, m.imaginary / size};
  const ComplexMatrix adjoint = unit.adjoint();
  ComplexMatrix v{Vector::LinSpaced(n, 1, 3).array().sin(),
                  Vector::LinSpaced(n, 0, 7).array().cos()};
  double growth = 0;
  for (int round = 0; round < 50; ++round) {
    const double length = std::sqrt(v.squared_norm());
    if (std::abs(length - growth) < 1e-5 * length) break;
    growth = length;
    v = adjoint * (unit * ComplexMatrix{v.real / length, v.imaginary / length});
  }
  return size * std::pow(v.squared_norm(), 0.25);
}

}  // namespace fogs
