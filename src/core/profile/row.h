// One channel's regression as a function of its order, from the moments alone.
#pragma once

#include <vector>

#include "memory/basis.h"
#include "moments/moments.h"

namespace fogs {

// What is added to the residual sum of squares.
struct Penalty {
  Index lags = 1;    // the lags in use, which may be fewer than the moments hold
  double ridge = 0;  // times every squared coefficient but the constant's
  // Times the squared coefficients on each other channel. Empty for none; infinite drops them.
  Vector shrinkage;
  bool prior = false;  // on the diagonal of A

  bool shrinks() const { return shrinkage.size() > 0; }
  bool drops() const { return shrinks() && shrinkage[0] == kInfinity; }
};

// Penalised regression on one group's regressors, which reach the first `size` rows of a column.
// A channel's own lags escape the shrinkage by entering a second time, in Row.
struct Smoother {
  Index size;
  Matrix residual;      // those rows to rows with the same loss
  Matrix coefficients;  // those rows to the coefficients
  Matrix root;          // root root' is the inverse of the penalised X'X
  Vector leverage;      // the degrees of freedom that each coefficient takes

  Smoother(const Moments& moments, Index group, const Penalty& penalty);
};

// The columns of the moments for lags 1 to `lags` of a channel.
Matrix own_lag_columns(const Moments& moments, Index channel, Index lags);

// A channel's mean, measured from its origin.
double channel_level(const Moments& moments, Index channel);

// The profile at one order.
struct Point {
  double loss;       // with the charges for shrinkage and for the two terms below
  double objective;  // also with the prior; like the loss, it enters the deviance as count * log
  double shift = 0;  // the mean, less the sample mean: the start-up term
  double first = 0;  // the error of the first equation, if that is left out
};

struct RowSolution {
  Vector coefficients;  // lags of all channels, inputs, then the constant
  double mean;          // from the origin
  double residual_squares, parameters;
  Point point;
};

class Row {
 public:
  Row(const Moments& moments, Index channel, const Penalty& penalty, const Smoother& smoother);

  // `weights` comes from Interpolant::at().
  std::vector<Point> profile(const Matrix& weights) const;
  Vector objective(const Matrix& weights) const;

  // The solution at the order `at`, with the coefficients averaged over the orders in `weights`.
  RowSolution solve(const Matrix& at, const Matrix& weights, const Vector& shares) const;

  // A root of the coefficients' covariance at one order, for unit noise variance.
  Matrix covariance_root(const Matrix& at) const;

  double count() const { return moments_.count[channel_]; }

 private:
  Vector combination(const Matrix& weights, Index g, const Point& point) const;
  Vector regress(const Vector& combination) const;
  Vector in_model_order(const Source& shared, const Source& own) const;
  Point choose_terms(const double* y, const double* d) const;

  const Moments& moments_;
  Index channel_;
  const Penalty& penalty_;
  const Smoother& smoother_;
  Index skipped_;  // 1 if lag 1 is only among the shared regressors
  double level_ = 0, spread_ = 0, parameters_, charge_;
  // Columns: the K kernels and lag 1, which make D^alpha x; then the extras.
  Matrix columns_, own_;
  Matrix reduced_;                  // columns_, less the regression on everything
  Matrix own_solution_, own_root_;  // own_'s coefficients for each column, and their root
  Vector diagonal_;                 // A[i, i] for each column
  double diagonal_variance_ = 0;
};

}  // namespace fogs
