#include "likelihood/plant_likelihood.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "likelihood/autoregression.h"
#include "likelihood/riccati.h"

namespace fogs {
namespace {

// The gain is held from this row of a trial on, and through gaps. That costs a little efficiency,
// and no bias: the errors keep a mean of zero under any gain.
constexpr Index kGainRows = 48;
// The memory's own error must not pass for dynamics, so errors count as at least this multiple of
// it.
constexpr double kLeastError = 10;
// The steps of finite differences. Slow plants make the errors steep in the lags' coefficients.
constexpr double kOrderStep = 1e-5, kLagStep = 1e-7, kNoiseStep = 1e-5, kSensorStep = 1e-3;

}  // namespace

PlantLayout::PlantLayout(Index lags, Index ar_terms, Index ma_terms)
    : lags(lags), sensor(1 + lags), ar(sensor + 1), ma(ar + ar_terms), size(ma + ma_terms) {}

// The Kalman filter at some parameters, for many columns at once.
class PlantLikelihood::Filter {
 public:
  Filter(const PlantLikelihood& owner, const Vector& parameters)
      : owner_(owner),
        form_(model_of(owner.layout_, parameters), owner.horizon_, owner.tolerance_) {
    const double share = std::exp(-parameters[owner.layout_.sensor]);
    Riccati riccati(form_, Matrix::Constant(1, 1, share), Vector::Constant(1, 1 - share), 0, 1,
                    false, 0);
    const Index rows = share < 1 ? kGainRows : 2;
    const double known = 1;
    gains_.resize(form_.size(), rows);
    Vector roots(rows);
    riccati.start(0, &known);
    for (Index age = 0; age < rows; ++age) {
      riccati.step(&known);
      gains_.col(age) = riccati.gain().gain;
      roots[age] = std::sqrt(riccati.gain().precision(0, 0));
    }
    // Each error is divided by its deviation, and multiplied by the geometric mean of those.
    Vector counts = Vector::Zero(rows);
    weights_ = owner.series_.counted;
    for (Index s = 0; s < weights_.size(); ++s) {
      if (weights_[s] == 0) continue;
      ++counts[age_at(s)];
      weights_[s] = roots[age_at(s)];
    }
    deviation_ = std::exp(-counts.dot(roots.array().log().matrix()) / owner.count_);
    weights_ *= deviation_;
  }

  double deviation() const { return deviation_; }

  // The weighted errors of each column of values, whose system that column of pushes drives.
  void errors(const Source& values, const Source& pushes, const Target& out) const {
    Index col = 0;
    for (; col + 4 <= out.cols; col += 4) run<4>(values, pushes, col, out, nullptr);
    for (; col + 2 <= out.cols; col += 2) run<2>(values, pushes, col, out, nullptr);
    if (col < out.cols) run<1>(values, pushes, col, out, nullptr);
  }

  Vector states(const Vector& values, const Vector& pushes) const {
    Vector errors(values.size()), result = Vector::Zero(values.size());
    run<1>(values, pushes, 0, errors, result.data());
    return result;
  }

 private:
  static Model model_of(const PlantLayout& in, const Vector& parameters) {
    return {parameters.head(1),
            Vector::Zero(1),
            Vector::Zero(1),
            parameters.segment(1, in.lags).transpose(),
            Matrix(1, 0),
            0,
            parameters.segment(in.ar, in.ma - in.ar).transpose(),
            parameters.tail(in.size - in.ma).transpose()};
  }

  Index age_at(Index row) const { return std::min(owner_.ages_[row], gains_.cols() - 1); }

  template <int kWidth>
  void run(const Source& values, const Source& pushes, Index col, const Target& out,
           double* states) const {
    using Lanes = Eigen::Array<double, 1, kWidth>;
    const auto y = read(values).middleCols<kWidth>(col).array();
    const auto f = read(pushes).middleCols<kWidth>(col).array();
    MatrixView result = view(out);
    const Index size = form_.size();
    std::vector<Lanes> state(size, Lanes::Zero()), next(size, Lanes::Zero());
    result.middleCols<kWidth>(col).setZero();
    for (const auto [begin, rows] : owner_.series_.trials) {
      for (Index s = begin; s < begin + rows; ++s) {
        const Index age = age_at(s);
        for (const SparseMatrix::Element& e : form_.transition.elements) {
          next[e.row] += e.value * state[e.col];
        }
        next[0] += f.row(s);
        if (age == 0) {
          std::fill(next.begin(), next.end(), Lanes::Zero());
          next[0] = y.row(s);
        }
        const Lanes error = age > 0 ? Lanes(y.row(s) - next[0]) : Lanes::Zero();
        const double* gain = &gains_(0, std::max<Index>(age, 0));
        for (Index k = 0; k < size; ++k) {
          state[k] = next[k] + gain[k] * error;
          next[k].setZero();
        }
        // Decaying states would otherwise become subnormal, and slow.
        if (s % 16 == 0) {
          for (Lanes& lanes : state) lanes = (lanes.abs() < 1e-100).select(0, lanes);
        }
        result.block<1, kWidth>(s, col) = weights_[s] * error.matrix();
        if (states != nullptr) states[s] = state[0][0];
      }
    }
  }

