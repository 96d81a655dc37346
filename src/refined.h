// The refinement's settings and results as plain R lists.
#pragma once

#include "estimate/refine.h"
#include "stored.h"

namespace fogs {

// Values with at least one row, and inputs with as many or no columns.
Trial as_trial(SEXP values, SEXP inputs, Index channels, Index input_count);

// Lists of them, with at least one trial.
std::vector<Trial> as_trials(const Rcpp::List& values, const Rcpp::List& inputs,
                             const Design& design);

// The inputs of the steps to forecast: a row for each.
Source as_future(SEXP future, const Model& model);

// From "estimate", "orders" or "all": the evidence that is wanted with a fit.
Wanted as_wanted(const std::string& name);

Levels as_levels(const Rcpp::List& fields);

// NULL stands for a spectrum without segments.
StreamSpectrum as_stream_spectrum(SEXP stored, Index channels);
Rcpp::List to_r(const StreamSpectrum& spectrum);

Rcpp::List to_r(const Refinement& found);

}  // namespace fogs
