#include "likelihood/information.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <vector>

#include "base/failure.h"
#include "likelihood/joint_likelihood.h"
#include "model/response.h"

namespace fogs {

Vector order_information(const NoisyModel& system, const Matrix& free, Workers& workers) {
  using Kind = Parameter::Kind;
  Model model = system.model;
  const Index n = model.channels();
  model.gain.resize(n, 0);
  std::vector<Parameter> parameters;
  for (Index i = 0; i < n; ++i) parameters.push_back({{{Kind::kOrder, i}}});
  for (Index i = 0; i < n; ++i) {
    const auto add = [&](Kind kind, const Matrix& used) {
      for (Index k = 0; k < used.cols(); ++k) {
        if (used(i, k) != 0) parameters.push_back({{{kind, i, k}}});
      }
    };
    add(Kind::kCoupling, free);
    add(Kind::kAr, model.ar);
    add(Kind::kMa, model.ma);
    add(Kind::kSensor, model.sensor_sd);
  }

  // The midpoint rule over the frequencies, with the model's own spectrum as the data's. One row
  // is half a complex observation.
  std::vector<double> edges{1e-9};
  while (edges.back() < kPi)
    edges.push_back(std::min({1.15 * edges.back(), edges.back() + 0.03, kPi}));
  const auto bins = static_cast<Index>(edges.size()) - 1;
  CrossSpectrum spectrum{Vector(bins), Vector(bins), {}};
  for (Index b = 0; b < bins; ++b) {
    spectrum.frequency[b] = (edges[b] + edges[b + 1]) / 2;
    spectrum.count[b] = (edges[b + 1] - edges[b]) / (2 * kPi);
    const ComplexMatrix response = frequency_response(model, spectrum.frequency[b]);
    spectrum.values.push_back(response * ComplexMatrix{system.covariance, Matrix::Zero(n, n)} *
                              response.adjoint());
    spectrum.values.back().real.diagonal() += model.sensor_sd.cwiseAbs2();
  }
  const Matrix curvature =
      JointLikelihood(spectrum, {model, system.covariance}, parameters, workers)
          .evaluate(true)
          .curvature;
  if (curvature.size() == 0) throw Failure("information");
  const Matrix inverse = curvature.ldlt().solve(Matrix::Identity(curvature.rows(), n));
  return (2 * inverse.diagonal().array()).inverse().max(0);
}

}  // namespace fogs
