// The Learner's use of the priors that the channels share: on the couplings, the terms and the
// orders.
#include <algorithm>
#include <cmath>
#include <utility>

#include "estimate/learner.h"
#include "estimate/spike_slab.h"

namespace fogs {
namespace {

// A regression with this many degrees of freedom, and a loss as large, has a known variance of 1.
constexpr double kKnownVariance = 1e9;

bool is_between(const Parameter& parameter, Index channels) {
  const auto [kind, row, col] = parameter.places[0];
  return kind == Parameter::Kind::kCoupling && col % channels != row;
}

// The deviance to second order in the couplings, which are now `values` and stand at `positions`
// among the parameters. The others are at their best, and follow.
NormalEquations quadratic(const Evaluation& at, const std::vector<Index>& positions,
                          const Vector& values) {
  std::vector<Index> others;
  for (Index p = 0; p < at.gradient.size(); ++p) {
    if (!std::binary_search(positions.begin(), positions.end(), p)) others.push_back(p);
  }
  const auto block = [&](const std::vector<Index>& rows, const std::vector<Index>& cols) {
    Matrix result(rows.size(), cols.size());
    for (Index j = 0; j < result.cols(); ++j) {
      for (Index i = 0; i < result.rows(); ++i) result(i, j) = at.curvature(rows[i], cols[j]) / 2;
    }
    return result;
  };
  Matrix root = block(others, others);
  root.diagonal().array() += 1e-9 * root.diagonal().array() + 1e-6;
  if (!cholesky(root)) return {};
  Matrix explained = block(others, positions);
  solve_transposed(root, explained);
  const auto gram =
      std::make_shared<const Matrix>(block(positions, positions) - cross(explained, explained));
  Vector score = product(*gram, values);
  for (Index k = 0; k < score.size(); ++k) score[k] -= at.gradient[positions[k]] / 2;
  return {gram, Matrix(0, score.size()), score, kKnownVariance, kKnownVariance};
}

}  // namespace

CouplingPrior::CouplingPrior(const Solution& first)
    : shrink(first.shrink),
      dense_ridge(first.penalty.drops() ? 0 : first.shrink),
      probability(first.probability),
      ridges(Matrix::Constant(first.model.channels(), first.model.coupling.cols(), first.shrink)) {
  const Index n = first.model.channels();
  for (Index j = 0; j < first.penalty.selected.rows(); ++j) {
    ridges.col(j) = first.penalty.selected.row(j).transpose() / std::pow(first.sigma[j % n], 2);
  }
  if (first.wandering.size() < 2) return;
  Vector sorted = first.wandering;
  std::sort(sorted.data(), sorted.data() + n);
  inflation = 1 + sorted[n - 1] * sorted[n - 2];
}

double Learner::select_couplings(const CrossSpectrum& spectrum, NoisyModel& system) {
  Model& model = system.model;
  const Index n = model.channels();
  std::vector<Parameter> parameters = joint_parameters(model, 0);
  std::vector<Index> positions;
  std::vector<Parameter::Place> places;
  double least_ridge = 0;
  for (std::size_t p = 0; p < parameters.size(); ++p) {
    if (!is_between(parameters[p], n)) continue;
    least_ridge = std::exchange(parameters[p].ridge, 0);
    positions.push_back(static_cast<Index>(p));
    places.push_back(parameters[p].places[0]);
  }
  if (places.empty()) return kMissing;
  const Evaluation at = JointLikelihood(spectrum, system, parameters, workers_).evaluate(true);
  if (at.curvature.size() == 0) return kMissing;
  Vector values(places.size());
  for (Index k = 0; k < values.size(); ++k)
    values[k] = model.coupling(places[k].row, places[k].col);
  std::vector<NormalEquations> equations{quadratic(at, positions, values)};
  if (!equations[0].gram) return kMissing;
  equations[0].inflation = band_.is_whole() ? prior_.inflation : 1;
  const Selection found = spike_and_slab(equations, workers_);

  const double ridge = std::max(prior_.dense_ridge, least_ridge);
  const bool dense = is_dense(equations, found, ridge);
  prior_.shrink = !dense                                   ? found.common_ridge()
                  : prior_.dense_ridge > 0 || shrink_ == 0 ? prior_.dense_ridge
                                                           : found.ridge;
  prior_.ridges.setConstant(dense ? prior_.shrink : kInfinity);
  prior_.probability.setZero();
  prior_.probability.diagonal().setConstant(kMissing);
  for (Index k = 0; k < values.size(); ++k) {
    const auto [kind, row, col] = places[k];
    double& chance = prior_.probability(row, col % n);
    chance = std::max(chance, found.probability(k, 0));
    if (dense) continue;
    prior_.ridges(row, col) = found.penalty(k, 0);
    model.coupling(row, col) = found.mean(k, 0);
  }
  const Vector slope = 2 * equations[0].score - product(*equations[0].gram, values);
  return at.deviance + values.dot(slope) + found.deviance * equations[0].inflation;
}

Vector Learner::score_of_couplings(const CrossSpectrum& spectrum, NoisyModel system) const {
  system.model.coupling -= system.model.between_channels();
  JointLikelihood null(spectrum, system, joint_parameters(system.model, kInfinity), workers_);
  null.minimise({1e-3, 100});
  const std::vector<Parameter> parameters = joint_parameters(null.estimate().model, 0);
  std::vector<Index> positions;
  for (std::size_t p = 0; p < parameters.size(); ++p) {
    if (is_between(parameters[p], system.model.channels()))
      positions.push_back(static_cast<Index>(p));
  }
  const Evaluation at =
      JointLikelihood(spectrum, null.estimate(), parameters, workers_).evaluate(true);
  if (at.curvature.size() == 0 || positions.empty()) return {};
  NormalEquations equations =
      quadratic(at, positions, Vector::Zero(static_cast<Index>(positions.size())));
  if (!equations.gram) return {};
  Matrix root = *equations.gram;
  if (!cholesky(root)) return {};
  solve_transposed(root, equations.score);
  return Eigen::Vector2d(equations.score.squaredNorm() / prior_.inflation,
                         static_cast<double>(positions.size()));
}

// The channels of a record mostly share their instrument. So unless most of them need more than the
// one-pass model, one that does is an exception, with a prior probability of 1 / n. Where the
// couplings cannot follow the new term, the charge for that is doubled.
void Learner::charge_exceptions() {
  double count = 0, further = 0;
  for (const auto& search : searches_) {
    count += search ? 1 : 0;
    further += search && search->goes_further(search->best()) ? 1 : 0;
  }
  if (2 * further > count) return;
  for (const auto& search : searches_) {
    if (search) search->charge_exception((holds_couplings() ? 2 : 1) * exception_charge(count));
  }
}

// Sensor noise that is too weak to show in most channels can be plain in all together. Then each
// gets it, so that their orders mean the same, and the others steady its size. Couplings that were
// fitted to the noisy values would then have to change too, which takes the joint likelihood.
void Learner::pool_sensor_noise() {
  std::vector<TermSearch*> pooled;
  for (const auto& search : searches_) {
    if (search) pooled.push_back(search.get());
  }
  if (pooled.size() < kLeastPooled || !settings_.prior || !band_.is_whole() || holds_couplings() ||
      wanted_.sensor_noise == Choice::kNo || wanted_.ar > 0 || wanted_.ma > 0) {
    return;
  }
  const auto n = static_cast<Index>(pooled.size());
  const Vector sizes = 0.1 * Eigen::ArrayXd::LinSpaced(11, 0, 5 * std::log(2)).exp();
  Matrix scores(sizes.size(), n);
  workers_.for_each(n, 3e5 * static_cast<double>(n),
                    [&](Index k) { scores.col(k) = pooled[k]->sensor_scores(sizes); });
  // The prior with the highest marginal likelihood. A size stands for a cell in proportion to it.
  const Eigen::ArrayXd least = scores.colwise().minCoeff();
  const Matrix likelihoods = (-0.5 * (scores.array().rowwise() - least.transpose())).exp();
  std::optional<PooledPrior> best;
  double most = shared_sensor_charge(n);
  for (Index k = 0; k < sizes.size(); ++k) {
    const PooledPrior prior{sizes[k], kSensorSpread * sizes[k]};
    const Vector weights =
        sizes.unaryExpr([&](double size) { return size * std::exp(-prior.deviance(size) / 2); });
    const double gain =
        2 * (cross(likelihoods, weights) / weights.sum()).array().log().sum() - least.sum();
    if (!(gain > most)) continue;
    most = gain;
    best = prior;
  }
  if (!best) return;
  all_sensors_ = true;
  workers_.for_each(n, 3e6 * static_cast<double>(n),
                    [&](Index k) { pooled[k]->share_sensor_noise(*best); });
  if (!failed()) charge_exceptions();
}

void Learner::pool_orders() {
  if (!settings_.sparse || !settings_.prior || settings_.commensurate) return;
  std::vector<std::vector<OrderChoice>> minima;
  std::vector<TermSearch*> pooled;
  for (std::size_t i = 0; i < searches_.size(); ++i) {
    if (!searches_[i] || settings_.intervals[i].points() == 1) continue;
    pooled.push_back(searches_[i].get());
    minima.push_back(searches_[i]->choices());
  }
  const std::optional<PooledPrior> prior = learn_order_prior(minima);
  if (!prior) return;
  workers_.for_each(static_cast<Index>(pooled.size()), 1e5 * static_cast<double>(pooled.size()),
                    [&](Index k) { pooled[k]->prefer(*prior); });
}

}  // namespace fogs
