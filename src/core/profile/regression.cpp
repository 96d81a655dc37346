#include "profile/regression.h"

#include <algorithm>
#include <cmath>

namespace fogs {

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
  return ratio_or_zero(triangle(0, moments.design.free() + channel), triangle(0, 0));
}

SharedRegression::SharedRegression(const Moments& moments, Index group, const Penalty& penalty)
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
    root = coefficients = triangle_inverse(triangle);
    leverage = (triangle.diagonal().array() != 0).cast<double>();
    return;
  }
  // The rows of the data and of the penalty take turns, so that each column ends in zeros.
  Matrix stack = Matrix::Zero(2 * size, size);
  const auto every_other = [&](Index row) {
    return Eigen::Map<Matrix, 0, Eigen::Stride<Eigen::Dynamic, 2>>(stack.data() + row, size, size,
                                                                   {2 * size, 2});
  };
  every_other(0) = triangle;
  every_other(1).diagonal() = added.cwiseSqrt();
  root = triangle_inverse(orthogonalise(stack));
  const Matrix top = every_other(0);
  coefficients = triangle_outer(root, top);
  leverage = coefficients.transpose().cwiseProduct(triangle).colwise().sum().transpose();
  // With a ridge alone the loss is the plain residual sum of squares, as in the paper. Shrinkage is
  // a normal prior on the couplings, so with it the loss includes the penalty.
  residual.resize(penalty.shrinks() ? 2 * size : size, size);
  residual.topRows(size) = triangle_outer(top, top);
  residual.diagonal().array() -= 1;
  if (!penalty.shrinks()) return;
  residual.bottomRows(size) = triangle_outer(Matrix(every_other(1)), top);
  // QR halves the rows, which pays only for the group that many channels share.
  if (group == 0) residual = orthogonalise(residual);
}

ChannelRegression::ChannelRegression(const Moments& moments, Index channel, const Penalty& penalty,
                                     const SharedRegression& shared)
    : moments(moments),
      channel(channel),
      penalty(penalty),
      shared(shared),
      first_own_lag(penalty.shrinks() ? 1 : 2),
      level(channel_level(moments, channel)),
      parameters(shared.leverage.sum()) {
  const Design& design = moments.design;
  const Index basis_size = design.basis_size;
  const Index top = shared.size;
  const Index rest = design.height() - top;
  const Matrix lags =
      own_lag_columns(moments, channel, penalty.shrinks() || design.own_lags ? penalty.lags : 1);
  for (Index j = 0; j < penalty.selected.rows(); ++j) {
    if (penalty.selected(j, channel) < kInfinity) selected.push_back(j);
  }
  const Index own_lags = lags.cols() + 1 - first_own_lag;
  own = Matrix::Zero(design.height(), own_lags + static_cast<Index>(selected.size()));
  own.leftCols(own_lags) = lags.rightCols(own_lags);
  Vector added = Vector::Constant(own.cols(), penalty.ridge);
  for (Index k = own_lags; k < own.cols(); ++k) {
    const Index j = selected[k - own_lags];
    own.col(k).head(design.shared()) =
        moments.triangle(moments.group[channel]).col(design.free() + j);
    added[k] += penalty.selected(j, channel);
  }

  responses = Matrix::Zero(design.height(), basis_size + 1 + design.extras());
  responses.leftCols(basis_size) = moments.columns(channel).rightCols(basis_size);
  responses.col(basis_size) = lags.col(0);
  if (design.include_mean) {
    responses.topRightCorner(design.shared(), design.extras()) =
        moments.triangle(moments.group[channel]).rightCols(design.extras());
    responses.leftCols(basis_size) -= level * responses.rightCols(basis_size);
  }

  const Index kept = shared.residual.rows();
  const Index ridged = penalty.ridge > 0 ? own.cols() : own.cols() - own_lags;
  const auto after_shared = [&](const Matrix& columns) {
    Matrix left(kept + rest + ridged, columns.cols());
    multiply(shared.residual, columns.topRows(top), left.topRows(kept));
    left.middleRows(kept, rest) = columns.bottomRows(rest);
    left.bottomRows(ridged).setZero();
    return left;
  };
  residuals = after_shared(responses);
  own_coefficients.resize(0, responses.cols());
  if (own.cols() == 0) return;
  Matrix orthonormal = after_shared(own);
  orthonormal.bottomRightCorner(ridged, ridged).diagonal() = added.tail(ridged).cwiseSqrt();
  own_root = triangle_inverse(orthogonalise(orthonormal));
  own_coefficients = product(own_root, project_out(orthonormal, residuals));
  parameters += static_cast<double>(own.cols());
  for (Index k = own_lags; k < own.cols(); ++k)
    parameters -= added[k] * own_root.row(k).squaredNorm();
  // A lag that enters twice counts once.
  for (Index j = design.free() + channel; j < top && penalty.shrinks(); j += design.channels) {
    parameters -= shared.leverage[j];
  }
}

Matrix ChannelRegression::coefficients(const Source& combinations) const {
  const Index top = shared.size;
  Matrix result(top + own.cols(), combinations.cols);
  multiply(own_coefficients, combinations, result.bottomRows(own.cols()));
  Matrix response = product(responses.topRows(top), combinations);
  multiply(own.topRows(top), result.bottomRows(own.cols()), response, Into::kSubtract);
  multiply(shared.coefficients, response, result.topRows(top));
  return result;
}

Vector ChannelRegression::in_model_order(const Vector& coefficients) const {
  const Design& design = moments.design;
  const Index free = design.free();
  const Index lagged = design.channels * penalty.lags;
  Vector result = Vector::Zero(lagged + design.inputs + 1);
  result.head(shared.size - free) = coefficients.segment(free, shared.size - free);
  result.segment(lagged, design.inputs) = coefficients.head(free).tail(design.inputs);
  if (design.include_mean) result[lagged + design.inputs] = coefficients[0];
  const Index own_lags = own.cols() - static_cast<Index>(selected.size());
  for (Index k = 0; k < own.cols(); ++k) {
    const Index lag =
        k < own_lags ? (k + first_own_lag - 1) * design.channels + channel : selected[k - own_lags];
    result[lag] += coefficients[shared.size + k];
  }
  return result;
}

}  // namespace fogs
