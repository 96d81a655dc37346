// All sums from one matrix: the products of the signals' states, stacked.
#include "base/triangles.h"
#include "moments/states.h"

namespace fogs {
namespace {

// Where each signal's rows begin, and where the last ends. The constant's values take one row.
std::vector<Index> stack_rows(const StatePass& pass) {
  std::vector<Index> first{0};
  for (Index j = 0; j < pass.design.regressors(); ++j) {
    first.push_back(first.back() + (pass.is_constant(j) ? 1 : pass.filter.block) +
                    (pass.number_of(j) < 0 ? 0 : pass.filter.summary.rows()));
  }
  return first;
}

Matrix sum_squares(StatePass& pass, const std::vector<Index>& first) {
  const Index height = first.back();
  Matrix total = Matrix::Zero(height, height);
  pass.run(joint_work(pass.design, pass.filter.block, pass.filter.summary.rows()), [&] {
    return [&, stack = Matrix(height, pass.most_blocks), square = Matrix(height, height),
            space = StatePass::Space()](Index chunk) mutable {
      const Index blocks = pass.chunks[chunk].blocks;
      for (Index j = 0; j < pass.design.regressors(); ++j) {
        pass.read(chunk, j, stack.block(first[j], 0, first[j + 1] - first[j], blocks), space);
      }
      square.setZero();
      add_outer_square(stack.leftCols(blocks), square);
      pass.in_order(pass.filtered(), chunk, [&] { total += square; });
    };
  });
  return total.selfadjointView<Eigen::Upper>();
}

}  // namespace

double joint_work(const Design& design, Index block, Index summarised) {
  const Index filtered = design.channels + (design.include_mean ? 1 : 0);
  const Index height =
      block * (design.regressors() - (design.include_mean ? 1 : 0)) + summarised * filtered;
  return static_cast<double>(height * (height + 16)) / static_cast<double>(2 * block) +
         static_cast<double>(4 * summarised * filtered);
}

StateSums sum_jointly(StatePass& pass) {
  const std::vector<Index> first = stack_rows(pass);
  const Index block = pass.filter.block;
  const Matrix total = sum_squares(pass, first);
  // The products of the first rows of two signals' states, with the constant's row repeated.
  const auto products = [&](Index left, Index rows, Index right, Index cols) {
    const auto place = [&](Index signal, Index row) {
      return first[signal] + (pass.is_constant(signal) ? std::max<Index>(row + 1 - block, 0) : row);
    };
    Matrix result(rows, cols);
    for (Index c = 0; c < cols; ++c) {
      for (Index r = 0; r < rows; ++r) result(r, c) = total(place(left, r), place(right, c));
    }
    return result;
  };
  const Index depth = pass.filter.depth();
  const Index kernels = pass.filter.kernels();
  const Index size = block * depth;
  StateSums sums(pass);
  for (Index j = 0; j < pass.design.regressors(); ++j) {
    for (Index i = 0; i <= j; ++i) {
      sums.shared(i, j) = products(i, block, j, block).trace();
    }
    for (Index number = 0; number < pass.filtered(); ++number) {
      const Matrix pair = products(j, block, pass.signal_of(number), depth);
      add_cross({pair.data(), size, 1, size}, {pass.filter.weights.data(), size, kernels, size},
                sums.cross.block(j, number * kernels, 1, kernels));
    }
  }
  for (Index number = 0; number < pass.filtered(); ++number) {
    const Index signal = pass.signal_of(number);
    sums.add_own(number, products(signal, depth, signal, depth));
    if (number >= sums.start.cols()) continue;
    Eigen::Map<Matrix>(&sums.start(0, number), first[1], depth) =
        total.block(0, first[signal], first[1], depth);
  }
  return sums;
}

}  // namespace fogs
