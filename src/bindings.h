// Conversions that all bindings share. R has checked every argument.
#pragma once

#include <Rcpp/Lightest>

#include "core/failure.h"
#include "core/model.h"
#include "core/workers.h"

namespace fogs {

// A double array as rows by the rest, a vector as one column, or NULL as none. Nothing is copied.
inline Source as_source(SEXP values) {
  if (Rf_isNull(values)) return {nullptr, 0, 0, 0};
  if (TYPEOF(values) != REALSXP) throw Failure("damaged");
  const Index size = Rf_xlength(values);
  const Index rows = Rf_isArray(values) ? Rf_nrows(values) : size;
  return {REAL_RO(values), rows, rows > 0 ? size / rows : Rf_ncols(values), rows};
}

inline Target as_target(Rcpp::NumericVector& values) {
  const Source shape = as_source(values);
  return {values.begin(), shape.rows, shape.cols, shape.stride};
}

inline Matrix as_matrix(SEXP values) { return read(as_source(values)); }

inline Vector as_vector(SEXP values) {
  const Source source = as_source(values);
  return Eigen::Map<const Vector>(source.data, source.rows * source.cols);
}

// An uninitialised matrix. Failing to allocate it unwinds the C++ stack too.
inline Rcpp::NumericVector new_matrix(Index rows, Index cols) {
  return Rcpp::unwindProtect(
      [=] { return Rf_allocMatrix(REALSXP, static_cast<int>(rows), static_cast<int>(cols)); });
}

inline Rcpp::NumericVector to_r(const Matrix& matrix) {
  Rcpp::NumericVector result = new_matrix(matrix.rows(), matrix.cols());
  std::copy_n(matrix.data(), matrix.size(), result.begin());
  return result;
}

inline Rcpp::NumericVector to_r(const Vector& vector) {
  return {vector.data(), vector.data() + vector.size()};
}

inline Model as_model(const Rcpp::List& fields) {
  Model model;
  model.alpha = as_vector(fields["alpha"]);
  model.mean = as_vector(fields["mean"]);
  model.drift = as_vector(fields["drift"]);
  const Index n = model.channels();
  const Source lags = as_source(fields["A_lags"]);
  model.coupling.resize(n, n + lags.cols);
  model.coupling.leftCols(n) = as_matrix(fields["A"]);
  if (lags.cols > 0) model.coupling.rightCols(lags.cols) = read(lags);
  model.gain = Rf_isNull(fields["B"]) ? Matrix(n, 0) : as_matrix(fields["B"]);
  model.input_lag = Rcpp::as<int>(fields["input_lag"]);
  return model;
}

// Runs `work(workers)`, which the user can interrupt. A Failure becomes a list for R to word.
template <class Work>
SEXP with_workers(int threads, const Work& work) {
  Workers workers(threads, Rcpp::checkUserInterrupt);
  try {
    return work(workers);
  } catch (const Failure& failure) {
    Rcpp::List result = Rcpp::List::create(
        Rcpp::Named("kind") = failure.what(),
        Rcpp::Named("channel") = static_cast<double>(failure.channel + 1),
        Rcpp::Named("row") = static_cast<double>(failure.row + 1),
        Rcpp::Named("trial") = static_cast<double>(failure.trial + 1));
    result.attr("class") = "fogs_failure";
    return result;
  }
}

}  // namespace fogs
