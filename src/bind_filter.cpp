// Bindings for the whole model: predictions, the smoother, levels and the state-space form.
#include "estimate/lines.h"
#include "likelihood/information.h"
#include "likelihood/kalman.h"
#include "likelihood/prediction.h"
#include "model/forecast.h"
#include "model/simulator.h"
#include "progress.h"
#include "refined.h"

using namespace fogs;

namespace {

NoisyModel as_system(const Rcpp::List& fields, SEXP covariance) {
  const Model model = as_model(fields);
  return {model, read(shaped(covariance, model.channels(), model.channels()))};
}

Trial as_trial(SEXP values, SEXP inputs, const Model& model) {
  const Trial trial = fogs::as_trial(values, inputs, model.channels(), model.gain.cols());
  const Recording scanned(trial.values, trial.inputs);  // It refuses infinite values.
  return trial;
}

KalmanFilter filter_for(const NoisyModel& system, const Trial& trial, Index steps) {
  if (system.model.alpha.minCoeff() <= -1) throw Failure("filter_order");
  return {system.model, system.covariance,
          filter_settings(system.model, system.covariance, trial.values, steps, true)};
}

Rcpp::List to_r(const Estimates& estimates) {
  return Fields().add("mean", estimates.mean).add("variance", estimates.variance).list();
}

}  // namespace

// `fill` is as Gaps::kFill.
// [[Rcpp::export(rng = false)]]
SEXP core_one_step(const Rcpp::List& fields, SEXP covariance, SEXP values, SEXP inputs, bool fill,
                   bool predictions, int threads) {
  return with_workers(threads, [&](Workers& workers) {
    const NoisyModel system = as_system(fields, covariance);
    const Trial trial =
        fogs::as_trial(values, inputs, system.model.channels(), system.model.gain.cols());
    Rcpp::NumericVector result = new_matrix(trial.values.rows, trial.values.cols);
    predict_rows(system, trial.values, trial.inputs, fill ? Gaps::kFill : Gaps::kFilter,
                 predictions, as_target(result), workers);
    const double not_available = NA_REAL;
    std::replace_if(
        result.begin(), result.end(), [](double value) { return std::isnan(value); },
        not_available);
    return result;
  });
}

// The forecasts' `mean`, and the part of their `variance` that comes from the last state.
// [[Rcpp::export(rng = false)]]
SEXP core_forecast(const Rcpp::List& fields, SEXP covariance, SEXP values, SEXP inputs, SEXP future,
                   bool fill, int threads) {
  return with_workers(threads, [&](Workers& workers) {
    const NoisyModel system = as_system(fields, covariance);
    const Model& model = system.model;
    const Trial trial = as_trial(values, inputs, model);
    const Source ahead = as_future(future, model);
    const Index rows = trial.values.rows;
    if (!model.is_coloured() &&
        !needs_filter(model, trial.values, fill ? Gaps::kFill : Gaps::kFilter)) {
      const FullMemory full(rows + ahead.rows);
      return to_r(Estimates{forecast(model, {trial.values, trial.inputs}, 0,
                                     full.differences(model.alpha), ahead, workers),
                            Matrix::Zero(ahead.rows, model.channels())});
    }
    Matrix all(rows + ahead.rows, ahead.cols);
    for (Index k = 0; k < ahead.cols; ++k) {
      all.col(k) << read(trial.inputs).col(k), read(ahead).col(k);
      if (all.col(k)
              .tail(std::min(all.rows(), ahead.rows + model.input_lag))
              .head(std::min(ahead.rows, model.input_lag))
              .hasNaN()) {
        throw Failure("last_input", k);
      }
    }
    return to_r(
        filter_for(system, trial, ahead.rows).forecast(trial.values, all, ahead.rows, workers));
  });
}

// As KalmanFilter::forecast_root().
// [[Rcpp::export(rng = false)]]
SEXP core_forecast_root(const Rcpp::List& fields, SEXP covariance, SEXP values, int steps) {
  return with_workers(1, [&](Workers& workers) {
    const NoisyModel system = as_system(fields, covariance);
    const Trial trial{as_source(values), as_source(R_NilValue)};
    require_intact(steps > 0 && trial.values.rows > 0 &&
                   trial.values.cols == system.model.channels());
    return to_r(filter_for(system, trial, steps).forecast_root(trial.values, steps, workers));
  });
}

