// Conversions that all bindings share. R has checked the user's arguments, but a stored object may
// have been edited, so every shape is checked here before the core sees it.
#pragma once

#include <Rcpp/Lightest>
#include <algorithm>
#include <string>
#include <type_traits>
#include <vector>

#include "base/failure.h"
#include "base/workers.h"
#include "data/recording.h"
#include "model/model.h"

namespace fogs {

// Above R's limits, and low enough that no size computed from them overflows.
constexpr Index kMostLags = 1 << 8;
constexpr Index kMostColumns = 1 << 12;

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

// Throws unless the array has this shape.
inline Source shaped(SEXP values, Index rows, Index cols) {
  const Source source = as_source(values);
  require_intact(source.rows == rows && source.cols == cols);
  return source;
}

// A matrix with `rows` rows, and at least one column.
inline Matrix with_rows(SEXP values, Index rows) {
  const Source source = as_source(values);
  require_intact(source.rows == rows && source.cols > 0);
  return read(source);
}

// Orders that round to a whole number from -2 to 2, which is what the filter takes.
inline Vector as_orders(SEXP values) {
  Vector alpha = as_vector(values);
  require_intact(alpha.size() > 0 && (alpha.array().abs() < 2.5).all());
  return alpha;
}

inline Model as_model(const Rcpp::List& fields) {
  Model model;
  model.alpha = as_orders(field(fields, "alpha"));
  const Index n = model.channels();
  model.mean = read(shaped(field(fields, "mean"), n, 1));
  model.drift = read(shaped(field(fields, "drift"), n, 1));
  const auto optional = [&](const char* name) {
    return Rf_isNull(field(fields, name)) ? Matrix(n, 0) : with_rows(field(fields, name), n);
  };
  const Source first = shaped(field(fields, "A"), n, n);
  const Matrix later = optional("A_lags");
  require_intact(later.cols() % n == 0 && later.cols() / n < kMostLags);
  model.coupling.resize(n, n + later.cols());
  model.coupling.leftCols(n) = read(first);
  model.coupling.rightCols(later.cols()) = later;
  const Matrix gain = optional("B"), further = optional("B_lags");
  model.gain.resize(n, gain.cols() + further.cols());
  model.gain.leftCols(gain.cols()) = gain;
  model.gain.rightCols(further.cols()) = further;
  model.ar = optional("ar");
  model.ma = optional("ma");
  const bool heard = !Rf_isNull(field(fields, "sensor_sd"));
  model.sensor_sd =
      heard ? Vector(read(shaped(field(fields, "sensor_sd"), n, 1))) : Vector::Zero(n);
  // R delays the inputs of any other model: see core_inputs().
  const bool one_delay =
      TYPEOF(field(fields, "input_lag")) != VECSXP && Rf_isNull(field(fields, "input_start"));
  model.input_lag = one_delay ? count_in(fields, "input_lag", 0, kMostLags) : 0;
  return model;
}

// Values with at least one row, and inputs with as many or no columns.
inline Recording as_recording(SEXP values, SEXP inputs) {
  const Source x = as_source(values);
  const Source u = as_source(inputs);
  require_intact(x.rows > 0 && x.cols > 0 && (u.cols == 0 || u.rows == x.rows));
  return {x, u};
}

inline Recording as_recording(SEXP values, SEXP inputs, Index channels, Index input_count) {
  require_intact(as_source(values).cols == channels && as_source(inputs).cols == input_count);
  return as_recording(values, inputs);
}

inline Recording as_recording(SEXP values, SEXP inputs, const Model& model) {
  return as_recording(values, inputs, model.channels(), model.gain.cols());
}

// Runs `work(workers)`, which the user can interrupt. A Failure becomes a list for R to word.
// `report` is called on R's thread whenever the work looks for an interrupt.
template <class Work>
SEXP with_workers(int threads, const Work& work, const std::function<void()>& report = {}) {
  Workers workers(std::max(threads, 1), [&report] {
    Rcpp::checkUserInterrupt();
    if (report) report();
  });
  try {
    return work(workers);
  } catch (const Failure& failure) {
    return to_r(failure);
  }
}

}  // namespace fogs
