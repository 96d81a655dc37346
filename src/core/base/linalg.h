// Eigen's types, and the few factorisations that must keep zero columns and run on simd.h.
#pragma once

#include <limits>

#include "base/eigen.h"
#include "base/simd.h"

namespace fogs {

using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;
using MatrixView = Eigen::Map<Matrix, 0, Eigen::OuterStride<>>;
using ConstMatrixView = Eigen::Map<const Matrix, 0, Eigen::OuterStride<>>;

constexpr double kPi = 3.141592653589793;
constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

inline MatrixView view(const Target& panel) {
  return {panel.data, panel.rows, panel.cols, Eigen::OuterStride<>(panel.stride)};
}

inline ConstMatrixView read(const Source& panel) {
  return {panel.data, panel.rows, panel.cols, Eigen::OuterStride<>(panel.stride)};
}

// a b
Matrix product(const Source& a, const Source& b);

// a' b
Matrix cross(const Source& a, const Source& b);

// Takes the span of the orthonormal columns q out of a, and returns q' a.
Matrix project_out(const Source& q, const Target& a);

// Overwrites a = q r by q and returns the triangle r. A column that depends on the ones before it,
// to rounding, leaves a zero column in q and a zero row in r.
Matrix orthogonalise(const Target& a);

// Orthonormal columns that span those of a, each to within the tolerance.
Matrix column_space(Matrix a, double tolerance);

// Overwrites the upper triangle of a Gram matrix r' r by r and clears the rest. Zero columns stay
// zero. False if another pivot is not positive.
bool cholesky(Matrix& gram);

// Overwrite b by the solution of r x = b or r' x = b, for a triangle r. A zero pivot gives zero.
void solve_upper(const Source& r, const Target& b);
void solve_transposed(const Source& r, const Target& b);

}  // namespace fogs
