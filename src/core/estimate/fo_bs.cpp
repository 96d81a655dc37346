#include "estimate/fo_bs.h"

#include "base/failure.h"
#include "estimate/constants.h"
#include "estimate/published.h"

namespace fogs {
namespace {

// Moves the end with the higher score to the middle, until the interval is shorter than the
// tolerance.
double bisect(const std::function<double(double)>& score, Interval interval, double tolerance) {
  double low = score(interval.lower);
  double high = score(interval.upper);
  while (interval.upper - interval.lower >= tolerance) {
    const double middle = (interval.lower + interval.upper) / 2;
    (low <= high ? interval.upper : interval.lower) = middle;
    (low <= high ? high : low) = score(middle);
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

// The first block of the regression of each row on all lags up to the memory. Its ridge pulls
// towards zero, so it is the lifted regression at order 0.
Matrix first_block(const Bisection& method, const Sample& sample, Settings settings,
                   Workers& workers) {
  const Index n = settings.design.channels;
  const Recording& recording = sample.trials[0];
  if (recording.rows <= n * method.memory) {
    return wide_first_block(recording, method.memory, settings.ridge);
  }
  settings.intervals.assign(n, {0, 0, 0});
  settings.name_dependent = false;
  return fit_lifted(method, sample, settings, Vector::Zero(n), workers).model.coupling.leftCols(n);
}

// The published steps give the orders, A and the predictor. The rest, such as sigma, is from the
// usual regression at those orders.
Estimate fit_published(const Bisection& method, const Sample& sample, const Settings& settings,
                       Workers& workers) {
  const Recording& recording = sample.trials[0];
  if (sample.trials.size() > 1 || !recording.inputs.empty() || has_gaps(recording)) {
    throw Failure("published");
  }
  const Index n = settings.design.channels;
  const PublishedSearch search(recording, method.memory, settings.ridge);
  Vector alpha(n);
  workers.for_each(n, 20 * static_cast<double>(n * recording.rows * (method.memory + n)),
                   [&](Index i) {
                     const auto score = [&](double order) {
                       workers.check();
                       return search.score(i, order);
                     };
                     alpha[i] = bisect(score, settings.intervals[i], method.tolerance);
                   });
  const Settings known = settings.with_orders(alpha);
  Estimate fit =
      fit_sample(sample, settings, method.memory, determined_solver(known, {}, workers), workers);
  Model& predictor = fit.predictor.emplace(fit.model);
  predictor.alpha.setZero();
  predictor.coupling = search.predictor(alpha);
  fit.model.coupling = first_block(method, sample, settings, workers);
  fit.model.coupling.diagonal() -= alpha;
  return fit;
}

}  // namespace

Estimate fit_by(const Bisection& method, const Sample& sample, const Settings& settings,
                Workers& workers) {
  if (method.published) return fit_published(method, sample, settings, workers);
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
