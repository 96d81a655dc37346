#include "estimate/order_profile.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

namespace fogs {
namespace {

// A set is followed while it lies within this deviance of the best: past the 99.99% point.
constexpr double kDepth = 18;
// Steps aim at this change in the root of the deviance, so that a line between two errs by 0.04.
constexpr double kRootStep = 0.4;
constexpr double kLongestStep = 0.06;
constexpr double kTolerance = 0.005;

struct Node {
  double alpha, score, own, own_variance;
};
using Path = std::vector<Node>;

Node node_at(const TermSearch& search, const Terms& terms, const Optimum& optimum,
             const Charges& charges) {
  const Matrix& curvature = optimum.at.curvature;
  double variance = 0;
  if (terms.own) {
    const Vector unit = Vector::Unit(curvature.rows(), 0);
    variance = 2 * search.dispersion() * std::abs(curvature.ldlt().solve(unit)[0]);
  }
  return {optimum.parameters[0], search.score(terms, optimum, charges),
          optimum.parameters[search.layout.own], variance};
}

// Follows a minimum to both sides, until its score passes `limit` or the range ends.
Path follow(const TermSearch& search, const Candidate& from, const Charges& charges, bool prior,
            double limit) {
  const auto solve = [&](const Vector& start, double alpha) {
    return search.descend(from.terms, start, alpha, alpha, prior, kTolerance);
  };
  const Optimum centre = solve(from.optimum.parameters, from.order());
  const Node middle = node_at(search, from.terms, centre, charges);
  Path path{middle};
  const TermRequest& request = search.request();
  for (const double end : {request.lower, request.upper}) {
    Vector last = centre.parameters, slope = Vector::Zero(last.size());
    double root = 0;
    double step = std::min(kLongestStep, 0.3 / std::sqrt(search.likelihood.spectrum().count.sum()));
    while (last[0] != end) {
      double alpha = end < last[0] ? std::max(last[0] - step, end) : std::min(last[0] + step, end);
      if (alpha * last[0] < 0) alpha = 0;
      Optimum next = solve(last + (alpha - last[0]) * slope, alpha);
      if (!std::isfinite(next.at.deviance)) next = solve(last, alpha);
      if (!std::isfinite(next.at.deviance)) break;
      path.push_back(node_at(search, from.terms, next, charges));
      if (path.back().score > limit) break;
      slope = (next.parameters - last) / (alpha - last[0]);
      last = next.parameters;
      const double before =
          std::exchange(root, std::sqrt(std::abs(path.back().score - middle.score)));
      const double wanted = root * root > kDepth ? root / 2 : kRootStep;
      step = std::min(kLongestStep, step * std::clamp(wanted / std::abs(root - before), 0.5, 2.5));
    }
  }
  std::sort(path.begin(), path.end(),
            [](const Node& a, const Node& b) { return a.alpha < b.alpha; });
  return path;
}

Node interpolate(const Path& path, double alpha) {
  const auto right = std::partition_point(path.begin(), path.end(),
                                          [alpha](const Node& node) { return node.alpha < alpha; });
  if (right != path.end() && right->alpha == alpha) return *right;
  if (right == path.begin() || right == path.end()) return {alpha, kInfinity, 0, 0};
  const Node& left = *(right - 1);
  const double share = (alpha - left.alpha) / (right->alpha - left.alpha);
  const auto between = [share](double a, double b) { return a + share * (b - a); };
  return {alpha, between(left.score, right->score), between(left.own, right->own),
          between(left.own_variance, right->own_variance)};
}

}  // namespace

double OrderProfile::at(double order) const {
  const Index right =
      std::lower_bound(alpha.data(), alpha.data() + alpha.size(), order) - alpha.data();
  if (right < alpha.size() && alpha[right] == order) return deviance[right];
  if (right == 0 || right == alpha.size()) return kInfinity;
  const double share = (order - alpha[right - 1]) / (alpha[right] - alpha[right - 1]);
  return deviance[right - 1] + share * (deviance[right] - deviance[right - 1]);
}

OrderProfile order_profile(const TermSearch& search, const Charges& charges, bool prior) {
  // The chosen model is followed over the whole range, so that every order has a value.
  std::vector<Path> paths{follow(search, search.best(), charges, prior, kInfinity)};
  std::vector<Terms> followed{search.best().terms};
  double least = kInfinity;
  for (const auto& [terms, optimum] : search.candidates()) {
    least = std::min(least, search.score(terms, optimum, charges));
  }
  for (const Candidate& candidate : search.candidates()) {
    const double score = search.score(candidate.terms, candidate.optimum, charges);
    bool needed = score < least + kDepth;
    for (std::size_t k = 0; k < paths.size() && needed; ++k) {
      needed = !(followed[k] == candidate.terms &&
                 interpolate(paths[k], candidate.order()).score < score + 0.1);
    }
    if (!needed) continue;
    paths.push_back(follow(search, candidate, charges, prior, least + kDepth));
    followed.push_back(candidate.terms);
  }
  Path nodes;
  for (const Path& path : paths) {
    for (const Node& node : path) {
      Node lowest = node;
      for (const Path& other : paths) {
        const Node there = interpolate(other, node.alpha);
        if (there.score < lowest.score) lowest = there;
      }
      if (&path == paths.data() || lowest.score > node.score - 2) nodes.push_back(lowest);
    }
  }
  std::sort(nodes.begin(), nodes.end(),
            [](const Node& a, const Node& b) { return a.alpha < b.alpha; });
  const auto same = [](const Node& a, const Node& b) { return a.alpha == b.alpha; };
  nodes.erase(std::unique(nodes.begin(), nodes.end(), same), nodes.end());
  const Vector blank(nodes.size());
  OrderProfile result{blank, blank, blank, blank};
  for (Index g = 0; g < blank.size(); ++g) {
    result.alpha[g] = nodes[g].alpha;
    result.deviance[g] = nodes[g].score;
    result.own[g] = nodes[g].own;
    result.own_variance[g] = nodes[g].own_variance;
  }
  result.deviance.array() -= result.deviance.minCoeff();
  return result;
}

}  // namespace fogs
