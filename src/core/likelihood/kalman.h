// The Kalman filter of a model with sensor noise or missing values, with the full memory.
//
// The exact filter keeps the covariance of all channels' states, at a cost of states^2 x channels a
// row. Where that is too dear, each channel keeps the covariance of its own states, and takes the
// others' estimates as known.
#pragma once

#include <functional>
#include <vector>

#include "base/complex.h"
#include "base/workers.h"
#include "likelihood/riccati.h"

namespace fogs {

struct FilterSettings {
  double horizon;         // the rows that the memory must reach
  double size;            // of the largest value less the mean, in units of its noise
  double tolerance;       // of a prediction, in the same units
  double changing;        // the rows in which the covariance may change; 0 if the states are known
  double budget;          // the most multiplications that the exact filter may take in them
  Index lead = 0;         // as in Riccati::start()
  bool own_mean = false;  // is each trial's mean unknown?
};

// Settings for some rows: `precise` for results that users see, and otherwise for a step of a fit.
FilterSettings filter_settings(const Model& model, const Matrix& covariance, const Source& values,
                               Index steps_ahead, bool precise);

// The gains of a group of channels, and which of them each row has.
struct Schedule {
  std::vector<Gain> gains;
  std::vector<int> of_row;
};

struct Filtered {
  Matrix predictions;   // of each row from those before it
  Matrix weighted;      // the errors times their precision; zero where a value is missing
  Matrix precision;     // its sum over the rows after the first
  double deviance = 0;  // given the first two rows, without the constant
  Vector state;         // at the last row, in units of the noise
};

struct Estimates {
  Matrix mean, variance;  // rows x channels
};

class KalmanFilter {
 public:
  // `covariance` is that of the model's white noise.
  KalmanFilter(const Model& model, const Matrix& covariance, const FilterSettings& settings);

  // A missing input keeps its last value.
  Filtered filter(const Source& values, const Source& inputs, Workers& workers);

  // The values without sensor noise, given all rows.
  Estimates smooth(const Source& values, const Source& inputs, Workers& workers);

  // The rows after `values`, for which `inputs` goes on. The variance is only the part that comes
  // from the error in the last state.
  Estimates forecast(const Source& values, const Source& inputs, Index steps, Workers& workers);

  // A root of the covariance of that part, with a row for each step within each channel.
  Matrix forecast_root(const Source& values, Index steps, Workers& workers);

  // The forecasts from each of the rising rows `origins`, in one pass: `steps` rows for each
  // origin, which are missing past the last row of `values`.
  Matrix rolling(const Source& values, const Source& inputs, const std::vector<Index>& origins,
                 Index steps, Workers& workers, std::atomic<Index>& rows_done);

  // Lets the gains settle as in complete data, and returns the covariance of the errors then. It is
  // zero between groups.
  Matrix settle();

  // After settle(): the response of the values to the errors, and the inputs, at a frequency.
  ComplexMatrix response(double frequency) const;

 private:
  // Receives each row's number, and the states once that row is known.
  using StateSink = std::function<void(Index, const Vector&)>;

  Matrix forcing(const Source& inputs, Index rows) const;
  Filtered run(const Source& values, const Matrix& pushes, std::vector<Schedule>* schedules,
               const StateSink& sink, Workers& workers);
  Matrix continuation(Vector state, const Source& pushes, Workers& workers) const;

  Vector units_;
  Model model_;  // in those units
  FilterSettings settings_;
  StateSpace form_;
  std::vector<Riccati> groups_;
  std::vector<Schedule> complete_;  // of the longest complete trial so far, if trials are short
};

}  // namespace fogs
