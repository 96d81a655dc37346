#include "estimate/solver.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/failure.h"
#include "estimate/constants.h"
#include "estimate/criterion.h"
#include "estimate/order_pool.h"
#include "estimate/shrinkage.h"
#include "estimate/sparse.h"
#include "profile/channels.h"

namespace fogs {
namespace {

// An order whose deviance is this far above the least cannot win under any prior on the orders.
constexpr double kHopelessDeviance = 25;

// The equations that leave one degree of freedom after the order and the unshrunk coefficients.
double equations_needed(const Design& design, Index lags, const Settings& settings) {
  return static_cast<double>(design.coefficients(lags, settings.shrink == 0) + 2);
}

Solution blank_solution(const Design& design, const Penalty& penalty) {
  const Index n = design.channels;
  Solution solution;
  solution.penalty = penalty;
  Model& model = solution.model;
  model.sensor_sd = Vector::Zero(design.channels);
  for (Vector* each : {&model.alpha, &model.mean, &model.drift, &solution.sigma,
                       &solution.residual_squares, &solution.parameters, &solution.shift,
                       &solution.first_error, &solution.rival, &solution.rival_deviance}) {
    each->resize(n);
  }
  model.coupling.resize(n, n * penalty.lags);
  model.gain.resize(n, design.inputs);
  model.input_lag = design.input_lag;
  return solution;
}

// A channel's estimate, then the orders on a grid that its loss does not rule out.
std::vector<OrderChoice> plausible_orders(const ChannelProfile& profile, double estimate,
                                          const Interval& interval,
                                          const Interpolant& interpolant) {
  const Interval scan{interval.lower, interval.upper, 0};
  Vector orders(scan.points() + 1);
  orders << estimate, scan.orders(0, scan.points());
  const Vector values = profile.objective(interpolant.at(orders));
  std::vector<OrderChoice> found;
  for (Index g = 0; g < orders.size(); ++g) {
    const double excess = profile.count() * std::log(values[g] / values[0]);
    if (excess < kHopelessDeviance) found.push_back({orders[g], excess});
  }
  return found;
}

// Each channel's order and coefficients under one penalty. `choices`, if given, receives each
// channel's plausible orders.
Solution solve_with(const Statistics& data, const Penalty& penalty, const Settings& settings,
                    const OrderRule& rule, Workers& workers,
                    std::vector<std::vector<OrderChoice>>* choices = nullptr) {
  const Moments& moments = data.moments;
  const Interpolant& interpolant = data.interpolant;
  const Design& design = moments.design;
  const Index n = design.channels;
  const Index lagged = n * penalty.lags;
  Solution solution = blank_solution(design, penalty);
  Model& model = solution.model;
  const Search search(interpolant, settings.intervals[0]);
  const auto order_in = [&](const Objective& objective, const Interval& interval, double count) {
    return interval.points() == 1 ? OrderEstimate(interval.lower)
                                  : rule(search, objective, interval, count);
  };
  std::optional<OrderEstimate> common;
  if (settings.commensurate) {
    const Pool pool(moments, penalty, settings.intervals, settings.prior);
    common = order_in(std::cref(pool), pool.interval(), pool.count());
  }
  const auto unknown = static_cast<double>(
      std::count_if(settings.intervals.begin(), settings.intervals.end(),
                    [](const Interval& interval) { return interval.points() > 1; }));

  for_each_channel(moments, penalty, workers, [&](Index i, const ChannelProfile& profile) {
    const Interval& interval = settings.intervals[i];
    const bool known = interval.points() == 1;
    const auto objective = [&profile](const Matrix& weights) { return profile.objective(weights); };
    const OrderEstimate estimate =
        common && !known ? *common : order_in(objective, interval, profile.count());
    const Matrix weights = interpolant.at(estimate.mixture.alpha);
    const ChannelFit fit = profile.fit(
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
        std::sqrt(fit.residual_squares / std::max(profile.count() - solution.parameters[i], 1.0));
    solution.shift[i] = fit.start.shift;
    solution.first_error[i] = fit.start.first_error;
    solution.rival[i] = estimate.rival;
    solution.rival_deviance[i] = estimate.rival_deviance;
    if (choices != nullptr && !known && solution.sigma[i] > 0)
      (*choices)[i] = plausible_orders(profile, estimate.alpha, interval, interpolant);
  });

  // The regression measures from the origin, and the model from its mean. So the drift is the
  // regression's constant + (A_1 + ... + A_p) (mean - origin) - B (the inputs' origin).
  for (Index k = 0; k < penalty.lags; ++k) {
    multiply(model.coupling.middleCols(k * n, n), model.mean, model.drift, Into::kAdd);
  }
  multiply(model.gain, data.origin.tail(design.inputs), model.drift, Into::kSubtract);
  model.mean += data.origin.head(n);
  return solution;
}

// Where a channel's loss has two close minima, learns a prior on the orders from all channels, and
// solves again with it.
Solution solve_pooled(const Statistics& data, const Penalty& penalty, const Settings& settings,
                      const OrderRule& rule, Workers& workers) {
  std::vector<std::vector<OrderChoice>> minima(data.moments.design.channels);
  if (!settings.sparse || !settings.prior || settings.commensurate || minima.size() < kLeastPooled)
    return solve_with(data, penalty, settings, rule, workers);
  Solution alone = solve_with(data, penalty, settings, rule, workers, &minima);
  if (!(alone.rival_deviance.array() < kHopelessDeviance).any()) return alone;
  minima.erase(
      std::remove_if(minima.begin(), minima.end(), [](const auto& own) { return own.empty(); }),
      minima.end());
  const std::optional<PooledPrior> prior = learn_order_prior(minima);
  if (!prior) return alone;
  const auto pooled = [&](const Search& search, const Objective& objective,
                          const Interval& interval, double count) {
    const auto with_prior = [&](const Matrix& weights) {
      Vector values = objective(weights);
      // The last weight is that of the first lag, -alpha.
      for (Index g = 0; g < values.size(); ++g) {
        values[g] *= std::exp(prior->deviance(-weights(weights.rows() - 1, g)) / count);
      }
      return values;
    };
    return rule(search, with_prior, interval, count);
  };
  return solve_with(data, penalty, settings, pooled, workers);
}

// The moments do not hold the errors' correlation, so it is taken to be the same for all lags. Its
// value then changes no comparison.
double bic(const Solution& solution, const Vector& count) {
  return Criterion(solution.residual_squares.cwiseQuotient(count), count, solution.parameters, 0)
      .bic();
}

// The solution under the sparse prior, unless the data prefers the ridge that `dense` has. The
// selection is made again if it moves an order to another minimum.
Solution with_sparse_prior(Solution dense, double held_out_gain, const Vector& variances,
                           const Statistics& data, const Settings& settings, const OrderRule& rule,
                           Workers& workers) {
  Solution start = dense;
  for (const bool first : {true, false}) {
    const SparseChooser chooser(data, settings, start, variances, workers);
    const bool unchanged = dense.shrink == kInfinity && chooser.selection().is_empty();
    if (unchanged || (first && chooser.prefers(dense.shrink, held_out_gain))) {
      dense.probability = chooser.probability();
      // If the selected couplings predict worse than none, the prior's model of the errors is
      // wrong, and so are its probabilities.
      if (!unchanged && dense.shrink == kInfinity) dense.probability.setConstant(kMissing);
      return dense;
    }
    Solution next = solve_pooled(data, chooser.penalty(), settings, rule, workers);
    next.shrink = chooser.selection().common_ridge();
    next.probability = chooser.probability();
    next.wandering = start.wandering;
    const double change = (next.model.alpha - start.model.alpha).cwiseAbs().maxCoeff();
    start = std::move(next);
    if (change < kRivalDistance) break;
  }
  return start;
}

}  // namespace

void require_equations(const Moments& moments, double needed) {
  Index fewest = 0;
  const double count = moments.count.minCoeff(&fewest);
  if (count == 0 && moments.count.maxCoeff() > 0) throw Failure("empty", fewest);
  if (count < needed) throw Failure("rows", fewest, static_cast<Index>(needed));
}

Solver determined_solver(const Settings& settings, const OrderRule& rule, Workers& workers) {
  return [&settings, rule, &workers](const Statistics& data) {
    const Design& design = data.moments.design;
    const Index fewest_lags = settings.choose_lags ? 1 : design.lags;
    require_equations(data.moments, equations_needed(design, fewest_lags, settings));
    return solve(data, settings, rule, workers);
  };
}

Solution solve(const Statistics& data, const Settings& settings, const OrderRule& rule,
               Workers& workers) {
  const Moments& moments = data.moments;
  const Interpolant& interpolant = data.interpolant;
  const Design& design = moments.design;
  const double count = moments.count.minCoeff();
  const bool diagnose = settings.name_dependent || settings.ridge == 0 || design.inputs > 0;
  const Interval all{interpolant.nodes.minCoeff(), interpolant.nodes.maxCoeff(), kCoarseOrders};
  const Matrix coarse = diagnose || settings.sparse || settings.shrink != 0
                            ? interpolant.at(all.orders(0, all.points()))
                            : Matrix();
  const Dependence dependence = diagnose ? find_dependence(moments, coarse) : Dependence();

  std::optional<Solution> best;
  double held_out_gain = 0;
  for (Index lags = settings.choose_lags ? 1 : design.lags; lags <= design.lags; ++lags) {
    if (best && count < kLagHeadroom * equations_needed(design, lags, settings)) break;
    Penalty penalty{lags, settings.ridge, {}, kStartRule, {}};
    if (settings.prior) penalty.prior = kDiagonalPrior;
    Shrinkage chosen{std::isnan(settings.shrink) && !data.early ? 0 : settings.shrink};
    const double& shrink = chosen.amount;
    if (shrink != 0) {
      const Vector variances = noise_variances(moments, coarse, lags, workers);
      if (std::isnan(shrink)) {
        chosen = choose_shrinkage(*data.early, moments, variances, coarse, lags, workers);
      }
      if (shrink > 0) penalty.shrinkage = shrink * variances;
      if (shrink == kInfinity) penalty.shrinkage.setConstant(kInfinity);
    }
    if (settings.ridge == 0 && dependence.shrinkage.size() > 0) {
      penalty.shrinkage = penalty.shrinks() ? Vector(penalty.shrinkage + dependence.shrinkage)
                                            : dependence.shrinkage;
    }
    Solution solution = solve_pooled(data, penalty, settings, rule, workers);
    solution.shrink = shrink;
    if (!best || bic(solution, moments.count) < bic(*best, moments.count)) {
      best = std::move(solution);
      held_out_gain = chosen.held_out_gain;
    }
  }
  if (settings.sparse && design.channels > 1) {
    const Vector variances = noise_variances(moments, coarse, best->penalty.lags, workers);
    best->wandering = wandering(moments, variances);
    // The couplings from linearly dependent channels are not identified, so none are selected.
    const std::vector<bool>& named = dependence.dependent;
    if (std::isnan(settings.shrink) && std::find(named.begin(), named.end(), true) == named.end()) {
      best = with_sparse_prior(std::move(*best), held_out_gain, variances, data, settings, rule,
                               workers);
    }
  }
  best->dependence = dependence;
  return std::move(*best);
}

}  // namespace fogs
