#include "memory/filter.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "memory/reach.h"

namespace fogs {

Filter::Filter(const Memory& memory, const Kernels& kernels, double tolerance, double horizon)
    : memory_(&memory) {
  const Index count = kernels.exact.cols();
  Matrix directions;
  const bool projected = tolerance > 0 && count > 2;
  if (projected) {
    Matrix far(kBlock * count, memory.size());
    for (Index k = 0; k < count; ++k) {
      memory.past_weights(kernels, k, far.middleRows(k * kBlock, kBlock));
    }
    directions = column_space(product(far, reachable_pasts(memory, horizon)), tolerance);
    summary_ = cross(directions, far);
  }
  depth_ = kBlock + (projected ? directions.cols() : memory.size());
  weights_.resize(kBlock, depth_ * count);
  std::array<double, 2 * kBlock> padded{};
  for (Index k = 0; k < count; ++k) {
    std::copy_n(&kernels.exact(0, k), kBlock, &padded[kBlock]);
    for (Index b = 0; b < kBlock; ++b) {
      BlockView(&weights_(0, k * depth_ + b)) = BlockView(&padded[kBlock - b]);
    }
    auto far = weights_.middleCols(k * depth_ + kBlock, depth_ - kBlock);
    if (projected) {
      far = directions.middleRows(k * kBlock, kBlock);
    } else {
      memory.past_weights(kernels, k, far);
    }
  }
}

Source Filter::states(double* past, const double* values, Index rows, FilterSpace& space) const {
  const Index count = (rows + kBlock - 1) / kBlock;
  space.blocks.resize(depth_, kTileBlocks);
  for (Index b = 0; b < count; ++b) {
    const Index length = std::min(kBlock, rows - b * kBlock);
    double* block = &space.blocks(0, b);
    if (length == kBlock) {
      std::memcpy(block, values + b * kBlock, sizeof(double) * kBlock);
    } else {
      std::fill(std::copy_n(values + b * kBlock, length, block), block + kBlock, 0.0);
    }
  }
  const Target earlier(space.blocks.data() + kBlock, depth_ - kBlock, count, depth_);
  if (summary_.cols() == 0) {
    memory_->advance(past, values, rows, earlier);
  } else {
    space.pasts.resize(memory_->size(), kTileBlocks);
    memory_->advance(past, values, rows, space.pasts);
    multiply(summary_, space.pasts.leftCols(count), earlier);
  }
  return space.blocks.leftCols(count);
}

void Filter::apply(double* past, const double* values, Index rows, const Target& out,
                   FilterSpace& space) const {
  const Source blocks = states(past, values, rows, space);
  for (Index k = 0; k < out.cols; ++k) {
    multiply(weights_.middleCols(k * depth_, depth_), blocks,
             {out.data + k * out.stride, kBlock, blocks.cols, kBlock});
  }
}

}  // namespace fogs
