#include "estimate/levels_fit.h"

#include <algorithm>
#include <cmath>

#include "estimate/constants.h"
#include "estimate/whitening.h"
#include "likelihood/autoregression.h"

namespace fogs {
namespace {

struct Regression {
  Vector coefficients;
  double last_gain = 0;  // the deviance that the last regressor gains
};

// Regresses the last column on the others, with autoregressive noise (Cochrane and Orcutt). The
// last coefficient has a normal prior around zero, with the given variance.
Regression regress(const Matrix& columns, const Vector& roots, double variance = kInfinity) {
  const Index size = columns.cols() - 1;
  Regression result{Vector::Zero(size)};
  Matrix rows(columns.rows(), columns.cols());
  Vector ar;
  for (const bool whitened : {false, true}) {
    if (whitened) {
      const Vector noise = columns.col(size) - product(columns.leftCols(size), result.coefficients);
      ar = fit_autoregression(noise, kWhiteningLags);
    }
    for (Index j = 0; j <= size; ++j) {
      rows.col(j) = autoregression_errors(columns.col(j), ar).cwiseProduct(roots);
    }
    const Eigen::ArrayXd unknown = rows.rowwise().sum().array().isNaN().cast<double>();
    for (Index j = 0; j <= size; ++j) rows.col(j) = (unknown > 0).select(0, rows.col(j));
    const double count = ((1 - unknown) * roots.array().square()).sum();
    Matrix triangle = orthogonalise(rows);
    const double noise =
        std::pow(triangle(size, size), 2) / std::max(count - static_cast<double>(size), 1.0);
    const double squares = std::pow(triangle(size - 1, size - 1), 2);
    const double share = squares > 0 ? squares / (squares + noise / variance) : 0;
    result.last_gain = noise > 0 ? share * std::pow(triangle(size - 1, size), 2) / noise : 0;
    result.coefficients = triangle.col(size).head(size);
    result.coefficients[size - 1] *= share;
    solve_upper(triangle.topLeftCorner(size, size), result.coefficients);
  }
  return result;
}

// A higher mean lowers a channel's errors by the difference of a constant. Returns that rise of
// the mean, or 0 if it is not clear, and takes it out of the errors.
double take_out_rise(Eigen::Ref<Vector> errors, const Record& record, double alpha,
                     const Vector& roots, double variance) {
  Matrix columns = Matrix::Ones(errors.size(), 3);
  for (const auto [begin, count] : record.trials) {
    for (Index s = 1; s < count; ++s) {
      columns(begin + s, 1) = columns(begin + s - 1, 1) * (1 - alpha / static_cast<double>(s));
    }
  }
  columns.col(2) = errors;
  const Regression fit = regress(columns, roots, kStartRule.shift_variance * variance);
  if (!(fit.last_gain > kStartRule.charge)) return 0;
  errors -= fit.coefficients[1] * columns.col(1);
  return fit.coefficients[1];
}

}  // namespace

StraightLine straight_line(const Eigen::Ref<const Vector>& x) {
  const double first =
      *std::find_if_not(x.data(), x.data() + x.size() - 1, [](double v) { return std::isnan(v); });
  // Sums of 1, the row s and the value y, and of their products, over the rows that are known.
  constexpr Index kPiece = 256;
  Eigen::Matrix<double, kPiece, 3> columns;
  Eigen::Matrix3d sums = Eigen::Matrix3d::Zero();
  const Eigen::Array<double, kPiece, 1> ramp =
      Eigen::Array<double, kPiece, 1>::LinSpaced(0, kPiece - 1);
  for (Index from = 0; from < x.size(); from += kPiece) {
    const Index rows = std::min(kPiece, x.size() - from);
    columns.col(0).setOnes();
    columns.col(1) = ramp + static_cast<double>(from);
    columns.col(2).head(rows) = x.segment(from, rows).array() - first;
    if (std::isnan(columns.col(2).head(rows).sum())) {
      for (Index r = 0; r < rows; ++r) {
        if (std::isnan(columns(r, 2))) columns.row(r).setZero();
      }
    }
    add_gram(columns.topRows(rows), sums, 3);
  }
  const double count = sums(0, 0), s_sum = sums(0, 1), y_sum = sums(0, 2);
  const double ss = sums(1, 1), yy = sums(2, 2);
  double sy = sums(1, 2);
  sy -= s_sum * y_sum / count;
  const double slope = sy / (ss - s_sum * s_sum / count);
  return {slope, slope * sy / std::max(yy - y_sum * y_sum / count, 1e-300)};
}

TrendFit fit_trend(const Model& model, const Record& record, Index channel, Index shift_row,
                   bool with_trend, Workers& workers) {
  // The channel's own operator is applied to a constant, the step, the ramp and the channel.
  const Index size = 4;
  Record parts = record;
  parts.values.resize(record.values.rows(), size);
  parts.values.col(3) = record.centred_channel(channel);
  for (const auto [begin, rows] : record.trials) {
    const auto time = Eigen::ArrayXd::LinSpaced(rows, 0, static_cast<double>(rows - 1));
    auto block = parts.values.middleRows(begin, rows);
    block.col(0).setOnes();
    block.col(1) = (time >= static_cast<double>(shift_row > 0 ? shift_row : rows)).cast<double>();
    block.col(2) = with_trend ? Vector(time) : Vector::Zero(rows);
  }
  Model own{Vector::Constant(size, model.alpha[channel]),
            Vector::Zero(size),
            Vector::Zero(size),
            Matrix::Zero(size, size * model.lags()),
            Matrix::Zero(size, model.gain.cols()),
            model.input_lag};
  own.gain.row(3) = model.gain.row(channel);
  for (Index k = 0; k < model.lags(); ++k) {
    own.coupling.middleCols(k * size, size)
        .diagonal()
        .setConstant(model.coupling(channel, k * model.channels() + channel));
  }
  Matrix columns(parts.values.rows(), size + 1);
  columns.col(0).setOnes();
  columns.rightCols(size) = equation_errors(own, parts, {}, model.lags() + 1, workers);
  // At whole orders a filtered column can be a constant, up to rounding.
  for (const Index j : {1, 3}) {
    const Vector column = or_zero(centred(columns.col(j)));
    if (column.cwiseAbs().maxCoeff() < 1e-7) columns.col(j).setZero();
  }
  const Regression fit = regress(columns, Vector::Ones(columns.rows()));
  const double slope = fit.coefficients[3];
  return {slope, slope != 0 ? fit.last_gain / (slope * slope) : 0, fit.coefficients[2]};
}

Matrix fit_mean(Model& model, const Record& record, const Matrix& offsets, Index first_equation,
                double forget, bool filtered, Workers& workers) {
  const Index n = model.channels();
  const Index rows = record.values.rows();
  const Vector roots = forgetting_roots(rows, forget);
  Vector variances(n);
  const auto size = static_cast<double>(record.values.size());
  workers.for_each(n, 20 * size, [&](Index i) {
    Vector x = record.values.col(i);
    for (Index k = 0; k < offsets.cols(); ++k) {
      x.segment(record.trials[k].begin, record.trials[k].rows).array() -= offsets(i, k);
    }
    const Vector weights = x.array().isNaN().select(0, roots.cwiseAbs2());
    const double first =
        x[std::find_if(x.data(), x.data() + rows - 1, [](double v) { return !std::isnan(v); }) -
          x.data()];
    model.mean[i] = first + or_zero(x.array() - first).dot(weights) / weights.sum();
    variances[i] = or_zero(x.array() - model.mean[i]).cwiseAbs2().dot(weights) / weights.sum();
  });
  model.drift.setZero();
  Matrix errors = equation_errors(model, record, offsets, first_equation, workers);
  Vector rise = Vector::Zero(n);
  workers.for_each(n, 100 * size, [&](Index i) {
    if (!filtered)
      rise[i] = take_out_rise(errors.col(i), record, model.alpha[i], roots, variances[i]);
    const Vector weights = errors.col(i).array().isNaN().select(0, roots.cwiseAbs2());
    model.drift[i] = or_zero(errors.col(i)).dot(weights) / std::max(weights.sum(), 1e-300);
    errors.col(i).array() -= model.drift[i];
  });
  model.mean += rise;
  multiply(model.coupling, Vector(rise.replicate(model.lags(), 1)), model.drift, Into::kAdd);
  return errors;
}

}  // namespace fogs
