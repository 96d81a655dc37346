#include "estimate/spike_slab.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace fogs {
namespace {

// Before the data, the counts of real and absent couplings are these. The chance of finding any
// among independent channels is then below 5%, and falls with their number.
constexpr double kPriorReal = 0.5;
constexpr double kPriorAbsent = 1.5;
// And one coupling of this size, in units of the noise, has been seen.
constexpr double kPriorSize = 0.2;
// A coupling below the first probability is dropped, which adds about 1% to the squared error. All
// are dropped if none reaches the second.
constexpr double kLeastKept = 0.1;
constexpr double kLeastFound = 0.5;
// One normal prior must beat no coupling by about the 5% point of chi-squared. A selection pays
// AIC's charge for its share.
constexpr double kDenseCharge = 4;
constexpr double kShareCharge = 2;
// The sweeps end when no mean moves by this many standard errors.
constexpr double kSweepTolerance = 0.01;
constexpr int kMostSweeps = 60;
// A regressor that the free ones explain to this share of its squares is one of them.
constexpr double kExplained = 1e-11;

struct Prior {
  double ridge = 1 / (kPriorSize * kPriorSize);
  double real = 0, count = 0;  // the expected number of real coefficients, and the number of all

  // For one coefficient, given the others.
  double log_odds(double own) const {
    return std::log((kPriorReal + std::max(real - own, 0.0)) /
                    (kPriorAbsent + std::max(count - 1 - real + own, 0.0)));
  }
  double share() const { return (kPriorReal + real) / (kPriorReal + kPriorAbsent + count); }
};

// One regression's posterior, in which the coefficients are independent.
class Posterior {
 public:
  explicit Posterior(const NormalEquations& equations)
      : probability(Vector::Zero(equations.score.size())),
        mean(probability),
        equations_(equations),
        left_(equations.score),
        through_(Vector::Zero(equations.explained.rows())),
        loss_(equations.squares) {
    if (!(equations.squares > 0)) return;
    lengths_ = equations.gram->diagonal() - equations.explained.colwise().squaredNorm().transpose();
    for (Index j = 0; j < mean.size(); ++j) {
      if (lengths_[j] > kExplained * (*equations.gram)(j, j)) sequence_.push_back(j);
    }
    // Strongest first, so that the channels' sequence does not matter.
    const Vector gains = left_.cwiseAbs2().cwiseQuotient(lengths_);
    std::sort(sequence_.begin(), sequence_.end(),
              [&](Index a, Index b) { return gains[a] > gains[b]; });
  }

  // Updates each coefficient in turn, given the others.
  void sweep(const Prior& prior) {
    if (sequence_.empty()) return;
    const double ridge = prior.ridge * equations_.inflation;
    const double noise = loss_ / equations_.degrees;
    const double variance = noise * equations_.inflation;
    double spread = 0;
    movement = sizes = occam_ = 0;
    for (const Index j : sequence_) {
      const double precision = lengths_[j] + ridge;
      const double score =
          left_[j] + equations_.explained.col(j).dot(through_) + lengths_[j] * mean[j];
      const double if_real = score / precision;
      const double narrowing = std::log(precision / ridge);
      const double log_odds =
          prior.log_odds(probability[j]) + (score * if_real / variance - narrowing) / 2;
      const double p = probability[j] = 1 / (1 + std::exp(-std::max(log_odds, -700.0)));
      const double change = p * if_real - mean[j];
      const double errors = std::abs(change) * std::sqrt(precision / variance);
      // Most means stay near 0, and skipping their updates makes a sweep linear in their number.
      if (errors > kSweepTolerance / 2) {
        mean[j] += change;
        left_ -= change * equations_.gram->col(j);
        through_ += change * equations_.explained.col(j);
      }
      movement = std::max(movement, errors);
      spread += p * if_real * if_real * ((1 - p) * lengths_[j] + ridge);
      sizes += p * (if_real * if_real + variance / precision) / noise;
      occam_ += p * narrowing;
    }
    const double residual =
        equations_.squares - mean.dot(equations_.score + left_) - through_.squaredNorm();
    loss_ = std::max(residual + spread, 1e-14 * equations_.squares);
  }

