// Bindings for the operator and the simulator.
#include "bindings.h"
#include "data/differenced.h"
#include "model/simulator.h"

using namespace fogs;

// [[Rcpp::export(rng = false)]]
SEXP core_coefficients(const Rcpp::NumericVector& alpha, int count) {
  Rcpp::NumericVector result = new_matrix(count, alpha.size());
  for (Index i = 0; i < alpha.size(); ++i) gl_coefficients(alpha[i], &result[i * count], count);
  return result;
}

// [[Rcpp::export(rng = false)]]
SEXP core_difference(SEXP values, SEXP alpha, int threads) {
  return with_workers(threads, [&](Workers& workers) {
    const Source x = as_source(values);
    const Recording recording = as_recording(values, R_NilValue);
    const Vector orders = as_orders(alpha);
    require_intact(orders.size() == x.cols);
    Rcpp::NumericVector result = new_matrix(x.rows, x.cols);
    gl_difference(recording, orders, as_target(result), workers);
    for (Index i = 0; i < x.cols; ++i) {
      recording.channels[i].mark_gaps(0, x.rows, 0, NA_REAL, &result[i * x.rows]);
    }
    return result;
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_simulate(const Rcpp::List& model, SEXP x0, SEXP noise, SEXP mixing, SEXP inputs) {
  return with_workers(1, [&](Workers& workers) {
    const Model system = as_model(model);
    const Index n = system.channels();
    const Vector start = as_vector(x0);
    const Source shocks = as_source(noise);
    const Matrix mix = with_rows(mixing, n);
    const Source u = as_source(inputs);
    require_intact(start.size() == n && shocks.cols == n && (mix.cols() == 1 || mix.cols() == n));
    require_intact(u.cols == 0 ||
                   (u.cols == system.gain.cols() && u.rows + system.input_lag > shocks.rows));
    Rcpp::NumericVector result = new_matrix(shocks.rows + 1, n);
    simulate(system, start, shocks, mix, u, as_target(result), workers);
    return result;
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_impulse(const Rcpp::List& model, SEXP shocks, int horizon, int threads) {
  return with_workers(threads, [&](Workers& workers) {
    const Model system = as_model(model);
    require_intact(horizon >= 0);
    const Matrix noise = with_rows(shocks, system.channels());
    Rcpp::NumericVector result = new_matrix(noise.size(), horizon + 1);
    impulse_response(system, noise, horizon, result.begin(), workers);
    result.attr("dim") = Rcpp::IntegerVector::create(static_cast<int>(noise.rows()),
                                                     static_cast<int>(noise.cols()), horizon + 1);
    return result;
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_forecast_variance(const Rcpp::List& model, SEXP root, double drift_share, int steps,
                            int threads) {
  return with_workers(threads, [&](Workers& workers) {
    const Model system = as_model(model);
    require_intact(steps > 0);
    const Matrix noise = with_rows(root, system.channels());
    return to_r(forecast_variance(system, noise, drift_share, steps, workers));
  });
}

// [[Rcpp::export(rng = false)]]
std::vector<std::string> core_instruction_sets() { return instruction_sets(); }

// [[Rcpp::export(rng = false)]]
std::string core_use_instruction_set(const std::string& name) { return use_instruction_set(name); }
