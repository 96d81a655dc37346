// Bindings for streams.
#include "estimate/correlation.h"
#include "estimate/fo_gs.h"
#include "estimate/magnitude.h"
#include "model/forecast.h"
#include "refined.h"

using namespace fogs;

namespace {

// A stream's recent rows, and what it has kept of the rows before `begin`.
struct Stream {
  Accumulator accumulator;
  Index begin;
  Recording recording;

  static Recording rows_of(const Rcpp::List& stream, const Design& design) {
    const Source values = as_source(field(stream, "values"));
    const Source inputs = as_source(field(stream, "inputs"));
    const std::vector<History> before = as_histories(field(stream, "before"), design.channels);
    const Index rows = count_in(stream, "filled", 1, values.rows);
    require_intact(values.cols == design.channels && inputs.cols == design.inputs &&
                   (inputs.cols == 0 || inputs.rows >= rows));
    Recording recording(read(values).topRows(rows), inputs, before.data());
    recording.rows_before = count_in(stream, "dropped", 0, Index{1} << 50);
    return recording;
  }

  explicit Stream(const Rcpp::List& stream)
      : accumulator(as_accumulator(list_in(stream, "state"))),
        begin(count_in(stream, "begin", 0, count_in(stream, "filled", 0, Index{1} << 31))),
        recording(rows_of(stream, accumulator.moments.design)) {}
};

// The stream's spectrum, with the segments of its rows from `begin` to `end`. A last part of a
// segment counts as that share of the segment that ends with it.
StreamSpectrum spectrum_up_to(const Rcpp::List& stored, const Stream& stream, Index end,
                              const Settings& settings, Workers& workers) {
  StreamSpectrum spectrum = as_stream_spectrum(field(stored, "spectrum"), settings.design.channels);
  const ConstMatrixView values = read(as_source(field(stored, "values")));
  for (Index from = stream.begin; from < end && end >= kSegmentRows; from += kSegmentRows) {
    const Index last = std::max(std::min(from + kSegmentRows, end), kSegmentRows);
    const auto rows = static_cast<double>(std::min(kSegmentRows, end - from));
    spectrum.add(values.middleRows(last - kSegmentRows, kSegmentRows), rows / kSegmentRows,
                 std::pow(settings.design.forget, rows), *settings.refining, workers);
  }
  return spectrum;
}

}  // namespace

// [[Rcpp::export(rng = false)]]
SEXP core_stream_start(const Rcpp::List& settings, double horizon) {
  return with_workers(
      1, [&](Workers&) { return to_r(stream_accumulator(as_settings(settings), horizon)); });
}

// Scans a chunk for values that no fit could take.
// [[Rcpp::export(rng = false)]]
SEXP core_stream_check(SEXP values, SEXP inputs) {
  return with_workers(1, [&](Workers&) {
    check_magnitudes(as_recording(values, inputs), false);
    return R_NilValue;
  });
}

// The stream's state once it has taken its rows before `end`, and the histories of its `dropped`
// rows.
// [[Rcpp::export(rng = false)]]
SEXP core_stream_absorb(const Rcpp::List& stored, double end, int dropped, int threads) {
  return with_workers(threads, [&](Workers& workers) {
    Stream stream(stored);
    require_intact(0 <= dropped && dropped <= end && static_cast<double>(stream.begin) <= end &&
                   end <= static_cast<double>(stream.recording.rows));
    const auto last = static_cast<Index>(end);
    stream.accumulator.absorb({{&stream.recording, stream.begin, last}}, workers);
    std::vector<History> before;
    before.reserve(stream.recording.channels.size());
    for (const Column& column : stream.recording.channels)
      before.push_back(column.history_at(dropped));
    return Fields().add("state", to_r(stream.accumulator)).add("before", to_r(before)).list();
  });
}

// The stream's spectrum once it has taken its rows before `end`.
// [[Rcpp::export(rng = false)]]
SEXP core_stream_spectrum(const Rcpp::List& stored, double end, const Rcpp::List& settings,
                          int threads) {
  return with_workers(threads, [&](Workers& workers) {
    const Stream stream(stored);
    const Settings chosen = as_settings(settings);
    require_intact(chosen.refining &&
                   chosen.design.channels == stream.accumulator.moments.design.channels &&
                   end <= static_cast<double>(stream.recording.rows));
    return to_r(spectrum_up_to(stored, stream, static_cast<Index>(end), chosen, workers));
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_stream_fit(const Rcpp::List& stored, const Rcpp::List& settings,
                     const std::string& wanted, int threads) {
  return with_workers(threads, [&](Workers& workers) {
    const Stream stream(stored);
    const Index rows = stream.recording.rows;
    const std::vector<Piece> pieces{{&stream.recording, stream.begin, rows}};
    const Settings chosen = as_settings(settings);
    const auto* method = std::get_if<GridSearch>(&chosen.method);
    require_intact(method != nullptr &&
                   chosen.design.channels == stream.accumulator.moments.design.channels);
    Estimate fit = fit_stream(*method, stream.accumulator, pieces[0], chosen, workers);
    Matrix correlation = error_correlation(fit, stream.accumulator, pieces, workers);
    require_intact(!chosen.refining || fit.model.gain.cols() == 0);
    const StreamSpectrum spectrum =
        chosen.refining ? spectrum_up_to(stored, stream, rows, chosen, workers) : StreamSpectrum(0);
    const Trial latest{read(as_source(field(stored, "values"))).topRows(rows), {nullptr, 0, 0, 0}};
    return to_r(refine_stream(std::move(fit), std::move(correlation), spectrum, latest, chosen,
                              as_wanted(wanted), workers));
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_stream_forecast(const Rcpp::List& fields, const Rcpp::List& stored, SEXP future,
                          int threads) {
  return with_workers(threads, [&](Workers& workers) {
    const Model model = as_model(fields);
    const Stream stream(stored);
    const Design& design = stream.accumulator.moments.design;
    require_intact(design.channels == model.channels() && design.inputs == model.gain.cols());
    const Index taken = stream.recording.rows_before + stream.begin;
    return to_r(forecast(model, stream.recording, stream.begin,
                         differences_after(stream.accumulator, taken, model),
                         as_future(future, model), workers));
  });
}
