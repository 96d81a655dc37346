#include "estimate/fo_gs.h"

#include <algorithm>
#include <cmath>

#include "base/failure.h"
#include "estimate/constants.h"

namespace fogs {
namespace {

OrderRule least_loss(const GridSearch& method) {
  return [method](const Search& search, const Objective& objective, const Interval& interval,
                  double count) {
    const Minima minima = search.minimise(objective, interval);
    if (std::isnan(minima.best.alpha)) throw Failure("damaged");
    OrderEstimate order(minima.best.alpha);
    if (!(minima.best.value > 0)) return order;
    if (!std::isnan(minima.rival.alpha)) {
      order.rival = minima.rival.alpha;
      order.rival_deviance = count * std::log(minima.rival.value / minima.best.value);
    }
    if (method.average) {
      order.mixture = search.likelihood(objective, interval, minima, count);
      order.alpha =
          std::clamp(order.mixture.alpha.dot(order.mixture.shares), interval.lower, interval.upper);
    }
    return order;
  };
}

}  // namespace

Estimate fit_by(const GridSearch& method, const Sample& sample, const Settings& settings,
                Workers& workers) {
  return fit_sample(sample, settings, 0, determined_solver(settings, least_loss(method), workers),
                    workers);
}

Accumulator stream_accumulator(const Settings& settings, double horizon) {
  return {basis_for(settings, horizon, kPreciseTolerance),
          settings.with_lags(settings.design.lags, 1).design};
}

Estimate fit_stream(const GridSearch& method, const Accumulator& accumulator, const Piece& latest,
                    const Settings& settings, Workers& workers) {
  return fit_pieces(accumulator, {latest}, {}, settings,
                    determined_solver(settings, least_loss(method), workers), workers);
}

}  // namespace fogs