// As KalmanFilter::rolling(), with origins that count from 1.
// [[Rcpp::export(rng = false)]]
SEXP core_rolling(const Rcpp::List& fields, SEXP covariance, SEXP values, SEXP inputs,
                  const std::vector<int>& origins, int steps, SEXP tick = R_NilValue) {
  Progress progress(tick);
  const auto work = [&](Workers& workers) {
    const NoisyModel system = as_system(fields, covariance);
    const Trial trial = as_trial(values, inputs, system.model);
    require_intact(steps > 0);
    std::vector<Index> rows(origins.begin(), origins.end());
    for (Index& row : rows) --row;
    KalmanFilter filter = filter_for(system, trial, 0);
    const Matrix forecasts =
        filter.rolling(trial.values, trial.inputs, rows, steps, workers, progress.done());
    progress.report();
    return to_r(forecasts);
  };
  return with_workers(1, work, [&] { progress.report(); });
}

// The responses, from rest, to white noise: a column for each channel, within each path.
// [[Rcpp::export(rng = false)]]
SEXP core_noise_paths(const Rcpp::List& fields, SEXP noise) {
  return with_workers(1, [&](Workers& workers) {
    const Model model = as_model(fields);
    const Index n = model.channels();
    Matrix paths = as_matrix(noise);
    require_intact(paths.rows() > 0 && paths.cols() % n == 0);
    const Simulator simulator(model, paths.rows());
    for (Index first = 0; first < paths.cols(); first += n) {
      model.colour(paths.middleCols(first, n));
      simulator.run(paths.middleCols(first, n), workers);
    }
    return to_r(paths);
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_smooth(const Rcpp::List& fields, SEXP covariance, SEXP values, SEXP inputs) {
  return with_workers(1, [&](Workers& workers) {
    const NoisyModel system = as_system(fields, covariance);
    const Trial trial = as_trial(values, inputs, system.model);
    return to_r(filter_for(system, trial, 0).smooth(trial.values, trial.inputs, workers));
  });
}

// The levels in `rows` rows from row `from`, counted from 0.
// [[Rcpp::export(rng = false)]]
SEXP core_levels(const Rcpp::List& fields, double from, int rows) {
  return with_workers(1, [&](Workers&) {
    const Levels levels = as_levels(fields);
    require_intact(rows >= 0 && std::abs(from) < 1e15);
    Matrix result = Matrix::Zero(rows, levels.trend.size());
    levels.add_to(result, static_cast<Index>(from), 1);
    return to_r(result);
  });
}

// The waves of one trial at known frequencies.
// [[Rcpp::export(rng = false)]]
SEXP core_waves(SEXP values, SEXP frequencies) {
  return with_workers(
      1, [&](Workers&) { return to_r(fit_waves(as_source(values), as_vector(frequencies))); });
}

// [[Rcpp::export(rng = false)]]
SEXP core_short_kernel(double alpha, double horizon, double tolerance) {
  const ShortKernel kernel(alpha, horizon, tolerance);
  return Fields()
      .add("exact", kernel.exact)
      .add("ratios", kernel.ratios)
      .add("weights", kernel.weights)
      .list();
}

// The elements of F as rows of row, column and value; the loadings; and each channel's first state.
// [[Rcpp::export(rng = false)]]
SEXP core_state_space(const Rcpp::List& fields, double horizon, double tolerance) {
  return with_workers(1, [&](Workers&) {
    const StateSpace form(as_model(fields), horizon, tolerance);
    Matrix elements(form.transition.elements.size(), 3);
    for (Index k = 0; k < elements.rows(); ++k) {
      const auto [row, col, value] = form.transition.elements[k];
      elements.row(k) << static_cast<double>(row + 1), static_cast<double>(col + 1), value;
    }
    Vector first(form.first.size());
    for (Index i = 0; i < first.size(); ++i) first[i] = static_cast<double>(form.first[i] + 1);
    return Fields()
        .add("elements", elements)
        .add("loading", form.loading)
        .add("first", first)
        .list();
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_order_information(const Rcpp::List& fields, SEXP covariance, SEXP free, int threads) {
  return with_workers(threads, [&](Workers& workers) {
    const NoisyModel system = as_system(fields, covariance);
    const Matrix& coupling = system.model.coupling;
    return to_r(
        order_information(system, read(shaped(free, coupling.rows(), coupling.cols())), workers));
  });
}
