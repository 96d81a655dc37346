// The Grunwald-Letnikov coefficients psi(alpha, j), and their tail as a sum of exponentials.
#pragma once

#include "base/linalg.h"

namespace fogs {

// psi(alpha, 0), ..., psi(alpha, count - 1).
void gl_coefficients(double alpha, double* out, Index count);

// The lags that a filter takes exactly.
constexpr Index kExactLags = 8;

// The tolerance of the operator and the simulator: near the rounding error of a direct sum.
constexpr double kFineTolerance = 1e-14;

// For -1 < alpha < j,
//   psi(alpha, j) = -sin(pi alpha) / pi * integral of exp(-rate j) (exp(rate) - 1)^alpha d rate.
// The trapezoid rule in log(rate) converges geometrically, and its rates do not depend on alpha.
// Its infinitely many rates below 1 / horizon are replaced by a few, by polynomial interpolation.
class Quadrature {
 public:
  // The integrand falls as exp(-(j - alpha) rate). `least_decay` is the least j - alpha to serve.
  Quadrature(double horizon, double tolerance, double least_decay = kExactLags + 1);

  const Vector& rates() const { return rates_; }

  // psi(alpha, j) = sum of weights * exp(-rates j), for kExactLags < j <= horizon.
  Vector weights(double alpha) const;

 private:
  double step_, slowest_;
  Index lumped_ = 1;
  Vector nodes_, rates_, log_bases_;
};

// alpha = whole + fraction. Exact differences or sums take the whole part.
struct SplitOrder {
  int whole;
  double fraction;
  explicit SplitOrder(double alpha);
};

}  // namespace fogs
