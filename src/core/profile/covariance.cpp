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

}  // namespace

// The inverse of the Cholesky factor of X'X, block by block: shared regressors, own regressors,
// start terms. The rows of the start terms are not needed.
Matrix covariance_root(const ChannelProfile& profile, const Matrix& at) {
  const ChannelRegression& regression = profile.regression();
  const SharedRegression& shared = regression.shared;
  const Index top = shared.size;
  const Index own = regression.own.cols();
  const Matrix terms = orthonormal_terms(profile, at);
  Matrix inverse = Matrix::Zero(top + own, top + own + terms.cols());
  inverse.topLeftCorner(top, top) = shared.root;
  inverse.block(top, top, own, own) = regression.own_root;
  multiply(product(shared.coefficients, regression.own.topRows(top)), regression.own_root,
           inverse.block(0, top, top, own), Into::kSubtract);
  for (Index k = 0; k < terms.cols(); ++k) {
    inverse.col(top + own + k) = regression.coefficients(terms.col(k));
  }
  const Design& design = regression.design();
  Matrix root(design.channels * regression.penalty.lags + design.inputs + 1, inverse.cols());
  for (Index k = 0; k < root.cols(); ++k) root.col(k) = regression.in_model_order(inverse.col(k));
  return root;
}

}  // namespace fogs
