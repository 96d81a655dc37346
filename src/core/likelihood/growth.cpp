#include "likelihood/growth.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "model/response.h"

namespace fogs {
namespace {

// A root counts if it grows by more than exp of the first number within the rows, and is led back
// to a growth by exp of the second.
constexpr double kShownGrowth = 1;
constexpr double kHarmlessGrowth = 0.25;

// Roots are sought in w = log(1 - z), where those that grow have |Im w| < pi / 2. The searches
// start on two lines, from Re w = kHighest down to -log(rows). Their spacing is also the longest
// step that they take.
constexpr double kHighest = 0.5;
constexpr std::array<double, 2> kStartingAngles = {0.1, 1.1};
constexpr double kSpacing = 0.8;
constexpr double kRootTolerance = 1e-4;

Complex point_at(Complex w) { return 1.0 - std::exp(w); }

// Newton's step towards the nearest root is the inverse of the largest eigenvalue of
// Phi^-1 dPhi / dw. Each column of Phi is first divided by (1 - z)^(alpha / 2), so that z = 1 does
// not pass for a root nearby.
Complex step_from(const Model& model, Complex w) {
  const Index n = model.channels();
  const Complex z = point_at(w);
  ComplexMatrix inverse = characteristic(model, z);
  invert(inverse);
  ComplexMatrix slope = ComplexMatrix::zero(n, n);
  Complex power = std::exp(w);
  for (Index k = 0; k < model.lags(); ++k, power *= z) {
    const auto lag = static_cast<double>(k + 1);
    slope.real += lag * power.real() * model.coupling.middleCols(k * n, n);
    slope.imaginary += lag * power.imag() * model.coupling.middleCols(k * n, n);
  }
  for (Index i = 0; i < n; ++i) slope.add(i, i, model.alpha[i] * std::exp(model.alpha[i] * w));
  ComplexMatrix ratio = inverse * slope;
  ratio.real.diagonal() -= model.alpha / 2;
  // In its 16th power, only the largest eigenvalue is left.
  ComplexMatrix high = ratio;
  for (int round = 0; round < 4; ++round) high = high * high;
  return -high.trace() / (high * ratio).trace();
}

// Nothing if no root is near, or the nearest clearly does not grow.
std::optional<Complex> root_near(const Model& model, Complex w) {
  for (int round = 0; round < 8; ++round) {
    const Complex step = step_from(model, w);
    w += step;
    if (!(std::abs(step) < kSpacing) || std::abs(point_at(w)) > 1 + 0.2 * std::exp(w.real())) break;
    if (std::abs(step) < kRootTolerance) return w;
  }
  return std::nullopt;
}

// Near a root, Phi^-1 is a multiple of the product R of its null vectors. So the root has moved to
// `target` once the trace of R Phi(target) is zero, which is linear in the coupling.
GrowingRoot way_to(const Model& model, Complex from, Complex target) {
  const Index n = model.channels();
  ComplexMatrix inverse = characteristic(model, point_at(from + 1e-7));
  invert(inverse);
  const Complex unit = 1.0 / (inverse * characteristic(model, target)).trace();
  const Complex w = std::log(1.0 - target);
  GrowingRoot root{Vector(n), Matrix(n, model.coupling.cols())};
  for (Index i = 0; i < n; ++i) {
    root.order_slope[i] = (unit * inverse(i, i) * w * std::exp(model.alpha[i] * w)).real();
  }
  Complex power = -unit * target;
  for (Index k = 0; k < model.lags(); ++k, power *= target) {
    root.coupling_slope.middleCols(k * n, n) =
        (power.real() * inverse.real - power.imag() * inverse.imaginary).transpose();
  }
  return root;
}

}  // namespace

std::vector<GrowingRoot> growing_roots(const Model& model, double rows, Workers& workers) {
  const Index n = model.channels();
  const Index starts = 2 * (1 + static_cast<Index>((std::log(rows) + kHighest) / kSpacing));
  std::vector<std::optional<Complex>> found(starts);
  workers.for_each(starts, static_cast<double>(50 * starts * n * n * (n + 10)), [&](Index k) {
    const Index place = k / 2;
    found[k] = root_near(
        model, {kHighest - kSpacing * static_cast<double>(place), kStartingAngles[k % 2]});
  });
  std::vector<GrowingRoot> roots;
  std::vector<Complex> known;
  for (const std::optional<Complex>& root : found) {
    if (!root) continue;
    const Complex w(root->real(), std::abs(root->imag()));
    const Complex z = point_at(w);
    const auto is_same = [w](Complex other) { return std::abs(w - other) < 100 * kRootTolerance; };
    if (-rows * std::log(std::abs(z)) < kShownGrowth ||
        std::any_of(known.begin(), known.end(), is_same)) {
      continue;
    }
    known.push_back(w);
    roots.push_back(way_to(model, w, std::polar(std::exp(-kHarmlessGrowth / rows), std::arg(z))));
  }
  return roots;
}

}  // namespace fogs
