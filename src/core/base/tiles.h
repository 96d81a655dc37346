// The routines of simd.h as templates on the number of lanes in a vector register. Only simd.cpp
// includes this: inlining into a function with a target attribute compiles a template for that
// target.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "base/simd.h"

#define FOGS_INLINE inline __attribute__((always_inline))
#define FOGS_UNROLL _Pragma("GCC unroll 9")

namespace fogs {

template <int Lanes>
struct Vectors;
template <>
struct Vectors<2> {
  using Pack = double __attribute__((vector_size(16)));
  using Bits = std::int64_t __attribute__((vector_size(16)));
};
template <>
struct Vectors<4> {
  using Pack = double __attribute__((vector_size(32)));
  using Bits = std::int64_t __attribute__((vector_size(32)));
};
template <>
struct Vectors<8> {
  using Pack = double __attribute__((vector_size(64)));
  using Bits = std::int64_t __attribute__((vector_size(64)));
};

// The right factor of a product, which may be read transposed.
struct Factor {
  const double* data;
  Index cols, stride, step;  // from column to column, and down a column
};

// Vectors go by reference, since their size would change the calling convention.
template <class Pack>
FOGS_INLINE void load(Pack& pack, const void* from) {
  std::memcpy(&pack, from, sizeof pack);
}

template <int Lanes>
FOGS_INLINE double sum_lanes(const typename Vectors<Lanes>::Pack& pack) {
  if constexpr (Lanes == 2) {
    return pack[0] + pack[1];
  } else {
    typename Vectors<Lanes / 2>::Pack halves[2];
    load(halves, &pack);
    halves[0] += halves[1];
    return sum_lanes<Lanes / 2>(halves[0]);
  }
}

// Does a tile of this size come next, with so many columns left? A tile of one column takes as long
// as one of two, so a smaller tile goes first where that avoids it.
constexpr bool takes_tile(Index left, Index size) {
  return left >= size && (left != size + 1 || size < 3);
}

// Where rows do not fill the last vector, it starts `overlap` rows early and those lanes are
// cleared. So the matrices need at least Lanes rows, and no scalar loop.
template <int Lanes>
class Tiles {
  using Pack = typename Vectors<Lanes>::Pack;
  using Bits = typename Vectors<Lanes>::Bits;
  // AVX-512 has twice the registers.
  static constexpr bool kWide = Lanes == 8;

  static FOGS_INLINE void clear_lanes(Pack& pack, Index overlap) {
    static constexpr std::int64_t kRamp[] = {0,  0,  0,  0,  0,  0,  0,  0,
                                             -1, -1, -1, -1, -1, -1, -1, -1};
    Bits mask, bits;
    load(mask, kRamp + 8 - overlap);
    load(bits, &pack);
    bits &= mask;
    load(pack, &bits);
  }

  // Height vectors by Width columns of a b, held in registers.
  template <int Height, int Width>
  static FOGS_INLINE void multiply_tile(const Source& a, const Factor& b, const Target& c,
                                        Into into, Index row, Index col, Index overlap) {
    Pack sum[Height][Width];
    FOGS_UNROLL for (int i = 0; i < Height; ++i) {
      FOGS_UNROLL for (int j = 0; j < Width; ++j) sum[i][j] = Pack{};
    }
    const double* left = a.data + row;
    const double* right = b.data + col * b.stride;
    for (Index k = 0; k < a.cols; ++k, left += a.stride, right += b.step) {
      FOGS_UNROLL for (int i = 0; i < Height; ++i) {
        Pack pack;
        load(pack, left + Index{i} * Lanes - (i + 1 == Height ? overlap : 0));
        FOGS_UNROLL for (int j = 0; j < Width; ++j) sum[i][j] += pack * right[j * b.stride];
      }
    }
    const double sign = into == Into::kAdd ? 1 : -1;
    FOGS_UNROLL for (int i = 0; i < Height; ++i) {
      double* out =
          c.data + col * c.stride + row + Index{i} * Lanes - (i + 1 == Height ? overlap : 0);
      FOGS_UNROLL for (int j = 0; j < Width; ++j, out += c.stride) {
        Pack pack = sum[i][j];
        if (into != Into::kSet) {
          Pack old;
          load(old, out);
          if (i + 1 == Height) clear_lanes(pack, overlap);
          pack = old + sign * pack;
        }
        std::memcpy(out, &pack, sizeof pack);
      }
    }
  }

  template <int Height, int Width = (kWide ? (Height > 2 ? 6 : 9) : (Height > 2 ? 3 : 6))>
  static FOGS_INLINE void multiply_strip(const Source& a, const Factor& b, const Target& c,
                                         Into into, Index row, Index overlap, Index col = 0) {
    for (; takes_tile(b.cols - col, Width); col += Width) {
      multiply_tile<Height, Width>(a, b, c, into, row, col, overlap);
    }
    if constexpr (Width > 1) {
      if (col < b.cols) {
        constexpr int kNext = Width > 3 ? Width / 2 : Width - 1;
        multiply_strip<Height, kNext>(a, b, c, into, row, overlap, col);
      }
    }
  }

