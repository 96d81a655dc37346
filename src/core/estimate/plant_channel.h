// One output of a plant: the choice of its order and noise terms, by the likelihood in time.
#pragma once

#include <vector>

#include "estimate/order_profile.h"
#include "likelihood/plant_likelihood.h"

namespace fogs {

struct PlantRequest {
  double lower, upper;  // of the order
  double least;         // the order down to which its profile goes
  bool own, prior;      // are the channel's own lags free, and is A[i, i] to be small?
  Choice sensor;
  Index ar, ma;  // as in Refining
};

class PlantChannel {
 public:
  struct Candidate {
    Terms terms;
    bool whole;  // is the order held at a whole number?
    Optimum optimum;

    double order() const { return optimum.parameters[0]; }
  };

  // Runs the search.
  PlantChannel(PlantSeries series, Index lags, const PlantRequest& request, Workers& workers);

  bool failed() const { return candidates_.empty(); }
  const Candidate& best() const { return candidates_[best_]; }
  // Its deviance plus the charges, among them BIC's for each coefficient.
  double score() const;
  // The parameters that it has fitted, in the layout of the likelihood.
  std::vector<Index> free() const;
  // Solves it to full precision.
  void polish();
  // The best minimum far from it, and its excess of score; missing if there is none.
  std::pair<double, double> rival() const;

  // Fits the same terms to another series.
  void refit(PlantSeries series);
  OrderProfile profile() const;

  const PlantLikelihood& likelihood() const { return likelihood_; }

 private:
  Bounds bounds(const Terms& terms, double lower, double upper) const;
  Optimum descend(const Terms& terms, const Vector& start, double lower, double upper,
                  double tolerance) const;
  Optimum descend(const Candidate& from, double tolerance) const;
  double score(const Candidate& candidate) const;
  void add(const Terms& terms, bool whole, const Vector& start);
  void add_whole(const Terms& terms, Vector start);
  std::vector<Terms> neighbours(const Terms& terms) const;

  PlantRequest request_;
  PlantLikelihood likelihood_;
  Workers& workers_;
  std::vector<Candidate> candidates_;
  std::size_t best_ = 0;
};

}  // namespace fogs
