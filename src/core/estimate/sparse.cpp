#include "estimate/sparse.h"

#include <algorithm>
#include <cmath>

#include "base/triangles.h"
#include "estimate/constants.h"
#include "estimate/shrinkage.h"
#include "profile/regression.h"

namespace fogs {
namespace {

// Over N rows, a random walk's variance is 0.04 N to 0.46 N times its noise's, in 90% of cases. A
// channel wanders by half if its variance exceeds its noise's by this multiple of N.
constexpr double kWanderingVariance = 0.02;
// The response's slope in the order is a difference over this step.
constexpr double kSlopeStep = 1e-3;

}  // namespace

Vector wandering(const Moments& moments, const Vector& variances) {
  const Design& design = moments.design;
  Vector result(design.channels);
  for (Index i = 0; i < design.channels; ++i) {
    const double squares =
        own_lag_columns(moments, i, 1).bottomRows(design.height() - design.free()).squaredNorm();
    const double ratio =
        ratio_or_zero(std::max(squares - variances[i] * moments.count[i], 0.0),
                      kWanderingVariance * variances[i] * moments.count[i] * moments.count[i]);
    result[i] = 1 - 1 / (1 + ratio * ratio);
  }
  return result;
}

SparseChooser::SparseChooser(const Statistics& data, const Settings& settings,
                             const Solution& start, const Vector& variances, Workers& workers)
    : data_(data), settings_(settings), start_(start), variances_(variances), workers_(workers) {
  const Design& design = data.moments.design;
  const Vector units = (variances.array() > 0).select(variances.array().rsqrt(), 0);
  scales_ = units.replicate(design.own_lags ? 1 : start.penalty.lags, 1);
  inflation_ = settings.inflation.size() > 0 ? settings.inflation : Vector::Ones(design.channels);
  for (Index i = 0; i < design.channels; ++i) {
    Vector others = start.wandering;
    others[i] = 0;
    inflation_[i] *= 1 + start.wandering[i] * others.maxCoeff();
  }
  all_ = regressions(data.moments);
  selection_ = spike_and_slab(all_, workers);
}

// A channel's own free regressors, then its response.
Matrix SparseChooser::columns(const Moments& moments, Index channel) const {
  const Index size = moments.design.basis_size;
  const Index lags = start_.penalty.lags;
  const Interval& interval = settings_.intervals[channel];
  const double alpha = start_.model.alpha[channel];
  Vector orders(3);
  orders << std::max(alpha - kSlopeStep, interval.lower),
      std::min(alpha + kSlopeStep, interval.upper), alpha;
  Matrix weights = data_.interpolant.at(orders).topRows(size);
  weights.col(1) -= weights.col(0);
  const double level = channel_level(data_.moments, channel) + start_.shift[channel];
  const Matrix own = channel_columns(moments, channel, lags, level);
  Matrix result(own.rows(), lags + 3);
  result << own.leftCols(lags + 1), product(own.rightCols(size), weights.rightCols(2));
  return result;
}

std::vector<NormalEquations> SparseChooser::regressions(const Moments& moments) const {
  const Design& design = moments.design;
  const Index size = scales_.size();
  const Index free = design.free();
  const auto triangle = [&](Index g) { return moments.triangle(g).block(free, free, size, size); };
  std::vector<std::shared_ptr<const Matrix>> grams(moments.groups());
  workers_.for_each(
      moments.groups(), static_cast<double>(moments.shared.size() * size), [&](Index g) {
        Matrix gram = Matrix::Zero(size, size);
        add_triangle_gram(Matrix(triangle(g) * scales_.asDiagonal()), gram);
        grams[g] = std::make_shared<const Matrix>(gram.selfadjointView<Eigen::Upper>());
      });
  std::vector<NormalEquations> all(design.channels);
  workers_.for_each(
      design.channels, static_cast<double>(10 * design.channels * size * size), [&](Index i) {
        const Index g = moments.group[i];
        Matrix own = columns(moments, i).bottomRows(design.height() - free);
        const Index owned = own.cols() - 1;
        orthogonalise(own.leftCols(owned));
        project_out(own.leftCols(owned), own.rightCols(1));
        const Matrix products = cross(own.topRows(size), triangle(g)) * scales_.asDiagonal();
        const double degrees = moments.count[i] - static_cast<double>(free + owned);
        const double squares =
            variances_[i] > 0 && degrees >= 1 ? own.rightCols(1).squaredNorm() : 0;
        all[i] = {grams[g],
                  products.topRows(owned),
                  products.row(owned).transpose(),
                  squares,
                  degrees,
                  inflation_[i]};
      });
  return all;
}

// The deviance that the selection from the early equations gains on the rest, over no coupling.
double SparseChooser::held_out_gain() const {
  const Moments& early = *data_.early;
  const Moments& all = data_.moments;
  const Index free = all.design.free();
  const Index size = scales_.size();
  const Selection found = spike_and_slab(regressions(early), workers_);
  double gain = 0;
  for (Index i = 0; i < all.design.channels; ++i) {
    if (found.mean.col(i).isZero(0)) continue;
    // All free regressors, then the response without coupling and with it.
    const auto stacked = [&](const Moments& moments) {
      const Matrix own = columns(moments, i);
      const auto triangle = moments.triangle(moments.group[i]);
      Matrix result = Matrix::Zero(own.rows(), free + own.cols() + 1);
      result.topLeftCorner(free, free) = triangle.topLeftCorner(free, free);
      result.rightCols(own.cols() + 1) << own, own.rightCols(1);
      multiply(triangle.block(0, free, free + size, size),
               Vector(scales_.cwiseProduct(found.mean.col(i))),
               result.topRightCorner(free + size, 1), Into::kSubtract);
      return result;
    };
    Matrix before = stacked(early);
    Matrix after = stacked(all);
    const Index owned = before.cols() - 2;
    const Matrix triangle = orthogonalise(before.leftCols(owned));
    Matrix coefficients = project_out(before.leftCols(owned), before.rightCols(2));
    solve_upper(triangle, coefficients);
    multiply(after.leftCols(owned), coefficients, after.rightCols(2), Into::kSubtract);
    const Vector total = after.rightCols(2).colwise().squaredNorm().transpose();
    const Vector loss = total - before.rightCols(2).colwise().squaredNorm().transpose();
    const Vector deviance =
        held_out_deviance(loss, total, all.count[i] - early.count[i], variances_[i]);
    gain += deviance[0] - deviance[1];
  }
  return gain;
}

bool SparseChooser::prefers(double ridge, double ridge_gain) const {
  if (is_dense(all_, selection_, ridge)) return true;
  return data_.early && !selection_.is_empty() && ridge_gain > held_out_gain() + kHeldOutVeto;
}

Matrix SparseChooser::probability() const {
  const Index n = variances_.size();
  Matrix result = Matrix::Zero(n, n);
  for (Index first = 0; first < scales_.size(); first += n) {
    result = result.cwiseMax(selection_.probability.middleRows(first, n).transpose());
  }
  result.diagonal().setConstant(kMissing);
  return result;
}

Penalty SparseChooser::penalty() const {
  Penalty result = start_.penalty;
  result.shrinkage = Vector::Constant(variances_.size(), kInfinity);
  result.selected.resize(0, 0);
  if (selection_.is_empty()) return result;
  result.shrinkage = selection_.common_ridge() * variances_;
  result.selected = scales_.cwiseAbs2().cwiseInverse().asDiagonal() * selection_.penalty;
  return result;
}

}  // namespace fogs
