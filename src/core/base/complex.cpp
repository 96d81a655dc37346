#include "base/complex.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace fogs {
namespace {

// One step of Gauss-Jordan elimination on columns. Returns the log of its factor in the
// determinant.
Complex eliminate(ComplexMatrix& m, Index k, std::vector<Index>& swaps) {
  const Index n = m.real.cols();
  Index best = 0;
  (m.real.row(k).tail(n - k).cwiseAbs() + m.imaginary.row(k).tail(n - k).cwiseAbs())
      .maxCoeff(&best);
  swaps[k] = best += k;
  m.real.col(k).swap(m.real.col(best));
  m.imaginary.col(k).swap(m.imaginary.col(best));
  const Complex pivot(m.real(k, k), m.imaginary(k, k));
  Matrix row(2, n);
  row << m.real.row(k), m.imaginary.row(k);
  row.col(k).setZero();
  m.real.row(k).setZero();
  m.imaginary.row(k).setZero();
  m.real(k, k) = 1;
  Matrix column(n, 2);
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
  ComplexMatrix c{product(a.real, b.real), product(a.real, b.imaginary)};
  multiply(a.imaginary, b.imaginary, c.real, Into::kSubtract);
  multiply(a.imaginary, b.real, c.imaginary, Into::kAdd);
  return c;
}

Complex invert(ComplexMatrix& matrix) {
  const Index n = matrix.real.cols();
  std::vector<Index> swaps(n);
  Complex logarithm = 0;
  for (Index k = 0; k < n; ++k) logarithm += eliminate(matrix, k, swaps);
  for (Index k = n - 1; k >= 0; --k) {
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
