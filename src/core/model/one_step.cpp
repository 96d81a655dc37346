#include "model/one_step.h"

#include <algorithm>
#include <utility>

namespace fogs {

void read_regressors(const Model& model, const Recording& recording, Index from,
                     const Target& out) {
  Vector origin = Vector::Zero(model.channels() + model.gain.cols());
  origin.head(model.channels()) = model.mean;
  read_regressors(recording, origin, model.input_lag, from,
                  view(out).leftCols(model.coupling.cols()),
                  view(out).rightCols(model.gain.cols()));
}

void one_step(const Model& model, const Recording& recording, Index begin,
              std::vector<Difference> differences, bool predictions, Workers& workers,
              const ErrorSink& sink) {
  const Index n = model.channels();
  Matrix coefficients(model.coupling.cols() + model.gain.cols() + 1, n);
  coefficients.topRows(model.coupling.cols()) = model.coupling.transpose();
  coefficients.middleRows(model.coupling.cols(), model.gain.cols()) = model.gain.transpose();
  coefficients.bottomRows(1) = model.drift.transpose();

  const EquationRule rule{1, model.lags(), 0, model.input_lag};

  // A block is long enough to be worth its threads, and short enough to stay in cache.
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
      regressors.rightCols(1).setOnes();
      FilterSpace space;
      Vector observed(kTile);
      for (Index from = first; from < last; from += kTile) {
        const Index rows = std::min(kTile, last - from);
        for (Index i = low; i < high; ++i) {
          double* out = &block(from - first, i);
          recording.channels[i].read(from, rows, model.mean[i], Fill::kBridge, out);
          differences[i].apply(out, rows, space);
        }
        read_regressors(model, recording, from,
                        regressors.topLeftCorner(rows, regressors.cols() - 1));
        multiply(regressors.topRows(rows), coefficients.middleCols(low, high - low),
                 block.block(from - first, low, rows, high - low), Into::kSubtract);
        for (Index i = low; i < high; ++i) {
          auto out = block.col(i).segment(from - first, rows);
          if (predictions) {
            recording.channels[i].read(from, rows, 0, Fill::kBridge, observed.data());
            out = observed.head(rows) - out;
            rule.mark_unpredictable(recording, i, from, rows, kMissing, out.data());
          } else {
            rule.mark_lost(recording, i, from, rows, kMissing, out.data());
          }
        }
      }
    });
    sink(first, block.topRows(last - first));
  }
}

void equation_errors(const Model& model, const EquationRule& rule, const Vector& first_errors,
                     const Recording& recording, Index begin, std::vector<Difference> differences,
                     Workers& workers, const ErrorSink& sink) {
  const auto mark = [&](Index first, const Target& block) {
    for (Index i = 0; i < block.cols; ++i) {
      rule.dropping_first(first_errors.size() > 0 && first_errors[i] != 0)
          .mark_lost(recording, i, first, block.rows, kMissing, &view(block)(0, i));
    }
    sink(first, block);
  };
  one_step(model, recording, begin, std::move(differences), false, workers, mark);
}

}  // namespace fogs
