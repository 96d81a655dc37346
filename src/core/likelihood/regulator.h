// The optimal regulator and its observer. Control is the dual of filtering, so one recursion
// serves.
#pragma once

#include "base/workers.h"
#include "model/state_space.h"

namespace fogs {

// The gain K (inputs x states) of v = -K state, for the system whose first n states are the errors
// and whose next m are set to v before each step. It minimises the sum over `horizon` steps of
// (errors, v)' costs (errors, v).
Matrix regulator_gain(const Matrix& transition, const Matrix& costs, Index inputs, Index horizon,
                      Workers& workers);

// The Kalman gain (states x channels) of complete data, after up to `horizon` rows.
Matrix observer_gain(const StateSpace& form, const Matrix& covariance, const Vector& sensor,
                     Index horizon, Workers& workers);

}  // namespace fogs
