#include "memory/filter.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

namespace fogs {

Kernels gl_kernel(double alpha, const Quadrature& quadrature) {
  Kernels kernel{Matrix(kExactLags + kBlock, 1), quadrature.weights(alpha)};
  gl_coefficients(alpha, kernel.exact.data(), kernel.exact.size());
  return kernel;
}

Memory::Memory(Index lags, const Vector& rates)
    : lags_(lags),
      rates_(rates),
      feed_(rates.size(), kBlock),
      loss_(rates.size(), kBlock + 1),
      fade_(kBlock, rates.size()) {
  for (Index r = 0; r < rates.size(); ++r) {
    const double ratio = std::exp(-rates[r]);
    const double delay = std::exp(-rates[r] * static_cast<double>(lags + 1));
    const double step = -std::expm1(-rates[r]);
    double power = 1;
    loss_(r, 0) = 0;
    for (Index b = 0; b < kBlock; ++b, power *= ratio) {
      feed_(r, kBlock - 1 - b) = power;
      fade_(b, r) = delay * power;
      loss_(r, b + 1) = loss_(r, b) + step * power;
    }
  }
}

Vector Memory::past_of_ones(double rows) const {
  Vector past(size());
  const double older = rows - static_cast<double>(lags_);
  for (Index j = 0; j < lags_; ++j) past[j] = older + static_cast<double>(j) >= 0 ? 1 : 0;
  for (Index r = 0; r < rates_.size(); ++r) {
    past[lags_ + r] = -std::expm1(-rates_[r] * std::max(older, 0.0)) / loss_(r, 1);
  }
  return past;
}

void Memory::past_weights(const Kernels& kernels, Index kernel, const Target& out) const {
  MatrixView weights = view(out);
  for (Index j = 0; j < lags_; ++j) {
    weights.col(j) = kernels.exact.col(kernel).segment(lags_ - j, kBlock);
  }
  for (Index r = 0; r < rates_.size(); ++r) {
    weights.col(lags_ + r) = kernels.weights(r, kernel) * fade_.col(r);
  }
}

void Memory::advance(double* past, const double* values, Index rows, const Target& pasts) const {
  const Index modes = rates_.size();
  const Index whole = rows / kBlock;
  const Index rest = rows % kBlock;
  // Block b lets values leave the exact lags: `lags_` from before it, then its own first ones.
  // Those of the first few blocks reach into the old past.
  const Index early = std::min(rows, kBlock * ((lags_ + kBlock - 1) / kBlock));
  std::array<double, kExactLags + kBlock> short_line;
  Vector long_line(lags_ > kExactLags ? lags_ + early : 0);
  double* line = lags_ > kExactLags ? long_line.data() : short_line.data();
  std::copy_n(past, lags_, line);
  std::copy_n(values, early, line + lags_);
  const auto leaving = [&](Index row) {
    return row < early || early == rows ? line + row : values + (row - lags_);
  };
  const Index first = early / kBlock;
  const auto sums_of = [&](Index block, Index count) {
    return Target(pasts.data + block * pasts.stride + lags_, modes, count, pasts.stride);
  };
  multiply(feed_, {line, kBlock, first, kBlock}, sums_of(0, first));
  if (whole > first) {
    multiply(feed_, {leaving(early), kBlock, whole - first, kBlock}, sums_of(first, whole - first));
  }
  double* sums = past + lags_;
  decay(loss_.data() + kBlock * modes, sums, sums_of(0, whole));
  if (rest > 0) {
    multiply(feed_.rightCols(rest), {leaving(whole * kBlock), rest, 1, rest}, sums_of(whole, 1));
    decay(loss_.data() + rest * modes, sums, sums_of(whole, 1));
  }
  for (Index b = 0; b * kBlock < rows; ++b) {
    double* column = pasts.data + b * pasts.stride;
    if (lags_ == kExactLags) {
      std::memcpy(column, leaving(b * kBlock), sizeof(double) * kExactLags);
    } else {
      std::copy_n(leaving(b * kBlock), lags_, column);
    }
  }
  std::copy_n(leaving(rows), lags_, past);
  // Subnormal sums are slow on some processors, and never matter.
  for (Index r = 0; r < modes; ++r) {
    if (std::abs(sums[r]) < 1e-305) sums[r] = 0;
  }
}

Filter::Filter(const Memory& memory, const Kernels& kernels, double tolerance, double horizon)
    : memory_(&memory) {
  const Index count = kernels.exact.cols();
  Matrix far(kBlock * count, memory.size());
  for (Index k = 0; k < count; ++k) {
    memory.past_weights(kernels, k, far.middleRows(k * kBlock, kBlock));
  }
  if (tolerance > 0 && count > 2) {
    // Scaled by the most that each part of the past can hold, for values up to 1.
    const Vector reach = memory.past_of_ones(horizon);
    const Matrix directions = column_space(far * reach.asDiagonal(), tolerance);
    summary_ = cross(directions, far);
    far = directions;
  }
  depth_ = kBlock + far.cols();
  weights_ = Matrix::Zero(kBlock, depth_ * count);
  for (Index k = 0; k < count; ++k) {
    for (Index b = 0; b < kBlock; ++b) {
      weights_.col(k * depth_ + b).tail(kBlock - b) = kernels.exact.col(k).head(kBlock - b);
    }
    weights_.middleCols(k * depth_ + kBlock, far.cols()) = far.middleRows(k * kBlock, kBlock);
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
