// Bindings for the measures of a network.
#include "bindings.h"
#include "model/directed.h"

using namespace fogs;

// The measure from each channel to each, with a column for each frequency.
// [[Rcpp::export(rng = false)]]
SEXP core_directed(const Rcpp::List& model, SEXP covariance, const std::string& name,
                   SEXP frequencies, double tolerance, int threads) {
  return with_workers(threads, [&](Workers& workers) {
    const Model system = as_model(model);
    const Index n = system.channels();
    const Measure kind = name == "pdc"    ? Measure::kPdc
                         : name == "gpdc" ? Measure::kGeneralisedPdc
                         : name == "dtf"  ? Measure::kDtf
                                          : Measure::kGranger;
    const DirectedMeasure measure({system, read(shaped(covariance, n, n))}, kind);
    return to_r(measure.at(as_vector(frequencies), tolerance, workers));
  });
}
