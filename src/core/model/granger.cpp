#include "model/granger.h"

#include <Eigen/LU>
#include <cmath>
#include <vector>

#include "base/failure.h"
#include "model/state_space.h"

namespace fogs {
namespace {

// The sender's memory is kept over this many rows.
constexpr double kHorizon = 1e6;
// Each doubling covers twice the rows of the last.
constexpr int kMostDoublings = 40;

struct Hidden {
  Matrix transition;  // F
  Vector loading;     // b
  // The receivers see few states, so C is kept as view * seen: `seen` picks those states. The
  // sender's row of `view` is zero.
  Matrix view, seen;
};

// The states are the sender's, with as many lags as a receiver's AR filter reaches back. Then come
// the last values of C t for each receiver, which its MA filter needs.
Hidden hidden_system(Index sender, const Model& model, double tolerance) {
  const Index n = model.channels();
  const Index lags = model.lags() + model.ar.cols();
  Model alone{model.alpha.segment(sender, 1), Vector::Zero(1), Vector::Zero(1),
              Matrix::Zero(1, lags), Matrix(1, 0)};
  if (model.ar.cols() > 0) alone.ar = model.ar.row(sender);
  if (model.ma.cols() > 0) alone.ma = model.ma.row(sender);
  Matrix pull = Matrix::Zero(n, lags);
  for (Index k = 0; k < model.lags(); ++k) {
    const Vector coupling = model.coupling.col(k * n + sender);
    alone.coupling(0, k) = coupling[sender];
    pull.col(k) += coupling;
    if (model.ar.cols() > 0)
      pull.middleCols(k + 1, model.ar.cols()) -= coupling.asDiagonal() * model.ar;
  }
  pull.row(sender).setZero();
  if (pull.isZero(0)) return {};
  if (alone.alpha[0] <= -1) throw Failure("filter_order");

  std::vector<Index> averaged;
  const Index terms = model.ma.cols();
  for (Index i = 0; i < n && terms > 0; ++i) {
    if (!pull.row(i).isZero(0) && !model.ma.row(i).isZero(0)) averaged.push_back(i);
  }
  const StateSpace form(alone, kHorizon, tolerance);
  const Index size = form.size() + terms * static_cast<Index>(averaged.size());
  const Index extra = size - form.size();
  Hidden hidden{form.transition.dense(size), Vector::Zero(size), Matrix::Zero(n, lags + extra),
                Matrix::Zero(lags + extra, size)};
  hidden.loading.head(form.size()) = form.loading;
  hidden.view.leftCols(lags) = pull;
  hidden.seen.topLeftCorner(lags, lags).setIdentity();
  hidden.seen.bottomRightCorner(extra, extra).setIdentity();
  Index used = 0;
  for (const Index i : averaged) {
    const Index next = form.size() + used;
    hidden.view.row(i).segment(lags + used, terms) = -model.ma.row(i);
    hidden.transition.row(next) = product(Matrix(hidden.view.row(i)), hidden.seen);
    for (Index k = 1; k < terms; ++k) hidden.transition(next + k, next + k - 1) = 1;
    used += terms;
  }
  return hidden;
}

// The limit of P = F (P^-1 + G)^-1 F' + Q, by the doubling algorithm.
Matrix steady_covariance(const Matrix& transition, Matrix information, Matrix covariance) {
  Matrix back = transition.transpose();
  const Matrix identity = Matrix::Identity(back.rows(), back.cols());
  for (int round = 0; round < kMostDoublings; ++round) {
    const Matrix inverse = Matrix(identity + product(information, covariance)).inverse();
    const Matrix carried = product(inverse, back);
    const Matrix change = cross(back, product(covariance, carried));
    add_outer(product(back, product(inverse, information)), back, information);
    back = product(back, carried);
    covariance += change;
    if (!(change.norm() > 1e-12 * covariance.norm())) break;
  }
  return covariance;
}

}  // namespace

// With K for the gain, the errors without the sender are Q(z) eta, where
//   Q(z) = I + C z (I - z (F - K C))^-1 (b e_sender' - K).
// The causality is the log of their variance over the power of their part that goes with eta_i.
Matrix granger_from(Index sender, const Model& model, const Matrix& covariance,
                    const Matrix& precision, const Vector& frequencies, double tolerance) {
  Matrix result = Matrix::Zero(model.channels(), frequencies.size());
  const Hidden hidden = hidden_system(sender, model, tolerance);
  const Matrix &view = hidden.view, &seen = hidden.seen;
  const Vector& loading = hidden.loading;
  if (view.size() == 0) return result;
  const Matrix identity = Matrix::Identity(seen.cols(), seen.cols());

  // The sender's noise is its regression on the others', plus a part of its own.
  const double own = 1 / precision(sender, sender);
  Vector slopes = -own * precision.col(sender);
  const Matrix weighted = product(precision, view) + slopes * cross(precision.col(sender), view);
  slopes[sender] = 0;
  const Matrix information = cross(seen, product(cross(view, weighted), seen));
  const Matrix apart = hidden.transition - loading * product(cross(slopes, view), seen);
  const Matrix before = steady_covariance(apart, information, own * loading * loading.transpose());
  const Matrix after =
      product(Matrix(Matrix(identity + product(before, information)).inverse()), before);
  // K = b slopes' + update weighted'.
  const Matrix update = product(product(apart, after), Matrix(seen.transpose()));
  const Matrix closed = apart - product(update, product(cross(weighted, view), seen));
  // The transpose of (b e_sender' - K) covariance.
  Matrix forcing = (covariance.col(sender) - product(covariance, slopes)) * loading.transpose();
  add_outer(product(covariance, weighted), Matrix(-update), forcing);

  const Eigen::ArrayXd noise = covariance.diagonal();
  const Matrix unknown = product(product(seen, before), Matrix(seen.transpose()));
  const Eigen::ArrayXd variances =
      noise + product(view, unknown).cwiseProduct(view).rowwise().sum().array();
  const auto diagonal = [&](const Matrix& part) -> Eigen::ArrayXd {
    return product(forcing, Matrix(product(seen, part).transpose()))
        .cwiseProduct(view)
        .rowwise()
        .sum();
  };
  for (Index k = 0; k < frequencies.size(); ++k) {
    ComplexMatrix inverse{std::cos(frequencies[k]) * identity - closed,
                          std::sin(frequencies[k]) * identity};
    invert(inverse);
    const Eigen::ArrayXd power =
        (noise + diagonal(inverse.real)).square() + diagonal(inverse.imaginary).square();
    result.col(k) = (variances * noise / power).log().max(0);
  }
  return result;
}

}  // namespace fogs
