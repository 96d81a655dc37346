// Whittle's likelihood of all channels together.
//
// With Phi the characteristic matrix and N the noise's colour, the residual r = Phi y - B u has the
// spectrum g = N Sigma N^H + Phi diag(sensor_sd^2) Phi^H. The deviance is
//   2 sum over frequencies of log det g + r^H g^-1 r - log |det Phi|^2.
// Unlike each channel's own likelihood, it gains from noise that is correlated, and allows for the
// sensor noise in the channels that send.
#pragma once

#include <vector>

#include "base/complex.h"
#include "base/workers.h"
#include "likelihood/optimiser.h"
#include "model/model.h"

namespace fogs {

struct CrossSpectrum {
  Vector frequency, count;            // of each bin
  std::vector<ComplexMatrix> values;  // the mean of d d^H, for the channels and then the inputs
  double rows = 0;                    // of the longest trial
};

// One free number of the model. It may stand in several places, as a common order does.
struct Parameter {
  enum class Kind { kOrder, kCoupling, kGain, kAr, kMa, kSensor, kCovariance };
  struct Place {
    Kind kind;
    Index row, col = 0;
  };
  std::vector<Place> places;
  double lower = -kInfinity, upper = kInfinity;
  // At a distance x from the centre, its prior adds degrees log(1 + ridge x^2 / degrees) to the
  // deviance: by default, ridge x^2.
  double ridge = 0, degrees = 1e12, centre = 0;
};

class JointLikelihood {
 public:
  // The covariance is always free, and is not among `parameters`.
  JointLikelihood(const CrossSpectrum& spectrum, NoisyModel start,
                  std::vector<Parameter> parameters, Workers& workers);

  // Moves to the least deviance among the models that do not grow within the rows (growth.h), and
  // returns it: infinite if the search did not converge.
  double minimise(const Effort& effort);

  // At the present parameters. The derivatives go on to those of the covariance.
  Evaluation evaluate(bool curvature);

  // At the last evaluation: the mean over bins and channels of count (|r|^2 / g - 1)^2, which is
  // about 1 if the model is right.
  double misfit() const { return misfit_; }

  const NoisyModel& estimate() const { return now_; }

 private:
  struct AtBin;
  Bounds bounds() const;
  void keep_inside(Evaluation& result) const;
  void stop_growth(Matrix curvature);
  Vector values() const;
  void set(const Vector& values);
  bool is_plain() const;
  void weigh(AtBin& at, Index bin) const;
  void differentiate(AtBin& at, Index bin, bool curvature) const;
  Matrix information(const std::vector<AtBin>& bins) const;

  const CrossSpectrum& spectrum_;
  NoisyModel now_;
  std::vector<Parameter> parameters_;
  Workers& workers_;
  bool sensor_ = false;
  double misfit_ = 0;
  Matrix precision_;  // without sensor noise, the inverse of the covariance
};

}  // namespace fogs
