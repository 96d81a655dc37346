#include "profile/channel.h"

namespace fogs {

ChannelProfile::ChannelProfile(const Moments& moments, Index channel, const Penalty& penalty,
                               const SharedRegression& shared)
    : regression_(moments, channel, penalty, shared) {
  if (moments.design.include_mean) start_.emplace(regression_);
  if (penalty.prior) prior_.emplace(regression_, *penalty.prior);
}

std::vector<ProfilePoint> ChannelProfile::points(const Matrix& weights) const {
  const Index size = regression_.design().basis_size;
  const Matrix& residuals = regression_.residuals;
  const Matrix y = product(residuals.leftCols(size + 1), weights);
  const Matrix d = start_ ? product(residuals.rightCols(size), weights.topRows(size)) : Matrix();
  std::vector<ProfilePoint> points(weights.cols());
  for (Index g = 0; g < weights.cols(); ++g) {
    points[g] = start_ ? start_->choose(&y(0, g), &d(0, g), &residuals(0, size + 1), y.rows())
                       : ProfilePoint{y.col(g).squaredNorm(), {}};
  }
  return points;
}

Vector ChannelProfile::objective(const Matrix& weights) const {
  const std::vector<ProfilePoint> found = points(weights);
  Vector values(weights.cols());
  for (Index g = 0; g < values.size(); ++g) {
    values[g] = found[g].loss * (prior_ ? prior_->factor(weights.col(g), found[g]) : 1);
  }
  return values;
}

ChannelFit ChannelProfile::fit(const Matrix& at, const Matrix& weights,
                               const Vector& shares) const {
  const Design& design = regression_.design();
  const Index top = regression_.shared.size;
  const Matrix& own = regression_.own;
  const std::vector<ProfilePoint> found = points(weights);
  StartTerms start;
  Vector average = Vector::Zero(regression_.responses.cols());
  double terms = 0;
  for (Index g = 0; g < shares.size(); ++g) {
    average += shares[g] * response_weights(design, weights.col(g), found[g].start);
    start.shift += shares[g] * found[g].start.shift;
    start.first_error += shares[g] * found[g].start.first_error;
    terms += shares[g] * found[g].start.count();
  }
  Vector coefficients = regression_.coefficients(average);
  const auto triangle =
      regression_.moments.triangle(regression_.moments.group[regression_.channel]);
  Vector residual = product(regression_.responses, response_weights(design, at, start));
  multiply(own, coefficients.tail(own.cols()), residual, Into::kSubtract);
  multiply(triangle.topLeftCorner(top, top), coefficients.head(top), residual.head(top),
           Into::kSubtract);
  const double mean = regression_.level + start.shift;
  if (design.include_mean) {
    // Two corrections to the constant. Averaged coefficients leave residuals whose mean is not
    // zero. And the kernels omit lag 1, so centring them has missed the term alpha * mean.
    coefficients[0] += ratio_or_zero(residual[0], triangle(0, 0)) - mean * at(design.basis_size, 0);
    residual[0] = 0;
  }
  return {regression_.in_model_order(coefficients), mean, residual.squaredNorm(),
          regression_.parameters + terms, start};
}

}  // namespace fogs
