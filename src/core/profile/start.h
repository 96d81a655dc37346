// Two optional terms for data that does not start from rest at its sample mean.
//
// If the memory starts from the sample mean plus `shift`, the response gains shift * D^alpha 1: the
// start-up term. And a dummy for the first equation leaves that equation out.
#pragma once

#include "profile/regression.h"

namespace fogs {

// Their coefficients, each zero if the term is not in use.
struct StartTerms {
  double shift = 0, first_error = 0;

  double count() const { return (shift != 0 ? 1 : 0) + (first_error != 0 ? 1 : 0); }
};

// A channel's fit at one order. The loss includes the shrinkage and the charges for the terms.
struct ProfilePoint {
  double loss;
  StartTerms start;
};

// The weights of ChannelRegression::responses that give D^alpha x less the terms, from the order's
// column of Interpolant::at().
Vector response_weights(const Design& design, const Source& order, const StartTerms& start);

// Picks the best of the four combinations, for a design with a mean.
class StartChooser {
 public:
  explicit StartChooser(const ChannelRegression& regression);

  // From the residuals of the response, the start-up column and the dummy, `rows` values each.
  ProfilePoint choose(const double* response, const double* start_up, const double* dummy,
                      Index rows) const;

 private:
  double count_, shift_variance_;
  double charge_;  // each term multiplies the loss by this
};

}  // namespace fogs
