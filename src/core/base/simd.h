// The two matrix products and the recursion that carry nearly all the work, for each instruction
// set. This file and its source stay free of Eigen: Eigen code built for two instruction sets would
// share weak symbols.
#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

namespace fogs {

using Index = std::ptrdiff_t;

// A column-major block of memory. Columns that are only read may overlap.
template <class Scalar>
struct Panel {
  Scalar* data;
  Index rows, cols, stride;

  Panel(Scalar* data, Index rows, Index cols, Index stride)
      : data(data), rows(rows), cols(cols), stride(stride) {}
  // From any matrix, block or vector whose columns are contiguous.
  template <class Dense, class = decltype(std::declval<Dense>().outerStride())>
  // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): a Panel has no outerStride().
  Panel(Dense&& dense) : Panel(dense.data(), dense.rows(), dense.cols(), dense.outerStride()) {}
};
using Source = Panel<const double>;
using Target = Panel<double>;

enum class Into { kSet, kAdd, kSubtract };

// c = a b, c += a b or c -= a b.
void multiply(const Source& a, const Source& b, const Target& c, Into into = Into::kSet);

// c += a b'.
void add_outer(const Source& a, const Source& b, const Target& c);

// c += a' b. Each element is summed in an order that does not depend on the shapes.
void add_cross(const Source& a, const Source& b, const Target& c);

// The first `cols` columns of c += a' a, down to the diagonal at least. Threads share the work by
// each taking one `part` of `parts`, which changes no number.
void add_gram(const Source& a, const Target& c, Index cols, Index part = 0, Index parts = 1);

// For each column of `steps` in turn: sums += column - loss * sums, and the column receives the
// sums as they were before.
void decay(const double* loss, double* sums, const Target& steps);

// The instruction sets that this processor can run, fastest first.
std::vector<std::string> instruction_sets();

// Selects one of them, for tests and benchmarks, and returns the one that was in use.
std::string use_instruction_set(const std::string& name);

}  // namespace fogs
