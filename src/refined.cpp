#include "refined.h"

namespace fogs {
namespace {

Rcpp::List to_r(const Refined& refined) {
  const Model& model = refined.system.model;
  return equation_fields(model)
      .add("ar", model.ar)
      .add("ma", model.ma)
      .add("sensor_sd", model.sensor_sd)
      .add("covariance", refined.system.covariance)
      .add("joint", refined.joint)
      .add("scaled", refined.scaled)
      .add("error_variance", refined.error_variance)
      .add("error_correlation", refined.error_correlation)
      .add("parameters", refined.parameters)
      .add("dispersion", refined.dispersion)
      .add("order_se", refined.order_se)
      .add("rival", refined.rival)
      .add("rival_deviance", refined.rival_deviance)
      .list();
}

Rcpp::List to_r(const Evidence& evidence) {
  Rcpp::List profiles(evidence.profiles.size());
  for (Index i = 0; i < profiles.size(); ++i) {
    const OrderProfile& profile = evidence.profiles[i];
    profiles[i] = Fields()
                      .add("alpha", profile.alpha)
                      .add("deviance", profile.deviance)
                      .add("own", profile.own)
                      .add("own_variance", profile.own_variance)
                      .list();
  }
  return Fields()
      .add("profiles", profiles)
      .add("estimates", evidence.estimates)
      .add("covariance", evidence.covariance)
      .add("no_coupling", evidence.no_coupling)
      .list();
}

Rcpp::List to_r(const Levels& levels) {
  return Fields()
      .add("trend", levels.trend)
      .add("shift", levels.shift)
      .add("shift_row", levels.shift_row)
      .add("frequencies", levels.frequencies)
      .add("waves", levels.waves)
      .list();
}

}  // namespace

Trial as_trial(SEXP values, SEXP inputs, Index channels, Index input_count) {
  const Source x = as_source(values);
  const Source u = as_source(inputs);
  require_intact(x.rows > 0 && x.cols == channels && u.cols == input_count &&
                 (u.cols == 0 || u.rows == x.rows));
  return {x, u};
}

std::vector<Trial> as_trials(const Rcpp::List& values, const Rcpp::List& inputs,
                             const Design& design) {
  require_intact(values.size() > 0 && inputs.size() == values.size());
  std::vector<Trial> trials;
  trials.reserve(values.size());
  for (Index k = 0; k < values.size(); ++k) {
    trials.push_back(as_trial(values[k], inputs[k], design.channels, design.inputs));
  }
  return trials;
}

Source as_future(SEXP future, const Model& model) {
  const Source ahead = as_source(future);
  require_intact(ahead.rows > 0 && ahead.cols == model.gain.cols());
  return ahead;
}

Wanted as_wanted(const std::string& name) {
  if (name == "channels") return Wanted::kChannelEvidence;
  return name == "all"      ? Wanted::kAllEvidence
         : name == "orders" ? Wanted::kOrderEvidence
                            : Wanted::kEstimate;
}

Levels as_levels(const Rcpp::List& fields) {
  Levels levels(Rf_xlength(field(fields, "trend")));
  const Index n = levels.trend.size();
  levels.trend = read(shaped(field(fields, "trend"), n, 1));
  levels.shift = read(shaped(field(fields, "shift"), n, 1));
  levels.shift_row = read(shaped(field(fields, "shift_row"), n, 1));
  levels.frequencies = as_vector(field(fields, "frequencies"));
  levels.waves = read(shaped(field(fields, "waves"), 2 * levels.frequencies.size(), n));
  return levels;
}

StreamSpectrum as_stream_spectrum(SEXP stored, Index channels) {
  StreamSpectrum spectrum(channels);
  if (Rf_isNull(stored)) return spectrum;
  require_intact(TYPEOF(stored) == VECSXP);
  const auto take = [stored](const char* name, auto& part) {
    part = read(shaped(field(stored, name), part.rows(), part.cols()));
    require_intact(part.allFinite());
  };
  take("cross", spectrum.cross);
  take("counts", spectrum.counts);
  take("power", spectrum.power);
  spectrum.segments = number_in(stored, "segments");
  spectrum.flawed = number_in(stored, "flawed");
  require_intact(spectrum.counts.minCoeff() >= 0 && spectrum.segments >= 0 && spectrum.flawed >= 0);
  return spectrum;
}

Rcpp::List to_r(const StreamSpectrum& spectrum) {
  return Fields()
      .add("cross", spectrum.cross)
      .add("counts", spectrum.counts)
      .add("power", spectrum.power)
      .add("segments", spectrum.segments)
      .add("flawed", spectrum.flawed)
      .list();
}

Rcpp::List to_r(const Refinement& found) {
  const Estimate& first = found.first;
  Rcpp::List levels(found.levels.size());
  for (Index k = 0; k < levels.size(); ++k) levels[k] = to_r(found.levels[k]);
  Matrix spikes(found.spikes.size(), 3);
  for (Index k = 0; k < spikes.rows(); ++k) {
    const auto [trial, row, channel] = found.spikes[k];
    spikes.row(k) = Eigen::Matrix<Index, 1, 3>(trial + 1, row + 1, channel + 1).cast<double>();
  }
  Fields fields;
  fields.add("solution", to_r(static_cast<const Solution&>(first)))
      .add("cor", found.first_correlation)
      .add("moments", to_r(first.accumulator.moments, first.accumulator.basis->interpolant))
      .add("levels", levels)
      .add("spikes", spikes)
      .add("band", Vector(Eigen::Vector2d(found.band.lower, found.band.upper)))
      .add("failed", found.failed);
  if (first.offsets.size() > 0)
    fields.add("offsets", first.offsets).add("offset_prior", first.offset_prior);
  if (first.predictor) fields.add("predictor", first.predictor->coupling);
  if (found.refined) fields.add("refined", to_r(*found.refined));
  if (found.evidence) fields.add("evidence", to_r(*found.evidence));
  return fields.list();
}

}  // namespace fogs