  const PlantLikelihood& owner_;
  StateSpace form_;
  Matrix gains_;  // a column for each age
  Vector weights_;
  double deviation_;
};

PlantLikelihood::PlantLikelihood(PlantSeries series, const PlantLayout& layout)
    : series_(std::move(series)), layout_(layout), ages_(series_.values.size(), -1) {
  for (const auto [begin, rows] : series_.trials) {
    Index age = 0;
    for (Index s = begin; s < begin + rows; ++s) {
      if (!std::isnan(series_.values[s])) ages_[s] = age++;
    }
    horizon_ = std::max(horizon_, static_cast<double>(rows));
  }
  for (Index s = 0; s < series_.counted.size(); ++s) {
    if (ages_[s] <= 0) series_.counted[s] = 0;
  }
  series_.values = or_zero(series_.values);
  count_ = series_.counted.sum();
  size_ = series_.values.cwiseAbs().maxCoeff();
  tolerance_ = std::clamp(1e-3 / size_, 1e-11, 1e-6);
}

PlantRegression PlantLikelihood::regress(const Vector& parameters) const {
  const Index rows = series_.values.size();
  const Index drivers = series_.drivers.cols();
  const Index size = series_.ridges.size();
  Matrix values = Matrix::Zero(rows, size + 1), forces = Matrix::Zero(rows, size + 1);
  forces.leftCols(drivers) = -series_.drivers;
  if (series_.include_mean) {
    forces.col(drivers).setConstant(-1);
    values.col(drivers + 1).setOnes();
  }
  values.col(size) = series_.values;

  const Filter filter(*this, parameters);
  Matrix columns = Matrix::Zero(rows + size + 1, size + 1);
  filter.errors(values, forces, columns.topRows(rows));
  columns.bottomRows(size + 1).diagonal() << series_.ridges.cwiseSqrt(),
      kLeastError * tolerance_ * size_ * std::sqrt(count_);
  const Matrix triangle = orthogonalise(columns);
  PlantRegression fit{triangle.col(size).head(size), triangle(size, size) * columns.col(size),
                      columns.leftCols(size), triangle.topLeftCorner(size, size)};
  solve_upper(fit.triangle, fit.coefficients);
  fit.variance = fit.errors.head(rows).squaredNorm() / count_ / std::pow(filter.deviation(), 2);
  return fit;
}

Vector PlantLikelihood::levelled(const PlantRegression& fit) const {
  return series_.values.array() - (series_.include_mean ? fit.coefficients.tail(1)[0] : 0);
}

Vector PlantLikelihood::pushes(const PlantRegression& fit) const {
  const Index drivers = series_.drivers.cols();
  Vector result =
      Vector::Constant(series_.values.size(), series_.include_mean ? fit.coefficients[drivers] : 0);
  if (drivers > 0) multiply(series_.drivers, fit.coefficients.head(drivers), result, Into::kAdd);
  return result;
}

Matrix PlantLikelihood::slopes(const Vector& parameters, const std::vector<Index>& free,
                               const PlantRegression& fit) const {
  const Vector values = levelled(fit), forces = pushes(fit);
  const Index rows = values.size();
  Matrix result = Matrix::Zero(fit.errors.size(), static_cast<Index>(free.size()));
  for (Index k = 0; k < result.cols(); ++k) {
    const Index p = free[k];
    double step = p == layout_.sensor ? kSensorStep : p > layout_.sensor ? kNoiseStep : kLagStep;
    if (p == 0) step = parameters[0] > 1 ? -kOrderStep : kOrderStep;
    auto slope = result.col(k).head(rows);
    Filter(*this, parameters + step * Vector::Unit(layout_.size, p)).errors(values, forces, slope);
    slope = (slope - fit.errors.head(rows)) / step;
  }
  return result;
}

Matrix PlantLikelihood::regressors(const Vector& parameters, const Matrix& drivers) const {
  const Matrix none = Matrix::Zero(drivers.rows(), drivers.cols());
  Matrix result = Matrix::Zero(drivers.rows() + series_.ridges.size() + 1, drivers.cols());
  Filter(*this, parameters).errors(none, Matrix(-drivers), result.topRows(drivers.rows()));
  return result;
}

Vector PlantLikelihood::filtered(const Vector& parameters, const PlantRegression& fit) const {
  const Vector values = levelled(fit);
  return Filter(*this, parameters).states(values, pushes(fit)) + series_.values - values;
}

// Gauss and Newton's curvature, with the coefficients projected out.
Evaluation PlantLikelihood::evaluate(const Vector& parameters,
                                     const std::vector<Index>& free) const {
  const PlantRegression fit = regress(parameters);
  const double squares = fit.errors.squaredNorm();
  if (!(squares > 0) || !std::isfinite(squares)) return {};
  if (free.empty()) return {count_ * std::log(squares / count_), {}, {}};
  Matrix changes = slopes(parameters, free, fit);
  project_out(fit.basis, changes);
  if (!changes.allFinite()) return {};
  const double factor = 2 * count_ / squares;
  return {count_ * std::log(squares / count_), factor * cross(changes, fit.errors),
          factor * cross(changes, changes)};
}

}  // namespace fogs