  double deviance(double share) const {
    if (sequence_.empty()) return 0;
    const auto entropy = [](double p, double prior) { return p > 0 ? p * std::log(p / prior) : 0; };
    double sum =
        occam_ + equations_.degrees / equations_.inflation * std::log(loss_ / equations_.squares);
    for (const Index j : sequence_) {
      sum += 2 * (entropy(probability[j], share) + entropy(1 - probability[j], 1 - share));
    }
    return sum;
  }

  // With g for a regressor's squares, a mean is p score / (g + ridge), or score / (g + penalty).
  double penalty(Index j, double ridge) const {
    if (probability[j] < kLeastKept) return kInfinity;
    return (lengths_[j] * (1 - probability[j]) + ridge * equations_.inflation) / probability[j];
  }

  double count() const { return static_cast<double>(sequence_.size()); }

  Vector probability, mean;
  double movement = 0;  // the last sweep's largest, in standard errors
  double sizes = 0;     // the expected sum of squared coefficients, over the noise variance

 private:
  const NormalEquations& equations_;
  std::vector<Index> sequence_;
  Vector lengths_;
  Vector left_, through_;  // score - gram mean, and explained mean
  double loss_, occam_ = 0;
};

// By Woodbury's identity, from the Cholesky factor of the shared gram + ridge.
double ridge_deviance(const NormalEquations& equations, const Matrix& root, double ridge) {
  const Index free = equations.explained.rows();
  Matrix turned(root.rows(), free + 1);
  turned.leftCols(free) = equations.explained.transpose();
  turned.col(free) = equations.score;
  solve_transposed(root, turned);
  Matrix rest = -cross(turned, turned);
  rest.diagonal().head(free).array() += 1;
  rest(free, free) += equations.squares;
  if (!cholesky(rest)) return -kInfinity;
  const Eigen::ArrayXd logs = 2 * rest.diagonal().array().log();
  return equations.degrees / equations.inflation * (logs[free] - std::log(equations.squares)) +
         logs.head(free).sum() + (root.diagonal().array().square() / ridge).log().sum();
}

}  // namespace

Selection spike_and_slab(const std::vector<NormalEquations>& regressions, Workers& workers) {
  std::vector<Posterior> posteriors(regressions.begin(), regressions.end());
  const auto n = static_cast<Index>(regressions.size());
  const Index size = regressions[0].score.size();
  Prior prior;
  for (const Posterior& posterior : posteriors) prior.count += posterior.count();
  for (int sweep = 0; sweep < kMostSweeps; ++sweep) {
    workers.for_each(n, prior.count * static_cast<double>(200 + size),
                     [&](Index i) { posteriors[i].sweep(prior); });
    double movement = 0, sizes = kPriorSize * kPriorSize;
    prior.real = 0;
    for (const Posterior& posterior : posteriors) {
      movement = std::max(movement, posterior.movement);
      sizes += posterior.sizes;
      prior.real += posterior.probability.sum();
    }
    prior.ridge = (1 + prior.real) / sizes;
    if (sweep > 0 && movement < kSweepTolerance) break;
  }

  Selection found{Matrix(size, n), Matrix(size, n), Matrix(size, n), prior.share(), prior.ridge};
  for (Index i = 0; i < n; ++i) {
    found.probability.col(i) = posteriors[i].probability;
    found.mean.col(i) = posteriors[i].mean;
    found.deviance += posteriors[i].deviance(found.share);
    for (Index j = 0; j < size; ++j) found.penalty(j, i) = posteriors[i].penalty(j, found.ridge);
  }
  if (!(found.probability.maxCoeff() >= kLeastFound)) {
    found.penalty.setConstant(kInfinity);
    found.deviance = std::min(found.deviance, 0.0);
  }
  found.mean = (found.penalty.array() < kInfinity).select(found.mean, 0);
  return found;
}

bool is_dense(const std::vector<NormalEquations>& regressions, const Selection& selection,
              double ridge) {
  if (ridge == kInfinity) return false;
  if (ridge == 0) ridge = selection.ridge;
  const Matrix* factored = nullptr;
  Matrix root;
  double deviance = selection.is_empty() ? kDenseCharge : -kShareCharge;
  for (const NormalEquations& equations : regressions) {
    if (!(equations.squares > 0)) continue;
    if (equations.gram.get() != factored) {
      factored = equations.gram.get();
      root = *factored;
      root.diagonal().array() += ridge;
      if (!cholesky(root)) return true;
    }
    deviance += ridge_deviance(equations, root, ridge);
  }
  return !(deviance >= selection.deviance);
}

}  // namespace fogs
