#include "base/linalg.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace fogs {
namespace {

// Factorisations take so many columns at a time, which turns most of their work into products.
constexpr Index kPanel = 24;
// A column with this share of its first sum of squares is rounding error.
constexpr double kRounding = 4e-30;
// Gram-Schmidt is repeated while it leaves less than this share.
constexpr double kCancelled = 0.1;

// Gram-Schmidt of one column against q, with the coefficients added to `along`. It is already
// orthogonal to the first `done` columns, and its sum of squares was once `whole`, if given.
// Returns the norm that was left, and normalises the column; or zeroes it.
double orthonormalise(const Source& q, double* column, double* along, double* work, Index done = 0,
                      double whole = 0) {
  Eigen::Map<Vector> vector(column, q.rows);
  const Target target(column, q.rows, 1, q.rows);
  double square = vector.squaredNorm();
  const double rounding = kRounding * std::max(square, whole);
  for (double before = kInfinity;
       q.cols > done && square > rounding && square < kCancelled * before; done = 0) {
    const auto rest = read(q).rightCols(q.cols - done);
    Eigen::Map<Vector> step(work, rest.cols());
    step.setZero();
    add_cross(rest, vector, step);
    multiply(rest, step, target, Into::kSubtract);
    Eigen::Map<Vector>(along + done, rest.cols()) += step;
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

// The same for many columns at once, without normalising. Returns their first sums of squares.
Eigen::ArrayXd project_panel(const Source& q, const Target& panel, const Target& along) {
  const auto measure = [&] {
    return Eigen::ArrayXd(view(panel).colwise().squaredNorm().transpose());
  };
  Eigen::ArrayXd whole = measure();
  Eigen::ArrayXd squares = whole;
  for (bool again = true; again;) {
    view(along) += project_out(q, panel);
    const Eigen::ArrayXd before = std::exchange(squares, measure());
    again = (squares > kRounding * whole && squares < kCancelled * before).any();
  }
  return whole;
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
  // Rows that are zero in all columns so far cost nothing.
  Index height = a.cols > kPanel ? 0 : a.rows;
  Eigen::ArrayXd whole;
  for (Index first = 0; first < a.cols; first += kPanel) {
    const Index end = std::min(first + kPanel, a.cols);
    for (Index j = first; j < end; ++j) {
      Index last = a.rows;
      while (last > height && a.data[j * a.stride + last - 1] == 0) --last;
      height = last;
    }
    auto used = view(a).topRows(height);
    if (first > 0) {
      whole = project_panel(used.leftCols(first), used.middleCols(first, end - first),
                            r.block(0, first, first, end - first));
    }
    for (Index j = first; j < end; ++j) {
      r(j, j) = orthonormalise(used.leftCols(j), a.data + j * a.stride, &r(0, j), work.data(),
                               first, first > 0 ? whole[j - first] : 0);
    }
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
  gram.triangularView<Eigen::StrictlyLower>().setZero();
  for (Index first = 0; first < size; first += kPanel) {
    const Index count = std::min(kPanel, size - first);
    auto square = gram.block(first, first, count, count);
    if (first > 0) {
      auto above = gram.block(0, first, first, count);
      solve_transposed(gram.topLeftCorner(first, first), above);
      square.triangularView<Eigen::Upper>() -= cross(above, above);
    }
    for (Index j = 0; j < count; ++j) {
      const auto left = [&](Index c) {
        double value = square(j, c);
        for (Index k = 0; k < j; ++k) value -= square(k, j) * square(k, c);
        return value;
      };
      const double pivot = left(j);
      if (!(pivot > 0) && (gram.col(first + j).array() != 0).any()) return false;
      const double root = square(j, j) = std::sqrt(pivot);
      for (Index c = j + 1; c < count; ++c) square(j, c) = divide(left(c), root);
    }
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
