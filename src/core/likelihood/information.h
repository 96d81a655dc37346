// How much one row of a model says about its orders.
#pragma once

#include "base/workers.h"
#include "model/model.h"

namespace fogs {

// For each order, Fisher's information once all else is estimated too: the couplings where `free`
// (shaped as the model's) is 1, the noise's covariance, and its sensor noise and ARMA terms.
Vector order_information(const NoisyModel& system, const Matrix& free, Workers& workers);

}  // namespace fogs
