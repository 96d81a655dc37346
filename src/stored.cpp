#include "stored.h"

#include <cmath>
#include <memory>
#include <utility>

namespace fogs {
namespace {

constexpr Index kHistoryFields = 8;

Matrix finite_matrix(SEXP values, Index rows, Index cols) {
  const Source source = shaped(values, rows, cols);
  require_intact(read(source).allFinite());
  return read(source);
}

SEXP flags(const std::vector<bool>& values) {
  return Rcpp::LogicalVector(values.begin(), values.end());
}

// A baseline is known by its own fields.
decltype(Settings::method) as_method(const Rcpp::List& list) {
  if (list.containsElementNamed("memory")) {
    const double tolerance = number_in(list, "tol");
    require_intact(tolerance >= 1e-12);
    return Bisection{count_in(list, "memory", 1, kMostColumns), tolerance,
                     number_in(list, "lifted") != 0, number_in(list, "published") != 0};
  }
  if (list.containsElementNamed("min_level")) {
    return WaveletSlope{count_in(list, "min_level", 1, 40), count_in(list, "max_level", 0, 40)};
  }
  return GridSearch{number_in(list, "average") != 0};
}

Refining as_refining(const Rcpp::List& list, Index channels) {
  const auto choice = [&](const char* name) {
    const double value = number_in(list, name);
    return std::isnan(value) ? Choice::kAuto : value != 0 ? Choice::kYes : Choice::kNo;
  };
  Refining refining{choice("sensor_noise"),
                    choice("trend"),
                    choice("spikes"),
                    choice("season"),
                    choice("band"),
                    count_in(list, "ar", -1, kMostLags),
                    count_in(list, "ma", -1, kMostLags),
                    as_vector(field(list, "periods")),
                    number_in(list, "lower"),
                    number_in(list, "upper"),
                    {},
                    finite_matrix(field(list, "least_orders"), channels, 1)};
  refining.short_record = number_in(list, "short_record") != 0;
  refining.affordable = number_in(list, "affordable") != 0;
  if (!Rf_isNull(field(list, "mask")))
    refining.mask = finite_matrix(field(list, "mask"), channels, channels);
  require_intact((refining.periods.array() >= 2).all() && refining.periods.allFinite() &&
                 (refining.ar < 0) == (refining.ma < 0) && refining.lower < refining.upper &&
                 refining.least_orders.minCoeff() > -1);
  return refining;
}

}  // namespace

Design as_design(const Rcpp::List& list) {
  Design design;
  design.channels = count_in(list, "channels", 1, kMostColumns);
  design.inputs = count_in(list, "inputs", 0, kMostColumns);
  design.lags = count_in(list, "lags", 1, kMostLags);
  design.input_lag = count_in(list, "input_lag", 0, kMostLags);
  design.first_equation = count_in(list, "first_equation", 1, kMostLags);
  design.reach = count_in(list, "reach", 1, kMostLags);
  design.complete = count_in(list, "complete", 0, kMostLags);
  design.own_lags = number_in(list, "own_lags") != 0;
  design.include_mean = number_in(list, "include_mean") != 0;
  design.forget = number_in(list, "forget");
  require_intact(design.forget > 0 && design.forget <= 1 && design.regressors() <= kMostColumns);
  return design;
}

Settings as_settings(const Rcpp::List& list) {
  Settings settings;
  settings.method = as_method(list);
  settings.design = as_design(list);
  const Index n = settings.design.channels;
  const Matrix range = finite_matrix(field(list, "range"), n, 2);
  const Matrix grid = finite_matrix(field(list, "points"), n, 1);
  for (Index i = 0; i < n; ++i) {
    require_intact(range(i, 0) > -1 && range(i, 0) <= range(i, 1) && range(i, 1) <= 2);
    require_intact(grid(i, 0) >= 0 && grid(i, 0) <= 1e7);
    settings.intervals.push_back({range(i, 0), range(i, 1), static_cast<Index>(grid(i, 0))});
  }
  settings.drop_gaps = number_in(list, "drop_gaps") != 0;
  settings.commensurate = number_in(list, "commensurate") != 0;
  settings.choose_lags = number_in(list, "choose_lags") != 0;
  settings.prior = number_in(list, "prior") != 0;
  settings.sparse = number_in(list, "sparse") != 0;
  settings.ridge = number_in(list, "ridge");
  settings.shrink = number_in(list, "shrink");
  require_intact(settings.ridge >= 0 && !(settings.shrink < 0));
  const double offsets = number_in(list, "offsets");
  if (offsets != 0) settings.offsets = std::isnan(offsets) ? Offsets::kIfNeeded : Offsets::kAlways;
  require_intact(offsets == 0 || settings.design.include_mean);
  if (!Rf_isNull(field(list, "refining")))
    settings.refining = as_refining(list_in(list, "refining"), n);
  return settings;
}

Rcpp::List to_r(const Moments& moments, const Interpolant& interpolant) {
  const Design& design = moments.design;
  Vector group(design.channels);
  for (Index i = 0; i < design.channels; ++i) group[i] = static_cast<double>(moments.group[i]);
  return Fields()
      .add("channels", design.channels)
      .add("inputs", design.inputs)
      .add("lags", design.lags)
      .add("input_lag", design.input_lag)
      .add("first_equation", design.first_equation)
      .add("reach", design.reach)
      .add("complete", design.complete)
      .add("own_lags", design.own_lags)
      .add("include_mean", design.include_mean)
      .add("forget", design.forget)
      .add("group", group)
      .add("shared", moments.shared)
      .add("own", moments.own)
      .add("count", moments.count)
      .add("nodes", interpolant.nodes)
      .add("mix", interpolant.mix)
      .list();
}

Interpolant as_interpolant(const Rcpp::List& stored) {
  const Source mix = as_source(field(stored, "mix"));
  require_intact(mix.rows > 0 && mix.rows <= mix.cols && mix.cols <= 256);
  return {finite_matrix(field(stored, "nodes"), mix.cols, 1), read(mix)};
}

Moments as_moments(const Rcpp::List& stored) {
  Design design = as_design(stored);
  design.basis_size = as_interpolant(stored).size();
  const Index n = design.channels;
  const Vector group = finite_matrix(field(stored, "group"), n, 1);
  require_intact(group.minCoeff() >= 0 && group.maxCoeff() <= static_cast<double>(n));
  const Index groups = static_cast<Index>(group.maxCoeff()) + 1;
  Matrix shared = finite_matrix(field(stored, "shared"), design.shared(), design.shared() * groups);
  Matrix own = finite_matrix(field(stored, "own"), design.height(), design.own() * n);
  Moments moments(design);
  moments.shared.swap(shared);
  moments.own.swap(own);
  moments.count = finite_matrix(field(stored, "count"), n, 1);
  require_intact(moments.count.minCoeff() >= 0);
  std::vector<bool> taken(groups);
  for (Index i = 0; i < n; ++i) {
    const Index g = moments.group[i] = static_cast<Index>(group[i]);
    require_intact(g == 0 || !taken[g]);
    taken[g] = true;
  }
  return moments;
}

Rcpp::List to_r(const Accumulator& accumulator) {
  const Basis& basis = *accumulator.basis;
  return Fields()
      .add("moments", to_r(accumulator.moments, basis.interpolant))
      .add("pasts", accumulator.pasts)
      .add("origin", accumulator.origin)
      .add("rates", basis.memory.rates())
      .add("exact", basis.kernels.exact)
      .add("weights", basis.kernels.weights)
      .add("horizon", basis.request.horizon)
      .add("tolerance", basis.request.tolerance)
      .list();
}

Accumulator as_accumulator(const Rcpp::List& stored) {
  const Rcpp::List parts = list_in(stored, "moments");
  Moments moments = as_moments(parts);
  const Design design = moments.design;
  const Vector rates = as_vector(field(stored, "rates"));
  const Index length = as_source(field(stored, "exact")).rows;
  const BasisRequest request{0, 0, number_in(stored, "horizon"), number_in(stored, "tolerance")};
  require_intact(length > kBlock && length <= kMostColumns && rates.size() <= kMostColumns &&
                 (rates.array() > 0).all() && request.horizon >= 1);
  const Kernels kernels{finite_matrix(field(stored, "exact"), length, design.basis_size),
                        finite_matrix(field(stored, "weights"), rates.size(), design.basis_size)};
  Accumulator accumulator(
      std::make_shared<const Basis>(request, as_interpolant(parts), kernels, rates), design);
  accumulator.moments = std::move(moments);
  accumulator.pasts =
      finite_matrix(field(stored, "pasts"), accumulator.pasts.rows(), design.channels);
  accumulator.origin = as_vector(field(stored, "origin"));
  require_intact(accumulator.origin.size() == design.channels + design.inputs);
  return accumulator;
}

Rcpp::NumericVector to_r(const std::vector<History>& histories) {
  Matrix stored(kHistoryFields, static_cast<Index>(histories.size()));
  for (Index i = 0; i < stored.cols(); ++i) {
    const History& h = histories[i];
    stored.col(i) << h.first, h.last, h.previous, h.count, h.sum, h.squares, h.pairs, h.changes;
  }
  return to_r(stored);
}

std::vector<History> as_histories(SEXP stored, Index channels) {
  const Matrix h = as_matrix(stored);
  require_intact(h.rows() == kHistoryFields && h.cols() == channels);
  std::vector<History> histories(channels);
  for (Index i = 0; i < channels; ++i) {
    if (std::isnan(h(0, i))) continue;
    histories[i] = {h(0, i), h(1, i), h(2, i), h(3, i), h(4, i), h(5, i), h(6, i), h(7, i)};
  }
  return histories;
}

Fields equation_fields(const Model& model) {
  return Fields()
      .add("alpha", model.alpha)
      .add("coupling", model.coupling)
      .add("gain", model.gain)
      .add("mean", model.mean)
      .add("drift", model.drift);
}

Rcpp::List to_r(const Solution& solution) {
  return equation_fields(solution.model)
      .add("sigma", solution.sigma)
      .add("rss", solution.residual_squares)
      .add("parameters", solution.parameters)
      .add("shift", solution.shift)
      .add("first", solution.first_error)
      .add("rival", solution.rival)
      .add("rival_deviance", solution.rival_deviance)
      .add("shrink", solution.shrink)
      .add("shrinkage", solution.penalty.shrinkage)
      .add("selected", solution.penalty.selected)
      .add("probability", solution.probability)
      .add("wandering", solution.wandering)
      .add("least_shrinkage", solution.dependence.shrinkage)
      .add("constant", flags(solution.dependence.constant))
      .add("dependent", flags(solution.dependence.dependent))
      .list();
}

}  // namespace fogs
