#include "moments/moments.h"

namespace fogs {

// An error v in the offset adds v[j] times the column of ones to each lag of channel j, and v[i]
// times the start-up columns to channel i's kernel columns. Both are among the shared columns, so
// the expected products are those of a few further rows: one for each row of the root, for the
// part along the ones, and the start-up columns' remaining rows, scaled by the deviation of v[i].
void Moments::add_offset_error(const Matrix& root) {
  if (root.size() == 0) return;
  const Index n = design.channels;
  const Index width = design.shared();
  const Index basis_size = design.basis_size;
  for (Index g = 0; g < groups(); ++g) {
    const Matrix before = triangle(g);
    Matrix stack = Matrix::Zero(width + n, width);
    stack.topRows(width) = before;
    for (Index col = design.free(); col < design.regressors(); col += n) {
      stack.block(width, col, n, n) = before(0, 0) * root;
    }
    triangle(g) = orthogonalise(stack);
    for (Index i = 0; i < n; ++i) {
      if (group[i] != g) continue;
      Matrix rows = Matrix::Zero(2 * width + n + design.own() - 1, design.own());
      rows.topRows(width) = columns(i).topRows(width);
      auto constant = rows.middleRows(width, n);
      constant.leftCols(design.private_lags()).colwise() = before(0, 0) * root.col(i);
      constant.rightCols(basis_size) = product(root.col(i), before.topRightCorner(1, basis_size));
      rows.middleRows(width + n, design.own()) = columns(i).bottomRows(design.own());
      rows.bottomRightCorner(width - 1, basis_size) =
          root.col(i).norm() * before.bottomRightCorner(width - 1, basis_size);
      columns(i).topRows(width) = project_out(stack, rows.topRows(width + n));
      columns(i).bottomRows(design.own()) = orthogonalise(rows);
    }
  }
}

}  // namespace fogs
