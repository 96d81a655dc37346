// Trajectories of a model, with the full memory.
#pragma once

#include <vector>

#include "model/one_step.h"

namespace fogs {

class Simulator {
 public:
  Simulator(const Model& model, Index rows);

  // Overwrites the forcing f (rows x n) by the z that solves, from rest,
  //   D^alpha z[s] = A_1 z[s - 1] + ... + A_p z[s - p] + f[s].
  // So f[0] is z[0]. Several paths may lie side by side, and then share their products with A.
  // Throws a Failure on overflow.
  void run(const Target& path, Workers& workers) const;

 private:
  Matrix coupling_;  // A_p to A_1, to match states that lie in time order
  FullMemory full_;
  std::vector<int> wholes_;
  Matrix near_;  // for each channel: psi(fraction, 1 to kBlock)
  Matrix far_;   // for each channel: size x kBlock weights of the past, negated
};

// The trajectory from x0 (rows x n). Row s > 0 takes the noise noise[s - 1, ] * mixing, where
// `mixing` is n x n, or n x 1 for a diagonal.
void simulate(const Model& model, const Vector& x0, const Source& noise, const Matrix& mixing,
              const Source& inputs, const Target& out, Workers& workers);

// G_0 shocks to G_horizon shocks, into an n x shocks x (horizon + 1) array. G is the response to
// unit noise.
void impulse_response(const Model& model, const Source& shocks, Index horizon, double* out,
                      Workers& workers);

// The sum of G_s G_s' over s < end, as a column for each of the rising `ends`.
Matrix gramians(const Model& model, const std::vector<Index>& ends, Workers& workers);

// The variances (steps x n) of forecasts, for noise with the covariance root root', and an
// error in the drift with `drift_share` times that covariance.
Matrix forecast_variance(const Model& model, const Matrix& root, double drift_share, Index steps,
                         Workers& workers);

}  // namespace fogs
