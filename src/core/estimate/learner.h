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
  Vector no_coupling = {};  // under sensor noise: see Learner::score_of_couplings()
};

// The prior on the couplings between channels, in units of the noise.
struct CouplingPrior {
  double shrink;         // as in Solution
  double dense_ridge;    // the one-pass fit's ridge if it has all couplings, and otherwise 0
  Matrix probability;    // as in Solution
  Matrix ridges;         // on each element of the model's coupling; infinite drops it
  double inflation = 1;  // of the scores' variance, by channels that wander

  explicit CouplingPrior(const Solution& first);
};

class Learner {
 public:
  // `first` is the one-pass fit, and `correlation` that of its errors.
  Learner(const Settings& settings, const Solution& first, const Band& band, Matrix correlation,
          Workers& workers);

  // The channels choose their terms, given the coupling of `start` up to a factor for each.
  void choose(std::shared_ptr<const Spectra> spectra, const Worth& worth, const Model& start,
              const std::vector<LevelSignals>& levels, const Vector& removed_shifts);

  // Before choose(): the joint search starts from no coupling, and perhaps from sensor noise in
  // all.
  // It takes the rival's dispersion, so that their scores compare.
  void start_uncoupled(bool sensors, const Learner& rival);

  // Does the data call for more than the one-pass fit has, or did the user?
  bool finds_more() const;

  // Correlated noise shows couplings that are too weak for the one-pass fit, and the joint orders
  // are wrong without them. Are there such? They are then shrunk by kWeakRidge, a deviation of 0.1.
  static constexpr double kWeakRidge = 100;
  bool has_weak_couplings() const;

  // Fits the channels together, where that is possible. False if a channel's search failed.
  // With `alone`, the terms are not chosen again at the joint couplings.
  bool complete(bool alone = false);

  // The joint deviance, with the couplings integrated out if they were selected, plus the charges;
  // infinite without a joint fit.
  double score() const;

  Evidence evidence(bool coefficients) const;

  const NoisyModel& system() const { return system_; }
  const TermSearch* search(Index channel) const { return searches_[channel].get(); }
  const CouplingPrior& prior() const { return prior_; }
  bool is_joint() const { return joint_; }
  bool failed() const;
  std::vector<Terms> terms() const;

 private:
  // About the multiplications of one channel's search, and the most steps of the joint one.
  static constexpr double kSearchWork = 3e6;
  static constexpr int kJointSteps = 300;

  // Drops the last AR and MA lags, as far as they are zero in all channels.
  static void trim_noise_terms(Model& model);
  Effort joint_effort(int steps = kJointSteps) const;
  TermRequest request(Index channel, const Model& start) const;
  void choose_again(const Model& start);
  void take_channel(Index channel, const Matrix& between);
  void tie_orders();
  bool is_correlated() const;
  bool try_sensor_noise(const CrossSpectrum& spectrum, const Vector& units, NoisyModel& found,
                        double& least);
  double mean_dispersion() const;
  bool can_join() const;
  bool holds_couplings() const { return !can_join() && system_.model.is_coupled(); }
  std::vector<std::pair<Index, const Candidate*>> rivals() const;
  bool is_free(Index to, Index col) const;
  // Learns the sparse prior from the joint likelihood around `system`, and gives that its
  // couplings. Returns -2 log of the marginal likelihood, or NaN if nothing was learned.
  double select_couplings(const CrossSpectrum& spectrum, NoisyModel& system);
  // The score statistic for all couplings, and its degrees of freedom; or nothing.
  Vector score_of_couplings(const CrossSpectrum& spectrum, NoisyModel system) const;
  void charge_exceptions();
  void pool_sensor_noise();
  void pool_orders();
  // A `shrink` of NaN stands for the ridges of the prior.
  std::vector<Parameter> joint_parameters(const Model& model, double shrink) const;
  CrossSpectrum joint_spectrum(const Vector& units) const;
  Vector joint_units() const;
  NoisyModel in_joint_units(const Vector& units) const;

  const Settings& settings_;
  const Refining& wanted_;
  std::vector<bool> constant_;
  double deviance_ = kInfinity;
  double joint_dispersion_ = 0, given_dispersion_ = 0;  // behind that deviance; and of a rival
  bool dependent_;                                      // is any channel a combination of others?
  double shrink_;
  CouplingPrior prior_;
  bool all_sensors_ = false;  // has sensor noise been found in all channels together?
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
