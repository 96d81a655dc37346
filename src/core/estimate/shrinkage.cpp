#include "estimate/shrinkage.h"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <vector>

#include "base/triangles.h"
#include "estimate/constants.h"
#include "profile/regression.h"

namespace fogs {
namespace {

constexpr auto kCount = static_cast<Index>(kShrinkAmounts.size());

// For the shrunk regressors X of one group, each in units of its channel's noise: X X' = Q T Q'
// with a tridiagonal T. For each amount, T + amount = L D L' with a bidiagonal L. So in the
// directions Q, a ridge of any amount costs a few operations a regressor.
class RidgePath {
 public:
  RidgePath(const Moments& moments, Index group, const Vector& variances, Index lags) {
    const Design& design = moments.design;
    const Index size = design.regressors(lags) - design.free();
    scales_.resize(size);
    for (Index j = 0; j < size; ++j) {
      const double variance = variances[j % design.channels];
      scales_[j] = variance > 0 ? 1 / std::sqrt(variance) : 0;
    }
    scaled_ = moments.triangle(group).block(design.free(), design.free(), size, size) *
              scales_.asDiagonal();
    const Eigen::Tridiagonalization<Matrix> form(triangle_outer(scaled_, scaled_));
    directions = form.matrixQ();
    const Vector diagonal = form.diagonal();
    const Vector beside = form.subDiagonal();
    multipliers_.setZero(size, kCount);
    excess_.resize(size, kCount);
    for (Index a = 0; a < kCount; ++a) {
      // No pivot is below the amount, unless rounding has made T indefinite.
      for (double shift = 0; !factorise(diagonal, beside, shift, a);) {
        shift = std::max(10 * shift, 1e-16 * diagonal.cwiseAbs().maxCoeff());
      }
    }
    const Eigen::Map<const Eigen::Array<double, 1, kCount>> amounts(kShrinkAmounts.data());
    roots_ = (1 + excess_.array().rowwise() / amounts).rsqrt();
    log_determinants = -2 * roots_.array().log().colwise().sum().transpose();
  }

  // Maps columns in the directions Q to columns whose squares are their loss under the amount.
  void whiten(Index a, Matrix& columns) const {
    substitute(a, columns);
    columns.array().colwise() *= roots_.col(a).array();
  }

  // From a response in the directions Q for each amount, which is overwritten, to the coefficients.
  Matrix coefficients(Matrix& responses) const {
    for (Index a = 0; a < kCount; ++a) {
      auto x = responses.col(a);
      substitute(a, x);
      x.array() /= excess_.col(a).array() + kShrinkAmounts[a];
      for (Index j = x.size() - 1; j > 0; --j) x[j - 1] -= multipliers_(j, a) * x[j];
    }
    return scales_.asDiagonal() * cross(scaled_, product(directions, responses));
  }

  Matrix directions;        // Q
  Vector log_determinants;  // of I + T / amount

 private:
  bool factorise(const Vector& diagonal, const Vector& beside, double shift, Index a) {
    for (Index j = 0; j < diagonal.size(); ++j) {
      excess_(j, a) = diagonal[j] + shift;
      if (j > 0) {
        multipliers_(j, a) = beside[j - 1] / (excess_(j - 1, a) + kShrinkAmounts[a]);
        excess_(j, a) -= multipliers_(j, a) * beside[j - 1];
      }
      if (excess_(j, a) < -kShrinkAmounts[a] / 2) return false;
    }
    return true;
  }

  // Applies the inverse of L.
  void substitute(Index a, const Target& columns) const {
    MatrixView x = view(columns);
    for (Index j = 1; j < x.rows(); ++j) x.row(j) -= multipliers_(j, a) * x.row(j - 1);
  }

