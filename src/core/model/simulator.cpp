#include "model/simulator.h"

#include <algorithm>
#include <cmath>

#include "base/failure.h"

namespace fogs {
namespace {

double response_work(const Model& model, Index rows) {
  return static_cast<double>(rows * model.channels()) *
         static_cast<double>(model.coupling.size() + 400 * model.channels());
}

// For a few channels, a call to multiply() would cost more than the product.
void lagged_terms(const Matrix& coupling, const double* states, Vector& lagged) {
  if (coupling.size() > 16) return multiply(coupling, {states, coupling.cols(), 1, 0}, lagged);
  for (Index i = 0; i < coupling.rows(); ++i) {
    double sum = coupling(i, 0) * states[0];
    for (Index j = 1; j < coupling.cols(); ++j) sum += coupling(i, j) * states[j];
    lagged[i] = sum;
  }
}

}  // namespace

Simulator::Simulator(const Model& model, Index rows)
    : coupling_(model.coupling.rows(), model.coupling.cols()),
      full_(rows),
      near_(kBlock, model.channels()),
      far_(full_.memory.size(), kBlock * model.channels()) {
  const Index n = model.channels();
  for (Index k = 0; k < model.lags(); ++k) {
    coupling_.middleCols(k * n, n) = model.coupling.middleCols((model.lags() - 1 - k) * n, n);
  }
  Matrix far(kBlock, full_.memory.size());
  for (Index i = 0; i < n; ++i) {
    const SplitOrder order(model.alpha[i]);
    const Kernels kernel = gl_kernel(order.fraction, full_.quadrature);
    wholes_.push_back(order.whole);
    near_.col(i) = kernel.exact.col(0).segment(1, kBlock);
    full_.memory.past_weights(kernel, 0, far);
    far_.middleCols(i * kBlock, kBlock) = -far.transpose();
  }
}

// With alpha = whole + fraction, the recursion solves D^fraction w = ... and then sums w = D^whole
// z up. At orders near 1 or 2, a recursion on z itself would cancel large terms and lose digits.
void Simulator::run(const Target& path, Workers& workers) const {
  const Index n = path.cols;
  const Index lags = coupling_.cols() / n;
  const Index size = full_.memory.size();
  std::vector<WholeDifference> restore;
  restore.reserve(n);
  for (const int whole : wholes_) restore.emplace_back(-whole);
  Matrix pasts = Matrix::Zero(size, n);
  Matrix states = Matrix::Zero(n, lags + kBlock);
  Matrix pending = Matrix::Zero(kBlock, n);  // the terms of w that are known so far
  Vector lagged(n);
  Vector unused(size);
  MatrixView out = view(path);
  for (Index from = 0; from < path.rows; from += kBlock) {
    if (from % kTile == 0) workers.check();
    const Index rows = std::min(kBlock, path.rows - from);
    for (Index i = 0; i < n; ++i) {
      pending.col(i).head(rows) = out.col(i).segment(from, rows);
      if (from == 0) continue;
      add_cross(far_.middleCols(i * kBlock, kBlock), pasts.col(i), pending.col(i));
    }
    for (Index b = 0; b < rows; ++b) {
      lagged_terms(coupling_, &states(0, b), lagged);
      for (Index i = 0; i < n; ++i) {
        double* later = &pending(b, i);
        const double w = later[0] += lagged[i];
        states(i, lags + b) = restore[i](w);
        // Subtract w psi from the later rows of the block. The pairs always start at an even row,
        // since a load that straddles two recent stores stalls the processor.
        const double* psi = &near_(0, i);
        Index j = b + 1;
        if (j % 2 == 1) later[j++ - b] -= w * psi[0];
        for (; j < kBlock; j += 2) {
          Eigen::Map<Eigen::Vector2d>(later + j - b) -=
              w * Eigen::Map<const Eigen::Vector2d>(psi + j - b - 1);
        }
      }
    }
    for (Index i = 0; i < n; ++i) {
      for (Index b = 0; b < rows; ++b) {
        out(from + b, i) = states(i, lags + b);
        if (!std::isfinite(out(from + b, i))) throw Failure("overflow", i, from + b);
      }
      if (from + rows < path.rows) full_.memory.advance(&pasts(0, i), &pending(0, i), rows, unused);
    }
    std::copy_n(&states(0, kBlock), n * lags, states.data());
  }
}

void simulate(const Model& model, const Vector& x0, const Source& noise, const Matrix& mixing,
              const Source& inputs, const Target& out, Workers& workers) {
  const Index n = model.channels();
  const Matrix gain = model.gain.transpose();
  MatrixView path = view(out);
  path.row(0) = (x0 - model.mean).transpose();
  for (Index from = 1; from < out.rows; from += kTile) {
    const Index rows = std::min(kTile, out.rows - from);
    const ConstMatrixView shocks = read({noise.data + from - 1, rows, n, noise.stride});
    if (mixing.cols() > 1) multiply(shocks, mixing, path.middleRows(from, rows));
    for (Index i = 0; i < n && mixing.cols() == 1; ++i) {
      path.col(i).segment(from, rows) = mixing(i, 0) * shocks.col(i);
    }
  }
  model.colour(path.bottomRows(out.rows - 1));
  for (Index from = 1; from < out.rows; from += kTile) {
    const Index rows = std::min(kTile, out.rows - from);
    for (Index i = 0; i < n; ++i) {
      if (model.drift[i] != 0) path.col(i).segment(from, rows).array() += model.drift[i];
    }
    const Index driven = std::max(from, model.input_lag);
    if (inputs.cols > 0 && driven < from + rows) {
      const Index count = from + rows - driven;
      multiply(read(inputs).middleRows(driven - model.input_lag, count), gain,
               path.middleRows(driven, count), Into::kAdd);
    }
  }
  Simulator(model, out.rows).run(out, workers);
  for (Index i = 0; i < n; ++i) {
    if (model.mean[i] != 0) path.col(i).array() += model.mean[i];
    path(0, i) = x0[i];
  }
}

void impulse_response(const Model& model, Index horizon, double* out, Workers& workers) {
  const Index n = model.channels();
  const Simulator simulator(model, horizon + 1);
  workers.for_each(n, response_work(model, horizon), [&](Index j) {
    Matrix path = Matrix::Zero(horizon + 1, n);
    path(0, j) = 1;
    model.colour(path);
    simulator.run(path, workers);
    view({out + j * n, n, horizon + 1, n * n}) = path.transpose();
  });
}

Matrix forecast_variance(const Model& model, const Matrix& root, double drift_share, Index steps,
                         Workers& workers) {
  const Index n = model.channels();
  const Simulator simulator(model, steps);
  // A fixed number of partial sums keeps the result the same for any number of threads.
  std::vector<Matrix> parts(std::min<Index>(n, 4), Matrix::Zero(steps, n));
  const auto count = static_cast<Index>(parts.size());
  workers.for_each(count, response_work(model, steps), [&](Index part) {
    for (Index j = part; j < root.cols(); j += count) {
      Matrix path = Matrix::Zero(steps, n);
      path.row(0) = root.col(j).transpose();
      model.colour(path);
      simulator.run(path, workers);
      // With the impulse response g and its running sum G, step s adds to the variance
      //   g[s]^2 + drift_share (G[s]^2 - G[s - 1]^2).
      for (Index i = 0; i < n; ++i) {
        double sum = 0;
        for (Index s = 0; s < steps; ++s) {
          const double value = path(s, i);
          parts[part](s, i) += value * (value + drift_share * (2 * sum + value));
          sum += value;
        }
      }
    }
  });
  Matrix variance = Matrix::Zero(steps, n);
  for (const Matrix& part : parts) variance += part;
  for (Index i = 0; i < n; ++i) {
    for (Index s = 1; s < steps; ++s) variance(s, i) += variance(s - 1, i);
  }
  return variance;
}

}  // namespace fogs
