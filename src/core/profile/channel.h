// One channel's fit as a function of its order. Orders are given as `weights`, with a column of
// Interpolant::at() for each.
#pragma once

#include <optional>
#include <vector>

#include "profile/prior.h"

namespace fogs {

struct ChannelFit {
  Vector coefficients;  // lags of all channels, inputs, then the constant
  double mean;          // from the origin
  double residual_squares;
  double parameters;  // the effective coefficients and the start terms
  StartTerms start;
};

class ChannelProfile {
 public:
  ChannelProfile(const Moments& moments, Index channel, const Penalty& penalty,
                 const SharedRegression& shared);

  std::vector<ProfilePoint> points(const Matrix& weights) const;

  // The loss, times the prior's factor if there is one.
  Vector objective(const Matrix& weights) const;

  // The fit at the order `at`, with the coefficients averaged over the orders in `weights`.
  ChannelFit fit(const Matrix& at, const Matrix& weights, const Vector& shares) const;

  const ChannelRegression& regression() const { return regression_; }
  double count() const { return regression_.count(); }

 private:
  ChannelRegression regression_;
  std::optional<StartChooser> start_;
  std::optional<DiagonalPrior> prior_;
};

}  // namespace fogs