  Vector scales_;
  Matrix scaled_;
  // A column for each amount: below the diagonal of L; D - amount; and sqrt(amount / D).
  Matrix multipliers_, excess_, roots_;
};

// A channel's fits for all amounts: the weights of its columns, and the regressors' coefficients.
struct Candidates {
  Matrix combinations, coefficients;
  Vector deviance;  // -2 log of the restricted marginal likelihood, at the best order
};

Candidates fit_candidates(const Moments& moments, Index channel, const Matrix& columns,
                          const RidgePath& path, const Matrix& weights) {
  const Design& design = moments.design;
  const Index free = design.free();
  const Index shrunk = path.directions.rows();
  const Index rest = design.height() - free - shrunk;
  const Index basis_size = design.basis_size;
  const Index owned = columns.cols() - basis_size;

  Matrix turned(shrunk + rest, columns.cols());
  turned.topRows(shrunk) = cross(path.directions, columns.middleRows(free, shrunk));
  turned.bottomRows(rest) = columns.bottomRows(rest);
  // Regress the kernels on the own columns first. Otherwise the losses below would be small
  // differences of large sums of squares.
  const Matrix own_triangle = orthogonalise(turned.leftCols(owned));
  const Matrix explained = project_out(turned.leftCols(owned), turned.rightCols(basis_size));
  Matrix rows(shrunk + rest, owned + weights.cols());
  rows.leftCols(owned) = turned.leftCols(owned);
  multiply(turned.rightCols(basis_size), weights.topRows(basis_size),
           rows.rightCols(weights.cols()));

  const auto top = rows.topRows(shrunk);
  const Matrix fixed_cross = cross(rows.bottomLeftCorner(rest, owned), rows.bottomRows(rest));
  const Vector fixed_squares = rows.bottomRows(rest).colwise().squaredNorm().transpose();
  const double floor = 1e-20 * columns.col(0).squaredNorm() + 1e-300;
  const double degrees = std::max(moments.count[channel] - static_cast<double>(free + owned), 1.0);

  Candidates fits{Matrix(columns.cols(), kCount), Matrix(free + shrunk, kCount), Vector(kCount)};
  Matrix along(shrunk, kCount);
  Matrix whitened, sums, gram;
  for (Index a = 0; a < kCount; ++a) {
    whitened = top;
    path.whiten(a, whitened);
    sums = fixed_cross;
    add_cross(whitened.leftCols(owned), whitened, sums);
    gram = sums.leftCols(owned);
    gram.diagonal().array() += 1e-15;
    cholesky(gram);
    solve_transposed(gram, sums);
    Index best = 0;
    const double loss =
        (fixed_squares +
         (whitened.colwise().squaredNorm() - sums.colwise().squaredNorm()).transpose())
            .tail(weights.cols())
            .minCoeff(&best);
    fits.deviance[a] = degrees * std::log(std::max(loss, floor)) + path.log_determinants[a] +
                       2 * std::log(std::abs(gram.diagonal().prod()) + 1e-300);
    auto own = fits.combinations.col(a).head(owned);
    own = -sums.col(owned + best);
    solve_upper(gram, own);
    along.col(a) = top.col(owned + best);
    multiply(top.leftCols(owned), own, along.col(a), Into::kAdd);
    fits.combinations.col(a).tail(basis_size) = weights.col(best).head(basis_size);
  }
  multiply(explained, fits.combinations.bottomRows(basis_size), fits.combinations.topRows(owned),
           Into::kSubtract);
  solve_upper(own_triangle, fits.combinations.topRows(owned));
  fits.coefficients.bottomRows(shrunk) = path.coefficients(along);
  const auto triangle = moments.triangle(moments.group[channel]);
  multiply(columns.topRows(free), fits.combinations, fits.coefficients.topRows(free));
  multiply(triangle.block(0, free, free, shrunk), fits.coefficients.bottomRows(shrunk),
           fits.coefficients.topRows(free), Into::kSubtract);
  solve_upper(triangle.topLeftCorner(free, free), fits.coefficients.topRows(free));
  return fits;
}

Vector residual_squares(const Moments& moments, Index channel, const Matrix& columns,
                        const Candidates& fits) {
  const Index size = fits.coefficients.rows();
  Matrix residuals = product(columns, fits.combinations);
  multiply(moments.triangle(moments.group[channel]).topLeftCorner(size, size), fits.coefficients,
           residuals.topRows(size), Into::kSubtract);
  return residuals.colwise().squaredNorm().transpose();
}

}  // namespace

Matrix channel_columns(const Moments& moments, Index channel, Index lags, double level) {
  const Design& design = moments.design;
  const auto triangle = moments.triangle(moments.group[channel]);
  Matrix columns = Matrix::Zero(design.height(), lags + 1 + design.basis_size);
  columns.leftCols(lags) = own_lag_columns(moments, channel, lags);
  columns.rightCols(design.basis_size) = moments.columns(channel).rightCols(design.basis_size);
  if (design.include_mean) {
    columns.col(lags).head(design.shared()) = triangle.col(design.regressors());
    columns.topRightCorner(design.shared(), design.basis_size) -=
        level * triangle.rightCols(design.basis_size);
  }
  return columns;
}

Vector held_out_deviance(const Vector& loss, const Vector& total, double count, double variance) {
  return count * (loss.cwiseMax(1e-13 * total).array() + 1e-6 * variance).log();
}

Vector noise_variances(const Moments& moments, const Matrix& weights, Index lags,
                       Workers& workers) {
  const Design& design = moments.design;
  const Index rows = design.height() - design.free();
  Vector variances(design.channels);
  workers.for_each(design.channels, 50 * static_cast<double>(moments.own.size()), [&](Index i) {
    Matrix columns = channel_columns(moments, i, lags, channel_level(moments, i)).bottomRows(rows);
    const double floor = 1e-14 * columns.col(0).squaredNorm();
    orthogonalise(columns.leftCols(lags + 1));
    project_out(columns.leftCols(lags + 1), columns.rightCols(design.basis_size));
    const Matrix residuals =
        product(columns.rightCols(design.basis_size), weights.topRows(design.basis_size));
    variances[i] = std::max(residuals.colwise().squaredNorm().minCoeff(), floor) / moments.count[i];
  });
  return variances;
}

Shrinkage choose_shrinkage(const Moments& early, const Moments& all, const Vector& variances,
                           const Matrix& weights, Index lags, Workers& workers) {
  const Design& design = all.design;
  const auto size = static_cast<double>(design.regressors(lags));
  Matrix marginal = Matrix::Zero(kCount, design.channels);
  Matrix held_out = marginal;
  const double work = size * size * static_cast<double>(design.channels * (design.own() + 30));
  const auto judge = [&](const RidgePath& path, Index i) {
    const double later = all.count[i] - early.count[i];
    if (variances[i] == 0 || early.count[i] < static_cast<double>(design.free() + lags + 3)) return;
    const double level = channel_level(early, i);
    const Matrix columns = channel_columns(early, i, lags, level);
    const Candidates fits = fit_candidates(early, i, columns, path, weights);
    const Vector total = residual_squares(all, i, channel_columns(all, i, lags, level), fits);
    const Vector loss = total - residual_squares(early, i, columns, fits);
    marginal.col(i) = fits.deviance;
    held_out.col(i) = held_out_deviance(loss, total, later, variances[i]);
  };
  workers.for_each(early.groups(),
                   10 * size * size * size * static_cast<double>(early.groups() - 1), [&](Index g) {
                     if (std::find(early.group.begin(), early.group.end(), g) == early.group.end())
                       return;
                     const RidgePath path(early, g, variances, lags);
                     workers.for_each(design.channels, g == 0 ? work : 0, [&](Index i) {
                       if (early.group[i] == g) judge(path, i);
                     });
                   });

  const Vector evidence = marginal.rowwise().sum();
  const Vector errors = held_out.rowwise().sum();
  Index chosen = kCount - 1;
  for (Index a = kCount - 2; a > 0; --a) {
    if (evidence[a] + (chosen == kCount - 1 ? kCouplingCharge : 0) < evidence[chosen]) chosen = a;
  }
  Index safest = chosen;
  for (Index a = chosen + 1; a < kCount; ++a) {
    if (errors[a] <= errors[safest]) safest = a;
  }
  if (errors[chosen] > errors[safest] + kHeldOutVeto) chosen = safest;
  if (chosen == 1 && errors[0] <= errors[1] + kUnshrunkSlack &&
      all.count.minCoeff() > kUnshrunkEquations * size)
    return {0, errors[kCount - 1] - errors[0]};
  return {kShrinkAmounts[chosen], errors[kCount - 1] - errors[chosen]};
}

}  // namespace fogs
