// The characteristic matrix M(z) = diag((1 - z)^alpha) - A_1 z - ... - A_p z^p. Its inverse takes
// the noise to the state. Points are given by log(1 - z), which can lie far below any double.
#pragma once

#include <complex>

#include "model/model.h"

namespace fogs {

using Complex = std::complex<double>;

// Complex matrices in two parts, so that products run on our kernels.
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

// log(1 - z) at z = exp(i omega (1 + i inset)), from log(omega).
Complex log_gap(double log_frequency, double inset = 0);

class Transfer {
 public:
  explicit Transfer(const Model& model);

  // M(z) with its channels balanced, and each row divided by the size of its terms. The factors
  // are positive, so they keep the phase of the determinant.
  ComplexMatrix normalised(Complex gap) const;

  // The inverse of M(z), from the inverse of normalised(gap).
  ComplexMatrix response(Complex gap, const ComplexMatrix& inverse) const;
  ComplexMatrix response(Complex gap) const;

  // Is z = 1 a root, to rounding?
  bool has_root_at_one() const;

  // Below this log |1 - z|, normalised() is constant to rounding along rays from 1.
  double settled() const;

 private:
  Vector row_logs(Complex gap) const;

  Vector alpha_, balance_;
  Matrix coupling_;
  Vector log_sizes_;  // of the coupling's rows
};

}  // namespace fogs
