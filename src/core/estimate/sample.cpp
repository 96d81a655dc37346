#include "estimate/sample.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "estimate/constants.h"
#include "estimate/held_out.h"
#include "estimate/magnitude.h"
#include "profile/regression.h"

namespace fogs {
namespace {

// Is some channel's noise so far below its values that the kernels' usual error would show?
bool needs_precision(const Estimate& fit) {
  const Moments& moments = fit.accumulator.moments;
  for (Index i = 0; i < moments.design.channels; ++i) {
    const double squares = own_lag_columns(moments, i, 1).squaredNorm();
    if (fit.residual_squares[i] < kFineNoise * kFineNoise * squares) return true;
  }
  return false;
}

}  // namespace

bool has_gaps(const Recording& trial) {
  return std::any_of(trial.channels.begin(), trial.channels.end(),
                     [](const Column& column) { return column.has_gaps(); });
}

std::vector<Piece> Sample::pieces() const {
  std::vector<Piece> pieces;
  pieces.reserve(trials.size());
  for (const Recording& trial : trials) pieces.push_back({&trial, 0, trial.rows});
  return pieces;
}

double Sample::horizon() const {
  double horizon = 128;
  for (const Recording& trial : trials) {
    while (horizon < static_cast<double>(trial.rows)) horizon *= 2;
  }
  return horizon;
}

std::shared_ptr<const Basis> basis_for(const Settings& settings, double horizon, double tolerance,
                                       Index memory) {
  BasisRequest request{kInfinity, -kInfinity, horizon, tolerance, memory};
  for (const Interval& interval : settings.intervals) {
    request.lower = std::min(request.lower, interval.lower);
    request.upper = std::max(request.upper, interval.upper);
  }
  return basis_for(request);
}

Estimate fit_pieces(Accumulator accumulator, const std::vector<Piece>& pieces,
                    const Matrix& offset_error_root, const Settings& settings, const Solver& solver,
                    Workers& workers) {
  const Design& design = accumulator.moments.design;
  const Index n = design.channels;
  const std::optional<HeldOut> split =
      std::isnan(settings.shrink) ? hold_out(accumulator.moments, pieces) : std::nullopt;
  std::optional<Moments> early;
  if (split) {
    accumulator.absorb(split->early, workers);
    early = accumulator.moments;
    early->fade(std::pow(design.forget, static_cast<double>(split->rows)));
    early->add_offset_error(offset_error_root);
    accumulator.absorb(split->late, workers);
  } else {
    accumulator.absorb(pieces, workers);
  }
  accumulator.moments.add_offset_error(offset_error_root);
  for (const Piece& piece : pieces) check_growth(*piece.recording, Vector::Constant(n, kInfinity));
  for (const Piece& piece : pieces) check_magnitudes(*piece.recording);
  Solution solution = solver(
      {accumulator.moments, early, accumulator.basis->interpolant, accumulator.known_origin()});
  for (const Piece& piece : pieces) check_growth(*piece.recording, solution.sigma);
  return {std::move(solution), std::move(accumulator), {}, {}, {}};
}

Estimate fit_sample(const Sample& sample, const Settings& settings, Index memory,
                    const Solver& solver, Workers& workers) {
  const auto attempt = [&](double tolerance) {
    return fit_pieces({basis_for(settings, sample.horizon(), tolerance, memory), settings.design},
                      sample.pieces(), sample.offset_error_root, settings, solver, workers);
  };
  Estimate fit = attempt(kUsualTolerance);
  if (needs_precision(fit)) fit = attempt(kPreciseTolerance);
  return fit;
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
    differences.emplace_back(basis.kernels_at(model.alpha.segment(i, 1)), basis.memory,
                             accumulator.pasts.col(i) - shift * ones);
  }
  return differences;
}

}  // namespace fogs
