#include "base/triangles.h"

#include <algorithm>

namespace fogs {
namespace {

// Whole register tiles fit into this many rows or columns.
constexpr Index kPanel = 48;

}  // namespace

void add_outer_square(const Source& a, const Target& c) {
  // Strips of rows, each from the diagonal to the right. A short rest joins the last one.
  constexpr Index kStrip = 16;
  for (Index first = 0, count = 0; first < a.rows; first += count) {
    const Index rest = a.rows - first;
    count = rest < kStrip + kStrip / 2 ? rest : kStrip;
    add_outer(read(a).middleRows(first, count), read(a).bottomRows(rest),
              view(c).block(first, first, count, rest));
  }
}

void add_triangle_gram(const Source& r, const Target& c) {
  for (Index first = 0; first < r.cols; first += kPanel) {
    const Index end = std::min(first + kPanel, r.cols);
    add_cross(read(r).block(0, first, end, end - first),
              read(r).topRightCorner(end, r.cols - first),
              view(c).block(first, first, end - first, r.cols - first));
  }
}

Matrix triangle_inverse(const Matrix& triangle) {
  Matrix inverse = Matrix::Identity(triangle.rows(), triangle.cols());
  // The transposed inverse is zero above its diagonal.
  for (Index first = 0; first < triangle.cols(); first += kPanel) {
    const Index rest = triangle.cols() - first;
    solve_transposed(triangle.bottomRightCorner(rest, rest),
                     inverse.block(first, first, rest, std::min(kPanel, rest)));
  }
  return inverse.transpose();
}

Matrix triangle_outer(const Source& u, const Source& v) {
  const Index size = u.rows;
  Matrix result = Matrix::Zero(size, size);
  for (Index first = 0; first < size; first += kPanel) {
    const Index end = std::min(first + kPanel, size);
    add_outer(read(u).block(0, first, end, end - first), read(v).block(0, first, end, end - first),
              result.topLeftCorner(end, end));
  }
  return result;
}

}  // namespace fogs
