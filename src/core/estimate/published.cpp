#include "estimate/published.h"

#include <algorithm>
#include <cmath>

#include "data/equations.h"
#include "memory/coefficients.h"

namespace fogs {
namespace {

// Lags 1 to `lags` of all channels, for the `rows` equations from row `from` on.
Matrix lagged(const Recording& recording, Index lags, Index from, Index rows) {
  const auto n = static_cast<Index>(recording.channels.size());
  Matrix values(rows, n * lags);
  read_regressors(recording, Vector::Zero(n), 0, from, values, values.leftCols(0));
  return values;
}

Matrix all_rows(const Recording& recording) { return lagged(recording, 1, 1, recording.rows); }

}  // namespace

// [X; sqrt(ridge) I] = [Q; *] R gives the coefficients R^-1 Q' y. If X is wide, the same factors of
// X' are smaller, and give Q R'^-1 y.
Ridge::Ridge(const Matrix& regressors, double ridge)
    : wide_(regressors.cols() > regressors.rows()) {
  const Index longer = std::max(regressors.rows(), regressors.cols());
  const Index shorter = std::min(regressors.rows(), regressors.cols());
  Matrix stack = Matrix::Zero(longer + shorter, shorter);
  stack.topRows(longer) = wide_ ? Matrix(regressors.transpose()) : regressors;
  stack.bottomRows(shorter).diagonal().setConstant(std::sqrt(ridge));
  triangle_ = orthogonalise(stack);
  orthonormal_ = stack.topRows(longer);
}

Matrix Ridge::coefficients(const Source& responses) const {
  if (wide_) {
    Matrix solved = read(responses);
    solve_transposed(triangle_, solved);
    return product(orthonormal_, solved);
  }
  Matrix solved = cross(orthonormal_, responses);
  solve_upper(triangle_, solved);
  return solved;
}

PublishedSearch::PublishedSearch(const Recording& recording, Index memory, double ridge)
    : x_(all_rows(recording)), memory_(memory), ridge_(x_.topRows(x_.rows() - 1), ridge) {}

Vector PublishedSearch::weights(double alpha) const {
  Vector v(memory_ + 1);
  gl_coefficients(alpha, v.data(), v.size());
  v[1] = alpha;
  return v;
}

Vector PublishedSearch::coefficients(Index channel, const Vector& weights) const {
  const Index rows = x_.rows();
  Vector y = Vector::Zero(rows);
  for (Index j = 0; j <= memory_ && j < rows; ++j) {
    y.tail(rows - j) += weights[j] * x_.col(channel).head(rows - j);
  }
  return ridge_.coefficients(y.tail(rows - 1));
}

double PublishedSearch::score(Index channel, double alpha) const {
  const Index rows = x_.rows();
  const Vector v = weights(alpha);
  const Vector backwards = v.tail(memory_).reverse();
  Vector h = Vector::Zero(memory_ + rows);  // after `memory_` zeros
  h[memory_] = x_(0, channel);
  multiply(x_.topRows(rows - 1), coefficients(channel, v), h.tail(rows - 1));
  for (Index k = 1; k < rows; ++k) h[memory_ + k] -= backwards.dot(h.segment(k, memory_));
  return (h.tail(rows) - x_.col(channel)).squaredNorm() / static_cast<double>(rows);
}

Matrix PublishedSearch::predictor(const Vector& alpha) const {
  const Index n = alpha.size();
  Matrix blocks = Matrix::Zero(n, n * memory_);
  for (Index i = 0; i < n; ++i) {
    const Vector v = weights(alpha[i]);
    blocks.row(i).head(n) = coefficients(i, v).transpose();
    blocks(i, i) += alpha[i];
    for (Index j = 2; j <= memory_; ++j) blocks(i, (j - 1) * n + i) = -v[j];
  }
  return blocks;
}

Matrix wide_first_block(const Recording& recording, Index memory, double ridge) {
  const Index equations = recording.rows - 1;
  const Matrix x = all_rows(recording);
  const Ridge lifted(lagged(recording, memory, 1, equations), ridge);
  return lifted.coefficients(x.bottomRows(equations)).topRows(x.cols()).transpose();
}

}  // namespace fogs
