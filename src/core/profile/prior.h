// A Student prior on A[i, i], which prefers the order that needs the smaller A[i, i].
#pragma once

#include "profile/start.h"

namespace fogs {

class DiagonalPrior {
 public:
  DiagonalPrior(const ChannelRegression& regression, const StudentPrior& prior);

  // What the loss at one order is multiplied by, so that the deviance gains
  //   nu log(1 + a^2 / (nu (scale^2 + se^2)))
  // for the estimate a of A[i, i], its standard error se, and the prior's nu degrees of freedom.
  // `order` is the column of Interpolant::at().
  double factor(const Source& order, const ProfilePoint& point) const;

 private:
  StudentPrior prior_;
  double degrees_;       // of the residuals
  Vector estimates_;     // A[i, i] for each of the regression's responses
  double variance_ = 0;  // of A[i, i], for unit noise variance
};

}  // namespace fogs
