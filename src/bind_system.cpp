// Bindings for stability and second moments.
#include "bindings.h"
#include "model/simulator.h"
#include "model/spectrum.h"
#include "model/stability.h"

using namespace fogs;

// [[Rcpp::export(rng = false)]]
SEXP core_stability(const Rcpp::List& model, double near) {
  return with_workers(1, [&](Workers& workers) {
    const Stability found = find_stability(as_model(model), near, workers);
    return Fields()
        .add("inside", found.inside)
        .add("slow", found.slow)
        .add("margin", found.margin)
        .add("frequency", found.frequency)
        .add("path", found.path)
        .list();
  });
}

namespace {

Spectrum as_spectrum(const Rcpp::List& fields, SEXP root) {
  const Model model = as_model(fields);
  return {model, with_rows(root, model.channels())};
}

}  // namespace

// The spectral matrices, as a complex vector. The core's z is exp(i omega) and R's lag is
// exp(-i omega), so they are conjugated.
// [[Rcpp::export(rng = false)]]
SEXP core_spectrum(const Rcpp::List& model, SEXP root, SEXP frequencies, int threads) {
  return with_workers(threads, [&](Workers& workers) {
    const Spectrum spectrum = as_spectrum(model, root);
    const Vector omega = as_vector(frequencies);
    const Index size = spectrum.channels() * spectrum.channels();
    Rcpp::ComplexVector all =
        Rcpp::unwindProtect([&] { return Rf_allocVector(CPLXSXP, size * omega.size()); });
    Rcomplex* out = all.begin();
    const double work = 2 * spectrum.work() * static_cast<double>(omega.size());
    workers.for_each(omega.size(), work, [&](Index k) {
      const ComplexMatrix one = spectrum.matrix(omega[k]);
      for (Index j = 0; j < size; ++j) {
        out[k * size + j].r = one.real(j);
        out[k * size + j].i = -one.imaginary(j);
      }
    });
    return all;
  });
}

// Their diagonals, with a column for each frequency.
// [[Rcpp::export(rng = false)]]
SEXP core_power(const Rcpp::List& model, SEXP root, SEXP frequencies, int threads) {
  return with_workers(threads, [&](Workers& workers) {
    const Spectrum spectrum = as_spectrum(model, root);
    const Vector omega = as_vector(frequencies);
    Matrix all(spectrum.channels(), omega.size());
    workers.for_each(omega.size(), spectrum.work() * static_cast<double>(omega.size()),
                     [&](Index k) { all.col(k) = spectrum.diagonal(omega[k]); });
    return to_r(all);
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_autocovariance(const Rcpp::List& model, SEXP root, int last_lag, bool scores,
                         int threads) {
  return with_workers(threads, [&](Workers& workers) {
    const Model system = as_model(model);
    require_intact(last_lag >= 0);
    const Matrix noise = with_rows(root, system.channels());
    return to_r(autocovariance(system, noise, last_lag, scores, workers));
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_lagged_products(SEXP values, int last_lag, int threads) {
  return with_workers(threads, [&](Workers& workers) {
    require_intact(last_lag >= 0);
    return to_r(lagged_products(as_source(values), last_lag, workers));
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_gramians(const Rcpp::List& model, const std::vector<int>& ends, int threads) {
  return with_workers(threads, [&](Workers& workers) {
    require_intact(!ends.empty() && ends[0] > 0 && std::is_sorted(ends.begin(), ends.end()));
    return to_r(gramians(as_model(model), {ends.begin(), ends.end()}, workers));
  });
}
