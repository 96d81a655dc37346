// Complex matrices, with the product, inverse and norm that transfer functions need.
#pragma once

#include <complex>

#include "base/linalg.h"

namespace fogs {

using Complex = std::complex<double>;
using ComplexVector = Eigen::VectorXcd;

// The real and imaginary parts lie apart, so that products run on the real routines of simd.h.
struct ComplexMatrix {
  Matrix real, imaginary;

  static ComplexMatrix zero(Index rows, Index cols) {
    return {Matrix::Zero(rows, cols), Matrix::Zero(rows, cols)};
  }

  Index rows() const { return real.rows(); }
  Index cols() const { return real.cols(); }
  Complex operator()(Index i, Index j) const { return {real(i, j), imaginary(i, j)}; }
  void add(Index i, Index j, Complex value) {
    real(i, j) += value.real();
    imaginary(i, j) += value.imag();
  }
  // Overwrites the block whose first element is (i, j).
  void set(Index i, Index j, const ComplexMatrix& block);
  void operator+=(const ComplexMatrix& other);

  ComplexVector column(Index j) const;
  ComplexVector diagonal() const;
  ComplexMatrix transpose() const { return {real.transpose(), imaginary.transpose()}; }
  // diag(factors) * this
  ComplexMatrix rows_scaled(const ComplexVector& factors) const;

  double squared_norm() const { return real.squaredNorm() + imaginary.squaredNorm(); }
  Complex trace() const { return {real.trace(), imaginary.trace()}; }
  ComplexMatrix adjoint() const { return {real.transpose(), -imaginary.transpose()}; }
  // diag(left) * this * diag(right)
  ComplexMatrix scaled(const Vector& left, const Vector& right) const;
};

ComplexMatrix operator*(const ComplexMatrix& a, const ComplexMatrix& b);

// Overwrites a matrix by its inverse, and returns the log of its determinant, up to whole turns.
// A singular matrix leaves values that are not finite.
Complex invert(ComplexMatrix& matrix);

// The largest singular value, to about five digits.
double spectral_norm(const ComplexMatrix& m);

}  // namespace fogs
