// Settings, moments and accumulators as plain R lists. Stored ones may have been edited, so every
// shape is checked before the core sees it.
#pragma once

#include "bindings.h"
#include "estimate/fit.h"

namespace fogs {

// Both read the one flat list of settings. Moments hold the fields of their design too.
Design as_design(const Rcpp::List& list);
Settings as_settings(const Rcpp::List& list);

// What profiles need: the moments, and the interpolant of their basis.
Rcpp::List to_r(const Moments& moments, const Interpolant& interpolant);
Moments as_moments(const Rcpp::List& stored);
Interpolant as_interpolant(const Rcpp::List& stored);

// A stream's state. It holds its basis, so that later releases may choose theirs differently.
Rcpp::List to_r(const Accumulator& accumulator);
Accumulator as_accumulator(const Rcpp::List& stored);

// A column for each channel; all missing before a stream has dropped any rows.
Rcpp::NumericVector to_r(const std::vector<History>& histories);
std::vector<History> as_histories(SEXP stored, Index channels);

// The orders, coefficients, mean and drift.
Fields equation_fields(const Model& model);
Rcpp::List to_r(const Solution& solution);

}  // namespace fogs
