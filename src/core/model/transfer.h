// The characteristic matrix M(z) = diag((1 - z)^alpha) - A_1 z - ... - A_p z^p. Its inverse takes
// the noise to the state. A point z is given by log_delta = log(1 - z), the logarithm of the first
// difference, since 1 - z itself can be far smaller than any double.
#pragma once

#include "base/complex.h"
#include "model/model.h"

namespace fogs {

// log(1 - z) at z = exp(i omega (1 + i inset)), from log(omega). An inset moves z inside the
// circle.
Complex log_difference(double log_frequency, double inset = 0);

class Transfer {
 public:
  explicit Transfer(const Model& model);

  // M(z) with its channels balanced, and each row divided by the size of its terms. The factors
  // are positive, so they keep the phase of the determinant.
  ComplexMatrix normalised(Complex log_delta) const;

  // The inverse of M(z), from the inverse of normalised(log_delta).
  ComplexMatrix response(Complex log_delta, const ComplexMatrix& inverse) const;
  ComplexMatrix response(Complex log_delta) const;

  // Is z = 1 a root, to rounding?
  bool has_root_at_one() const;

  // Once log |1 - z| is below this, normalised() depends only on the direction from which z
  // nears 1.
  double settled() const;

 private:
  Vector row_logs(Complex log_delta) const;

  Vector alpha_, balance_;
  Matrix coupling_;
  Vector log_sizes_;  // of the coupling's rows
};

}  // namespace fogs
