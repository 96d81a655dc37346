// Second moments of the stationary state, for noise with the covariance root root', and of data.
#pragma once

#include "base/workers.h"
#include "model/transfer.h"

namespace fogs {

// The spectrum of what is recorded: H H* plus the sensor noise, where H takes unit noise to the
// state at a frequency from 0 to pi. Its mean over the circle is the variance.
class Spectrum {
 public:
  Spectrum(Model model, Matrix root);

  // H at a point of transfer.h.
  ComplexMatrix response(Complex log_delta) const;

  ComplexMatrix matrix(double frequency) const;
  Vector diagonal(double frequency) const;

  Index channels() const { return model_.channels(); }
  // The multiplications at one frequency.
  double work() const { return static_cast<double>(10 * channels() * root_.size()); }

 private:
  Model model_;
  Transfer transfer_;
  Matrix root_;
};

// cov(y[s + h], y[s]) for h = 0 to last_lag, a column each. y is the state, followed if `scores` by
// the derivative of D^alpha z in each order. Throws a Failure if the variance is infinite.
Matrix autocovariance(const Model& model, const Matrix& root, Index last_lag, bool scores,
                      Workers& workers);

// The sums over s of x[s + h] x[s]' for h = 0 to last_lag, a column each.
Matrix lagged_products(const Source& x, Index last_lag, Workers& workers);

}  // namespace fogs
