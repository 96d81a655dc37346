// A checksum of an object's outline, by which R notices edited fields before any code reads them.
// Stored objects hold it, so it is part of their format and the same on every platform.
#include <algorithm>
#include <cmath>
#include <cstdint>

#include "bindings.h"

namespace {

constexpr std::int64_t kModulus = 2147483647;
// Longer vectors count only by their type and shape.
constexpr R_xlen_t kShort = 8;
constexpr int kDeepest = 12;

void mix(std::int64_t& sum, std::int64_t value) {
  sum = (sum * 48271 + value % kModulus + kModulus) % kModulus;
}

// Numbers count by the nearest whole number and text by its being there, so that neither rounding
// nor another encoding matters.
std::int64_t element(SEXP values, R_xlen_t k) {
  if (TYPEOF(values) == INTSXP) return INTEGER_ELT(values, k);
  if (TYPEOF(values) == LGLSXP) return LOGICAL_ELT(values, k);
  if (TYPEOF(values) == STRSXP) return STRING_ELT(values, k) == NA_STRING ? -1 : 1;
  if (TYPEOF(values) != REALSXP || std::isnan(REAL_ELT(values, k))) return -7;
  return std::llround(std::clamp(REAL_ELT(values, k), -1e12, 1e12));
}

void outline(SEXP object, std::int64_t& sum, int depth) {
  const R_xlen_t length = Rf_isVector(object) ? Rf_xlength(object) : 0;
  mix(sum, TYPEOF(object));
  mix(sum, length);
  mix(sum, Rf_isArray(object) ? Rf_nrows(object) : -1);
  for (R_xlen_t k = 0; k < length; ++k) {
    if (TYPEOF(object) == VECSXP && depth < kDeepest) {
      outline(VECTOR_ELT(object, k), sum, depth + 1);
    } else if (length <= kShort) {
      mix(sum, element(object, k));
    } else {
      break;
    }
  }
}

}  // namespace

// [[Rcpp::export(rng = false)]]
SEXP core_seal(const Rcpp::List& fields) {
  Rcpp::IntegerVector sums(fields.size());
  for (R_xlen_t k = 0; k < fields.size(); ++k) {
    std::int64_t sum = 0;
    outline(fields[k], sum, 0);
    sums[k] = static_cast<int>(sum);
  }
  return sums;
}
