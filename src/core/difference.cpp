#include "difference.h"

#include <algorithm>
#include <cmath>

#include "failure.h"

namespace fogs {
namespace {

// The regressors of `rows` equations, in the order of a model's coefficients: lags, inputs, one.
void read_regressors(const Model& model, const Recording& recording, Index from, Index rows,
                     Matrix& out) {
  const Index n = model.channels();
  Index col = 0;
  for (; col < model.coupling.cols(); ++col) {
    recording.channels[col % n].read(from - 1 - col / n, rows, model.mean[col % n], Fill::kHold,
                                     &out(0, col));
  }
  for (const Column& input : recording.inputs) {
    input.read(from - model.input_lag, rows, 0, Fill::kHold, &out(0, col));
    input.mark_gaps(from - model.input_lag, rows, 0, kMissing, &out(0, col++));
  }
  out.col(col).setOnes();
}

}  // namespace

Difference::Difference(double alpha, const Quadrature& quadrature, const Memory& memory)
    : whole_(SplitOrder(alpha).whole),
      filter_(memory, gl_kernel(SplitOrder(alpha).fraction, quadrature)),
      past_(Vector::Zero(memory.size())) {}

Difference::Difference(const Kernels& kernel, const Memory& memory, Vector past)
    : whole_(0), filter_(memory, kernel), past_(std::move(past)) {}

void Difference::apply(double* values, Index rows, FilterSpace& space) {
  if (!whole_.is_identity()) {
    WholeDifference whole = whole_;  // A local copy stays in registers.
    for (Index row = 0; row < rows; ++row) values[row] = whole(values[row]);
    whole_ = whole;
  }
  filter_.apply(past_.data(), values, rows, {values, rows, 1, kTile}, space);
}

FullMemory::FullMemory(Index rows, double tolerance)
    : quadrature(static_cast<double>(rows), tolerance), memory(kExactLags, quadrature.rates()) {}

std::vector<Difference> FullMemory::differences(const Vector& alpha) const {
  std::vector<Difference> result;
  result.reserve(alpha.size());
  for (Index i = 0; i < alpha.size(); ++i) result.emplace_back(alpha[i], quadrature, memory);
  return result;
}

void gl_difference(const Recording& recording, const Vector& alpha, const Target& out,
                   Workers& workers) {
  const FullMemory full(recording.rows);
  const double work = kFilterWork * static_cast<double>(out.rows * out.cols);
  workers.for_each(alpha.size(), work, [&](Index i) {
    Difference difference(alpha[i], full.quadrature, full.memory);
    FilterSpace space;
    Vector tile(kTile);
    for (Index from = 0; from < recording.rows; from += kTile) {
      workers.check();
      const Index rows = std::min(kTile, recording.rows - from);
      recording.channels[i].read(from, rows, 0, Fill::kBridge, tile.data());
      difference.apply(tile.data(), rows, space);
      if (!std::isfinite(tile.head(rows).sum()) && !tile.head(rows).allFinite()) {
        throw Failure("overflow", i, from);
      }
      std::copy_n(tile.data(), rows, out.data + i * out.stride + from);
    }
  });
}

void one_step(const Model& model, const Recording& recording, Index begin,
              std::vector<Difference> differences, bool predictions, Workers& workers,
              const ErrorSink& sink) {
  const Index n = model.channels();
  Matrix coefficients(model.coupling.cols() + model.gain.cols() + 1, n);
  coefficients.topRows(model.coupling.cols()) = model.coupling.transpose();
  coefficients.middleRows(model.coupling.cols(), model.gain.cols()) = model.gain.transpose();
  coefficients.bottomRows(1) = model.drift.transpose();

  // A block is long enough to repay its threads, and short enough to stay in cache.
  const Index tiles = (recording.rows - begin + kTile - 1) / kTile;
  Matrix block(kTile * std::min(tiles, std::max<Index>(8, 768 / n)), n);
  for (Index first = begin; first < recording.rows; first += block.rows()) {
    const Index last = std::min(first + block.rows(), recording.rows);
    const double work = static_cast<double>((last - first) * n) *
                        (kFilterWork + static_cast<double>(coefficients.rows()));
    const Index groups = std::min(n, workers.threads_for(work));
    workers.for_each(groups, work, [&](Index group) {
      const Index low = n * group / groups;
      const Index high = n * (group + 1) / groups;
      Matrix regressors(std::min(kTile, last - first), coefficients.rows());
      FilterSpace space;
      Vector observed(kTile);
      for (Index from = first; from < last; from += kTile) {
        const Index rows = std::min(kTile, last - from);
        for (Index i = low; i < high; ++i) {
          double* out = &block(from - first, i);
          recording.channels[i].read(from, rows, model.mean[i], Fill::kBridge, out);
          differences[i].apply(out, rows, space);
        }
        read_regressors(model, recording, from, rows, regressors);
        multiply(regressors.topRows(rows), coefficients.middleCols(low, high - low),
                 block.block(from - first, low, rows, high - low), Into::kSubtract);
        for (Index i = low; i < high; ++i) {
          const Column& column = recording.channels[i];
          auto out = block.col(i).segment(from - first, rows);
          if (predictions) {
            column.read(from, rows, 0, Fill::kBridge, observed.data());
            out = observed.head(rows) - out;
          } else {
            column.mark_gaps(from, rows, 0, kMissing, out.data());
          }
          column.mark_gaps(from - 1, rows, model.lags() - 1, kMissing, out.data());
          if (from + recording.offset == 0) out[0] = kMissing;
        }
      }
    });
    sink(first, block.topRows(last - first));
  }
}

}  // namespace fogs
