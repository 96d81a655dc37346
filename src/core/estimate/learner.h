// From spectra to a model: each channel chooses its terms, and then all are fitted together.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "estimate/estimate.h"
#include "estimate/order_profile.h"
#include "estimate/spectra.h"
#include "estimate/whitening.h"

namespace fogs {

// What intervals and tests rest on.
struct Evidence {
  std::vector<OrderProfile> profiles;  // empty for a constant channel
  // From the joint likelihood without shrinkage, or else empty. A column holds a channel's order
  // and coefficients, and their covariance matrices stand side by side.
  Matrix estimates, covariance;
  Matrix order_correlation;
};

class Learner {
 public:
  // `first` is the one-pass fit, and `correlation` that of its errors.
  Learner(const Settings& settings, const Solution& first, const Band& band, Matrix correlation,
          Workers& workers);

  // The channels choose their terms, given the coupling of `start` up to a factor for each.
  void choose(std::shared_ptr<const Spectra> spectra, const Worth& worth, const Model& start,
              const std::vector<LevelSignals>& levels, const Vector& removed_shifts);

  // Does the data call for more than the one-pass fit has, or did the user?
  bool finds_more() const;

  // Ties a common order, and fits jointly where that is possible. False if a search failed.
  bool complete();

  Evidence evidence(bool coefficients) const;

  const NoisyModel& system() const { return system_; }
  const TermSearch* search(Index channel) const { return searches_[channel].get(); }
  bool is_joint() const { return joint_; }
  bool failed() const;
  std::vector<Terms> terms() const;

 private:
  TermRequest request(Index channel, const Model& start) const;
  void choose_again(const Model& start);
  void take_channel(Index channel, const Matrix& between);
  void tie_orders();
  bool is_correlated() const;
  double mean_dispersion() const;
  bool can_join() const;
  std::vector<std::pair<Index, const Candidate*>> rivals() const;
  bool is_free(Index to, Index col) const;
  std::vector<Parameter> joint_parameters(const Model& model, double shrink) const;
  CrossSpectrum joint_spectrum(const Vector& units) const;
  Vector joint_units() const;
  NoisyModel in_joint_units(const Vector& units) const;

  const Settings& settings_;
  const Refining& wanted_;
  std::vector<bool> constant_;
  bool dependent_;  // is any channel a combination of others?
  double shrink_;
  Band band_;
  Matrix correlation_;
  Workers& workers_;

  std::shared_ptr<const Spectra> spectra_;
  Worth worth_;
  std::vector<LevelSignals> levels_;
  Vector removed_;
  std::vector<std::unique_ptr<TermSearch>> searches_;  // null for a constant channel
  std::vector<OrderProfile> untied_;                   // the profiles before a common order
  NoisyModel alone_, system_;                          // channel by channel, and at the end
  bool joint_ = false, orders_held_ = false;
};

}  // namespace fogs
