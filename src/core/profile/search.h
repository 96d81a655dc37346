// Searches over one order. The objective is positive, and the deviance is count * log of it.
#pragma once

#include <functional>
#include <vector>

#include "memory/basis.h"

namespace fogs {

// From the weights of Interpolant::at() to a value for each order.
using Objective = std::function<Vector(const Matrix&)>;

struct Interval {
  double lower, upper;
  Index grid;  // points, including both ends; 0 for all of the interval

  // The grid, or points close enough to bracket each local minimum.
  Index points() const;
  Vector orders(Index first, Index count) const;
  bool operator==(const Interval& other) const {
    return lower == other.lower && upper == other.upper && grid == other.grid;
  }
};

struct Minimum {
  double alpha = kMissing, value = kInfinity;
};

struct Minima {
  Minimum best, rival;  // the rival is the next local minimum, if there is one
};

// Orders with shares that sum to 1.
struct Mixture {
  Vector alpha, shares;
};

// The orders whose objective is within a ratio of the least.
struct LevelSet {
  double best = kMissing;
  std::vector<double> ends;  // the lower and upper end of each piece
};

class Search {
 public:
  // The weights for the `usual` interval are found once.
  Search(const Interpolant& interpolant, const Interval& usual);

  // Ties go to the lower order.
  Minima minimise(const Objective& objective, const Interval& interval) const;

  double value_at(const Objective& objective, double alpha) const;

  // The profile likelihood as a distribution, with at most a few hundred points.
  Mixture likelihood(const Objective& objective, const Interval& interval, const Minima& minima,
                     double count) const;

  LevelSet level_set(const Objective& objective, const Interval& interval, double ratio) const;

 private:
  Minimum refine(const Objective& objective, const Interval& interval, Index point,
                 double value) const;

  const Interpolant& interpolant_;
  Interval usual_;
  Matrix usual_weights_;
};

}  // namespace fogs
