#include "likelihood/regulator.h"

#include "base/failure.h"
#include "likelihood/riccati.h"

namespace fogs {
namespace {

// The gain has settled once no step moves it by this share of its size.
constexpr double kSettled = 1e-12;

Matrix settled_gain(const StateSpace& form, const Matrix& covariance, const Vector& sensor,
                    const Vector& known, Index steps, Workers& workers) {
  Riccati riccati(form, covariance, sensor, 0, known.size(), false, 0);
  riccati.start(-1, known.data());
  Matrix gain = Matrix::Zero(form.size(), known.size());
  // A change can hide in the delays for as many steps as there are states.
  for (Index step = 0, quiet = 0; step <= steps && quiet <= form.size(); ++step) {
    workers.check();
    riccati.step(known.data());
    const Matrix& next = riccati.gain().gain;
    if (!next.allFinite()) throw Failure("overflow", 0, step);
    const bool still = (next - gain).cwiseAbs().maxCoeff() <= kSettled * next.cwiseAbs().maxCoeff();
    quiet = still ? quiet + 1 : 0;
    gain = next;
  }
  return gain;
}

}  // namespace

// The cost to go is the covariance of a filter on the transposed system. The costs are its noise,
// and it observes the inputs.
Matrix regulator_gain(const Matrix& transition, const Matrix& costs, Index inputs, Index horizon,
                      Workers& workers) {
  const Index size = transition.rows();
  const Index channels = costs.rows();
  StateSpace dual;
  for (Index i = 0; i < channels; ++i) dual.first.push_back(i);
  dual.first.push_back(size);
  dual.loading = Vector::Zero(size);
  dual.loading.head(channels).setOnes();
  for (Index col = 0; col < size; ++col) {
    for (Index row = 0; row < size; ++row) {
      if (transition(row, col) != 0)
        dual.transition.elements.push_back({col, row, transition(row, col)});
    }
  }
  Vector known = Vector::Zero(channels);
  known.tail(inputs).setOnes();
  return settled_gain(dual, costs, Vector::Zero(channels), known, horizon + 1, workers)
      .rightCols(inputs)
      .transpose();
}

Matrix observer_gain(const StateSpace& form, const Matrix& covariance, const Vector& sensor,
                     Index horizon, Workers& workers) {
  return settled_gain(form, covariance, sensor, Vector::Ones(sensor.size()), horizon, workers);
}

}  // namespace fogs
