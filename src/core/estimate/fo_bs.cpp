#include "estimate/fo_bs.h"

#include "estimate/constants.h"

namespace fogs {
namespace {

// Moves the end with the higher score to the middle, until the interval is shorter than the
// tolerance.
double bisect(const std::function<double(double)>& score, Interval interval, double tolerance) {
  double low = score(interval.lower);
  double high = score(interval.upper);
  while (interval.upper - interval.lower >= tolerance) {
    const double middle = (interval.lower + interval.upper) / 2;
    (low > high ? interval.lower : interval.upper) = middle;
    (low > high ? low : high) = score(middle);
  }
  return (interval.lower + interval.upper) / 2;
}

// The regression on all lags up to the memory, at known orders. It often has more coefficients than
// equations, and then the ridge decides. The basis spans the whole range, which profiles need.
Estimate fit_lifted(const Bisection& method, const Sample& sample, const Settings& searched,
                    const Vector& alpha, Workers& workers) {
  Settings settings = searched.with_orders(alpha);
  settings.design.lags = method.memory;
  const auto solver = [&](const Statistics& data) {
    require_equations(data.moments, 1);
    return solve(data, settings, {}, workers);
  };
  return fit_pieces(
      {basis_for(searched, sample.horizon(), kPreciseTolerance, method.memory), settings.design},
      sample.pieces(), sample.offset_error_root, settings, solver, workers);
}

}  // namespace

Estimate fit_by(const Bisection& method, const Sample& sample, const Settings& settings,
                Workers& workers) {
  const auto rule = [&](const Search& search, const Objective& objective, const Interval& interval,
                        double) {
    const auto loss = [&](double alpha) { return search.value_at(objective, alpha); };
    return OrderEstimate(bisect(loss, interval, method.tolerance));
  };
  Estimate fit = fit_sample(sample, settings, method.memory,
                            determined_solver(settings, rule, workers), workers);
  if (!method.free_lifted) return fit;
  return fit_lifted(method, sample, settings, fit.model.alpha, workers);
}

}  // namespace fogs
