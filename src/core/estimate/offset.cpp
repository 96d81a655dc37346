#include "estimate/offset.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "estimate/constants.h"
#include "model/one_step.h"

namespace fogs {
namespace {

// For each channel, the sums of 1, d, d^2, the error, and d times the error, where d is the
// difference of a constant.
Matrix error_sums(const Model& model, const Recording& trial, Index first_equation,
                  Workers& workers) {
  Matrix sums = Matrix::Zero(5, model.channels());
  Vector d = Vector::Ones(model.channels());
  const auto add = [&](Index first, const Target& block) {
    for (Index i = 0; i < block.cols; ++i) {
      for (Index row = std::max<Index>(first, 1); row < first + block.rows; ++row) {
        d[i] *= 1 - model.alpha[i] / static_cast<double>(row);
        const double error = view(block)(row - first, i);
        if (std::isnan(error)) continue;
        sums.col(i).head<3>() += Eigen::Vector3d(1, d[i], d[i] * d[i]);
        sums.col(i).tail<2>() += Eigen::Vector2d(error, d[i] * error);
      }
    }
  };
  const FullMemory full(trial.rows);
  const EquationRule rule{first_equation, model.lags(), 0, model.input_lag};
  equation_errors(model, rule, {}, trial, 0, full.differences(model.alpha), workers, add);
  return sums;
}

}  // namespace

Vector sample_means(const Recording& trial) {
  Vector means(trial.channels.size());
  for (Index i = 0; i < means.size(); ++i) {
    const History history = trial.channels[i].history_at(trial.rows);
    means[i] = history.first + history.sum / history.count;
  }
  return means;
}

OffsetEstimator::OffsetEstimator(Model model, Vector sigma, Matrix cor, Index first_equation)
    : model_(std::move(model)),
      sigma_(std::move(sigma)),
      cor_root_(std::move(cor)),
      first_equation_(first_equation) {
  cor_root_ *= 1 - kIndependentNoise;
  cor_root_.diagonal().setOnes();
  cholesky(cor_root_);
}

// An offset v lowers channel i's error at row s by d[s] v[i] - (A v)[i], where A sums the lags. So
// a channel's errors inform on v only through two projections: on the constant, and on d less its
// mean. The second has much the same shape at all orders, so across channels both are correlated as
// the noise is. Returns these 2 n equations for v, whitened, with their responses in the last
// column.
Matrix OffsetEstimator::equations(const Matrix& sums) const {
  const Index n = model_.channels();
  Matrix rows = Matrix::Zero(2 * n, n + 1);
  for (Index i = 0; i < n; ++i) {
    const double count = sums(0, i);
    if (count == 0 || sigma_[i] == 0) continue;
    const double mean = sums(1, i) / count;
    for (Index k = 0; k < model_.lags(); ++k) {
      rows.row(i).head(n) -= model_.coupling.row(i).segment(k * n, n);
    }
    rows(i, i) += mean;
    rows(i, n) = sums(3, i) / count;
    rows.row(i) *= std::sqrt(count) / sigma_[i];
    const double squares = sums(2, i) - mean * sums(1, i);
    if (squares <= 1e-12 * sums(2, i)) continue;
    const double length = std::copysign(std::sqrt(squares), model_.alpha[i] * mean);
    rows(n + i, i) = length / sigma_[i];
    rows(n + i, n) = (sums(4, i) - mean * sums(3, i)) / (length * sigma_[i]);
  }
  solve_transposed(cor_root_, rows.topRows(n));
  solve_transposed(cor_root_, rows.bottomRows(n));
  return rows;
}

OffsetPosterior OffsetEstimator::operator()(const Recording& trial, const Vector& centre,
                                            const Matrix& prior, Workers& workers) const {
  const Index n = model_.channels();
  // Errors are taken at the centre, so that a large offset costs no digits.
  Model centred = model_;
  Vector offset(n);
  for (Index i = 0; i < n; ++i) {
    const double now = trial.channels[i].offset;
    if (!std::isnan(centre[i])) centred.mean[i] = centre[i] - now;
    offset[i] = now + centred.mean[i] - model_.mean[i];
  }
  const Matrix rows = equations(error_sums(centred, trial, first_equation_, workers));
  Matrix stack(3 * n, n);
  stack.topRows(2 * n) = product(rows.leftCols(n), Matrix(prior.transpose()));
  stack.bottomRows(n).setIdentity();
  orthogonalise(stack);
  // The rows that were the identity now hold the inverse of the triangle.
  const auto inverse = stack.bottomRows(n);
  const Vector deviation = product(inverse, cross(stack.topRows(2 * n), rows.col(n)));
  return {offset + cross(prior, deviation), cross(inverse, prior), deviation.squaredNorm(),
          stack.topRows(2 * n).squaredNorm()};
}

}  // namespace fogs
