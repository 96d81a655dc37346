#include "estimate/correlation.h"

#include <algorithm>
#include <cmath>

#include "estimate/constants.h"
#include "moments/filtered.h"

namespace fogs {
namespace {

void add_products(const Source& block, Matrix& gram, Workers& workers) {
  const Index n = block.cols;
  const double work = static_cast<double>(block.rows * n * n) / 2;
  const Index parts = workers.threads_for(work);
  workers.for_each(parts, work, [&](Index part) {
    for (Index from = 0; from < block.rows; from += kTile) {
      const Source tile(block.data + from, std::min(kTile, block.rows - from), n, block.stride);
      add_gram(tile, gram, n, part, parts);
    }
  });
}

// The sums of products of the errors in the rows of the fit's lagged products. A model without a
// mean has the errors e = D^alpha x - B u - A_1 x[s - 1] - ..., all of them filtered signals.
Matrix plain_error_products(const Estimate& fit) {
  const Model& model = fit.model;
  const Basis& basis = *fit.accumulator.basis;
  const Index n = model.channels();
  const Index inputs = model.gain.cols();
  const Index lags = model.lags();
  // The plain lags from 0 on, then each channel's difference.
  Matrix kernels = Matrix::Identity(1 + basis.memory.size(), 1 + lags + n);
  kernels.rightCols(n) = state_weights(basis.kernels_at(model.alpha), basis.memory);
  std::vector<FilteredSignal> terms;
  for (Index i = 0; i < n; ++i) terms.push_back({inputs + i, 1 + lags + i});
  for (Index j = 0; j < inputs; ++j) terms.push_back({j, 0});
  for (Index j = 0; j < n * lags; ++j) terms.push_back({inputs + j % n, 1 + j / n});
  Matrix weights(terms.size(), n);
  weights << Matrix::Identity(n, n), -model.gain.transpose(), -model.coupling.transpose();

  const FilteredProducts products(*fit.accumulator.lagged, basis.memory.rates(), kernels);
  return cross(weights, product(products.gram(products.columns(terms)), weights));
}

// A recording without the rows at its end that the lagged products, if any, hold.
Recording before_plain_rows(const Recording& recording, const LaggedProducts* lagged) {
  Recording head = recording;
  if (lagged == nullptr) return head;
  for (const Piece& piece : lagged->pieces) {
    if (piece.recording == &recording) head.rows = piece.begin;
  }
  return head;
}

// From the upper triangle of a Gram matrix.
Matrix cosines(const Matrix& gram) {
  Matrix result = Matrix::Identity(gram.rows(), gram.cols());
  for (Index j = 0; j < gram.cols(); ++j) {
    for (Index i = 0; i < j; ++i) {
      const double scale = std::sqrt(gram(i, i)) * std::sqrt(gram(j, j));
      result(i, j) = result(j, i) = scale > 0 ? std::clamp(gram(i, j) / scale, -1.0, 1.0) : 0;
    }
  }
  return result;
}

// With zeros for missing errors, a correlation is multiplied by the overlap n_ij / sqrt(n_i n_j) of
// the two channels' known errors. Dividing by it may not give a positive definite matrix, so this
// goes as many tenths of the way as still do.
Matrix restore(const Matrix& weakened, const Matrix& overlaps) {
  const Matrix full = weakened.cwiseQuotient(overlaps.cwiseMax(kLeastOverlap));
  for (int tenths = 10; tenths > 0; --tenths) {
    Matrix candidate = weakened + tenths / 10.0 * (full - weakened);
    Matrix trial = candidate;
    trial.diagonal().array() += 1e-10;
    if (cholesky(trial)) return candidate;
  }
  return weakened;
}

}  // namespace

Matrix error_correlation(const Estimate& fit, const Accumulator& before,
                         const std::vector<Piece>& pieces, Workers& workers, Matrix* kept) {
  const Model& model = fit.model;
  const Moments& moments = fit.accumulator.moments;
  const Design& design = moments.design;
  const Index n = design.channels;
  if (n == 1 && kept == nullptr) return Matrix::Ones(1, 1);
  const LaggedProducts* lagged = kept == nullptr ? fit.accumulator.lagged.get() : nullptr;
  Matrix gram = lagged != nullptr ? plain_error_products(fit) : Matrix::Zero(n, n);
  Matrix overlaps = Matrix::Zero(n, n);
  // If any channel left its first equation out, all do here. A gap costs only the model's lags,
  // also where the design has more, which it used to choose them.
  const EquationRule start = design.rule().dropping_first(!fit.first_error.isZero(0));
  const EquationRule gaps{1, model.lags(), design.complete, model.input_lag};
  Index later = 0;
  for (auto piece = pieces.rbegin(); piece != pieces.rend(); ++piece) {
    const Recording recording = before_plain_rows(*piece->recording, lagged);
    if (kept != nullptr) kept->resize(recording.rows, n);
    const auto add = [&](Index first, const Target& block) {
      MatrixView errors = view(block);
      Matrix known;
      if (moments.groups() > 1)
        known = errors.unaryExpr([](double e) { return std::isnan(e) ? 0.0 : 1.0; });
      errors.topRows(start.lost_at_start(recording, first, block.rows)).setZero();
      for (Index i = 0; i < n; ++i) {
        if (!std::isnan(errors.col(i).sum())) continue;
        errors.col(i) = errors.col(i).unaryExpr([](double e) { return std::isnan(e) ? 0 : e; });
      }
      for (Index r = 0; r < block.rows && design.forget < 1; ++r) {
        const auto age = static_cast<double>(later + piece->end - 1 - first - r);
        const double root = std::pow(design.forget, age / 2);
        errors.row(r) *= root;
        if (known.size() > 0) known.row(r) *= root;
      }
      add_products(errors, gram, workers);
      if (kept != nullptr) kept->middleRows(first, block.rows) = errors;
      if (known.size() > 0) add_products(known, overlaps, workers);
    };
    equation_errors(model, gaps, {}, recording, piece->begin,
                    differences_after(before, recording.rows_before + piece->begin, model), workers,
                    add);
    later += piece->end - piece->begin;
  }
  return moments.groups() > 1 ? restore(cosines(gram), cosines(overlaps)) : cosines(gram);
}

Matrix error_correlation(const Estimate& fit, const std::vector<Recording>& trials,
                         Workers& workers, Matrix* kept) {
  return error_correlation(fit, {fit.accumulator.basis, fit.design()}, Sample{trials, {}}.pieces(),
                           workers, kept);
}

double shared_noise(const Matrix& correlation) {
  Matrix inverse = Matrix::Identity(correlation.rows(), correlation.rows());
  Matrix root = correlation + kLeastEigenvalue * inverse;
  if (!cholesky(root)) return 1;
  solve_transposed(root, inverse);
  return 1 + kLeastEigenvalue - inverse.colwise().squaredNorm().cwiseInverse().mean();
}

bool shares_noise(const Matrix& correlation, double frequencies) {
  const Index n = correlation.rows();
  const double by_chance = static_cast<double>(n + 4) / (2 * frequencies);
  return n > 1 && n <= kMostJointRegressors &&
         shared_noise(correlation) > kCorrelatedShare + by_chance;
}

}  // namespace fogs