  template <int Height, int Width>
  static FOGS_INLINE void cross_step(Pack (&sum)[Height][Width], const double* left,
                                     Index left_stride, const double* right, Index right_stride,
                                     Index overlap) {
    Pack packs[Height];
    FOGS_UNROLL for (int i = 0; i < Height; ++i) {
      load(packs[i], left + i * left_stride);
      if (overlap > 0) clear_lanes(packs[i], overlap);
    }
    FOGS_UNROLL for (int j = 0; j < Width; ++j) {
      Pack pack;
      load(pack, right + j * right_stride);
      FOGS_UNROLL for (int i = 0; i < Height; ++i) sum[i][j] += packs[i] * pack;
    }
  }

  // Height by Width inner products of columns, held in registers.
  template <int Height, int Width>
  static FOGS_INLINE void cross_tile(const Source& a, const Source& b, const Target& c, Index row,
                                     Index col) {
    Pack sum[Height][Width];
    FOGS_UNROLL for (int i = 0; i < Height; ++i) {
      FOGS_UNROLL for (int j = 0; j < Width; ++j) sum[i][j] = Pack{};
    }
    const double* left = a.data + row * a.stride;
    const double* right = b.data + col * b.stride;
    Index k = 0;
    for (; k + Lanes <= a.rows; k += Lanes)
      cross_step(sum, left + k, a.stride, right + k, b.stride, 0);
    if (k < a.rows) {
      const Index last = a.rows - Lanes;
      cross_step(sum, left + last, a.stride, right + last, b.stride, k - last);
    }
    FOGS_UNROLL for (int j = 0; j < Width; ++j) {
      FOGS_UNROLL for (int i = 0; i < Height; ++i) {
        const Pack pack = sum[i][j];
        c.data[(col + j) * c.stride + row + i] += sum_lanes<Lanes>(pack);
      }
    }
  }

  template <int Height, int Width = (kWide ? 6 : 4)>
  static FOGS_INLINE void cross_strip(const Source& a, const Source& b, const Target& c, Index row,
                                      Index col = 0) {
    for (; takes_tile(b.cols - col, Width); col += Width)
      cross_tile<Height, Width>(a, b, c, row, col);
    if constexpr (Width > 1) {
      if (col < b.cols) cross_strip<Height, Width - 1>(a, b, c, row, col);
    }
  }

 public:
  static FOGS_INLINE void multiply(const Source a, const Factor b, const Target c, Into into) {
    for (Index row = 0; row < a.rows;) {
      const Index left = (a.rows - row + Lanes - 1) / Lanes;
      const Index packs = left == 5 || left == 6 ? 3 : std::min<Index>(left, 4);
      const Index overlap = std::max<Index>(row + packs * Lanes - a.rows, 0);
      if (packs == 4) multiply_strip<4>(a, b, c, into, row, overlap);
      if (packs == 3) multiply_strip<3>(a, b, c, into, row, overlap);
      if (packs == 2) multiply_strip<2>(a, b, c, into, row, overlap);
      if (packs == 1) multiply_strip<1>(a, b, c, into, row, overlap);
      row += packs * Lanes;
    }
  }

  template <int Height = (kWide ? 4 : 3)>
  static FOGS_INLINE void cross(const Source a, const Source b, const Target c, Index row = 0) {
    for (; takes_tile(a.cols - row, Height); row += Height) cross_strip<Height>(a, b, c, row);
    if constexpr (Height > 1) {
      if (row < a.cols) cross<Height - 1>(a, b, c, row);
    }
  }
};

// Each step waits for the one before, so several vectors of rows go together.
template <class Pack, Index Lanes, int Count>
FOGS_INLINE void decay_rows(const double* loss, double* sums, const Target& steps, Index row) {
  Pack rate[Count], sum[Count];
  FOGS_UNROLL for (int i = 0; i < Count; ++i) {
    load(rate[i], loss + row + i * Lanes);
    load(sum[i], sums + row + i * Lanes);
  }
  for (Index col = 0; col < steps.cols; ++col) {
    FOGS_UNROLL for (int i = 0; i < Count; ++i) {
      double* at = steps.data + col * steps.stride + row + i * Lanes;
      Pack entered;
      const Pack before = sum[i];
      load(entered, at);
      std::memcpy(at, &before, sizeof before);
      sum[i] += entered - rate[i] * before;
    }
  }
  FOGS_UNROLL for (int i = 0; i < Count; ++i) {
    const Pack last = sum[i];
    std::memcpy(sums + row + i * Lanes, &last, sizeof last);
  }
}

template <int Lanes, int Count = 5>
FOGS_INLINE void decay_with(const double* loss, double* sums, const Target steps, Index row = 0) {
  for (; row + Index{Count} * Lanes <= steps.rows; row += Index{Count} * Lanes) {
    decay_rows<typename Vectors<Lanes>::Pack, Lanes, Count>(loss, sums, steps, row);
  }
  if constexpr (Count > 1) {
    decay_with<Lanes, Count - 1>(loss, sums, steps, row);
  } else if constexpr (Lanes > 2) {
    decay_with<Lanes / 2, 1>(loss, sums, steps, row);
  } else if (row < steps.rows) {
    decay_rows<double, 1, 1>(loss, sums, steps, row);
  }
}

}  // namespace fogs
