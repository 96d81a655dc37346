#include "likelihood/kalman.h"

#include <Eigen/LU>
#include <algorithm>
#include <cmath>

#include "base/failure.h"
#include "likelihood/autoregression.h"
#include "model/response.h"

namespace fogs {
namespace {

// The rows after a gap, or the start, in which the gain still changes.
constexpr double kSettlingRows = 1000;
// Complete trials up to this length share their gains.
constexpr Index kSharedRows = 2048;
// A state with less variance than this, in units of the noise, counts as known.
constexpr double kLeastStateVariance = 1e-9;

// With few states, a look for an interrupt would cost as much as the row.
bool is_time_to_check(Index row, Index states) { return row % 64 == 0 || states > 100; }

Vector noise_units(const Model& model, const Matrix& covariance) {
  const Vector units = (covariance.diagonal() + model.sensor_sd.cwiseAbs2()).cwiseSqrt();
  return (units.array() > 0).select(units, 1);
}

}  // namespace

FilterSettings filter_settings(const Model& model, const Matrix& covariance, const Source& values,
                               Index steps_ahead, bool precise) {
  const Vector units = noise_units(model, covariance);
  const auto rows = static_cast<double>(values.rows + steps_ahead);
  double size = 1, disturbances = model.has_sensor_noise() ? 1 : 0;
  for (Index i = 0; i < values.cols; ++i) {
    const Vector column = read(values).col(i).array() - model.mean[i];
    size = std::max(size, or_zero(column).cwiseAbs().maxCoeff() / units[i]);
    disturbances += static_cast<double>(column.array().isNaN().count());
  }
  return {rows, size, precise ? 1e-7 : 1e-4, std::min(rows, kSettlingRows * disturbances),
          precise ? 1e11 : 5e9};
}

KalmanFilter::KalmanFilter(const Model& model, const Matrix& covariance,
                           const FilterSettings& settings)
    : units_(noise_units(model, covariance)),
      model_(model.in_units(units_, Vector::Ones(model.gain.cols()))),
      settings_(settings),
      form_(model_, settings.horizon + static_cast<double>(settings.lead),
            std::max(settings.tolerance / settings.size, 1e-13), settings.own_mean) {
  const Index n = model.channels();
  const Matrix scaled = covariance.cwiseQuotient(units_ * units_.transpose());
  const Vector sensor = model_.sensor_sd.cwiseAbs2();
  const auto states = static_cast<double>(form_.size());
  // For each element of the covariance, a row's update takes n multiplications, and its sparse
  // transition as long as 25.
  const bool exact =
      settings.changing > 0 &&
      settings.changing * states * states * static_cast<double>(n + 25) <= settings.budget;
  const Index width = exact && (model.is_coupled() || !scaled.isDiagonal(0)) ? n : 1;
  for (Index i = 0; i < n; i += width) {
    groups_.emplace_back(form_, scaled, sensor, i, width, settings.own_mean,
                         1e-3 * settings.tolerance);
  }
}

Matrix KalmanFilter::forcing(const Source& inputs, Index rows) const {
  Matrix pushes = model_.drift.transpose().replicate(rows, 1);
  const Index driven = rows - model_.input_lag;
  if (inputs.cols == 0 || driven <= 0) return pushes;
  Matrix held = read(inputs).topRows(driven);
  for (Index k = 0; k < held.cols(); ++k) {
    for (Index s = 0; s < driven; ++s) {
      if (std::isnan(held(s, k))) held(s, k) = s > 0 ? held(s - 1, k) : 0;
    }
  }
  multiply(held, Matrix(model_.gain.transpose()), pushes.bottomRows(driven), Into::kAdd);
  return pushes;
}

// Gains come from `schedules` as far as those go, and further ones are added to them.
Filtered KalmanFilter::run(const Source& values, const Matrix& pushes,
                           std::vector<Schedule>* schedules, const StateSink& sink,
                           Workers& workers) {
  const Index n = values.cols;
  const ConstMatrixView y = read(values);
  Filtered result{Matrix(y.rows(), n), Matrix(y.rows(), n), Matrix::Zero(n, n), 0,
                  Vector::Zero(form_.size())};
  const bool replay = schedules != nullptr && !schedules->empty();
  if (schedules != nullptr) schedules->resize(groups_.size());
  Vector& state = result.state;
  const Vector log_variances = 2 * units_.array().log();
  Vector next, known(n), errors(n), weighted(n);
  for (Index s = 0; s < y.rows(); ++s) {
    if (is_time_to_check(s, form_.size())) workers.check();
    form_.transition.apply(state, next);
    state.swap(next);
    for (Index i = 0; i < n; ++i) {
      const double value = y(s, i) / units_[i] - model_.mean[i];
      const Index own_mean = form_.first[i + 1] - 1;
      known[i] = std::isnan(value) ? 0 : 1;
      if (s > 0) {
        state[form_.first[i]] += pushes(s, i);
      } else if (known[i] != 0 && (settings_.own_mean || settings_.lead == 0)) {
        // A flat prior is centred on the value, so that its finite variance costs no digits.
        state[settings_.own_mean ? own_mean : form_.first[i]] = value;
      }
      const double prediction = state[form_.first[i]] + (settings_.own_mean ? state[own_mean] : 0);
      result.predictions(s, i) = (prediction + model_.mean[i]) * units_[i];
      errors[i] = known[i] != 0 ? value - prediction : 0;
    }
    for (std::size_t g = 0; g < groups_.size(); ++g) {
      Riccati& group = groups_[g];
      if (!replay) {
        if (s == 0) group.start(settings_.lead, known.data());
        const bool changed = group.step(known.data());
        if (schedules != nullptr) {
          Schedule& schedule = (*schedules)[g];
          if (changed) schedule.gains.push_back(group.gain());
          schedule.of_row.push_back(static_cast<int>(schedule.gains.size()) - 1);
        }
      }
      const Gain& gain = replay ? (*schedules)[g].gains[(*schedules)[g].of_row[s]] : group.gain();
      const auto own = errors.segment(group.channel, group.channels);
      multiply(gain.gain, own, state.segment(group.first, group.size), Into::kAdd);
      multiply(gain.precision, own, weighted.segment(group.channel, group.channels));
      if (s == 0) continue;
      result.precision.block(group.channel, group.channel, group.channels, group.channels) +=
          gain.precision;
      if (s > 1) result.deviance += gain.log_determinant;
    }
    if (s > 1) result.deviance += errors.dot(weighted) + known.dot(log_variances);
    for (Index i = 0; i < n; ++i) result.weighted(s, i) = weighted[i] / units_[i];
    if (sink) sink(s, state);
  }
  if (!state.allFinite()) throw Failure("overflow", 0, y.rows());
  result.precision.array() /= (units_ * units_.transpose()).array();
  return result;
}

Filtered KalmanFilter::filter(const Source& values, const Source& inputs, Workers& workers) {
  const bool shares = values.rows <= kSharedRows && !read(values).hasNaN() &&
                      values.rows * form_.size() * groups_[0].channels < (Index{1} << 24);
  if (shares && !complete_.empty() &&
      static_cast<Index>(complete_[0].of_row.size()) < values.rows) {
    complete_.clear();
  }
  return run(values, forcing(inputs, values.rows), shares ? &complete_ : nullptr, nullptr, workers);
}

// The backward recursion of Durbin and Koopman: r is the weighted sum of later errors that bears on
// the state, and N its variance.
Estimates KalmanFilter::smooth(const Source& values, const Source& inputs, Workers& workers) {
  std::vector<Schedule> schedules;
  Estimates result{Matrix(values.rows, values.cols), Matrix(values.rows, values.cols)};
  const auto keep = [&](Index s, const Vector& state) {
    for (Index i = 0; i < values.cols; ++i) result.mean(s, i) = state[form_.first[i]];
  };
  const Filtered forward = run(values, forcing(inputs, values.rows), &schedules, keep, workers);
  for (std::size_t g = 0; g < groups_.size(); ++g) {
    const Riccati& group = groups_[g];
    const Schedule& schedule = schedules[g];
    const SparseMatrix back = group.transition.transpose();
    const Index n = group.channels;
    Vector r = Vector::Zero(group.size);
    Matrix variance = Matrix::Zero(group.size, group.size);
    Vector earlier, correction(n), explained = Vector::Zero(n), last_explained;
    Matrix scratch, along(group.size, n), inner(n, n);
    Index quiet = 0;
    for (Index s = values.rows - 1; s >= 0; --s) {
      if (is_time_to_check(s, group.size)) workers.check();
      const Gain& gain = schedule.gains[schedule.of_row[s]];
      if (s + 1 == values.rows || schedule.of_row[s] != schedule.of_row[s + 1]) quiet = 0;
      if (quiet <= group.size / n) {
        back.congruence(variance, scratch);
        variance.swap(scratch);
        multiply(variance, gain.filtered, along);
        last_explained = explained;
        explained = along.cwiseProduct(gain.filtered).colwise().sum().transpose();
        multiply(variance, gain.gain, along);
        inner = gain.precision;
        add_cross(gain.gain, along, inner);
        for (Index i = 0; i < n; ++i) {
          variance.col(group.values[i]) -= along.col(i);
          variance.row(group.values[i]) -= along.col(i).transpose();
          for (Index j = 0; j < n; ++j) variance(group.values[i], group.values[j]) += inner(i, j);
        }
        const double change = (explained - last_explained).cwiseAbs().maxCoeff();
        const bool still = change <= 1e-3 * settings_.tolerance * explained.maxCoeff();
        quiet = still && explained.maxCoeff() > 1e-8 ? quiet + 1 : 0;
      }
      back.apply(r, earlier);
      r.swap(earlier);
      for (Index i = 0; i < n; ++i) {
        const Index c = group.channel + i;
        const double state = result.mean(s, c) + gain.filtered.col(i).dot(r);
        result.mean(s, c) = (state + model_.mean[c]) * units_[c];
        result.variance(s, c) =
            std::max(gain.filtered(group.values[i], i) - explained[i], 0.0) * units_[c] * units_[c];
        correction[i] = forward.weighted(s, c) * units_[c] - gain.gain.col(i).dot(r);
      }
      for (Index i = 0; i < n; ++i) r[group.values[i]] += correction[i];
    }
  }
  return result;
}

// The expected values in the rows of `pushes`, which follow that of `state`.
Matrix KalmanFilter::continuation(Vector state, const Source& pushes, Workers& workers) const {
  Matrix mean(pushes.rows, pushes.cols);
  Vector next;
  for (Index s = 0; s < pushes.rows; ++s) {
    if (s % 64 == 63) workers.check();
    form_.transition.apply(state, next);
    state.swap(next);
    for (Index i = 0; i < pushes.cols; ++i) {
      state[form_.first[i]] += read(pushes)(s, i);
      mean(s, i) = (state[form_.first[i]] + model_.mean[i]) * units_[i];
      if (!std::isfinite(mean(s, i))) throw Failure("overflow", i, s);
    }
  }
  return mean;
}

Estimates KalmanFilter::forecast(const Source& values, const Source& inputs, Index steps,
                                 Workers& workers) {
  const Matrix pushes = forcing(inputs, values.rows + steps);
  const Vector state = run(values, pushes, nullptr, nullptr, workers).state;
  Estimates result{continuation(state, pushes.bottomRows(steps), workers),
                   Matrix(steps, values.cols)};
  for (Index s = 0; s < steps; ++s) {
    workers.check();
    for (Riccati& group : groups_) {
      result.variance.row(s).segment(group.channel, group.channels) = group.fade().transpose();
    }
  }
  result.variance *= units_.cwiseAbs2().asDiagonal();
  return result;
}

Matrix KalmanFilter::forecast_root(const Source& values, Index steps, Workers& workers) {
  run(values, Matrix::Zero(values.rows, values.cols), nullptr, nullptr, workers);
  std::vector<Vector> directions;
  for (const Riccati& group : groups_) {
    // Cholesky's factor with pivots, which stops at the rank.
    Matrix rest = group.covariance();
    for (Index pivot = 0; rest.diagonal().maxCoeff(&pivot) > kLeastStateVariance;) {
      const Vector column = rest.col(pivot) / std::sqrt(rest(pivot, pivot));
      add_outer(column, Vector(-column), rest);
      rest(pivot, pivot) = 0;
      directions.emplace_back(Vector::Zero(form_.size()));
      directions.back().segment(group.first, group.size) = column;
    }
  }
  const Matrix none = Matrix::Zero(steps, values.cols);
  const Matrix centre = continuation(Vector::Zero(form_.size()), none, workers);
  Matrix root(none.size(), static_cast<Index>(directions.size()));
  for (Index k = 0; k < root.cols(); ++k) {
    const Matrix path = continuation(directions[k], none, workers) - centre;
    std::copy_n(path.data(), path.size(), &root(0, k));
  }
  return root;
}

Matrix KalmanFilter::rolling(const Source& values, const Source& inputs,
                             const std::vector<Index>& origins, Index steps, Workers& workers,
                             std::atomic<Index>& rows_done) {
  const Matrix pushes = forcing(inputs, values.rows);
  const auto count = static_cast<Index>(origins.size());
  Matrix result = Matrix::Constant(count * steps, values.cols, kMissing);
  Index done = 0;
  const auto set_out = [&](Index s, const Vector& state) {
    rows_done = s + 1;
    if (done == count || origins[done] != s) return;
    const Index rows = std::min(steps, values.rows - 1 - s);
    result.middleRows(steps * done++, rows) =
        continuation(state, pushes.middleRows(s + 1, rows), workers);
  };
  run(values, pushes, nullptr, set_out, workers);
  return result;
}

Matrix KalmanFilter::settle() {
  const Index n = model_.channels();
  const Vector known = Vector::Ones(n);
  Matrix covariance = Matrix::Zero(n, n);
  for (Riccati& group : groups_) {
    group.start(-1, known.data());
    for (int row = 0; row < kSettlingRows / 4 && group.step(known.data());) ++row;
    Matrix precision = group.gain().precision;
    precision.diagonal() = (precision.diagonal().array() > 0).select(precision.diagonal(), 1);
    covariance.block(group.channel, group.channel, group.channels, group.channels) =
        precision.inverse();
  }
  return covariance.cwiseProduct(units_ * units_.transpose());
}

// An error v moves the values by K_x v at once, and pushes later ones through the other states.
ComplexMatrix KalmanFilter::response(double frequency) const {
  const Index n = model_.channels();
  const Complex z = std::polar(1.0, -frequency);
  ComplexMatrix pushes = ComplexMatrix::zero(n, n);
  Matrix direct = Matrix::Identity(n, n);
  // What each state but the newest values holds, for a unit error in each channel of its group.
  Eigen::MatrixXcd held = Eigen::MatrixXcd::Zero(form_.size(), groups_[0].channels);
  std::vector<Index> channel_of(form_.size()), column_of(form_.size());
  for (const Riccati& group : groups_) {
    const Matrix& gain = group.gain().gain;
    for (Index i = 0; i < group.channels; ++i) {
      const Index c = group.channel + i;
      const Index size = form_.first[c + 1] - form_.first[c];
      const Index others = size - (settings_.own_mean ? 2 : 1);
      const Eigen::MatrixXcd system =
          Eigen::MatrixXcd::Identity(others, others) -
          z * group.transition.block(group.values[i] + 1, others).dense(others);
      held.middleRows(form_.first[c] + 1, others) = system.partialPivLu().solve(
          Eigen::MatrixXcd(gain.middleRows(group.values[i] + 1, others).cast<Complex>()));
      pushes.real.row(c).segment(group.channel, group.channels) = gain.row(group.values[i]);
      std::fill_n(channel_of.begin() + form_.first[c], size, c);
      std::fill_n(column_of.begin() + form_.first[c], size, group.channel);
    }
  }
  direct -= pushes.real;
  for (const SparseMatrix::Element& e : form_.transition.elements) {
    if (e.row != form_.first[channel_of[e.row]]) continue;
    for (Index j = 0; j < held.cols(); ++j) {
      pushes.add(channel_of[e.row], column_of[e.col] + j, z * e.value * held(e.col, j));
    }
  }
  ComplexMatrix result = frequency_response(model_, frequency, pushes);
  result.real.topLeftCorner(n, n) += direct;
  Vector units = Vector::Ones(result.rows());
  units.head(n) = units_;
  return result.scaled(units, units.cwiseInverse());
}

}  // namespace fogs
