#include "profile/start.h"

#include <algorithm>
#include <cmath>

namespace fogs {

Vector response_weights(const Design& design, const Source& order, const StartTerms& start) {
  const Index size = design.basis_size;
  Vector weights(size + 1 + design.extras());
  weights.head(size + 1) = read(order);
  if (design.include_mean) {
    weights[size + 1] = -start.first_error;
    weights.tail(size) = -start.shift * weights.head(size);
  }
  return weights;
}

StartChooser::StartChooser(const ChannelRegression& regression) : count_(regression.count()) {
  const StartRule& rule = regression.penalty.start;
  const Design& design = regression.design();
  // The first element of a column is its part along the constant.
  const double squares =
      regression.responses.col(design.basis_size).tail(design.height() - 1).squaredNorm();
  shift_variance_ = rule.shift_variance * ratio_or_zero(squares, count_);
  // The deviance is log(loss) times the degrees of freedom left after the order and both terms.
  const double degrees = count_ - regression.parameters;
  charge_ = degrees >= rule.least_degrees ? std::exp(rule.charge / (degrees - 3)) : kInfinity;
}

// Regresses y on d, on e, or on both, from their inner products. The normal prior on d's
// coefficient is a ridge of (noise variance) / (prior variance).
ProfilePoint StartChooser::choose(const double* response, const double* start_up,
                                  const double* dummy, Index rows) const {
  const Eigen::Map<const Vector> y(response, rows);
  const Eigen::Map<const Vector> d(start_up, rows);
  const Eigen::Map<const Vector> e(dummy, rows);
  const double yy = y.squaredNorm();
  ProfilePoint best{yy, {}};
  if (charge_ == kInfinity) return best;
  const double yd = y.dot(d);
  const double dd = d.squaredNorm();
  const double ee = e.squaredNorm();
  const double floor = 1e-15 * yy;
  for (const bool drop : {false, true}) {
    if (drop && ee < 1e-10) break;
    const double ye = drop ? y.dot(e) : 0;
    const double de = drop ? d.dot(e) : 0;
    const double y_on_e = ratio_or_zero(ye, ee);
    const double d_on_e = ratio_or_zero(de, ee);
    const double charge = drop ? charge_ : 1;
    const double loss = std::max(yy - ye * y_on_e, floor);
    if (loss * charge < best.loss) best = {loss * charge, {0, y_on_e}};
    const double along = yd - ye * d_on_e;
    const double length = std::max(dd - de * d_on_e, 0.0);
    const double noise = std::max(loss - ratio_or_zero(along * along, length), floor) / count_;
    const double shift = ratio_or_zero(along, length + ratio_or_zero(noise, shift_variance_));
    const double shifted = std::max(loss - shift * along, floor) * charge * charge_;
    if (shifted < best.loss) best = {shifted, {shift, y_on_e - shift * d_on_e}};
  }
  return best;
}

}  // namespace fogs
