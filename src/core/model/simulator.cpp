#include "model/simulator.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "base/failure.h"

namespace fogs {
namespace {

double response_work(const Model& model, Index rows) {
  return static_cast<double>(rows * model.channels()) *
         static_cast<double>(model.coupling.size() + 400 * model.channels());
}

// How many responses to run side by side: enough to turn the products with a large A into matrix
// products, but no more than 32 MB hold.
Index responses_together(Index channels, Index rows) {
  return std::clamp<Index>(std::min(channels / 8, (Index{1} << 22) / (rows * channels)), 1, 32);
}

// The responses to some columns of noise at row 0, side by side.
Matrix responses(const Model& model, const Simulator& simulator, const Source& shocks, Index rows,
                 Workers& workers) {
  const Index n = model.channels();
  Matrix paths = Matrix::Zero(rows, n * shocks.cols);
  for (Index j = 0; j < shocks.cols; ++j) {
    paths.row(0).segment(j * n, n) = read(shocks).col(j).transpose();
    model.colour(paths.middleCols(j * n, n));
  }
  simulator.run(paths, workers);
  return paths;
}

// Calls add(response, sum) for the response (rows x n) to each column of `shocks`. A fixed number
// of partial sums keeps the result the same for any number of threads.
Matrix sum_over_responses(const Model& model, const Matrix& shocks, Index rows, Matrix zero,
                          const std::function<void(const Source&, Matrix&)>& add,
                          Workers& workers) {
  const Index n = model.channels();
  const Simulator simulator(model, rows);
  const Index together = responses_together(n, rows);
  std::vector<Matrix> parts(std::min<Index>(n, 4), zero);
  const auto count = static_cast<Index>(parts.size());
  workers.for_each(count, response_work(model, rows), [&](Index part) {
    for (Index j = part * together; j < shocks.cols(); j += count * together) {
      const Source some = shocks.middleCols(j, std::min(together, shocks.cols() - j));
      const Matrix paths = responses(model, simulator, some, rows, workers);
      for (Index c = 0; c < paths.cols(); c += n) add(paths.middleCols(c, n), parts[part]);
    }
  });
  for (const Matrix& part : parts) zero += part;
  return zero;
}

// For a few channels, a call to multiply() would cost more than the product.
void lagged_terms(const Matrix& coupling, const Source& states, Matrix& lagged) {
  if (coupling.size() > 16 || states.cols > 1) return multiply(coupling, states, lagged);
  for (Index i = 0; i < coupling.rows(); ++i) {
    double sum = coupling(i, 0) * states.data[0];
    for (Index j = 1; j < coupling.cols(); ++j) sum += coupling(i, j) * states.data[j];
    lagged(i) = sum;
  }
}

// Subtracts w psi from the rows after row b of a block. The pairs always start at an even row,
// since a load that straddles two recent stores stalls the processor.
inline void pass_on(double w, const double* psi, Index b, double* block) {
  Index j = b + 1;
  if (j % 2 == 1) block[j++] -= w * psi[0];
  for (; j < kBlock; j += 2) {
    Eigen::Map<Eigen::Vector2d>(block + j) -=
        w * Eigen::Map<const Eigen::Vector2d>(psi + j - b - 1);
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
  const Index n = coupling_.rows();
  const Index paths = path.cols / n;
  const Index lags = coupling_.cols() / n;
  const Index size = full_.memory.size();
  std::vector<WholeDifference> restore;
  restore.reserve(path.cols);
  for (Index p = 0; p < paths; ++p) {
    for (const int whole : wholes_) restore.emplace_back(-whole);
  }
  Matrix pasts = Matrix::Zero(size, path.cols);
  // A column for each path: its last `lags` states, then those of the block.
  Matrix states = Matrix::Zero(n * (lags + kBlock), paths);
  Matrix pending = Matrix::Zero(kBlock, path.cols);  // the terms of w that are known so far
  Matrix lagged(n, paths);
  Vector unused(size);
  MatrixView out = view(path);
  for (Index from = 0; from < path.rows; from += kBlock) {
    if (from % kTile == 0 || paths > 1) workers.check();
    const Index rows = std::min(kBlock, path.rows - from);
    for (Index c = 0; c < path.cols; ++c)
      pending.col(c).head(rows) = out.col(c).segment(from, rows);
    for (Index i = 0; i < n && from > 0; ++i) {
      add_cross(far_.middleCols(i * kBlock, kBlock), {&pasts(0, i), size, paths, n * size},
                {&pending(0, i), kBlock, paths, n * kBlock});
    }
    for (Index b = 0; b < rows; ++b) {
      lagged_terms(coupling_, states.middleRows(n * b, n * lags), lagged);
      for (Index p = 0, c = 0; p < paths; ++p) {
        for (Index i = 0; i < n; ++i, ++c) {
          const double w = pending(b, c) += lagged(c);
          states(n * (lags + b) + i, p) = restore[c](w);
          pass_on(w, &near_(0, i), b, &pending(0, c));
        }
      }
    }
    for (Index p = 0, c = 0; p < paths; ++p) {
      for (Index i = 0; i < n; ++i, ++c) {
        for (Index b = 0; b < rows; ++b) {
          out(from + b, c) = states(n * (lags + b) + i, p);
          if (!std::isfinite(out(from + b, c))) throw Failure("overflow", i, from + b);
        }
        if (from + rows < path.rows)
          full_.memory.advance(&pasts(0, c), &pending(0, c), rows, unused);
      }
      std::copy_n(&states(n * kBlock, p), n * lags, &states(0, p));
    }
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

void impulse_response(const Model& model, const Source& shocks, Index horizon, double* out,
                      Workers& workers) {
  const Index n = model.channels();
  const Simulator simulator(model, horizon + 1);
  const Index together = responses_together(n, horizon + 1);
  const Index tasks = (shocks.cols + together - 1) / together;
  workers.for_each(tasks, response_work(model, horizon), [&](Index task) {
    const Index first = task * together;
    const Source some = read(shocks).middleCols(first, std::min(together, shocks.cols - first));
    const Matrix paths = responses(model, simulator, some, horizon + 1, workers);
    view({out + first * n, paths.cols(), horizon + 1, n * shocks.cols}) = paths.transpose();
  });
}

Matrix gramians(const Model& model, const std::vector<Index>& ends, Workers& workers) {
  const Index n = model.channels();
  const auto count = static_cast<Index>(ends.size());
  const auto add_products = [&](const Source& path, Matrix& sums) {
    for (Index k = 0, from = 0; k < count; from = ends[k++]) {
      add_gram(read(path).middleRows(from, ends[k] - from), {&sums(0, k), n, n, n}, n);
    }
  };
  Matrix sums = sum_over_responses(model, Matrix::Identity(n, n), ends.back(),
                                   Matrix::Zero(n * n, count), add_products, workers);
  for (Index k = 0; k < count; ++k) {
    MatrixView gramian = view({&sums(0, k), n, n, n});
    gramian = Matrix(gramian.selfadjointView<Eigen::Upper>());
    if (k > 0) sums.col(k) += sums.col(k - 1);
  }
  return sums;
}

Matrix forecast_variance(const Model& model, const Matrix& root, double drift_share, Index steps,
                         Workers& workers) {
  const Index n = model.channels();
  // With the impulse response g and its running sum G, step s adds to the variance
  //   g[s]^2 + drift_share (G[s]^2 - G[s - 1]^2).
  const auto add_squares = [&](const Source& path, Matrix& added) {
    for (Index i = 0; i < n; ++i) {
      double sum = 0;
      for (Index s = 0; s < steps; ++s) {
        const double value = read(path)(s, i);
        added(s, i) += value * (value + drift_share * (2 * sum + value));
        sum += value;
      }
    }
  };
  Matrix variance =
      sum_over_responses(model, root, steps, Matrix::Zero(steps, n), add_squares, workers);
  for (Index i = 0; i < n; ++i) {
    for (Index s = 1; s < steps; ++s) variance(s, i) += variance(s - 1, i);
  }
  return variance;
}

}  // namespace fogs
