#include "estimate/solver.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/failure.h"
#include "estimate/shrinkage.h"

namespace fogs {
namespace {

// The orders at which a fit takes its first look.
constexpr Index kCoarsePoints = 26;

// An order, and the mixture of orders that its coefficients come from.
struct Estimate {
  double alpha;
  Mixture mixture;
  double rival = kMissing, rival_deviance = kMissing;
};

Estimate estimate_order(const Search& search, const Objective& objective, const Interval& interval,
                        double count, const SolverSettings& settings) {
  const auto single = [](double alpha) {
    return Estimate{alpha, {Vector::Constant(1, alpha), Vector::Ones(1)}};
  };
  if (interval.points() == 1) return single(interval.lower);
  if (settings.bisection > 0) return single(search.bisect(objective, interval, settings.bisection));
  const Minima minima = search.minimise(objective, interval);
  if (std::isnan(minima.best.alpha)) throw Failure("damaged");
  Estimate estimate = single(minima.best.alpha);
  if (!std::isnan(minima.rival.alpha) && minima.best.value > 0) {
    estimate.rival = minima.rival.alpha;
    estimate.rival_deviance = count * std::log(minima.rival.value / minima.best.value);
  }
  if (settings.average && minima.best.value > 0) {
    estimate.mixture = search.likelihood(objective, interval, minima, count);
    estimate.alpha = std::clamp(estimate.mixture.alpha.dot(estimate.mixture.shares), interval.lower,
                                interval.upper);
  }
  return estimate;
}

Solution solve_with(const Moments& moments, const Interpolant& interpolant, const Vector& origin,
                    const Penalty& penalty, const SolverSettings& settings, Workers& workers) {
  const Design& design = moments.design;
  const Index n = design.channels;
  const Index lagged = n * penalty.lags;
  const Vector blank(n);
  Solution solution{
      {blank, blank, blank, Matrix(n, lagged), Matrix(n, design.inputs), design.input_lag},
      penalty,
      0,
      {},
      blank,
      blank,
      blank,
      blank,
      blank,
      blank,
      blank};
  Model& model = solution.model;
  const Search search(interpolant, settings.intervals[0]);
  std::optional<Estimate> common;
  if (settings.commensurate) {
    const Pool pool(moments, penalty, settings.intervals, settings.prior);
    common = estimate_order(search, std::cref(pool), pool.interval(), pool.count(), settings);
  }
  const auto unknown = static_cast<double>(
      std::count_if(settings.intervals.begin(), settings.intervals.end(),
                    [](const Interval& interval) { return interval.points() > 1; }));

  for_each_row(moments, penalty, workers, [&](Index i, const Row& row) {
    const Interval& interval = settings.intervals[i];
    const bool known = interval.points() == 1;
    const auto objective = [&row](const Matrix& weights) { return row.objective(weights); };
    const Estimate estimate =
        common && !known ? *common
                         : estimate_order(search, objective, interval, row.count(), settings);
    const Matrix weights = interpolant.at(estimate.mixture.alpha);
    const RowSolution fit = row.solve(
        weights.cols() == 1 ? weights : interpolant.at(Vector::Constant(1, estimate.alpha)),
        weights, estimate.mixture.shares);
    model.alpha[i] = estimate.alpha;
    model.mean[i] = fit.mean;
    model.coupling.row(i) = fit.coefficients.head(lagged).transpose();
    model.gain.row(i) = fit.coefficients.segment(lagged, design.inputs).transpose();
    model.drift[i] = fit.coefficients[lagged + design.inputs];
    solution.residual_squares[i] = fit.residual_squares;
    solution.parameters[i] = fit.parameters + (known ? 0 : common ? 1 / unknown : 1);
    solution.sigma[i] =
        std::sqrt(fit.residual_squares / std::max(row.count() - solution.parameters[i], 1.0));
    solution.shift[i] = fit.point.shift;
    solution.first[i] = fit.point.first;
    solution.rival[i] = estimate.rival;
    solution.rival_deviance[i] = estimate.rival_deviance;
  });

  // From the origin's constant to the model's drift.
  for (Index k = 0; k < penalty.lags; ++k) {
    multiply(model.coupling.middleCols(k * n, n), model.mean, model.drift, Into::kAdd);
  }
  multiply(model.gain, origin.tail(design.inputs), model.drift, Into::kSubtract);
  model.mean += origin.head(n);
  return solution;
}

// The equations that leave a degree of freedom after the coefficients and the order.
double equations_needed(const Design& design, Index lags, bool shrinks) {
  const Index own = design.own_lags ? lags - 1 : 0;
  return static_cast<double>(2 + (shrinks ? design.free() + lags : design.regressors(lags) + own));
}

double bic(const Solution& solution, const Vector& count) {
  const Eigen::ArrayXd squares = solution.residual_squares.array().max(1e-300);
  return (count.array() * squares.log() + solution.parameters.array() * count.array().log()).sum();
}

}  // namespace

Solution solve(const Moments& moments, const std::optional<Moments>& early,
               const Interpolant& interpolant, const Vector& origin, const SolverSettings& settings,
               Workers& workers) {
  const Design& design = moments.design;
  const Index first_lags = settings.choose_lags ? 1 : design.lags;
  Index fewest = 0;
  const double count = moments.count.minCoeff(&fewest);
  const double needed =
      settings.underdetermined ? 1 : equations_needed(design, first_lags, settings.shrink != 0);
  if (count == 0 && moments.count.maxCoeff() > 0) throw Failure("empty", fewest);
  if (count < needed) throw Failure("rows", fewest, static_cast<Index>(needed));

  const bool diagnose = settings.diagnose || settings.ridge == 0 || design.inputs > 0;
  const Interval all{interpolant.nodes.minCoeff(), interpolant.nodes.maxCoeff(), kCoarsePoints};
  const Matrix coarse =
      diagnose || settings.shrink != 0 ? interpolant.at(all.orders(0, all.points())) : Matrix();
  const Dependence dependence = diagnose ? find_dependence(moments, coarse) : Dependence();

  std::optional<Solution> best;
  for (Index lags = first_lags; lags <= design.lags; ++lags) {
    if (best && count < 2 * equations_needed(design, lags, settings.shrink != 0)) break;
    Penalty penalty{lags, settings.ridge, {}, settings.prior};
    double shrink = std::isnan(settings.shrink) && !early ? 0 : settings.shrink;
    if (shrink != 0) {
      const Vector variances = noise_variances(moments, coarse, lags, workers);
      if (std::isnan(shrink)) {
        shrink = choose_shrinkage(*early, moments, variances, coarse, lags, workers);
      }
      if (shrink > 0) penalty.shrinkage = shrink * variances;
      if (shrink == kInfinity) penalty.shrinkage.setConstant(kInfinity);
    }
    if (settings.ridge == 0 && dependence.shrinkage.size() > 0) {
      penalty.shrinkage = penalty.shrinks() ? Vector(penalty.shrinkage + dependence.shrinkage)
                                            : dependence.shrinkage;
    }
    Solution solution = solve_with(moments, interpolant, origin, penalty, settings, workers);
    solution.shrink = shrink;
    if (!best || bic(solution, moments.count) < bic(*best, moments.count))
      best = std::move(solution);
  }
  best->dependence = dependence;
  return std::move(*best);
}

}  // namespace fogs
