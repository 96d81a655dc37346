#include "model/stability.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>
#include <vector>

#include "base/failure.h"
#include "model/transfer.h"

namespace fogs {
namespace {

// The path runs this share of omega inside the circle, and so passes any root on it.
constexpr double kInset = 1e-9;
constexpr Index kMostSteps = 50000;
// The squared norm of an inverse that is mostly rounding.
constexpr double kSingular = 1e24;

ComplexMatrix less_identity(ComplexMatrix m) {
  m.real.diagonal().array() -= 1;
  return m;
}

// Follows the phase of det M. With E = M(a)^-1 M(b) - I small, the phase moves by about the trace
// of log(I + E), which tells the whole turns that the determinants alone leave open.
class Winding {
 public:
  Winding(const Transfer& transfer, Complex start, Workers& workers)
      : transfer_(transfer), workers_(workers), inverse_(transfer.normalised(start)) {
    phase_ = invert(inverse_).imag();
  }

  // Moves to a point unless it is too far. Returns how far it is, where 1 is the limit.
  double step_to(Complex log_delta, bool force) {
    workers_.check();
    if (++steps_ > kMostSteps) throw Failure("winding");
    ComplexMatrix next = transfer_.normalised(log_delta);
    // M(b) M(a)^-1 has the same eigenvalues. It is far smaller if M is nearly singular, and the
    // rows that move are not the ones that make it so.
    ComplexMatrix change = less_identity(inverse_ * next);
    if (change.squared_norm() > 1) {
      ComplexMatrix other = less_identity(next * inverse_);
      if (other.squared_norm() < change.squared_norm()) change = std::move(other);
    }
    const ComplexMatrix square = change * change;
    const double distance = std::max(std::pow(square.squared_norm() / 0.09, 0.25),
                                     std::sqrt(change.squared_norm()) / 100);
    if (!(distance <= 1) && !force) return distance;
    const double phase = invert(next).imag();
    const double guess = distance <= 1 ? (change.trace() - square.trace() / 2.0).imag() : 0;
    turned_ += guess + std::remainder(phase - phase_ - guess, 2 * kPi);
    phase_ = phase;
    inverse_ = std::move(next);
    return force ? std::min(distance, 1.0) : distance;
  }

  // Follows point_at(s) as s falls to `end`, in steps of at most longest(s), while visit(s) is
  // true.
  double follow(const std::function<Complex(double)>& point_at, double s, double end,
                const std::function<double(double)>& longest,
                const std::function<bool(double, double)>& visit) {
    for (double step = 0.05; s > end;) {
      step = std::min(step, longest(s));
      const double next = std::max(s - step, end);
      const double distance = step_to(point_at(next), step < 1e-12 * (1 + std::abs(s)));
      if (distance <= 1) {
        s = next;
        if (!visit(s, step)) break;
      }
      step *= std::isnan(distance) ? 0.25 : std::clamp(0.7 / distance, 0.25, 3.0);
    }
    return s;
  }

  // From this corner on the circle, closes the path by an arc around 1, and counts the roots in it.
  Index roots_outside(Complex corner) const {
    Winding arc = *this;
    arc.follow([corner](double s) { return Complex(corner.real(), s * corner.imag()); }, 1, 0,
               [](double) { return 0.5; }, [](double, double) { return true; });
    if (!std::isfinite(arc.half_turns())) throw Failure("winding");
    return std::lround(arc.half_turns());
  }

  const ComplexMatrix& inverse() const { return inverse_; }
  double half_turns() const { return -turned_ / kPi; }

 private:
  const Transfer& transfer_;
  Workers& workers_;
  ComplexMatrix inverse_;
  double phase_, turned_ = 0;
  Index steps_ = 0;
};

// Narrows the least singular value down between the neighbours of the lowest point on the path.
void refine_margin(const Transfer& transfer, Stability& result) {
  const Matrix& path = result.path;
  Index lowest = 0;
  result.margin = path.row(1).minCoeff(&lowest);
  double best = path(0, lowest);
  double reach = std::max(path(0, std::max<Index>(lowest - 1, 0)) - best,
                          best - path(0, std::min(lowest + 1, path.cols() - 1)));
  for (int round = 0; round < 6 && best > -30; ++round) {
    reach /= 2;
    for (const double at : {best - reach, std::min(best + reach, path(0, 0))}) {
      const double value = 1 / spectral_norm(transfer.response(log_difference(at)));
      if (!(value < result.margin)) continue;
      result.margin = value;
      best = at;
    }
  }
  result.frequency = best > -30 ? std::exp(best) : 0;
}

}  // namespace

// M is real on the real axis, so the upper half of the circle does: from z = -1 to very near 1,
// then around 1 on a small arc.
Stability find_stability(const Model& model, double near, Workers& workers) {
  const Transfer transfer(model);
  const bool root_at_one = transfer.has_root_at_one();
  const auto on_circle = [](double s) { return log_difference(s, kInset); };
  const double top = std::log(kPi);
  Winding winding(transfer, on_circle(top), workers);
  std::vector<double> path;
  double root_frequency = root_at_one ? 0 : kMissing;
  const auto record = [&](double s, double step) {
    const double least = 1 / spectral_norm(transfer.response(on_circle(s), winding.inverse()));
    path.insert(path.end(), {s, least, winding.half_turns()});
    if (step < 20 * kInset) root_frequency = std::exp(s);
    return !(root_at_one && s < 0 && winding.inverse().squared_norm() > kSingular);
  };
  record(top, 1);
  const auto lags = static_cast<double>(model.lags());
  const auto longest = [lags](double s) {
    return std::min(0.4 / lags * std::exp(-s), std::max(0.5, -s / 2));
  };
  const double slow = winding.follow(on_circle, top, std::log(near), longest, record);
  const Index fast = winding.roots_outside(on_circle(slow));
  const double last = slow > std::log(near)
                          ? slow
                          : winding.follow(on_circle, slow, transfer.settled(), longest, record);

  Stability result;
  result.inside = winding.roots_outside(on_circle(last));
  result.slow = result.inside - fast;
  result.path = Eigen::Map<const Matrix>(path.data(), 3, static_cast<Index>(path.size()) / 3);
  if (std::isnan(root_frequency)) {
    refine_margin(transfer, result);
  } else {
    result.margin = 0;
    result.frequency = root_frequency;
  }
  return result;
}

}  // namespace fogs
