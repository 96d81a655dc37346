// Conversions that all bindings share. R has checked every argument.
#pragma once

#include <Rcpp/Lightest>
#include <string>
#include <type_traits>
#include <vector>

#include "base/failure.h"
#include "base/workers.h"
#include "model/model.h"

namespace fogs {

inline void require_intact(bool intact) {
  if (!intact) throw Failure("damaged");
}

// A double array as rows by the rest, a vector as one column, or NULL as none. Nothing is copied.
inline Source as_source(SEXP values) {
  if (Rf_isNull(values)) return {nullptr, 0, 0, 0};
  require_intact(TYPEOF(values) == REALSXP);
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

// An element of a list, or NULL.
inline SEXP field(const Rcpp::List& list, const char* name) {
  return list.containsElementNamed(name) ? static_cast<SEXP>(list[name]) : R_NilValue;
}

inline Rcpp::List list_in(const Rcpp::List& list, const char* name) {
  require_intact(TYPEOF(field(list, name)) == VECSXP);
  return field(list, name);
}

inline double number_in(const Rcpp::List& list, const char* name) {
  SEXP value = field(list, name);
  require_intact(Rf_isNumeric(value) && Rf_xlength(value) == 1);
  return Rf_asReal(value);
}

inline Index count_in(const Rcpp::List& list, const char* name, Index lower, Index upper) {
  const double value = number_in(list, name);
  require_intact(value >= static_cast<double>(lower) && value <= static_cast<double>(upper));
  return static_cast<Index>(value);
}

// Builds a named list.
class Fields {
 public:
  template <class Value>
  Fields& add(const char* name, const Value& value) {
    names_.emplace_back(name);
    if constexpr (std::is_base_of_v<Eigen::EigenBase<Value>, Value>) {
      values_.emplace_back(to_r(value));
    } else if constexpr (std::is_same_v<Value, Index>) {
      values_.emplace_back(Rf_ScalarReal(static_cast<double>(value)));
    } else {
      values_.emplace_back(Rcpp::wrap(value));
    }
    return *this;
  }

  Rcpp::List list() const {
    Rcpp::List result(values_.begin(), values_.end());
    result.names() = names_;
    return result;
  }

 private:
  std::vector<std::string> names_;
  std::vector<Rcpp::RObject> values_;
};

inline Rcpp::List to_r(const Failure& failure) {
  Rcpp::List result = Fields()
                          .add("kind", std::string(failure.what()))
                          .add("channel", failure.channel + 1)
                          .add("row", failure.row + 1)
                          .add("trial", failure.trial + 1)
                          .list();
  result.attr("class") = "fogs_failure";
  return result;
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
    return to_r(failure);
  }
}

}  // namespace fogs
