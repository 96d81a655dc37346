// Bindings for the matrix work that R code does on wide models. R's own BLAS is often the slow
// reference one.
#include <algorithm>
#include <cmath>
#include <vector>

#include "bindings.h"

using namespace fogs;

// a b
// [[Rcpp::export(rng = false)]]
SEXP core_product(SEXP a, SEXP b) {
  return with_workers(1, [&](Workers&) {
    const Source left = as_source(a);
    return to_r(product(left, with_rows(b, left.cols)));
  });
}

// For the regressors x = q r: q, and the weights q r^-T of the rows in each coefficient. A column
// that depends on those before it is zero in both.
// [[Rcpp::export(rng = false)]]
SEXP core_regression_weights(SEXP x) {
  return with_workers(1, [&](Workers&) {
    Matrix basis = as_matrix(x);
    const Matrix triangle = orthogonalise(basis);
    Matrix weights = basis.transpose();
    solve_upper(triangle, weights);
    return Fields().add("basis", basis).add("weights", Matrix(weights.transpose())).list();
  });
}

// From a list of vectors of one length: the `count` least and the `count` greatest values at each
// place, as a list of vectors in rising order. NaN counts as greatest.
// [[Rcpp::export(rng = false)]]
SEXP core_extremes(const Rcpp::List& vectors, int count) {
  return with_workers(1, [&](Workers& workers) {
    const Index total = vectors.size();
    require_intact(total > 0 && count > 0);
    const Index size = as_source(vectors[0]).rows;
    std::vector<const double*> in;
    for (SEXP vector : vectors) in.push_back(shaped(vector, size, 1).data);
    const Index kept = std::min<Index>(total, Index{2} * count);
    Rcpp::List result(kept);
    std::vector<double*> out;
    for (Index k = 0; k < kept; ++k) {
      Rcpp::NumericVector vector = new_matrix(size, 1);
      out.push_back(vector.begin());
      result[k] = vector;
    }
    std::vector<double> values(total);
    for (Index i = 0; i < size; ++i) {
      if (i % 1024 == 0) workers.check();
      for (Index k = 0; k < total; ++k) values[k] = in[k][i];
      std::sort(values.begin(), std::partition(values.begin(), values.end(),
                                               [](double value) { return !std::isnan(value); }));
      for (Index k = 0; k < kept; ++k) out[k][i] = values[k < count ? k : total - kept + k];
    }
    return result;
  });
}
