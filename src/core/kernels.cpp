#include "kernels.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <stdexcept>

// Inlining into a function with a target attribute compiles a template for that target.
#define FOGS_INLINE inline __attribute__((always_inline))
#define FOGS_UNROLL _Pragma("GCC unroll 8")

namespace fogs {
namespace {

using Pair = double __attribute__((vector_size(16)));

template <class Pack>
constexpr Index kLanes = sizeof(Pack) / sizeof(double);

// Height packs by Width columns of a b, held in registers. The last pack starts `overlap` rows
// early and drops those lanes, so that no row count needs a scalar loop.
template <class Pack, int Height, int Width>
FOGS_INLINE void multiply_tile(const Source& a, const Source& b, const Target& c, Into into,
                               Index row, Index col, Index overlap) {
  constexpr Index lanes = kLanes<Pack>;
  Pack sum[Height][Width] = {};
  const double* left = a.data + row;
  const double* right = b.data + col * b.stride;
  for (Index k = 0; k < a.cols; ++k, left += a.stride) {
    FOGS_UNROLL for (int i = 0; i < Height; ++i) {
      Pack pack;
      std::memcpy(&pack, left + i * lanes - (i + 1 == Height ? overlap : 0), sizeof pack);
      FOGS_UNROLL for (int j = 0; j < Width; ++j) sum[i][j] += pack * right[k + j * b.stride];
    }
  }
  FOGS_UNROLL for (int j = 0; j < Width; ++j) {
    FOGS_UNROLL for (int i = 0; i < Height; ++i) {
      const Index early = i + 1 == Height ? overlap : 0;
      double* out = c.data + (col + j) * c.stride + row + i * lanes - early;
      Pack pack = sum[i][j];
      if (into != Into::kSet) {
        Pack old;
        std::memcpy(&old, out, sizeof old);
        pack = into == Into::kAdd ? old + pack : old - pack;
      }
      if (early == 0) {
        std::memcpy(out, &pack, sizeof pack);
      } else {
        double lane[lanes];
        std::memcpy(lane, &pack, sizeof pack);
        FOGS_UNROLL for (Index l = 1; l < lanes; ++l) {
          if (l >= early) out[l] = lane[l];
        }
      }
    }
  }
}

template <class Pack, int Height>
FOGS_INLINE void multiply_strip(const Source& a, const Source& b, const Target& c, Into into,
                                Index row, Index overlap) {
  constexpr int width = Height > 2 ? 3 : 4;
  Index col = 0;
  for (; col + width <= b.cols; col += width) {
    multiply_tile<Pack, Height, width>(a, b, c, into, row, col, overlap);
  }
  for (; col + 2 <= b.cols; col += 2) {
    multiply_tile<Pack, Height, 2>(a, b, c, into, row, col, overlap);
  }
  if (col < b.cols) multiply_tile<Pack, Height, 1>(a, b, c, into, row, col, overlap);
}

template <class Pack>
FOGS_INLINE void multiply_with(const Source a, const Source b, const Target c, Into into) {
  constexpr Index lanes = kLanes<Pack>;
  if (a.rows < lanes) {
    for (Index row = 0; row < a.rows; ++row) multiply_strip<double, 1>(a, b, c, into, row, 0);
    return;
  }
  Index row = 0;
  for (; row + 4 * lanes <= a.rows && a.rows - row != 5 * lanes; row += 4 * lanes) {
    multiply_strip<Pack, 4>(a, b, c, into, row, 0);
  }
  while (row < a.rows) {
    const Index left = a.rows - row;
    const Index packs = std::min<Index>((left + lanes - 1) / lanes, left > 3 * lanes ? 2 : 3);
    const Index overlap = std::max<Index>(packs * lanes - left, 0);
    if (packs == 3) multiply_strip<Pack, 3>(a, b, c, into, row, overlap);
    if (packs == 2) multiply_strip<Pack, 2>(a, b, c, into, row, overlap);
    if (packs == 1) multiply_strip<Pack, 1>(a, b, c, into, row, overlap);
    row += packs * lanes;
  }
}

// Height by Width inner products of columns, held in registers.
template <class Pack, int Height, int Width>
FOGS_INLINE void cross_tile(const Source& a, const Source& b, const Target& c, Index row,
                            Index col) {
  constexpr Index lanes = kLanes<Pack>;
  Pack sum[Height][Width] = {};
  const double* left = a.data + row * a.stride;
  const double* right = b.data + col * b.stride;
  const Index whole = a.rows - a.rows % lanes;
  for (Index k = 0; k < whole; k += lanes) {
    Pack packs[Width];
    FOGS_UNROLL for (int j = 0; j < Width; ++j) {
      std::memcpy(&packs[j], right + j * b.stride + k, sizeof(Pack));
    }
    FOGS_UNROLL for (int i = 0; i < Height; ++i) {
      Pack pack;
      std::memcpy(&pack, left + i * a.stride + k, sizeof pack);
      FOGS_UNROLL for (int j = 0; j < Width; ++j) sum[i][j] += pack * packs[j];
    }
  }
  FOGS_UNROLL for (int j = 0; j < Width; ++j) {
    FOGS_UNROLL for (int i = 0; i < Height; ++i) {
      const Pack pack = sum[i][j];
      double total = pack[0] + pack[1];
      if constexpr (lanes == 4) total += pack[2] + pack[3];
      for (Index k = whole; k < a.rows; ++k) {
        total += left[i * a.stride + k] * right[j * b.stride + k];
      }
      c.data[(col + j) * c.stride + row + i] += total;
    }
  }
}

template <class Pack, int Height>
FOGS_INLINE void cross_strip(const Source& a, const Source& b, const Target& c, Index row) {
  Index col = 0;
  for (; col + 3 <= b.cols && b.cols - col != 4; col += 3) {
    cross_tile<Pack, Height, 3>(a, b, c, row, col);
  }
  for (; col + 2 <= b.cols; col += 2) cross_tile<Pack, Height, 2>(a, b, c, row, col);
  if (col < b.cols) cross_tile<Pack, Height, 1>(a, b, c, row, col);
}

template <class Pack>
FOGS_INLINE void cross_with(const Source a, const Source b, const Target c) {
  Index row = 0;
  for (; row + 4 <= a.cols && a.cols - row != 5; row += 4) cross_strip<Pack, 4>(a, b, c, row);
  for (; row + 3 <= a.cols; row += 3) cross_strip<Pack, 3>(a, b, c, row);
  if (a.cols - row == 2) cross_strip<Pack, 2>(a, b, c, row);
  if (a.cols - row == 1) cross_strip<Pack, 1>(a, b, c, row);
}

struct InstructionSet {
  const char* name;
  void (*multiply)(const Source&, const Source&, const Target&, Into);
  void (*cross)(const Source&, const Source&, const Target&);
};

void multiply_baseline(const Source& a, const Source& b, const Target& c, Into into) {
  multiply_with<Pair>(a, b, c, into);
}

void cross_baseline(const Source& a, const Source& b, const Target& c) {
  cross_with<Pair>(a, b, c);
}

// MinGW misaligns AVX values on the stack, so Windows takes the baseline.
#if defined(__x86_64__) && !defined(_WIN32)
#define FOGS_AVX2 __attribute__((target("avx2,fma")))
using Quad = double __attribute__((vector_size(32)));

FOGS_AVX2 void multiply_avx2(const Source& a, const Source& b, const Target& c, Into into) {
  multiply_with<Quad>(a, b, c, into);
}

FOGS_AVX2 void cross_avx2(const Source& a, const Source& b, const Target& c) {
  cross_with<Quad>(a, b, c);
}
#endif

const std::vector<InstructionSet>& available() {
  static const std::vector<InstructionSet> sets = [] {
    std::vector<InstructionSet> found;
#ifdef FOGS_AVX2
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
      found.push_back({"avx2", multiply_avx2, cross_avx2});
    }
#endif
    found.push_back({"baseline", multiply_baseline, cross_baseline});
    return found;
  }();
  return sets;
}

std::atomic<const InstructionSet*>& selected() {
  static std::atomic<const InstructionSet*> kernels{available().data()};
  return kernels;
}

}  // namespace

void multiply(const Source& a, const Source& b, const Target& c, Into into) {
  selected().load()->multiply(a, b, c, into);
}

void add_cross(const Source& a, const Source& b, const Target& c) {
  selected().load()->cross(a, b, c);
}

void add_gram(const Source& a, const Target& c, Index first, Index last) {
  for (Index col = first; col < last; col += 3) {
    const Index width = std::min<Index>(3, last - col);
    add_cross({a.data, a.rows, col + width, a.stride},
              {a.data + col * a.stride, a.rows, width, a.stride},
              {c.data + col * c.stride, col + width, width, c.stride});
  }
}

std::vector<std::string> instruction_sets() {
  std::vector<std::string> names;
  for (const InstructionSet& kernels : available()) names.emplace_back(kernels.name);
  return names;
}

std::string use_instruction_set(const std::string& name) {
  for (const InstructionSet& kernels : available()) {
    if (name == kernels.name) return selected().exchange(&kernels)->name;
  }
  throw std::invalid_argument("This processor cannot run the instruction set " + name);
}

}  // namespace fogs
