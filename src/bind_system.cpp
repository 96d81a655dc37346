// Bindings for stability and second moments.
#include "bindings.h"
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

// The real and imaginary parts of the spectral matrix, with a column for each frequency.
// [[Rcpp::export(rng = false)]]
SEXP core_spectrum(const Rcpp::List& model, SEXP root, SEXP frequencies, int threads) {
  return with_workers(threads, [&](Workers& workers) {
    const Model system = as_model(model);
    const Transfer transfer(system);
    const Matrix noise = with_rows(root, system.channels());
    const Vector omega = as_vector(frequencies);
    const Index n = noise.rows();
    ComplexMatrix all{Matrix(n * n, omega.size()), Matrix(n * n, omega.size())};
    workers.for_each(omega.size(), static_cast<double>(20 * n * all.real.size()), [&](Index k) {
      const ComplexMatrix one = spectral_matrix(system, transfer, noise, omega[k]);
      std::copy_n(one.real.data(), n * n, &all.real(0, k));
      std::copy_n(one.imaginary.data(), n * n, &all.imaginary(0, k));
    });
    return Fields().add("real", all.real).add("imaginary", all.imaginary).list();
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_autocovariance(const Rcpp::List& model, SEXP root, int last_lag, bool scores) {
  return with_workers(1, [&](Workers& workers) {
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
