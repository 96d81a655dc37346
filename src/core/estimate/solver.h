// From moments to a model: the shrinkage, the lags, and each channel's coefficients at the order
// that an estimator's rule picks.
#pragma once

#include <functional>
#include <optional>

#include "base/workers.h"
#include "estimate/estimate.h"
#include "estimate/settings.h"

namespace fogs {

// All that the solver sees of the data.
struct Statistics {
  const Moments& moments;
  const std::optional<Moments>& early;  // without the held-out rows, if shrinkage is to be chosen
  const Interpolant& interpolant;
  Vector origin;
};

// An order, and the mixture of orders that its coefficients are averaged over.
struct OrderEstimate {
  double alpha;
  Mixture mixture;
  double rival = kMissing, rival_deviance = kMissing;

  explicit OrderEstimate(double alpha)
      : alpha(alpha), mixture{Vector::Constant(1, alpha), Vector::Ones(1)} {}
};

// Picks an order within the interval. The objective is the loss of `count` equations.
using OrderRule =
    std::function<OrderEstimate(const Search&, const Objective&, const Interval&, double count)>;

// Throws a Failure if a channel has fewer than `needed` equations.
void require_equations(const Moments& moments, double needed);

// The model, however few the equations. The rule may be empty if all orders are known.
Solution solve(const Statistics& data, const Settings& settings, const OrderRule& rule,
               Workers& workers);

// An estimator's way from moments to a model.
using Solver = std::function<Solution(const Statistics&)>;

// Calls solve(), or throws a Failure if the equations do not determine the model. The settings and
// the workers must outlive it.
Solver determined_solver(const Settings& settings, const OrderRule& rule, Workers& workers);

}  // namespace fogs
