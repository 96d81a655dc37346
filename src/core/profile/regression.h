// Penalised least squares for one channel, from the moments alone. The response D^alpha x is a
// combination of a few columns, so regressing each of them once serves every order.
#pragma once

#include <vector>

#include "base/triangles.h"
#include "moments/moments.h"
#include "profile/penalty.h"

namespace fogs {

// top / bottom, or zero if the bottom is not positive.
inline double ratio_or_zero(double top, double bottom) { return bottom > 0 ? top / bottom : 0; }

// The columns of the moments for lags 1 to `lags` of a channel.
Matrix own_lag_columns(const Moments& moments, Index channel, Index lags);

// A channel's mean, measured from its origin.
double channel_level(const Moments& moments, Index channel);

// The regression on the regressors that a group of channels shares. As the moments are triangular,
// those involve only the first `size` elements of a response.
struct SharedRegression {
  Index size;
  Matrix residual;      // maps those elements to a vector whose squared norm is their loss
  Matrix coefficients;  // maps them to the coefficients
  Matrix root;          // root root' is the inverse of the penalised X'X
  Vector leverage;      // the degrees of freedom that each coefficient takes

  SharedRegression(const Moments& moments, Index group, const Penalty& penalty);
};

// Adds a channel's own regressors: its later lags, if the channels do not share them. Under
// shrinkage all its lags enter here a second time, without a penalty, and so are not shrunk. The
// lags of other channels that the penalty has selected follow them.
// The moments, the penalty and the shared regression must outlive it.
struct ChannelRegression {
  const Moments& moments;
  Index channel;
  const Penalty& penalty;
  const SharedRegression& shared;
  Index first_own_lag;          // 1 under shrinkage, otherwise 2
  double level;                 // see channel_level()
  std::vector<Index> selected;  // among the shared lags
  // The effective number of coefficients: the trace of the hat matrix. Without a penalty, and with
  // independent regressors, it is Design::coefficients().
  double parameters;
  // The K kernels and lag 1, which combine to D^alpha (x - level). With a mean, the first
  // equation's dummy and the K start-up columns follow.
  Matrix responses;
  Matrix residuals;                   // of each response, on all regressors
  Matrix own;                         // the own regressors
  Matrix own_coefficients, own_root;  // theirs for each response, and the root of their covariance

  ChannelRegression(const Moments& moments, Index channel, const Penalty& penalty,
                    const SharedRegression& shared);

  const Design& design() const { return moments.design; }
  double count() const { return moments.count[channel]; }

  // For each combination of the responses: the coefficients of the shared regressors, then the own.
  Matrix coefficients(const Source& combinations) const;

  // The same in a model's order: the lags of all channels, the inputs, then the constant.
  Vector in_model_order(const Vector& coefficients) const;
};

}  // namespace fogs
