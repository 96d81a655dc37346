#include "estimate/whitening.h"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "estimate/constants.h"
#include "estimate/screen.h"
#include "likelihood/autoregression.h"
#include "model/one_step.h"
#include "model/response.h"

namespace fogs {
namespace {

// The inflation is averaged over the autocorrelations up to this lag.
constexpr Index kInflationLags = 4;

Matrix with_inputs(Matrix errors, const Record& record, Index delay) {
  const Index n = errors.cols();
  const Index m = record.inputs.cols();
  if (m == 0) return errors;
  errors.conservativeResize(Eigen::NoChange, n + m);
  errors.rightCols(m).setConstant(kMissing);
  for (const auto [begin, rows] : record.trials) {
    if (rows <= delay) continue;
    errors.block(begin + delay, n, rows - delay, m) = record.inputs.middleRows(begin, rows - delay);
  }
  for (Index s = 0; s < errors.rows(); ++s) {
    if (errors.row(s).tail(m).hasNaN() || errors.row(s).head(n).array().isNaN().all()) {
      errors.row(s).setConstant(kMissing);
    }
  }
  return errors;
}

Matrix matrix_power(const Matrix& symmetric, double exponent) {
  const Eigen::SelfAdjointEigenSolver<Matrix> parts(symmetric);
  const Eigen::ArrayXd values = parts.eigenvalues();
  const Vector powers = (values > 1e-12 * values.maxCoeff()).select(values.pow(exponent), 0);
  return product(Matrix(parts.eigenvectors() * powers.asDiagonal()),
                 Matrix(parts.eigenvectors().transpose()));
}

// The symmetric T with T from T = to.
Matrix transport(const Matrix& from, const Matrix& to) {
  if (from.isDiagonal(0) && to.isDiagonal(0)) {
    const Eigen::ArrayXd ratios = to.diagonal().array() / from.diagonal().array();
    return ratios.isFinite().select(ratios.sqrt(), 0).matrix().asDiagonal();
  }
  const Matrix root = matrix_power(to, 0.5);
  return product(product(root, matrix_power(product(product(root, from), root), -0.5)), root);
}

// For errors with the given variances, where the system's noise has the variances `noise`.
OwnResponse own_response(const Model& model, const Vector& noise, const Vector& errors) {
  return [=](double frequency) {
    const Complex z = std::polar(1.0, -frequency);
    const ComplexVector system =
        noise_colour(model, z).cwiseQuotient(characteristic(model, z).diagonal());
    const Eigen::ArrayXd power =
        noise.array() + model.sensor_sd.array().square() / system.cwiseAbs2().array();
    const Vector sizes = (errors.array() > 0).select((power / errors.array()).sqrt(), 0);
    return ComplexVector(system.cwiseProduct(sizes));
  };
}

// A trial's deviance if all its noise may have a factor of its own.
double deviance_at_best_scale(const Filtered& trial, const Matrix& values) {
  const Index rows = std::max<Index>(values.rows() - 2, 0);
  const Eigen::ArrayXXd terms =
      ((values - trial.predictions).array() * trial.weighted.array()).bottomRows(rows);
  const double squares = terms.isNaN().select(0, terms).sum();
  const auto count = static_cast<double>((terms.abs() > 0).count());
  return squares > 0 ? trial.deviance - squares + count * std::log(squares / count) : 0;
}

// Divides each trial by its own scale, if Bartlett's test finds that they differ clearly.
bool equalise_trials(Matrix& series, const Record& record) {
  const Index n = record.channels();
  const auto count = static_cast<Index>(record.trials.size());
  Eigen::ArrayXXd squares(count, n), known(count, n);
  for (Index k = 0; k < count; ++k) {
    const auto errors = series.block(record.trials[k].begin, 0, record.trials[k].rows, n).array();
    squares.row(k) = errors.isNaN().select(0, errors.square()).colwise().sum();
    known.row(k) = (!errors.isNaN()).cast<double>().colwise().sum();
  }
  const Eigen::ArrayXXd variances = squares.colwise().sum() / known.colwise().sum();
  const Eigen::ArrayXXd weights = (variances > 0).select(variances.inverse(), 0);
  const Eigen::ArrayXd values =
      (known.rowwise() * (weights > 0).cast<double>().row(0)).rowwise().sum();
  // A few values of the common variance steady the scale of a very short trial.
  const Eigen::ArrayXd ratios =
      ((squares.rowwise() * weights.row(0)).rowwise().sum() + 4) / (values + 4);
  const double statistic = (known.rowwise().mean() * (ratios - 1 - ratios.log())).sum();
  if (!(statistic > kScaleDeviance * static_cast<double>(count + 4))) return false;
  for (Index k = 0; k < count; ++k) {
    series.middleRows(record.trials[k].begin, record.trials[k].rows) /= std::sqrt(ratios[k]);
  }
  return true;
}

}  // namespace

Vector forgetting_roots(Index rows, double forget) {
  if (forget == 1) return Vector::Ones(rows);
  const auto last = static_cast<double>(rows - 1);
  return (Eigen::ArrayXd::LinSpaced(rows, last, 0) * std::log(forget) / 2).max(-40).exp();
}

Matrix equation_errors(const Model& model, const Record& record, const Matrix& offsets,
                       Index first_equation, Workers& workers) {
  Matrix errors(record.values.rows(), record.channels());
  std::vector<Recording> recordings = record.recordings();
  Index longest = 0;
  for (const Stretch& trial : record.trials) longest = std::max(longest, trial.rows);
  const FullMemory full(longest, 1e-11);
  const std::vector<Difference> differences = full.differences(model.alpha);
  const EquationRule rule{first_equation, model.lags(), 0, model.input_lag};
  for (std::size_t k = 0; k < recordings.size(); ++k) {
    const Index begin = record.trials[k].begin;
    if (k > 0) errors.row(begin - 1).setConstant(kMissing);
    for (Index i = 0; i < offsets.rows(); ++i) {
      recordings[k].channels[i].offset = offsets(i, static_cast<Index>(k));
    }
    equation_errors(model, rule, {}, recordings[k], 0, differences, workers,
                    [&](Index first, const Target& block) {
                      errors.middleRows(begin + first, block.rows) = view(block);
                    });
  }
  return errors;
}

Whitened whiten_by_lags(const Model& model, Matrix errors, const Record& record, Workers& workers) {
  std::vector<Vector> ar(errors.cols());
  // The filter would also apply to the inputs' effect, which then no longer is theirs alone.
  const Index most = record.inputs.cols() > 0 ? 0 : kWhiteningLags;
  workers.for_each(errors.cols(), 50 * static_cast<double>(errors.size()), [&](Index i) {
    const Vector x = centred(errors.col(i));
    ar[i] = fit_autoregression(x, most);
    errors.col(i) = autoregression_errors(x, ar[i]);
  });
  Model whitening = model;
  whitening.ar = padded_rows(ar);
  whitening.ma.resize(0, 0);
  const Vector ones = Vector::Ones(model.channels());
  whitening.sensor_sd = 0 * ones;
  return {with_inputs(std::move(errors), record, model.input_lag),
          [whitening](double frequency) { return frequency_response(whitening, frequency); },
          own_response(whitening, ones, ones)};
}

Whitened whiten_by_filter(const NoisyModel& system, const Record& record, const Matrix& offsets,
                          Workers& workers) {
  const Index n = record.channels();
  Matrix values = record.values;
  Index longest = 0;
  for (std::size_t k = 0; k < record.trials.size(); ++k) {
    const auto [begin, rows] = record.trials[k];
    longest = std::max(longest, rows);
    if (offsets.size() == 0) continue;
    values.middleRows(begin, rows).rowwise() -= offsets.col(static_cast<Index>(k)).transpose();
  }
  FilterSettings settings = filter_settings(system.model, system.covariance, values, 0, false);
  settings.horizon = static_cast<double>(longest);
  settings.own_mean = offsets.size() > 0;
  if (record.missing_share() == 0)
    settings.changing = std::min(settings.changing, settings.horizon);

  // Trials may start from any state, from their mean, or in the middle of the process. The
  // likelihood tells which.
  std::shared_ptr<KalmanFilter> filter;
  Matrix weighted, precision;
  double least = kInfinity;
  for (const Index lead : {Index{0}, Index{-1}, std::min(kLeadShare * longest, kLongestLead)}) {
    if (lead != 0 && (record.trials.size() == 1 || longest > kLongestLead)) break;
    if (lead < 0 && !settings.own_mean) continue;
    settings.lead = lead;
    const auto candidate =
        std::make_shared<KalmanFilter>(system.model, system.covariance, settings);
    Matrix found = Matrix::Constant(values.rows(), n, kMissing);
    Matrix sum = Matrix::Zero(n, n);
    double deviance = 0;
    for (std::size_t k = 0; k < record.trials.size(); ++k) {
      const auto [begin, rows] = record.trials[k];
      const Filtered trial =
          candidate->filter(values.middleRows(begin, rows), record.trial(k).inputs, workers);
      found.middleRows(begin + 1, rows - 1) = trial.weighted.bottomRows(rows - 1);
      sum += trial.precision;
      deviance += deviance_at_best_scale(trial, values.middleRows(begin, rows));
    }
    if (filter && !(deviance < least)) continue;
    least = deviance;
    filter = candidate;
    weighted.swap(found);
    precision.swap(sum);
  }

  // The weighted errors have the mean precision as their covariance. They are given that of the
  // errors in complete data.
  const auto rows = static_cast<double>(values.rows() + 1 - 2 * record.trials.size());
  const Matrix settled = filter->settle();
  const Matrix map = transport(precision / rows, settled);
  Matrix errors = product(Matrix(weighted.array().isNaN().select(0, weighted)), map);
  errors = weighted.array().isNaN().select(kMissing, errors);
  return {with_inputs(std::move(errors), record, system.model.input_lag),
          [filter](double frequency) { return filter->response(frequency); },
          own_response(system.model, system.covariance.diagonal(), settled.diagonal()),
          {},
          least};
}

double inflation_of(const Eigen::Ref<const Vector>& errors, double rows) {
  const Index size = errors.size() - kInflationLags;
  const auto squares = [&](Index lag) { return errors.segment(lag, size).array().square(); };
  static_assert(kInflationLags == 4);
  double products = (squares(0) * (squares(1) + squares(2) + squares(3) + squares(4))).sum();
  // The pairs among the last rows.
  const auto last = errors.tail(kInflationLags).array().square();
  products += (std::pow(last.sum(), 2) - last.square().sum()) / 2;
  const double inflation = products * rows / (kInflationLags * std::pow(errors.squaredNorm(), 2));
  // Its standard error is about 1 / sqrt(rows).
  return std::max(1.0, inflation - 1 / std::sqrt(rows));
}

Worth weigh(Whitened& whitened, const Record& record, double forget, Workers& workers) {
  Matrix& series = whitened.series;
  const Index n = record.channels();
  const Index rows = series.rows();
  Worth worth{Vector::Ones(n), Vector::Ones(n)};
  worth.scaled = record.trials.size() > 1 && equalise_trials(series, record);
  ComplexMatrix& known_transform = whitened.transform.values;
  const bool transformed = known_transform.cols() > 0 && forget == 1 && !worth.scaled;
  const Vector roots = forgetting_roots(rows, forget);
  workers.for_each(series.cols(), 30 * static_cast<double>(series.size()), [&](Index i) {
    auto column = series.col(i);
    const double weight = column.array().isNaN().select(0, roots.array().square()).sum();
    const double factor = std::sqrt(record.rows() / std::max(weight, 1.0));
    if (forget < 1) column = centred(column).cwiseProduct(roots);
    column *= factor;
    if (transformed) {
      known_transform.real.col(i) *= factor;
      known_transform.imaginary.col(i) *= factor;
    }
    if (i >= n) return;

    const Vector errors = or_zero(centred(column));
    if (!(errors.squaredNorm() > 0) || rows <= 2 * kInflationLags) return;
    worth.inflation[i] = inflation_of(errors, record.rows());
    const auto known = record.values.col(i).array().isFinite();
    const auto pairs = static_cast<double>((known.head(rows - 1) && known.tail(rows - 1)).count());
    worth.sensitivity[i] = std::clamp(
        (pairs + static_cast<double>(record.trials.size())) / static_cast<double>(known.count()),
        0.2, 1.0);
  });
  if (!transformed) whitened.transform = periodogram(series, record.trials, workers);
  return worth;
}

Matrix correlation_of(const Matrix& errors, const Vector& roots, Vector& variances) {
  constexpr Index kPiece = 256;
  const Index n = errors.cols();
  Matrix gram = Matrix::Zero(n, n), weighted(kPiece, n);
  Vector counts = Vector::Zero(n);
  for (Index from = 0; from < errors.rows(); from += kPiece) {
    const Index rows = std::min(kPiece, errors.rows() - from);
    const auto weights = roots.segment(from, rows).array();
    const double all = weights.square().sum();
    for (Index i = 0; i < n; ++i) {
      auto column = weighted.col(i).head(rows).array();
      column = errors.col(i).segment(from, rows).array() * weights;
      const bool complete = !std::isnan(column.sum());
      counts[i] += complete ? all : column.isNaN().select(0, weights.square()).sum();
      if (!complete) column = column.isNaN().select(0, column);
    }
    add_gram(weighted.topRows(rows), gram, n);
  }
  gram = Matrix(gram.selfadjointView<Eigen::Upper>());
  variances = gram.diagonal().cwiseQuotient(counts.cwiseMax(1e-300));
  const Vector scales = (gram.diagonal().array() > 0).select(gram.diagonal().array().rsqrt(), 0);
  Matrix correlation = scales.asDiagonal() * gram * scales.asDiagonal();
  correlation.diagonal().setOnes();
  return correlation;
}

}  // namespace fogs
