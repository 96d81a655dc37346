#include "model/one_step.h"

#include <algorithm>
#include <utility>

#include "base/relay.h"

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

  // Threads take blocks of rows that stay in cache, and an even number of them if there are
  // several. The stations are the channels' differences, and then the sink.
  constexpr Index kLongest = 6 * kTile;
  const Index total = recording.rows - begin;
  if (total <= 0) return;
  const Index parts = total <= kTile ? 1 : 2 * ((total + 2 * kLongest - 1) / (2 * kLongest));
  const Index length = kBlock * ((total + parts * kBlock - 1) / (parts * kBlock));
  const double work =
      static_cast<double>(total * n) * (kFilterWork + static_cast<double>(coefficients.rows()));
  Relay relay(n + 1, workers);
  relay.run((total + length - 1) / length, work, [&] {
    return [&, block = Matrix(length, n),
            regressors = Matrix(std::min(kTile, length), coefficients.rows()),
            space = FilterSpace()](Index task) mutable {
      const Index first = begin + task * length;
      const Index count = std::min(length, recording.rows - first);
      for (Index i = 0; i < n; ++i) {
        recording.channels[i].read(first, count, model.mean[i], Fill::kBridge, &block(0, i));
        relay.pass(i, task, [&] {
          for (Index row = 0; row < count; row += kTile) {
            differences[i].apply(&block(row, i), std::min(kTile, count - row), space);
          }
        });
      }
      regressors.rightCols(1).setOnes();
      for (Index row = 0; row < count; row += kTile) {
        const Index rows = std::min(kTile, count - row);
        read_regressors(model, recording, first + row,
                        regressors.topLeftCorner(rows, regressors.cols() - 1));
        multiply(regressors.topRows(rows), coefficients, block.middleRows(row, rows),
                 Into::kSubtract);
      }
      Vector observed(predictions ? count : 0);
      for (Index i = 0; i < n; ++i) {
        auto out = block.col(i).head(count);
        if (predictions) {
          recording.channels[i].read(first, count, 0, Fill::kBridge, observed.data());
          out = observed - out;
          rule.mark_unpredictable(recording, i, first, count, kMissing, out.data());
        } else {
          rule.mark_lost(recording, i, first, count, kMissing, out.data());
        }
      }
      relay.pass(n, task, [&] { sink(first, block.topRows(count)); });
    };
  });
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
