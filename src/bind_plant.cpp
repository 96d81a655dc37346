// Bindings for plants: the choice of lags and delays, the frequency response, and the regulator.
#include "estimate/delays.h"
#include "likelihood/regulator.h"
#include "model/transfer.h"
#include "refined.h"

using namespace fogs;

// [[Rcpp::export(rng = false)]]
SEXP core_structure(const Rcpp::List& values, const Rcpp::List& inputs, SEXP before, bool at_rest,
                    const Rcpp::List& settings, int threads) {
  return with_workers(threads, [&](Workers& workers) {
    const Settings wanted = as_settings(settings);
    const Index m = wanted.design.inputs;
    require_intact(wanted.refining && m > 0);
    const Structure found = choose_structure(as_trials(values, inputs, wanted.design),
                                             read(shaped(before, m, 1)), at_rest, wanted, workers);
    Vector first(m), count(m);
    for (Index k = 0; k < m; ++k) {
      first[k] = static_cast<double>(found.delays[k].first);
      count[k] = static_cast<double>(found.delays[k].count);
    }
    return Fields().add("lags", found.lags).add("first", first).add("count", count).list();
  });
}

// M(z)^-1 B at z = exp(i omega), with a column for each frequency.
// [[Rcpp::export(rng = false)]]
SEXP core_input_transfer(const Rcpp::List& fields, SEXP frequencies) {
  return with_workers(1, [&](Workers& workers) {
    const Model model = as_model(fields);
    const Transfer transfer(model);
    const Vector omega = as_vector(frequencies);
    const Index n = model.channels();
    const Index terms = model.gain.cols();
    require_intact(terms > 0);
    Matrix real(n * terms, omega.size()), imaginary(n * terms, omega.size());
    for (Index k = 0; k < omega.size(); ++k) {
      workers.check();
      const ComplexMatrix inverse = transfer.response(log_difference(std::log(omega[k])));
      multiply(inverse.real, model.gain, {&real(0, k), n, terms, n});
      multiply(inverse.imaginary, model.gain, {&imaginary(0, k), n, terms, n});
    }
    return Fields().add("real", real).add("imaginary", imaginary).list();
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_regulator(SEXP transition, SEXP costs, int inputs, int horizon) {
  return with_workers(1, [&](Workers& workers) {
    const Index size = as_source(transition).rows;
    const Index channels = as_source(costs).rows;
    require_intact(0 < inputs && inputs < channels && channels <= size);
    return to_r(regulator_gain(read(shaped(transition, size, size)),
                               read(shaped(costs, channels, channels)), inputs, horizon, workers));
  });
}

// The states are those of core_state_space().
// [[Rcpp::export(rng = false)]]
SEXP core_observer(const Rcpp::List& fields, SEXP covariance, int horizon, double tolerance) {
  return with_workers(1, [&](Workers& workers) {
    const Model model = as_model(fields);
    const Index n = model.channels();
    return to_r(observer_gain(StateSpace(model, horizon, tolerance), read(shaped(covariance, n, n)),
                              model.sensor_sd.cwiseAbs2(), horizon, workers));
  });
}
