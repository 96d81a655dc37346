// The covariance of one channel's coefficients, given its order.
#pragma once

#include "profile/channel.h"

namespace fogs {

// root root' is that covariance for unit noise variance, in the order of ChannelFit::coefficients.
// `at` is the order's column of Interpolant::at(). Under shrinkage it is the posterior covariance.
Matrix covariance_root(const ChannelProfile& profile, const Matrix& at);

// Its diagonal alone.
Vector coefficient_variances(const ChannelProfile& profile, const Matrix& at);

}  // namespace fogs
