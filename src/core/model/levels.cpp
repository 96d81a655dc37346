#include "model/levels.h"

#include <algorithm>
#include <complex>

namespace fogs {
namespace {

// A phase is turned on for this many rows before it is found afresh, which bounds its error.
constexpr Index kTurns = 512;

}  // namespace

Matrix wave_columns(const Vector& frequencies, Index from, Index rows) {
  Matrix columns(rows, 2 * frequencies.size());
  for (Index k = 0; k < frequencies.size(); ++k) {
    const std::complex<double> turn = std::polar(1.0, frequencies[k]);
    double cosine = 1, sine = 0;
    for (Index s = 0; s < rows; ++s) {
      if (s % kTurns == 0) {
        cosine = std::cos(frequencies[k] * static_cast<double>(from + s));
        sine = std::sin(frequencies[k] * static_cast<double>(from + s));
      }
      columns(s, 2 * k) = cosine;
      columns(s, 2 * k + 1) = sine;
      cosine = cosine * turn.real() - sine * turn.imag();
      sine = sine * turn.real() + columns(s, 2 * k) * turn.imag();
    }
  }
  return columns;
}

void Levels::add_to(const Target& out, Index from, double sign) const {
  MatrixView values = view(out);
  for (Index i = 0; i < out.cols; ++i) {
    if (trend[i] == 0 && shift[i] == 0) continue;
    for (Index r = 0; r < out.rows; ++r) {
      const auto s = static_cast<double>(from + r);
      values(r, i) += sign * (trend[i] * s + (s >= shift_row[i] ? shift[i] : 0));
    }
  }
  for (Index first = 0; first < out.rows && waves.size() > 0; first += kTurns) {
    const Index rows = std::min(kTurns, out.rows - first);
    multiply(wave_columns(frequencies, from + first, rows), waves, values.middleRows(first, rows),
             sign > 0 ? Into::kAdd : Into::kSubtract);
  }
}

}  // namespace fogs
