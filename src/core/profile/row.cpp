#include "profile/row.h"

#include <algorithm>
#include <cmath>

namespace fogs {
namespace {

// The start-up term, and leaving out the first equation, must each gain this much deviance.
constexpr double kTermCharge = 6;
// The start-up term's prior keeps the mean within a few deviations of the data, also at whole
// orders, where the data says nothing of it.
constexpr double kShiftVariances = 4;
// A[i, i] has a Student prior, whose heavy tails yield to clear evidence.
constexpr double kPriorScale = 0.35;
constexpr double kPriorDegrees = 8;

Matrix inverse_of(const Matrix& triangle) {
  Matrix inverse = Matrix::Identity(triangle.rows(), triangle.cols());
  solve_transposed(triangle, inverse);
  return inverse.transpose();
}

double ratio(double top, double bottom) { return bottom > 0 ? top / bottom : 0; }

}  // namespace

Smoother::Smoother(const Moments& moments, Index group, const Penalty& penalty)
    : size(penalty.drops() ? moments.design.free() : moments.design.regressors(penalty.lags)) {
  const Design& design = moments.design;
  Vector added = Vector::Constant(size, penalty.ridge);
  if (design.include_mean) added[0] = 0;
  for (Index j = design.free(); j < size && penalty.shrinks(); ++j) {
    added[j] += penalty.shrinkage[(j - design.free()) % design.channels];
  }
  const auto triangle = moments.triangle(group).topLeftCorner(size, size);
  if ((added.array() == 0).all()) {
    residual.resize(0, size);
    root = coefficients = inverse_of(triangle);
    leverage = (triangle.diagonal().array() != 0).cast<double>();
    return;
  }
  Matrix stack = Matrix::Zero(2 * size, size);
  stack.topRows(size) = triangle;
  stack.bottomRows(size).diagonal() = added.cwiseSqrt();
  root = inverse_of(orthogonalise(stack));
  const Matrix projection = stack.topRows(size).transpose();
  coefficients = product(root, projection);
  leverage = coefficients.transpose().cwiseProduct(triangle).colwise().sum().transpose();
  // The paper's loss leaves the ridge out. Shrinkage is a prior, so its rows count.
  residual = product(stack.topRows(penalty.shrinks() ? 2 * size : size), projection);
  residual.diagonal().array() -= 1;
  if (penalty.shrinks()) residual = orthogonalise(residual);
}

Matrix own_lag_columns(const Moments& moments, Index channel, Index lags) {
  const Design& design = moments.design;
  Matrix columns = Matrix::Zero(design.height(), lags);
  for (Index k = 0; k < lags; ++k) {
    if (k > 0 && design.own_lags) {
      columns.col(k) = moments.columns(channel).col(k - 1);
    } else {
      columns.col(k).head(design.shared()) =
          moments.triangle(moments.group[channel])
              .col(design.free() + k * design.channels + channel);
    }
  }
  return columns;
}

double channel_level(const Moments& moments, Index channel) {
  if (!moments.design.include_mean) return 0;
  const auto triangle = moments.triangle(moments.group[channel]);
  return ratio(triangle(0, moments.design.free() + channel), triangle(0, 0));
}

Row::Row(const Moments& moments, Index channel, const Penalty& penalty, const Smoother& smoother)
    : moments_(moments),
      channel_(channel),
      penalty_(penalty),
      smoother_(smoother),
      skipped_(penalty.shrinks() ? 0 : 1),
      level_(channel_level(moments, channel)) {
  const Design& design = moments.design;
  const Index kernels = design.basis_size;
  const Index top = smoother.size;
  const Index rest = design.height() - top;
  const Matrix lags =
      own_lag_columns(moments, channel, penalty.shrinks() || design.own_lags ? penalty.lags : 1);
  own_ = lags.rightCols(lags.cols() - skipped_);
  const Index owned = own_.cols();

  columns_ = Matrix::Zero(design.height(), kernels + 1 + design.extras());
  columns_.leftCols(kernels) = moments.columns(channel).rightCols(kernels);
  columns_.col(kernels) = lags.col(0);
  if (design.include_mean) {
    columns_.topRightCorner(design.shared(), design.extras()) =
        moments.triangle(moments.group[channel]).rightCols(design.extras());
    columns_.leftCols(kernels) -= level_ * columns_.rightCols(kernels);
    spread_ = kShiftVariances * ratio(lags.col(0).tail(design.height() - 1).squaredNorm(), count());
  }

  const Index smoothed = smoother.residual.rows();
  const Index ridged = penalty.ridge > 0 ? owned : 0;
  const auto reduce = [&](const Matrix& columns) {
    Matrix reduced(smoothed + rest + ridged, columns.cols());
    multiply(smoother.residual, columns.topRows(top), reduced.topRows(smoothed));
    reduced.middleRows(smoothed, rest) = columns.bottomRows(rest);
    reduced.bottomRows(ridged).setZero();
    return reduced;
  };
  reduced_ = reduce(columns_);
  parameters_ = smoother.leverage.sum();
  own_solution_.resize(0, columns_.cols());
  const Index position = design.free() + channel;
  if (owned > 0) {
    Matrix orthonormal = reduce(own_);
    orthonormal.bottomRows(ridged).diagonal().setConstant(std::sqrt(penalty.ridge));
    own_root_ = inverse_of(orthogonalise(orthonormal));
    own_solution_ = product(own_root_, project_out(orthonormal, reduced_));
    parameters_ += static_cast<double>(owned);
    for (Index j = position; j < top && skipped_ == 0; j += design.channels) {
      parameters_ -= smoother.leverage[j];
    }
  }
  // Too few rows cannot pay for further terms.
  const double degrees = count() - parameters_;
  charge_ = degrees >= 6 ? std::exp(kTermCharge / (degrees - 3)) : kInfinity;

  if (!penalty.prior) return;
  Vector through_own = Vector::Zero(owned);
  diagonal_ = Vector::Zero(columns_.cols());
  if (skipped_ == 0) through_own[0] = 1;
  if (position < top) {
    const Vector map = smoother.coefficients.row(position).transpose();
    diagonal_ = cross(columns_.topRows(top), map);
    through_own -= cross(own_.topRows(top), map);
    diagonal_variance_ = smoother.root.row(position).squaredNorm();
  }
  diagonal_ += cross(own_solution_, through_own);
  diagonal_variance_ += cross(own_root_, through_own).squaredNorm();
}

// y is the residual and d the start-up column at one order; e is the first equation's dummy.
Point Row::choose_terms(const double* y_data, const double* d_data) const {
  const Eigen::Map<const Vector> y(y_data, reduced_.rows());
  const Eigen::Map<const Vector> d(d_data, reduced_.rows());
  const auto e = reduced_.col(moments_.design.basis_size + 1);
  const double yy = y.squaredNorm();
  Point best{yy, yy};
  if (charge_ == kInfinity) return best;
  const double yd = y.dot(d);
  const double dd = d.squaredNorm();
  const double ee = e.squaredNorm();
  const double floor = 1e-15 * yy;
  for (const bool drop : {false, true}) {
    if (drop && ee < 1e-10) break;
    const double ye = drop ? y.dot(e) : 0;
    const double de = drop ? d.dot(e) : 0;
    const double y_on_e = ratio(ye, ee);
    const double d_on_e = ratio(de, ee);
    const double charge = drop ? charge_ : 1;
    const double loss = std::max(yy - ye * y_on_e, floor);
    if (loss * charge < best.loss) best = {loss * charge, 0, 0, y_on_e};
    const double along = yd - ye * d_on_e;
    const double length = std::max(dd - de * d_on_e, 0.0);
    const double noise = std::max(loss - ratio(along * along, length), floor) / count();
    const double shift = ratio(along, length + ratio(noise, spread_));
    const double shifted = std::max(loss - shift * along, floor) * charge * charge_;
    if (shifted < best.loss) best = {shifted, 0, shift, y_on_e - shift * d_on_e};
  }
  return best;
}

std::vector<Point> Row::profile(const Matrix& weights) const {
  const Index kernels = moments_.design.basis_size;
  const bool terms = moments_.design.include_mean;
  const Matrix y = product(reduced_.leftCols(kernels + 1), weights);
  const Matrix d =
      terms ? product(reduced_.rightCols(kernels), weights.topRows(kernels)) : Matrix();
  const double degrees = std::max(count() - parameters_, 1.0);
  std::vector<Point> points(weights.cols());
  for (Index g = 0; g < weights.cols(); ++g) {
    Point& point = points[g];
    point = terms ? choose_terms(&y(0, g), &d(0, g)) : Point{y.col(g).squaredNorm(), 0};
    point.objective = point.loss;
    if (!penalty_.prior) continue;
    double a = diagonal_.head(kernels + 1).dot(weights.col(g));
    if (terms) {
      a -= point.first * diagonal_[kernels + 1] +
           point.shift * diagonal_.tail(kernels).dot(weights.col(g).head(kernels));
    }
    const double variance = kPriorScale * kPriorScale + diagonal_variance_ * point.loss / degrees;
    point.objective *= std::pow(1 + a * a / (kPriorDegrees * variance), kPriorDegrees / degrees);
  }
  return points;
}

Vector Row::objective(const Matrix& weights) const {
  const std::vector<Point> points = profile(weights);
  Vector values(weights.cols());
  for (Index g = 0; g < values.size(); ++g) values[g] = points[g].objective;
  return values;
}

Vector Row::combination(const Matrix& weights, Index g, const Point& point) const {
  const Index kernels = moments_.design.basis_size;
  Vector combined(columns_.cols());
  combined.head(kernels + 1) = weights.col(g);
  if (moments_.design.include_mean) {
    combined[kernels + 1] = -point.first;
    combined.tail(kernels) = -point.shift * weights.col(g).head(kernels);
  }
  return combined;
}

// The coefficients of the shared regressors, then of own_.
Vector Row::regress(const Vector& combination) const {
  const Index top = smoother_.size;
  Vector result(top + own_.cols());
  multiply(own_solution_, combination, result.tail(own_.cols()));
  Vector response = product(columns_.topRows(top), combination);
  multiply(own_.topRows(top), result.tail(own_.cols()), response, Into::kSubtract);
  multiply(smoother_.coefficients, response, result.head(top));
  return result;
}

Vector Row::in_model_order(const Source& shared_in, const Source& own) const {
  const Design& design = moments_.design;
  const Eigen::Map<const Vector> shared(shared_in.data, shared_in.rows);
  const Index lagged = design.channels * penalty_.lags;
  Vector result = Vector::Zero(lagged + design.inputs + 1);
  result.head(shared.size() - design.free()) = shared.tail(shared.size() - design.free());
  result.segment(lagged, design.inputs) = shared.head(design.free()).tail(design.inputs);
  if (design.include_mean) result[lagged + design.inputs] = shared[0];
  for (Index k = 0; k < own.rows; ++k) {
    result[(k + skipped_) * design.channels + channel_] += own.data[k];
  }
  return result;
}

RowSolution Row::solve(const Matrix& at, const Matrix& weights, const Vector& shares) const {
  const Design& design = moments_.design;
  const Index top = smoother_.size;
  const std::vector<Point> points = profile(weights);
  Point point{0, 0};
  Vector average = Vector::Zero(columns_.cols());
  double terms = 0;
  for (Index g = 0; g < shares.size(); ++g) {
    average += shares[g] * combination(weights, g, points[g]);
    point.shift += shares[g] * points[g].shift;
    point.first += shares[g] * points[g].first;
    terms += shares[g] * ((points[g].shift != 0 ? 1 : 0) + (points[g].first != 0 ? 1 : 0));
  }
  Vector solution = regress(average);
  const auto triangle = moments_.triangle(moments_.group[channel_]);
  Vector residual = product(columns_, combination(at, 0, point));
  multiply(own_, solution.tail(own_.cols()), residual, Into::kSubtract);
  multiply(triangle.topLeftCorner(top, top), solution.head(top), residual.head(top),
           Into::kSubtract);
  const double mean = level_ + point.shift;
  if (design.include_mean) {
    // The constant takes what averaging leaves over, and the mean's lag 1, which no kernel has.
    solution[0] += ratio(residual[0], triangle(0, 0)) - mean * at(design.basis_size, 0);
    residual[0] = 0;
  }
  return {in_model_order(solution.head(top), solution.tail(own_.cols())), mean,
          residual.squaredNorm(), parameters_ + terms, point};
}

Matrix Row::covariance_root(const Matrix& at) const {
  const Index top = smoother_.size;
  const Index owned = own_.cols();
  const Point point = profile(at)[0];
  // The start-up term and the first equation's dummy, where they are in use.
  Matrix terms(columns_.cols(), 0);
  for (const Point& unit : {Point{0, 0, 0, 1}, Point{0, 0, 1, 0}}) {
    if (unit.first * point.first + unit.shift * point.shift == 0) continue;
    terms.conservativeResize(Eigen::NoChange, terms.cols() + 1);
    terms.rightCols(1) = combination(at, 0, unit) - combination(at, 0, {0, 0});
  }
  Matrix reduced_terms = product(reduced_, terms);
  terms = product(terms, inverse_of(orthogonalise(reduced_terms)));

  Matrix parts = Matrix::Zero(top + owned, top + owned + terms.cols());
  parts.topLeftCorner(top, top) = smoother_.root;
  parts.block(top, top, owned, owned) = own_root_;
  multiply(product(smoother_.coefficients, own_.topRows(top)), own_root_,
           parts.block(0, top, top, owned), Into::kSubtract);
  for (Index k = 0; k < terms.cols(); ++k) parts.col(top + owned + k) = regress(terms.col(k));
  const Design& design = moments_.design;
  Matrix root(design.channels * penalty_.lags + design.inputs + 1, parts.cols());
  for (Index k = 0; k < parts.cols(); ++k) {
    root.col(k) = in_model_order(parts.col(k).head(top), parts.col(k).tail(owned));
  }
  return root;
}

}  // namespace fogs
