// The choice of one channel's terms: sensor noise, ARMA noise, a shift, and A[i, i] itself.
//
// Each set of terms is fitted from several starting orders. The search adds or drops one term at a
// time while the deviance, plus the charges for the terms, falls.
#pragma once

#include <vector>

#include "estimate/constants.h"
#include "estimate/order_pool.h"
#include "estimate/settings.h"
#include "likelihood/channel_likelihood.h"

namespace fogs {

struct Terms {
  bool own = true, sensor = false, shift = false;
  Index ar = 0, ma = 0;

  bool operator==(const Terms& other) const;
  Index noise_terms() const { return (sensor ? 1 : 0) + ar + ma; }
};

// A local minimum.
struct Candidate {
  Terms terms;
  Optimum optimum;

  double order() const { return optimum.parameters[0]; }
};

struct TermRequest {
  double lower, upper;  // of the order
  Index lags;
  bool own;  // are the channel's own lags free?
  bool prior, in_band;
  Choice sensor;
  Index ar, ma;                      // as in Refining
  double first_lag;                  // alpha + A[i, i] of the one-pass fit
  Vector drivers;                    // where their coefficients start
  bool has_shift;                    // is the last of the levels a shift?
  double removed = 0;                // the shift that has been taken out of the data already
  double most_coupling = kInfinity;  // the bound on the first driver's coefficient
};

class TermSearch {
 public:
  TermSearch(ChannelSpectrum spectrum, TermRequest request);

  // Runs the search. With a known order, it starts from what an earlier search has found.
  void run();
  void fix_order(double alpha);
  // The best candidate's order and those of the others, with their scores above its own.
  std::vector<OrderChoice> choices() const;
  // Chooses among the candidates again, with this prior in their scores.
  void prefer(const PooledPrior& prior);
  // How far the score lies above the best one, with sensor noise of each of these rising sizes for
  // which nothing is charged, and with no other noise term. The sizes are as in ChannelLayout.
  Vector sensor_scores(const Vector& sizes) const;
  // Searches again with sensor noise, whose size has this prior.
  void share_sensor_noise(const PooledPrior& prior);

  const Candidate& best() const { return candidates_[best_]; }
  const std::vector<Candidate>& candidates() const { return candidates_; }
  bool failed() const { return candidates_.empty(); }

  // The deviance, over the dispersion, plus the charges: by default those of the choice.
  double score(const Terms& terms, const Optimum& optimum, const Charges& charges) const;
  double score(const Terms& terms, const Optimum& optimum) const {
    return score(terms, optimum, charges_);
  }
  const Charges& charges() const { return charges_; }
  // Their sum for a candidate.
  double charge(const Candidate& candidate) const;
  // Has it a noise term or a negative order that was not asked for?
  bool goes_further(const Candidate& candidate) const {
    return goes_further(candidate.terms, candidate.order());
  }
  // Chooses again, with this much more to pay for going further.
  void charge_exception(double charge);
  // The candidate of least deviance with these terms, or null; and a choice made from outside.
  const Candidate* best_with(const Terms& terms) const;
  void prefer(const Candidate& candidate) { best_ = &candidate - candidates_.data(); }
  // How far the best score lies below that of the best model without a shift.
  double shift_gain() const;
  // 1 if the best model fits; see kMisfitDeviations.
  double dispersion() const { return dispersion_; }

  // The minimum that lies downhill from `start`, with the order from `lower` to `upper`.
  Optimum descend(const Terms& terms, const Vector& start, double lower, double upper, bool prior,
                  double tolerance) const;
  Bounds bounds(const Terms& terms, double lower, double upper) const;

  const ChannelLayout layout;
  const ChannelLikelihood likelihood;
  const TermRequest& request() const { return request_; }
  const std::optional<PooledPrior>& order_prior() const { return pooled_; }
  const std::optional<PooledPrior>& sensor_prior() const { return pooled_sensor_; }

 private:
  Optimum descend(const Terms& terms, const Vector& start, const Bounds& limits, bool prior,
                  double tolerance) const;
  Terms least_terms() const;
  bool goes_further(const Terms& terms, double alpha) const;
  std::vector<Terms> neighbours(const Terms& terms) const;
  Vector start_at(const Terms& terms, double alpha) const;
  void explore(const Terms& terms);
  void add(const Terms& terms, const Vector& start);
  void choose();
  void settle();
  double search_charge() const;
  double misfit(const Candidate& candidate) const;

  TermRequest request_;
  Charges charges_ = kChoiceCharges;
  std::vector<Candidate> candidates_;
  std::vector<Terms> explored_;
  std::optional<PooledPrior> pooled_, pooled_sensor_;
  std::size_t best_ = 0;
  double dispersion_ = 1;
  double shift_variance_ = 1;  // under the best model that has a shift
};

}  // namespace fogs
