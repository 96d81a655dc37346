#include "memory/memory.h"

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

void flush_subnormal(double* sums, Index count) {
  for (Index r = 0; r < count; ++r) {
    if (std::abs(sums[r]) < 1e-305) sums[r] = 0;
  }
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
  const auto column = [&](Index j) { return BlockView(out.data + j * out.stride); };
  for (Index j = 0; j < lags_; ++j) {
    column(j) = kernels.exact.col(kernel).segment<kBlock>(lags_ - j);
  }
  for (Index r = 0; r < rates_.size(); ++r) {
    column(lags_ + r) = kernels.weights(r, kernel) * fade_.col(r).head<kBlock>();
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
  flush_subnormal(sums, modes);
}

}  // namespace fogs
