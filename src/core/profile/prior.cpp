#include "profile/prior.h"

#include <algorithm>
#include <cmath>

namespace fogs {

// A[i, i] is the coefficient of the channel's lag 1 among the shared regressors, plus that among
// its own.
DiagonalPrior::DiagonalPrior(const ChannelRegression& regression, const StudentPrior& prior)
    : prior_(prior),
      degrees_(std::max(regression.count() - regression.parameters, 1.0)),
      estimates_(Vector::Zero(regression.responses.cols())) {
  const SharedRegression& shared = regression.shared;
  const Index position = regression.design().free() + regression.channel;
  Vector through_own = Vector::Zero(regression.own.cols());
  if (regression.first_own_lag == 1) through_own[0] = 1;
  if (position < shared.size) {
    const Vector map = shared.coefficients.row(position).transpose();
    estimates_ = cross(regression.responses.topRows(shared.size), map);
    through_own -= cross(regression.own.topRows(shared.size), map);
    variance_ = shared.root.row(position).squaredNorm();
  }
  estimates_ += cross(regression.own_coefficients, through_own);
  variance_ += cross(regression.own_root, through_own).squaredNorm();
}

double DiagonalPrior::factor(const Source& order, const ProfilePoint& point) const {
  const Eigen::Map<const Vector> weights(order.data, order.rows);
  const Index size = order.rows - 1;
  double a = estimates_.head(size + 1).dot(weights);
  if (point.start.count() > 0) {
    a -= point.start.first_error * estimates_[size + 1] +
         point.start.shift * estimates_.tail(size).dot(weights.head(size));
  }
  const double variance = prior_.scale * prior_.scale + variance_ * point.loss / degrees_;
  return std::pow(1 + a * a / (prior_.degrees * variance), prior_.degrees / degrees_);
}

}  // namespace fogs
