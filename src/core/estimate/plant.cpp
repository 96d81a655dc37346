#include "estimate/plant.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "estimate/screen.h"
#include "likelihood/autoregression.h"

namespace fogs {
namespace {

// About the multiplications that one channel's search costs a row.
constexpr double kRowWork = 1e5;

}  // namespace

bool is_plant(const Settings& settings, const Record& record) {
  const Refining& wanted = *settings.refining;
  const bool levels = wanted.trend == Choice::kYes || wanted.season == Choice::kYes;
  return record.inputs.cols() > 0 && record.channels() <= kMostPlantChannels &&
         record.rows() <= kMostPlantRows && record.missing_share() <= kMostPlantGaps && !levels &&
         wanted.band != Choice::kYes && settings.design.forget == 1 && !settings.commensurate;
}

Matrix delayed(const Source& values, const std::vector<Stretch>& trials, Index delay,
               const Vector& before) {
  Matrix result = before.transpose().replicate(values.rows, 1);
  for (Index k = 0; k < values.cols; ++k) {
    for (const auto [begin, rows] : trials) {
      double last = before[k];
      for (Index s = begin; s + delay < begin + rows; ++s) {
        if (!std::isnan(read(values)(s, k))) last = read(values)(s, k);
        result(s + delay, k) = last;
      }
    }
  }
  return result;
}

Vector first_values(const Matrix& values, const std::vector<Stretch>& trials) {
  Vector result(values.cols());
  for (Index k = 0; k < values.cols(); ++k) {
    double sum = 0, count = 0;
    for (const auto [begin, rows] : trials) {
      const double* end = &values(begin, k) + rows;
      const double* first = std::find_if(end - rows, end, [](double v) { return !std::isnan(v); });
      if (first == end) continue;
      sum += *first;
      ++count;
    }
    result[k] = sum / std::max(count, 1.0);
  }
  return result;
}

std::unique_ptr<Plant> fit_plant(const Record& record, const Settings& settings, double shrink,
                                 Workers& workers) {
  const Index delay = settings.design.input_lag;
  const Matrix gaps = delayed(Matrix(record.inputs.array().isNaN().cast<double>()), record.trials,
                              delay, Vector::Zero(record.inputs.cols()));
  const Matrix inputs = (gaps.array() > 0)
                            .select(kMissing, delayed(record.inputs, record.trials, delay,
                                                      first_values(record.inputs, record.trials)));
  auto plant = std::make_unique<Plant>(record, inputs, record.values, settings, shrink, workers);
  if (!plant->has_noisy_drivers()) return plant;
  return std::make_unique<Plant>(record, inputs, plant->filtered(), settings, shrink, workers);
}

Plant::Plant(const Record& record, Matrix inputs, Matrix states, const Settings& settings,
             double shrink, Workers& workers)
    : record_(record),
      inputs_(std::move(inputs)),
      states_(std::move(states)),
      settings_(settings),
      shrink_(shrink),
      workers_(workers),
      origin_(first_values(record.values, record.trials)),
      input_origin_(first_values(inputs_, record.trials)),
      counted_((inputs_.rowwise().sum().array().isFinite()).cast<double>()),
      held_(Vector::Zero(record.channels())),
      channels_(record.channels()) {
  const Design& design = settings.design;
  const Refining& wanted = *settings.refining;
  for (const auto [begin, rows] : record.trials) {
    counted_.segment(begin, std::min(rows, design.first_equation)).setZero();
  }
  if (!design.include_mean) origin_.setZero(), input_origin_.setZero();
  inputs_ = delayed(inputs_, record.trials, 0, input_origin_).rowwise() - input_origin_.transpose();
  const Index n = record.channels();
  workers.for_each(n, kRowWork * static_cast<double>(record.values.size()), [&](Index i) {
    const Interval& interval = settings.intervals[i];
    const PlantRequest request{interval.lower,
                               interval.upper,
                               std::min(wanted.least_orders[i], interval.lower),
                               wanted.mask.size() == 0 || wanted.mask(i, i) != 0,
                               settings.prior,
                               wanted.sensor_noise,
                               wanted.ar,
                               wanted.ma};
    channels_[i] = std::make_unique<PlantChannel>(series(i, shrink), design.lags, request, workers);
  });
}

// The columns of the model's coupling that are free in a channel's row, but for its own.
std::vector<Index> Plant::couplings(Index channel, double shrink) const {
  const Design& design = settings_.design;
  const Matrix& mask = settings_.refining->mask;
  const Index n = record_.channels();
  std::vector<Index> found;
  for (Index col = 0; col < n * (design.own_lags ? 1 : design.lags) && shrink < kInfinity; ++col) {
    if (col % n != channel && (mask.size() == 0 || mask(channel, col % n) != 0)) {
      found.push_back(col);
    }
  }
  return found;
}

// The drivers are the inputs, and then the couplings.
PlantSeries Plant::series(Index channel, double shrink) const {
  const Design& design = settings_.design;
  const Index n = record_.channels();
  const Index m = inputs_.cols();
  const std::vector<Index> columns = couplings(channel, shrink);
  const Index size = m + static_cast<Index>(columns.size());
  PlantSeries result{record_.values.col(channel).array() - origin_[channel],
                     Matrix(inputs_.rows(), size),
                     counted_,
                     record_.trials,
                     design.include_mean,
                     Vector::Zero(size + (design.include_mean ? 2 : 0))};
  result.drivers.leftCols(m) = inputs_;
  for (Index k = m; k < size; ++k) {
    const Index col = columns[k - m];
    const Vector other = states_.col(col % n).array() - origin_[col % n];
    result.drivers.col(k) = delayed(other, record_.trials, 1 + col / n, Vector::Zero(1));
    result.ridges[k] = shrink;
  }
  // The rows after a gap are predicted from further back, so their errors are larger.
  for (Index s = 0; s < counted_.size(); ++s) {
    if (!std::isnan(result.values[s])) continue;
    result.counted.segment(s, std::min(design.reach + 1, counted_.size() - s)).setZero();
  }
  // Where the record is silent on the level that the memory starts from, that is its first value.
  if (design.include_mean) {
    const double variance = or_zero(centred(result.values)).squaredNorm() / record_.rows();
    result.ridges[size + 1] =
        held_[channel] > 0 ? 1e20 : 1 / std::max(kStartRule.shift_variance * variance, 1e-6);
  }
  return result;
}

bool Plant::failed() const {
  return std::any_of(channels_.begin(), channels_.end(),
                     [](const auto& channel) { return channel->failed(); });
}

double Plant::score() const {
  if (failed()) return kInfinity;
  double sum = 0;
  for (const auto& channel : channels_) sum += channel->score();
  return sum;
}

bool Plant::has_noisy_drivers() const {
  if (failed() || record_.channels() == 1 || shrink_ == kInfinity) return false;
  return record_.missing_share() > kNegligibleGaps ||
         std::any_of(channels_.begin(), channels_.end(),
                     [](const auto& channel) { return channel->best().terms.sensor; });
}

Matrix Plant::filtered() const {
  Matrix result(states_.rows(), states_.cols());
  for (Index i = 0; i < result.cols(); ++i) {
    const PlantLikelihood& likelihood = channel(i).likelihood();
    const Vector& found = channel(i).best().optimum.parameters;
    result.col(i) = likelihood.filtered(found, likelihood.regress(found)).array() + origin_[i];
  }
  return result;
}

Matrix Plant::errors() const {
  Matrix result(states_.rows(), states_.cols());
  for (Index i = 0; i < result.cols(); ++i) {
    const PlantLikelihood& likelihood = channel(i).likelihood();
    const Vector errors = likelihood.regress(channel(i).best().optimum.parameters).errors;
    result.col(i) =
        (likelihood.series().counted.array() > 0).select(errors.head(result.rows()), kMissing);
  }
  return result;
}

// The memory starts from the first value, unless a level of its own pays.
void Plant::settle_level(Index channel) {
  PlantChannel& own = *channels_[channel];
  own.polish();
  if (!settings_.design.include_mean) return;
  auto held = std::make_unique<PlantChannel>(own);
  held_[channel] = 1;
  held->refit(series(channel, shrink_));
  if (held->best().optimum.at.deviance < own.best().optimum.at.deviance + kFractionCharge) {
    channels_[channel] = std::move(held);
  } else {
    held_[channel] = 0;
  }
}

Refined Plant::solve() {
  const Index n = record_.channels();
  const Index m = inputs_.cols();
  const Design& design = settings_.design;
  workers_.for_each(n, kRowWork * static_cast<double>(record_.values.size()),
                    [&](Index i) { settle_level(i); });
  Refined refined;
  Model& model = refined.system.model;
  model = {Vector(n),    origin_,         Vector::Zero(n), Matrix::Zero(n, n * design.lags),
           Matrix(n, m), design.input_lag};
  Vector sigma(n);
  for (Vector* each : {&refined.parameters, &refined.rival, &refined.rival_deviance}) {
    each->resize(n);
  }
  refined.dispersion.setOnes(n);
  std::vector<Vector> ar(n), ma(n);
  for (Index i = 0; i < n; ++i) {
    const PlantLikelihood& likelihood = channel(i).likelihood();
    const PlantLayout& in = likelihood.layout();
    const auto& [terms, whole, optimum] = channel(i).best();
    const Vector& found = optimum.parameters;
    const PlantRegression fit = likelihood.regress(found);
    model.alpha[i] = found[0];
    for (Index k = 0; k < in.lags; ++k) model.coupling(i, k * n + i) = found[1 + k];
    model.gain.row(i) = fit.coefficients.head(m);
    Index next = m;
    for (const Index col : couplings(i, shrink_)) model.coupling(i, col) = fit.coefficients[next++];
    if (design.include_mean) {
      model.drift[i] = fit.coefficients[next] - fit.coefficients.head(m).dot(input_origin_);
      if (held_[i] == 0) model.mean[i] += fit.coefficients[next + 1];
    }
    ar[i] = found.segment(in.ar, terms.ar);
    ma[i] = found.segment(in.ma, terms.ma);
    // The trace of the hat matrix counts the coefficients, and the ridges' rows hold the rest.
    const bool chosen = whole && settings_.intervals[i].points() > 1;
    refined.parameters[i] = fit.basis.topRows(inputs_.rows()).squaredNorm() +
                            static_cast<double>(channel(i).free().size() + (chosen ? 1 : 0));
    const double count = likelihood.count();
    const double variance =
        fit.variance * count / std::max(count - refined.parameters[i], count / 2);
    sigma[i] = std::sqrt(variance * std::exp(-found[in.sensor]));
    model.sensor_sd[i] = std::sqrt(-variance * std::expm1(-found[in.sensor]));
    std::tie(refined.rival[i], refined.rival_deviance[i]) = channel(i).rival();
  }
  model.ar = padded_rows(ar);
  model.ma = padded_rows(ma);
  // The other channels drove from their origins, and the model measures them from their means.
  multiply(model.between_channels(), Vector((model.mean - origin_).replicate(design.lags, 1)),
           model.drift, Into::kAdd);
  refined.error_correlation =
      correlation_of(errors(), Vector::Ones(inputs_.rows()), refined.error_variance);
  refined.system.covariance = sigma.asDiagonal() * refined.error_correlation * sigma.asDiagonal();
  return refined;
}

Evidence Plant::evidence() {
  const Index n = record_.channels();
  const Index m = inputs_.cols();
  const Index lags = settings_.design.lags;
  const Index size = 1 + n * lags + m;
  const double shrink = std::isnan(settings_.shrink) || shrink_ < kInfinity ? 0 : kInfinity;
  Evidence result{std::vector<OrderProfile>(n), Matrix::Zero(size, n),
                  Matrix::Zero(size, size * n)};
  workers_.for_each(n, kRowWork * static_cast<double>(record_.values.size()), [&](Index i) {
    PlantChannel& own = *channels_[i];
    if (n > 1 && shrink != shrink_) own.refit(series(i, shrink));
    result.profiles[i] = own.profile();
    const PlantLikelihood& likelihood = own.likelihood();
    const Vector& found = own.best().optimum.parameters;
    const PlantRegression fit = likelihood.regress(found);
    const std::vector<Index> free = own.free();

    // Each parameter's place among the order and coefficients, or -1; and the errors' slope in it.
    std::vector<Index> places;
    places.reserve(free.size() + fit.coefficients.size());
    for (const Index p : free) places.push_back(p == 0 ? 0 : p <= lags ? 1 + (p - 1) * n + i : -1);
    for (Index k = 0; k < m; ++k) places.push_back(1 + n * lags + k);
    for (const Index col : couplings(i, shrink)) places.push_back(1 + col);
    const auto first = static_cast<Index>(free.size());
    Matrix slopes(fit.errors.size(), first + fit.basis.cols());
    slopes.leftCols(first) = likelihood.slopes(found, free, fit);
    slopes.rightCols(fit.basis.cols()) = -product(fit.basis, fit.triangle);
    Matrix root = Matrix::Identity(slopes.cols(), slopes.cols());
    solve_transposed(orthogonalise(slopes), root);
    const double degrees = std::max(likelihood.count() - static_cast<double>(slopes.cols()), 1.0);
    const Matrix covariance = cross(root, root) * fit.errors.squaredNorm() / degrees;

    result.estimates(0, i) = found[0];
    for (Index a = 0; a < static_cast<Index>(places.size()); ++a) {
      if (places[a] < 0) continue;
      result.estimates(places[a], i) = a < first ? found[free[a]] : fit.coefficients[a - first];
      for (Index b = 0; b < static_cast<Index>(places.size()); ++b) {
        if (places[b] >= 0) result.covariance(places[a], i * size + places[b]) = covariance(a, b);
      }
    }
  });
  return result;
}

}  // namespace fogs
