#include "base/linalg.h"

#include <algorithm>
#include <cmath>

namespace fogs {
namespace {

// Gram-Schmidt of one column against q, repeated while it cancels, with the coefficients added
// to `along`. Returns the norm that was left, and normalises the column; or zeroes it.
double orthonormalise(const Source& q, double* column, double* along, double* work) {
  Eigen::Map<Vector> vector(column, q.rows);
  const Target target(column, q.rows, 1, q.rows);
  Eigen::Map<Vector> step(work, q.cols);
  double square = vector.squaredNorm();
  const double rounding = 4e-30 * square;
  for (double before = kInfinity; q.cols > 0 && square > rounding && square < 0.1 * before;) {
    step.setZero();
    add_cross(q, vector, step);
    multiply(q, step, target, Into::kSubtract);
    Eigen::Map<Vector>(along, q.cols) += step;
    before = square;
    square = vector.squaredNorm();
  }
  if (!(square > rounding)) {
    vector.setZero();
    return 0;
  }
  const double norm = std::sqrt(square);
  vector *= 1 / norm;
  return norm;
}

double divide(double value, double pivot) { return pivot == 0 ? 0 : value / pivot; }

}  // namespace

Matrix product(const Source& a, const Source& b) {
  Matrix result(a.rows, b.cols);
  multiply(a, b, result);
  return result;
}

Matrix cross(const Source& a, const Source& b) {
  Matrix result = Matrix::Zero(a.cols, b.cols);
  add_cross(a, b, result);
  return result;
}

Matrix project_out(const Source& q, const Target& a) {
  Matrix along = cross(q, view(a));
  multiply(q, along, a, Into::kSubtract);
  return along;
}

Matrix orthogonalise(const Target& a) {
  Matrix r = Matrix::Zero(a.cols, a.cols);
  Vector work(a.cols);
  for (Index j = 0; j < a.cols; ++j) {
    r(j, j) =
        orthonormalise({a.data, a.rows, j, a.stride}, a.data + j * a.stride, &r(0, j), work.data());
  }
  return r;
}

Matrix column_space(Matrix a, double tolerance) {
  const Index most = std::min(a.rows(), a.cols());
  Matrix q(a.rows(), most);
  Vector unused = Vector::Zero(most);
  Vector work(most);
  Index rank = 0;
  for (; rank < most; ++rank) {
    Index largest = 0;
    const Vector squares = a.colwise().squaredNorm().transpose();
    if (squares.maxCoeff(&largest) <= tolerance * tolerance) break;
    q.col(rank) = a.col(largest);
    orthonormalise(q.leftCols(rank), &q(0, rank), unused.data(), work.data());
    project_out(q.col(rank), a);
  }
  return q.leftCols(rank);
}

bool cholesky(Matrix& gram) {
  const Index size = gram.cols();
  for (Index j = 0; j < size; ++j) {
    gram.col(j).tail(size - j - 1).setZero();
    if (gram(j, j) == 0) continue;
    solve_transposed(gram.topLeftCorner(j, j), gram.col(j).head(j));
    const double pivot = gram(j, j) - gram.col(j).head(j).squaredNorm();
    if (!(pivot > 0)) return false;
    gram(j, j) = std::sqrt(pivot);
  }
  return true;
}

void solve_upper(const Source& r, const Target& b) {
  const ConstMatrixView triangle = read(r);
  MatrixView x = view(b);
  for (Index c = 0; c < b.cols; ++c) {
    for (Index j = r.cols - 1; j >= 0; --j) {
      x(j, c) = divide(x(j, c), triangle(j, j));
      x.col(c).head(j) -= x(j, c) * triangle.col(j).head(j);
    }
  }
}

void solve_transposed(const Source& r, const Target& b) {
  const ConstMatrixView triangle = read(r);
  MatrixView x = view(b);
  constexpr Index kStrip = 8;
  Matrix known(kStrip, r.cols > kStrip ? b.cols : 0);
  for (Index first = 0; first < r.cols; first += kStrip) {
    const Index count = std::min(kStrip, r.cols - first);
    if (first > 0) {
      known.setZero();
      add_cross(triangle.block(0, first, first, count), x.topRows(first), known.topRows(count));
      x.middleRows(first, count) -= known.topRows(count);
    }
    for (Index j = first; j < first + count; ++j) {
      for (Index c = 0; c < b.cols; ++c) {
        double value = x(j, c);
        for (Index k = first; k < j; ++k) value -= triangle(k, j) * x(k, c);
        x(j, c) = divide(value, triangle(j, j));
      }
    }
  }
}

}  // namespace fogs
