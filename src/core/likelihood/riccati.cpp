#include "likelihood/riccati.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace fogs {
namespace {

// Variances that stand for a flat prior, in units of the noise. Rounding grows with their square
// until a value is seen, so that of an unseen value is the smaller.
constexpr double kFlat = 1e8;
constexpr double kFlatUnseen = 1e5;
// Added to the errors' variance, so that channels which repeat each other can be inverted.
constexpr double kJitter = 1e-11;

}  // namespace

Riccati::Riccati(const StateSpace& form, const Matrix& covariance, const Vector& sensor,
                 Index channel, Index channels, bool own_mean, double tolerance)
    : channel(channel),
      channels(channels),
      first(form.first[channel]),
      size(form.first[channel + channels] - first),
      transition(form.transition.block(first, size)),
      sensor_(sensor.segment(channel, channels)),
      has_noise_(channels),
      tolerance_(tolerance) {
  std::vector<std::pair<Index, Index>> driven;  // each state that noise enters, and its channel
  for (Index i = 0; i < channels; ++i) {
    const Index begin = form.first[channel + i];
    const Index end = form.first[channel + i + 1];
    values.push_back(begin - first);
    if (own_mean) means.push_back(end - 1 - first);
    for (Index state = begin; state < end; ++state) {
      if (form.loading[state] != 0) driven.emplace_back(state, channel + i);
    }
    has_noise_[i] = covariance(channel + i, channel + i) + sensor_[i] > 0 ? 1 : 0;
  }
  for (const auto& [col, j] : driven) {
    for (const auto& [row, i] : driven) {
      const double value = form.loading[row] * covariance(i, j) * form.loading[col];
      noise_.elements.push_back({row - first, col - first, value});
    }
  }
  covariance_.setZero(size, size);
}

void Riccati::start(Index lead, const double* known) {
  covariance_.setZero();
  for (Index row = 0; row < lead; ++row) {
    propagate();
    add_noise();
    if (covariance_.diagonal().maxCoeff() > kFlat) break;
  }
  for (Index i = 0; i < channels; ++i) {
    const double flat =
        has_noise_[i] * (known[channel + i] != 0 && means.empty() ? kFlat : kFlatUnseen);
    if (lead == 0) covariance_(values[i], values[i]) = flat;
    if (!means.empty()) covariance_(means[i], means[i]) = flat;
  }
  started_ = false;
  quiet_ = 0;
}

void Riccati::propagate() {
  transition.congruence(covariance_, scratch_);
  covariance_.swap(scratch_);
}

void Riccati::add_noise() {
  for (const SparseMatrix::Element& e : noise_.elements) covariance_(e.row, e.col) += e.value;
}

void Riccati::observe(const double* known) {
  Matrix& along = gain_.filtered;
  along.resize(size, channels);
  for (Index i = 0; i < channels; ++i) {
    along.col(i) = covariance_.col(values[i]);
    if (!means.empty()) along.col(i) += covariance_.col(means[i]);
  }
  Matrix& precision = gain_.precision;
  precision.resize(channels, channels);
  for (Index i = 0; i < channels; ++i) {
    precision.row(i) = along.row(values[i]);
    if (!means.empty()) precision.row(i) += along.row(means[i]);
    precision(i, i) += sensor_[i] + kJitter;
  }
  // Sweeping the known channels leaves minus the inverse of their covariance.
  gain_.log_determinant = 0;
  for (Index i = 0; i < channels; ++i) {
    const double pivot = precision(i, i);
    if (known[channel + i] == 0 || has_noise_[i] == 0 || !(pivot > 0)) {
      precision.row(i).setZero();
      precision.col(i).setZero();
      continue;
    }
    gain_.log_determinant += std::log(pivot);
    for (Index j = 0; j < channels; ++j) {
      if (j == i) continue;
      const double share = precision(i, j) / pivot;
      precision.col(j) -= share * precision.col(i);
      precision(i, j) = share;
    }
    precision.col(i) /= pivot;
    precision(i, i) = -1 / pivot;
  }
  precision = -precision;
  gain_.gain.resize(size, channels);
  multiply(along, precision, gain_.gain);
  along = -along;
  add_outer(gain_.gain, along, covariance_);
  for (Index i = 0; i < channels; ++i) along.col(i) = covariance_.col(values[i]);
}

bool Riccati::step(const double* known) {
  const bool complete =
      std::find(known + channel, known + channel + channels, 0.0) == known + channel + channels;
  // A disturbance can hide in the lags for as many rows as a channel has states.
  if (complete && quiet_ > size / channels) return false;
  if (started_) {
    propagate();
    add_noise();
  }
  last_gain_.swap(gain_.gain);
  const double last_determinant = gain_.log_determinant;
  observe(known);
  const bool still = complete && started_ &&
                     std::abs(gain_.log_determinant - last_determinant) < tolerance_ &&
                     (gain_.gain - last_gain_).cwiseAbs().maxCoeff() <
                         tolerance_ * gain_.gain.cwiseAbs().maxCoeff() + 1e-300;
  quiet_ = still ? quiet_ + 1 : 0;
  started_ = true;
  return true;
}

Vector Riccati::fade() {
  Vector variances = Vector::Zero(channels);
  if (covariance_.size() == 0) return variances;
  propagate();
  for (Index i = 0; i < channels; ++i)
    variances[i] = std::max(covariance_(values[i], values[i]), 0.0);
  if (covariance_.diagonal().maxCoeff() < 100 * kJitter) covariance_.resize(0, 0);
  return variances;
}

}  // namespace fogs
