// What a fit keeps of its data: a few rows with the same inner products as all the equations.
//
// The equation of channel i at row s has these columns, all measured from an origin.
//   shared   one, inputs, lags of all channels (the regressors); with a mean, also a dummy for
//            the first equation and the K kernels applied to a constant (the start-up columns)
//   own      lags 2 to p of channel i, when only those are wanted; the K kernels applied to it
// The moments are the triangle of a QR factorisation, so using them does not square a condition
// number. Their size does not depend on the number of rows.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "data/equations.h"

namespace fogs {

struct Design {
  Index channels = 0, inputs = 0, lags = 1, input_lag = 1;
  bool own_lags = false, include_mean = false;
  Index first_equation = 1, reach = 1, complete = 0;  // see EquationRule
  double forget = 1;
  Index basis_size = 0;  // K, the number of kernels

  EquationRule rule() const { return {first_equation, std::max(reach, lags), complete, input_lag}; }

  // The regressors that are never shrunk come first.
  Index free() const { return (include_mean ? 1 : 0) + inputs; }
  Index regressors(Index used_lags) const { return free() + channels * (own_lags ? 1 : used_lags); }
  Index regressors() const { return regressors(lags); }
  Index extras() const { return include_mean ? 1 + basis_size : 0; }
  Index shared() const { return regressors() + extras(); }
  Index private_lags() const { return own_lags ? lags - 1 : 0; }
  Index own() const { return private_lags() + basis_size; }
  Index height() const { return shared() + own(); }

  // The coefficients of one channel's equation, without shrinkage: the constant, the inputs, its
  // own lags and, if `coupled`, those of the other channels.
  Index coefficients(Index used_lags, bool coupled) const {
    return free() + used_lags + (coupled ? (channels - 1) * (own_lags ? 1 : used_lags) : 0);
  }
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

  // Replaces the inner products by their expectation when each trial's offset has a random error
  // with the covariance root' root. An empty root changes nothing.
  void add_offset_error(const Matrix& root);

  // Multiplies the weight of every equation.
  void fade(double weight) {
    if (weight == 1) return;
    shared *= std::sqrt(weight);
    own *= std::sqrt(weight);
    count *= weight;
  }
};

}  // namespace fogs
