// One refinement of a one-pass fit: the steps that refine.h lists.
#pragma once

#include <memory>
#include <vector>

#include "estimate/refine.h"
#include "estimate/screen.h"

namespace fogs {

// It works on a copy of the data, in units of the one-pass fit's noise, and writes to `result`.
class Refiner {
 public:
  Refiner(const std::vector<Trial>& trials, const Settings& settings, Refinement& result,
          Workers& workers);

  void run(Wanted wanted, const std::function<void()>& stage_done);
  void run(const StreamSpectrum& spectrum, Wanted wanted);
  // The evidence on a one-pass fit that stays as it is.
  void add_evidence(Wanted wanted);

 private:
  // refiner.cpp: from the one-pass fit to a model.
  void refit_first();
  void learn(Whitened whitened, const Model& start);
  void learn_from_first();
  void start_again();
  bool complete();
  bool iterate_filter();
  bool run_plant(Wanted wanted);

  // refiner_levels.cpp: trends and shifts.
  void try_without_trend();
  bool take_out_if_better(const Levels& lines);
  bool take_out_levels();
  void take_out(const Levels& change);
  void report_levels();

  // refiner_result.cpp: the model's errors in time, and the result.
  Matrix finish(Model& model) const;
  void whiten(const NoisyModel& system, Matrix& errors) const;
  bool is_comparable() const;
  bool spoils_channels() const;
  void take_least_squares(Model& model, bool joint, CouplingPrior& prior) const;
  bool is_astray(const Refined& refined, const Vector& roots) const;
  void extend_beyond_band(Refined& refined, Matrix& errors) const;
  bool conclude();
  void keep(Refined refined);
  void keep(Evidence evidence);
  void report(bool sound, Wanted wanted);

  Estimate one_pass(const Settings& settings, Matrix* correlation = nullptr) const;
  Matrix offsets() const;
  void silence_constants(Matrix& covariance) const;
  std::unique_ptr<Learner> new_learner() const;
  Model first_model() const;
  Index first_equation() const;
  bool is_gappy() const { return record_.missing_share() > kNegligibleGaps; }

  Settings settings_;
  Refinement& result_;
  Workers& workers_;
  Record record_;
  Vector units_, input_units_;
  Screening screening_;
  Levels levels_;
  Worth worth_;
  std::vector<LevelSignals> signals_;
  Matrix first_errors_;
  std::shared_ptr<const Spectra> spectra_;
  bool first_is_best_ = false;
  bool least_squares_ = false;  // are all coefficients those of least squares at the orders?
  std::unique_ptr<Learner> learner_;
};

}  // namespace fogs
