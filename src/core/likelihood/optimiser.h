// Minimises a deviance within bounds, by Fisher scoring.
#pragma once

#include <functional>
#include <vector>

#include "base/linalg.h"

namespace fogs {

// The deviance is infinite outside the model's domain. Derivatives are in the free parameters.
struct Evaluation {
  double deviance = kInfinity;
  Vector gradient;
  Matrix curvature;  // the expected second derivatives; empty unless they were asked for
};

using Deviance = std::function<Evaluation(const Vector& parameters, bool curvature)>;

// A parameter with equal bounds is fixed.
struct Bounds {
  Vector lower, upper;

  std::vector<Index> free() const;
  void fix(Index parameter, double value) { lower[parameter] = upper[parameter] = value; }
};

struct Optimum {
  Vector parameters;
  Evaluation at;
  bool converged = false;
};

// Added to the curvature of a parameter whose size is about 1, it keeps steps short in directions
// on which the data is silent.
constexpr double kLeastCurvature = 1;

struct Effort {
  double tolerance;  // the search ends when a step promises less deviance than this
  int steps;
  // Where the curvature is dear, it is found only this often, with BFGS updates in between.
  int refresh = 1;
};

Optimum minimise(const Deviance& deviance, const Vector& start, const Bounds& bounds,
                 const Effort& effort);

}  // namespace fogs
