// Bindings for EDF and BDF files. `file` is a result of R's `edf_header()`. Records and samples
// count from 0, and a read that fails gives NULL.
#include "bindings.h"
#include "data/edf.h"

using namespace fogs;

namespace {

std::int64_t whole(double value) { return static_cast<std::int64_t>(value); }

EdfFile open_edf(const Rcpp::List& file) {
  return {Rcpp::as<std::string>(file["native_path"]), whole(file["header_bytes"]),
          whole(file["record_bytes"])};
}

}  // namespace

// [[Rcpp::export(rng = false)]]
SEXP core_edf_bytes(const Rcpp::List& file, const Rcpp::NumericVector& records, double position,
                    int size) {
  const Rcpp::RawVector result = Rcpp::unwindProtect(
      [&] { return Rf_allocMatrix(RAWSXP, size, static_cast<int>(records.size())); });
  EdfFile edf = open_edf(file);
  for (R_xlen_t k = 0; k < records.size(); ++k) {
    if (!edf.read_bytes(whole(records[k]), whole(position), size, RAW(result) + k * size)) {
      return R_NilValue;
    }
  }
  return result;
}

// [[Rcpp::export(rng = false)]]
SEXP core_edf_samples(const Rcpp::List& file, const Rcpp::List& signals, double first,
                      double rows) {
  const Rcpp::NumericVector position = signals["position"], gain = signals["gain"],
                            intercept = signals["intercept"], samples = signals["samples"];
  std::vector<EdfSignal> wanted(position.size());
  for (R_xlen_t j = 0; j < position.size(); ++j) {
    wanted[j] = {whole(position[j]), gain[j], intercept[j]};
  }
  Rcpp::NumericVector result = new_matrix(whole(rows), position.size());
  const bool read =
      open_edf(file).read_samples(wanted, file["width"], whole(samples[0]), whole(first),
                                  whole(rows), result.begin(), Rcpp::checkUserInterrupt);
  return read ? static_cast<SEXP>(result) : R_NilValue;
}
