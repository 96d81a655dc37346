// The steps of FO-BS as in the paper's published experiments. They work on the rows themselves, not
// on moments, since the score runs a recursion. Values before the first row are zero.
#pragma once

#include "data/recording.h"

namespace fogs {

// Ridge regression on fixed regressors, by QR.
class Ridge {
 public:
  Ridge(const Matrix& regressors, double ridge);

  // (X'X + ridge I)^-1 X' y, for each column y.
  Matrix coefficients(const Source& responses) const;

 private:
  bool wide_;  // more regressors than equations
  Matrix orthonormal_, triangle_;
};

// With p = memory, let v_0 = 1, v_1 = +alpha and v_j = psi(alpha, j) up to p. The model has -alpha
// for v_1. Channel i's coefficients b regress sum_j v_j x[k + 1 - j, i] on the row x[k].
class PublishedSearch {
 public:
  // The recording must have no gaps.
  PublishedSearch(const Recording& recording, Index memory, double ridge);

  // The mean of (h[k] - x[k, i])^2, where h[0] = x[0, i] and
  //   h[k + 1] = b' x[k] - sum_{j >= 1} v_j h[k + 1 - j].
  double score(Index channel, double alpha) const;

  // The n x (n p) coefficients of the prediction
  //   (B + diag(alpha)) x[k] - sum_{j = 2..p} psi(alpha, j) x[k + 1 - j],
  // where B has the rows b. The regression itself implies B - diag(alpha).
  Matrix predictor(const Vector& alpha) const;

 private:
  Vector weights(double alpha) const;
  Vector coefficients(Index channel, const Vector& weights) const;

  Matrix x_;
  Index memory_;
  Ridge ridge_;
};

// The first n x n block of the ridge regression of each row on all p lags, for data with fewer
// equations than those n p regressors.
Matrix wide_first_block(const Recording& recording, Index memory, double ridge);

}  // namespace fogs
