#include "estimate/fit.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/failure.h"
#include "estimate/shrinkage.h"

namespace fogs {
namespace {

// The kernels' error is a share of the values, so the usual tolerance serves until the noise is
// below kFineNoise of them.
constexpr double kUsualTolerance = 1e-9;
constexpr double kPreciseTolerance = 1e-13;
constexpr double kFineNoise = 1e-5;
constexpr double kLargestMagnitude = 1e100;

std::shared_ptr<const Basis> choose_basis(const FitSettings& settings, double horizon,
                                          double tolerance) {
  BasisRequest request{kInfinity, -kInfinity, horizon, tolerance, settings.memory};
  for (const Interval& interval : settings.solver.intervals) {
    request.lower = std::min(request.lower, interval.lower);
    request.upper = std::max(request.upper, interval.upper);
  }
  return basis_for(request);
}

// Throws if a channel ends so far above where it began that doubles cannot hold its noise. An
// infinite noise asks only about the growth.
void check_growth(const Recording& recording, Index channel, double noise) {
  const Column& column = recording.channels[channel];
  const double growth = column.growth();
  const bool lost = growth > 1e13 || (growth > 1e8 && noise < 1e-13 * column.peak());
  if (lost && column.peak_row() >= recording.rows - recording.rows / 10 - 2) {
    throw Failure("explosive", channel);
  }
}

bool needs_precision(const Fit& fit) {
  const Moments& moments = fit.accumulator.moments;
  for (Index i = 0; i < moments.design.channels; ++i) {
    const double squares = own_lag_columns(moments, i, 1).squaredNorm();
    if (fit.solution.residual_squares[i] < kFineNoise * kFineNoise * squares) return true;
  }
  return false;
}

// The pieces before a row, counted through them all, and the rest.
std::pair<std::vector<Piece>, std::vector<Piece>> cut(const std::vector<Piece>& pieces, Index row) {
  std::vector<Piece> early, late;
  for (const Piece& piece : pieces) {
    const Index middle = std::clamp(piece.begin + row, piece.begin, piece.end);
    if (middle > piece.begin) early.push_back({piece.recording, piece.begin, middle});
    if (middle < piece.end) late.push_back({piece.recording, middle, piece.end});
    row -= piece.end - piece.begin;
  }
  return {early, late};
}

void fix_orders(SolverSettings& settings, const Vector& alpha) {
  for (Index i = 0; i < alpha.size(); ++i) {
    Interval& interval = settings.intervals[i];
    interval.lower = interval.upper = std::clamp(alpha[i], interval.lower, interval.upper);
  }
}

}  // namespace

Accumulator stream_accumulator(const FitSettings& settings, double horizon) {
  return {choose_basis(settings, horizon, kPreciseTolerance), settings.design};
}

void check_magnitudes(const Recording& recording, bool whole) {
  const auto check = [whole](const std::vector<Column>& columns, const char* fault) {
    for (std::size_t j = 0; j < columns.size(); ++j) {
      const double peak = columns[j].peak();
      if (peak > kLargestMagnitude || (whole && peak > 0 && peak < 1 / kLargestMagnitude)) {
        throw Failure(fault, static_cast<Index>(j));
      }
    }
  };
  check(recording.channels, "magnitude");
  check(recording.inputs, "input_magnitude");
}

Fit fit_pieces(Accumulator accumulator, const std::vector<Piece>& pieces,
               const SolverSettings& settings, Workers& workers, const Matrix& spread) {
  const Design& design = accumulator.moments.design;
  const Index n = design.channels;
  Index rows = 0;
  for (const Piece& piece : pieces) rows += piece.end - piece.begin;
  const Index all_rows = rows + pieces[0].recording->rows_before + pieces[0].begin;
  const double remembered = std::min(static_cast<double>(all_rows), 1 / (1 - design.forget));
  std::optional<Moments> early;
  if (std::isnan(settings.shrink) && !data_is_plentiful(design, remembered)) {
    const Index held_out = held_out_rows(static_cast<Index>(remembered));
    const auto [first, second] = cut(pieces, rows - held_out);
    accumulator.absorb(first, workers);
    early = accumulator.moments;
    early->fade(std::pow(design.forget, static_cast<double>(held_out)));
    early->add_offset_error(spread);
    accumulator.absorb(second, workers);
  } else {
    accumulator.absorb(pieces, workers);
  }
  accumulator.moments.add_offset_error(spread);
  const auto check_all = [&](const Vector& noise) {
    for (const Piece& piece : pieces) {
      for (Index i = 0; i < n; ++i) check_growth(*piece.recording, i, noise[i]);
    }
  };
  check_all(Vector::Constant(n, kInfinity));
  for (const Piece& piece : pieces) check_magnitudes(*piece.recording);
  Solution solution = solve(accumulator.moments, early, accumulator.basis->interpolant,
                            accumulator.known_origin(), settings, workers);
  check_all(solution.sigma);
  return {std::move(accumulator), std::move(solution)};
}

std::vector<Piece> whole(const std::vector<Recording>& trials) {
  std::vector<Piece> pieces;
  pieces.reserve(trials.size());
  for (const Recording& trial : trials) pieces.push_back({&trial, 0, trial.rows});
  return pieces;
}

Fit fit_trials(const std::vector<Recording>& trials, const FitSettings& settings, Workers& workers,
               const Matrix& spread) {
  const std::vector<Piece> pieces = whole(trials);
  double horizon = 256;  // Powers of 4, so that similar lengths share a basis.
  for (const Recording& trial : trials) {
    while (horizon < static_cast<double>(trial.rows)) horizon *= 4;
  }
  SolverSettings solver = settings.solver;
  if (settings.wavelet) {
    Vector alpha(settings.design.channels);
    for (Index i = 0; i < alpha.size(); ++i) alpha[i] = wavelet_order(trials, i, *settings.wavelet);
    fix_orders(solver, alpha);
  }
  const auto attempt = [&](const Design& design, double tolerance) {
    return fit_pieces({choose_basis(settings, horizon, tolerance), design}, pieces, solver, workers,
                      spread);
  };
  Fit fit = attempt(settings.design, kUsualTolerance);
  if (needs_precision(fit)) fit = attempt(settings.design, kPreciseTolerance);
  if (!settings.lifted) return fit;
  fix_orders(solver, fit.solution.model.alpha);
  Design lifted = settings.design;
  lifted.lags = settings.memory;
  solver.underdetermined = true;
  return attempt(lifted, kPreciseTolerance);
}

std::vector<Difference> differences_after(const Accumulator& accumulator, Index rows,
                                          const Model& model) {
  const Basis& basis = *accumulator.basis;
  const Vector ones = basis.memory.past_of_ones(static_cast<double>(rows));
  const Vector origin = accumulator.known_origin();
  std::vector<Difference> differences;
  differences.reserve(model.channels());
  for (Index i = 0; i < model.channels(); ++i) {
    // A channel that has not been seen has been at its mean.
    const double shift = std::isnan(accumulator.origin[i]) ? 0 : model.mean[i] - origin[i];
    differences.emplace_back(basis.kernel(model.alpha[i]), basis.memory,
                             accumulator.pasts.col(i) - shift * ones);
  }
  return differences;
}

}  // namespace fogs
