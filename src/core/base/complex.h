// Complex matrices, with the product, inverse and norm that transfer functions need.
#pragma once

#include <complex>

#include "base/linalg.h"

namespace fogs {

using Complex = std::complex<double>;

// The real and imaginary parts lie apart, so that products run on the real routines of simd.h.
struct ComplexMatrix {
  Matrix real, imaginary;

  double squared_norm() const { return real.squaredNorm() + imaginary.squaredNorm(); }
  Complex trace() const { return {real.trace(), imaginary.trace()}; }
  ComplexMatrix adjoint() const { return {real.transpose(), -imaginary.transpose()}; }
  // diag(left) * this * diag(right)
  ComplexMatrix scaled(const Vector& left, const Vector& right) const;
};

ComplexMatrix operator*(const ComplexMatrix& a, const ComplexMatrix& b);

// Overwrites a matrix by its inverse, and returns the phase of its determinant, up to whole turns.
// A singular matrix leaves values that are not finite.
double invert(ComplexMatrix& matrix);

// The largest singular value, to about five digits.
double spectral_norm(const ComplexMatrix& m);

}  // namespace fogs
