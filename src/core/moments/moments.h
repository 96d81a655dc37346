// What a fit keeps of its data: a few rows with the same inner products as all the equations.
//
// The equation of channel i at row s has these columns, all measured from an origin.
//   shared   one, inputs, lags of all channels (the regressors); with a mean, also a dummy for
//            the first equation and the K kernels applied to a constant (the start-up columns)
//   own      lags 2 to p of channel i, when only those are wanted; the K kernels applied to it
// The moments are the triangle of a QR factorisation, so using them does not square a condition
// number. Their size does not depend on the number of rows.
#pragma once

#include <cmath>
#include <vector>

#include "base/linalg.h"

namespace fogs {

struct Design {
  Index channels = 0, inputs = 0, lags = 1, input_lag = 1;
  bool own_lags = false, include_mean = false;
  Index first_equation = 1;  // in each trial
  Index reach = 1;     // the equations that a missing value costs after its own, at least `lags`
  Index complete = 0;  // the equations after it that it costs every other channel
  double forget = 1;
  Index kernels = 0;

  // The regressors that are never shrunk come first.
  Index free() const { return (include_mean ? 1 : 0) + inputs; }
  Index regressors(Index used_lags) const { return free() + channels * (own_lags ? 1 : used_lags); }
  Index regressors() const { return regressors(lags); }
  Index extras() const { return include_mean ? 1 + kernels : 0; }
  Index shared() const { return regressors() + extras(); }
  Index private_lags() const { return own_lags ? lags - 1 : 0; }
  Index own() const { return private_lags() + kernels; }
  Index height() const { return shared() + own(); }
};

struct Moments {
  Design design;
  // Channels that have every equation are group 0. Each other channel is a group of its own.
  std::vector<Index> group;
  Matrix shared;  // for each group, a triangle of design.shared() columns
  Matrix own;     // for each channel, design.height() x design.own()
  Vector count;   // the total weight of each channel's equations

  explicit Moments(const Design& design)
      : design(design),
        group(design.channels, 0),
        shared(Matrix::Zero(design.shared(), design.shared())),
        own(Matrix::Zero(design.height(), design.own() * design.channels)),
        count(Vector::Zero(design.channels)) {}

  Index groups() const { return shared.cols() / shared.rows(); }
  auto triangle(Index g) { return shared.middleCols(g * shared.rows(), shared.rows()); }
  auto triangle(Index g) const { return shared.middleCols(g * shared.rows(), shared.rows()); }
  auto columns(Index i) { return own.middleCols(i * design.own(), design.own()); }
  auto columns(Index i) const { return own.middleCols(i * design.own(), design.own()); }

  // Adds what an unknown error in each trial's mean adds on average, if its covariance is
  // root' root. An empty root adds nothing.
  void add_spread(const Matrix& root);

  // Multiplies the weight of every equation.
  void fade(double weight) {
    if (weight == 1) return;
    shared *= std::sqrt(weight);
    own *= std::sqrt(weight);
    count *= weight;
  }
};

}  // namespace fogs
