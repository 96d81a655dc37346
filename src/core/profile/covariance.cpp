#include "profile/covariance.h"

namespace fogs {
namespace {

// A column for each start term in use: the weights of the responses that make it up, scaled and
// combined so that the terms' residuals are orthonormal.
Matrix orthonormal_terms(const ChannelProfile& profile, const Matrix& at) {
  const ChannelRegression& regression = profile.regression();
  const StartTerms used = profile.points(at)[0].start;
  const Vector none = response_weights(regression.design(), at, {});
  Matrix terms(none.size(), 0);
  for (const StartTerms& unit : {StartTerms{0, 1}, StartTerms{1, 0}}) {
    if (unit.first_error * used.first_error + unit.shift * used.shift == 0) continue;
    terms.conservativeResize(Eigen::NoChange, terms.cols() + 1);
    terms.rightCols(1) = response_weights(regression.design(), at, unit) - none;
  }
  Matrix residuals = product(regression.residuals, terms);
  return product(terms, triangle_inverse(orthogonalise(residuals)));
}

// The root is the inverse of the Cholesky factor of X'X, block by block: shared regressors, own
// regressors, start terms. These are its columns after the first block, in a model's order. The
// rows of the start terms are not needed.
Matrix later_columns(const ChannelProfile& profile, const Matrix& at) {
  const ChannelRegression& regression = profile.regression();
  const SharedRegression& shared = regression.shared;
  const Index top = shared.size;
  const Index own = regression.own.cols();
  const Matrix terms = orthonormal_terms(profile, at);
  Matrix inverse = Matrix::Zero(top + own, own + terms.cols());
  inverse.bottomLeftCorner(own, own) = regression.own_root;
  multiply(product(shared.coefficients, regression.own.topRows(top)), regression.own_root,
           inverse.topLeftCorner(top, own), Into::kSubtract);
  inverse.rightCols(terms.cols()) = regression.coefficients(terms);
  const Design& design = regression.design();
  Matrix root(design.channels * regression.penalty.lags + design.inputs + 1, inverse.cols());
  for (Index k = 0; k < root.cols(); ++k) root.col(k) = regression.in_model_order(inverse.col(k));
  return root;
}

// Values for the shared regressors in a model's order, with zeros for the others.
Vector shared_in_model_order(const ChannelRegression& regression, const Vector& values) {
  Vector all = Vector::Zero(values.size() + regression.own.cols());
  all.head(values.size()) = values;
  return regression.in_model_order(all);
}

}  // namespace

Matrix covariance_root(const ChannelProfile& profile, const Matrix& at) {
  const Matrix& shared = profile.regression().shared.root;
  const Matrix later = later_columns(profile, at);
  Matrix root(later.rows(), shared.cols() + later.cols());
  for (Index k = 0; k < shared.cols(); ++k) {
    root.col(k) = shared_in_model_order(profile.regression(), shared.col(k));
  }
  root.rightCols(later.cols()) = later;
  return root;
}

Vector coefficient_variances(const ChannelProfile& profile, const Matrix& at) {
  const Matrix& root = profile.regression().shared.root;
  Vector squares = Vector::Zero(root.rows());
  for (Index k = 0; k < root.cols(); ++k) squares += root.col(k).cwiseAbs2();
  return shared_in_model_order(profile.regression(), squares) +
         later_columns(profile, at).rowwise().squaredNorm();
}

}  // namespace fogs
