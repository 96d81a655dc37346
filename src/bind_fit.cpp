// Bindings for fits, windows, and a fit's equations.
#include "estimate/nmse.h"
#include "estimate/offset.h"
#include "estimate/windows.h"
#include "progress.h"
#include "refined.h"

using namespace fogs;

namespace {

// Writes blocks of errors into an R matrix, with NA where they are missing.
ErrorSink copy_into(const Target& out) {
  return [out, not_available = NA_REAL](Index first, const Target& block) {
    view(out).middleRows(first, block.rows) = view(block).unaryExpr(
        [=](double value) { return std::isnan(value) ? not_available : value; });
  };
}

}  // namespace

// `tick` counts the stages, as in progress.h. A quick fit ends before it is called.
// [[Rcpp::export(rng = false)]]
SEXP core_fit(const Rcpp::List& values, const Rcpp::List& inputs, const Rcpp::List& settings,
              const std::string& wanted, int threads, SEXP tick = R_NilValue) {
  Progress progress(tick);
  const auto work = [&](Workers& workers) {
    const Settings chosen = as_settings(settings);
    const std::vector<Trial> trials = as_trials(values, inputs, chosen.design);
    return to_r(refine(trials, chosen, as_wanted(wanted), workers, [&] { ++progress.done(); }));
  };
  return with_workers(threads, work, [&] { progress.report(); });
}

// `tick` counts the windows, as in progress.h.
// [[Rcpp::export(rng = false)]]
SEXP core_windows(SEXP values, SEXP inputs, const Rcpp::IntegerVector& shape,
                  const Rcpp::List& settings, int threads, SEXP tick = R_NilValue) {
  Progress progress(tick);
  const auto work = [&](Workers& workers) {
    const Settings wanted = as_settings(settings);
    const Source x = as_source(values);
    const Source u = as_source(inputs);
    require_intact(x.cols == wanted.design.channels && u.cols == wanted.design.inputs &&
                   (u.cols == 0 || u.rows == x.rows));
    require_intact(shape.size() == 3 && shape[1] > 0 && 0 < shape[2] && shape[2] <= shape[0]);
    const WindowFits fits =
        fit_windows(x, u, {shape[0], shape[1], shape[2]}, wanted, workers, progress.done());
    progress.report();
    Rcpp::List failures(fits.shrink.size());
    for (Index w = 0; w < failures.size(); ++w) {
      if (const auto& failure = fits.failures[w]) failures[w] = to_r(*failure);
    }
    return Fields()
        .add("alpha", fits.alpha)
        .add("A", fits.coupling)
        .add("sigma", fits.sigma)
        .add("nmse", fits.nmse)
        .add("shrink", fits.shrink)
        .add("failures", failures)
        .list();
  };
  return with_workers(threads, work, [&] { progress.report(); });
}

// [[Rcpp::export(rng = false)]]
SEXP core_squares(SEXP observed, SEXP predicted) {
  return with_workers(1, [&](Workers&) {
    const Source x = as_source(observed);
    return to_r(error_squares(x, shaped(predicted, x.rows, x.cols)));
  });
}

// The one-step errors of the equations that count under a design, and NA in the others.
// `first_dropped` is 1 for each channel whose first equation was left out, and otherwise 0.
// [[Rcpp::export(rng = false)]]
SEXP core_equation_errors(const Rcpp::List& fields, const Rcpp::List& design, SEXP first_dropped,
                          SEXP values, SEXP inputs, int threads) {
  return with_workers(threads, [&](Workers& workers) {
    const Model model = as_model(fields);
    const Recording recording = as_recording(values, inputs, model);
    const EquationRule rule = as_design(design).rule();
    const Vector dropped = read(shaped(first_dropped, model.channels(), 1));
    const FullMemory full(recording.rows);
    Rcpp::NumericVector result = new_matrix(recording.rows, model.channels());
    equation_errors(model, rule, dropped, recording, 0, full.differences(model.alpha), workers,
                    copy_into(as_target(result)));
    return result;
  });
}

// The regressors of each row's equation: the lags of the centred channels, then the delayed inputs.
// [[Rcpp::export(rng = false)]]
SEXP core_regressors(const Rcpp::List& fields, SEXP values, SEXP inputs) {
  return with_workers(1, [&](Workers&) {
    const Model model = as_model(fields);
    const Recording recording = as_recording(values, inputs, model);
    Rcpp::NumericVector result =
        new_matrix(recording.rows, model.coupling.cols() + model.gain.cols());
    read_regressors(model, recording, 0, as_target(result));
    return result;
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_offset(const Rcpp::List& fit, SEXP values, SEXP inputs, int threads) {
  return with_workers(threads, [&](Workers& workers) {
    const Model model = as_model(fit);
    const Index n = model.channels();
    const Vector sigma = as_vector(field(fit, "sigma"));
    const Matrix prior = as_matrix(field(fit, "offset_prior"));
    const Matrix cor = as_matrix(field(fit, "cor"));
    require_intact(sigma.size() == n && prior.rows() == n && prior.cols() == n && cor.rows() == n &&
                   cor.cols() == n);
    const Index first = count_in(list_in(fit, "settings"), "first_equation", 1, kMostLags);
    const Recording trial = as_recording(values, inputs, model);
    const OffsetEstimator estimate(model, sigma, cor, first);
    return to_r(estimate(trial, sample_means(trial), prior, workers).offset);
  });
}
