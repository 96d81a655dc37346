#include "model/one_step.h"

#include <algorithm>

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
