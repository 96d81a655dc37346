// The likelihood of one driven channel in time: the prediction-error method.
//
// With z = y - level - sensor noise, the channel follows
//   D^alpha z[s] = a_1 z[s - 1] + ... + a_p z[s - p] + drivers[s] b + drift + ARMA noise.
// The Kalman filter's errors are linear in b, the drift and the level, so least squares gives
// those. Whittle's likelihood would not do here: a few steps of an input carry all the information,
// and have no smooth spectrum.
#pragma once

#include <vector>

#include "likelihood/optimiser.h"
#include "likelihood/periodogram.h"

namespace fogs {

struct PlantSeries {
  Vector values;   // in units of about the noise; may be missing
  Matrix drivers;  // a column for each; never missing
  Vector counted;  // 1 in the rows whose errors count, and otherwise 0
  std::vector<Stretch> trials;
  bool include_mean = true;  // are there a drift and a level?
  Vector ridges;             // for each driver, and then for the drift and the level
};

// Where each parameter stands in the vector. The order comes first, then a_1 to a_p. The sensor
// noise is given by log(1 + sensor_sd^2 / sigma^2).
struct PlantLayout {
  Index lags, sensor, ar, ma, size;

  PlantLayout(Index lags, Index ar_terms, Index ma_terms);
};

// The least-squares fit at some parameters.
struct PlantRegression {
  Vector coefficients;  // as PlantSeries::ridges
  // The errors have the series' rows and then those of the ridges. Their sum of squares is, to a
  // power, the likelihood. They are orthogonal to `basis`, and basis * triangle are the regressors.
  Vector errors;
  Matrix basis, triangle;
  double variance = 0;  // sigma^2 + sensor_sd^2
};

class PlantLikelihood {
 public:
  PlantLikelihood(PlantSeries series, const PlantLayout& layout);

  Evaluation evaluate(const Vector& parameters, const std::vector<Index>& free) const;

  PlantRegression regress(const Vector& parameters) const;
  // The derivatives of the errors in the free parameters, with the coefficients held.
  Matrix slopes(const Vector& parameters, const std::vector<Index>& free,
                const PlantRegression& fit) const;
  // The regressors that further drivers would add, with the rows of PlantRegression::errors.
  Matrix regressors(const Vector& parameters, const Matrix& drivers) const;
  // The channel without its sensor noise and gaps, as known at each row.
  Vector filtered(const Vector& parameters, const PlantRegression& fit) const;

  double count() const { return count_; }
  const PlantSeries& series() const { return series_; }
  const PlantLayout& layout() const { return layout_; }

 private:
  class Filter;
  Vector levelled(const PlantRegression& fit) const;
  Vector pushes(const PlantRegression& fit) const;

  PlantSeries series_;
  PlantLayout layout_;
  // For each row, the known values of its trial before it; -1 where it has none itself.
  std::vector<Index> ages_;
  double count_, horizon_ = 1;
  double size_, tolerance_;  // of the largest value, and of the memory
};

}  // namespace fogs
