#include "memory/basis.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <mutex>
#include <tuple>
#include <utility>
#include <vector>

namespace fogs {
namespace {

constexpr std::size_t kCachedBases = 16;

// The tail goes as j^-alpha, so a longer horizon needs a higher degree.
Vector chebyshev_nodes(const BasisRequest& request) {
  const double half = (request.upper - request.lower) / 2;
  if (half < 1e-12) return Vector::Constant(1, request.lower);
  const Index last = 15 + std::lround(half * (12 + std::log(request.horizon)));
  Vector nodes(last + 1);
  for (Index d = 0; d <= last; ++d) {
    const double angle = kPi * static_cast<double>(d) / static_cast<double>(last);
    nodes[d] = request.lower + half * (1 - std::cos(angle));
  }
  return nodes;
}

// A row for each kernel: psi at the exact lags, then its sums over bins of lags that grow
// geometrically. For data up to 1 in size, their errors add up to a bound on that of a filtered
// value.
Matrix binned_kernels(const Kernels& kernels, const Vector& rates, double horizon) {
  constexpr double kBinWidth = 0.35;
  const auto first = static_cast<double>(kernels.exact.rows());
  const auto bins = static_cast<Index>(std::ceil(std::log(horizon / first) / kBinWidth));
  Matrix tail(std::max<Index>(bins, 0), rates.size());
  for (Index bin = 0; bin < bins; ++bin) {
    const double lag = horizon * std::exp(-kBinWidth * static_cast<double>(bin));
    for (Index r = 0; r < rates.size(); ++r) {
      tail(bin, r) = kBinWidth * lag * std::exp(-rates[r] * lag);
    }
  }
  Matrix result(kernels.exact.cols(), kernels.exact.rows() + tail.rows());
  result.leftCols(kernels.exact.rows()) = kernels.exact.transpose();
  result.rightCols(tail.rows()) = product(tail, kernels.weights).transpose();
  return result;
}

std::shared_ptr<const Basis> build(const BasisRequest& request) {
  const Vector nodes = chebyshev_nodes(request);
  const Quadrature quadrature(request.horizon, request.tolerance);
  const bool full = request.memory == 0;
  const Vector rates = full ? quadrature.rates() : Vector();
  const Index length = (full ? kExactLags : request.memory) + kBlock;
  Kernels at_nodes{Matrix::Zero(length, nodes.size()), Matrix(rates.size(), nodes.size())};
  for (Index d = 0; d < nodes.size(); ++d) {
    gl_coefficients(nodes[d], &at_nodes.exact(0, d), full ? length : request.memory + 1);
    at_nodes.exact(1, d) = 0;
    if (full) at_nodes.weights.col(d) = quadrature.weights(nodes[d]);
  }
  const Matrix mix =
      column_space(binned_kernels(at_nodes, rates, request.horizon), request.tolerance);
  return std::make_shared<const Basis>(
      request, Interpolant{nodes, mix.transpose()},
      Kernels{product(at_nodes.exact, mix), product(at_nodes.weights, mix)}, rates);
}

auto key(const BasisRequest& request) {
  return std::tie(request.lower, request.upper, request.horizon, request.tolerance, request.memory);
}

}  // namespace

Matrix Interpolant::at(const Vector& alpha) const {
  const Index count = nodes.size();
  Matrix lagrange(count, alpha.size());
  for (Index g = 0; g < alpha.size(); ++g) {
    // The barycentric formula. At a node, one huge term outweighs the rest.
    double total = 0;
    for (Index d = 0; d < count; ++d) {
      const double distance = alpha[g] - nodes[d];
      const double weight = (d % 2 == 0 ? 1 : -1) * (d == 0 || d + 1 == count ? 0.5 : 1);
      total += lagrange(d, g) = weight / (std::abs(distance) < 1e-100 ? 1e-100 : distance);
    }
    lagrange.col(g) *= 1 / total;
  }
  Matrix weights(size() + 1, alpha.size());
  multiply(mix, lagrange, weights.topRows(size()));
  weights.row(size()) = -alpha.transpose();
  return weights;
}

Basis::Basis(const BasisRequest& request, Interpolant interpolant, Kernels kernels,
             const Vector& rates)
    : request(request),
      interpolant(std::move(interpolant)),
      kernels(std::move(kernels)),
      memory(this->kernels.exact.rows() - kBlock, rates),
      filter(memory, this->kernels, request.tolerance, request.horizon) {}

Kernels Basis::kernels_at(const Vector& alpha) const {
  const Matrix weights = interpolant.at(alpha).topRows(interpolant.size());
  Kernels result{product(kernels.exact, weights), product(kernels.weights, weights)};
  result.exact.row(1) = -alpha.transpose();
  return result;
}

Vector Basis::step_response(Index row) const {
  const Vector past = memory.past_of_ones(static_cast<double>(row));
  const Vector tail = past.tail(memory.rates().size()).cwiseProduct(memory.first_fade());
  return kernels.exact.topRows(memory.lags() + 1).colwise().sum().transpose() +
         cross(kernels.weights, tail);
}

std::shared_ptr<const Basis> basis_for(const BasisRequest& request) {
  static std::mutex mutex;
  static std::deque<std::shared_ptr<const Basis>> cache;
  const std::lock_guard<std::mutex> lock(mutex);
  for (const auto& basis : cache) {
    if (key(basis->request) == key(request)) return basis;
  }
  if (cache.size() == kCachedBases) cache.pop_front();
  return cache.emplace_back(build(request));
}

}  // namespace fogs
