#include "base/simd.h"

#include <algorithm>
#include <atomic>
#include <stdexcept>

#include "base/tiles.h"

// On Windows, GCC aligns the stack to 16 bytes but may move wider vectors to it as if they were
// aligned. These assembler macros turn each aligned move into its unaligned twin, which is as
// quick. The assembler's own option for that is newer than Rtools 4.0.
#if defined(_WIN64) && defined(__x86_64__) && !defined(__clang__)
#define FOGS_MINGW
#define FOGS_UNALIGN(from, to) asm(".macro " from " operands:vararg\n" to " \\operands\n.endm")
FOGS_UNALIGN("vmovapd", "vmovupd");
FOGS_UNALIGN("vmovaps", "vmovups");
FOGS_UNALIGN("vmovdqa", "vmovdqu");
FOGS_UNALIGN("vmovdqa32", "vmovdqu32");
FOGS_UNALIGN("vmovdqa64", "vmovdqu64");
#endif

namespace fogs {
namespace {

struct InstructionSet {
  const char* name;
  void (*multiply)(const Source&, const Factor&, const Target&, Into);
  void (*cross)(const Source&, const Source&, const Target&);
  void (*decay)(const double*, double*, const Target&);
};

// Compiles the templates for one target. What is too short for its vectors goes to `shorter`.
#define FOGS_ROUTINES(name, attribute, lanes, shorter)                              \
  __attribute__((attribute)) void multiply_##name(const Source& a, const Factor& b, \
                                                  const Target& c, Into into) {     \
    if (a.rows < (lanes)) return multiply_##shorter(a, b, c, into);                 \
    Tiles<lanes>::multiply(a, b, c, into);                                          \
  }                                                                                 \
  __attribute__((attribute)) void cross_##name(const Source& a, const Source& b,    \
                                               const Target& c) {                   \
    if (a.rows < (lanes)) return cross_##shorter(a, b, c);                          \
    Tiles<lanes>::cross(a, b, c);                                                   \
  }                                                                                 \
  __attribute__((attribute)) void decay_##name(const double* loss, double* sums,    \
                                               const Target& steps) {               \
    decay_with<lanes>(loss, sums, steps);                                           \
  }

// At most one row.
void multiply_single(const Source& a, const Factor& b, const Target& c, Into into) {
  for (Index j = 0; j < b.cols && a.rows > 0; ++j) {
    double sum = 0;
    for (Index k = 0; k < a.cols; ++k)
      sum += a.data[k * a.stride] * b.data[k * b.step + j * b.stride];
    double& out = c.data[j * c.stride];
    out = into == Into::kSet ? sum : into == Into::kAdd ? out + sum : out - sum;
  }
}

void cross_single(const Source& a, const Source& b, const Target& c) {
  for (Index j = 0; j < b.cols && a.rows > 0; ++j) {
    for (Index i = 0; i < a.cols; ++i) {
      c.data[i + j * c.stride] += a.data[i * a.stride] * b.data[j * b.stride];
    }
  }
}

FOGS_ROUTINES(baseline, noinline, 2, single)

#ifdef __x86_64__
#define FOGS_AVX2
FOGS_ROUTINES(avx2, target("avx2,fma"), 4, baseline)
// Before version 10, GCC may fail to describe the further registers to Windows.
#if !defined(FOGS_MINGW) || __GNUC__ >= 10
#define FOGS_AVX512
FOGS_ROUTINES(avx512, target("avx512f,avx512vl,avx2,fma"), 8, avx2)
#endif
#endif

const std::vector<InstructionSet>& available() {
  static const std::vector<InstructionSet> sets = [] {
    std::vector<InstructionSet> found;
#ifdef FOGS_AVX2
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
#ifdef FOGS_AVX512
      if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl")) {
        found.push_back({"avx512", multiply_avx512, cross_avx512, decay_avx512});
      }
#endif
      found.push_back({"avx2", multiply_avx2, cross_avx2, decay_avx2});
    }
#endif
    found.push_back({"baseline", multiply_baseline, cross_baseline, decay_baseline});
    return found;
  }();
  return sets;
}

std::atomic<const InstructionSet*>& selected() {
  static std::atomic<const InstructionSet*> set{available().data()};
  return set;
}

}  // namespace

void multiply(const Source& a, const Source& b, const Target& c, Into into) {
  selected().load()->multiply(a, {b.data, b.cols, b.stride, 1}, c, into);
}

void add_outer(const Source& a, const Source& b, const Target& c) {
  selected().load()->multiply(a, {b.data, b.rows, 1, b.stride}, c, Into::kAdd);
}

void add_cross(const Source& a, const Source& b, const Target& c) {
  selected().load()->cross(a, b, c);
}

void add_gram(const Source& a, const Target& c, Index cols, Index part, Index parts) {
  constexpr Index kStrip = 6;
  for (Index col = kStrip * part; col < cols; col += kStrip * parts) {
    const Index width = std::min(kStrip, cols - col);
    add_cross({a.data, a.rows, col + width, a.stride},
              {a.data + col * a.stride, a.rows, width, a.stride},
              {c.data + col * c.stride, col + width, width, c.stride});
  }
}

void decay(const double* loss, double* sums, const Target& steps) {
  selected().load()->decay(loss, sums, steps);
}

std::vector<std::string> instruction_sets() {
  std::vector<std::string> names;
  for (const InstructionSet& set : available()) names.emplace_back(set.name);
  return names;
}

std::string use_instruction_set(const std::string& name) {
  for (const InstructionSet& set : available()) {
    if (name == set.name) return selected().exchange(&set)->name;
  }
  throw std::invalid_argument("This processor cannot run the instruction set " + name);
}

}  // namespace fogs
