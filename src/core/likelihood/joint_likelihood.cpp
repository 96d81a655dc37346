#include "likelihood/joint_likelihood.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "likelihood/autoregression.h"
#include "model/response.h"

namespace fogs {

using Kind = Parameter::Kind;

// Each parameter moves the residual's spectrum by h a b^H and its adjoint, where a and b are
// columns of one dictionary: the identity; S Phi^-H, with S the spectrum of the system's noise;
// zeros for the inputs; N Sigma; and Phi.
struct JointLikelihood::AtBin {
  Complex z;
  ComplexVector colour;
  ComplexMatrix phi, psi, weighed, residual;  // psi = (Phi, -B); psi I; and psi I psi^H
  double deviance = 0, misfit = 0;
  ComplexVector factors;  // h, for each place of each parameter
  Vector gradient;
  ComplexMatrix gram;  // the dictionary's inner products under g^-1
};

namespace {

template <class Estimate>
auto& element(Estimate& now, const Parameter::Place& place) {
  switch (place.kind) {
    case Kind::kOrder:
      return now.model.alpha(place.row);
    case Kind::kCoupling:
      return now.model.coupling(place.row, place.col);
    case Kind::kGain:
      return now.model.gain(place.row, place.col);
    case Kind::kAr:
      return now.model.ar(place.row, place.col);
    case Kind::kMa:
      return now.model.ma(place.row, place.col);
    case Kind::kSensor:
      return now.model.sensor_sd(place.row);
    default:
      return now.covariance(place.row, place.col);
  }
}

// The columns a and b of a place, for n channels and m inputs.
std::pair<Index, Index> columns_of(const Parameter::Place& place, Index n, Index m) {
  switch (place.kind) {
    case Kind::kOrder:
      return {place.row, n + place.row};
    case Kind::kCoupling:
      return {place.row, n + place.col % n};
    case Kind::kGain:
      return {place.row, 2 * n + place.col};
    case Kind::kCovariance:
      return {place.row, place.col};
    case Kind::kSensor:
      return {3 * n + m + place.row, 3 * n + m + place.row};
    default:
      return {place.row, 2 * n + m + place.row};
  }
}

ComplexMatrix as_complex(const Matrix& real) {
  return {real, Matrix::Zero(real.rows(), real.cols())};
}

}  // namespace

JointLikelihood::JointLikelihood(const CrossSpectrum& spectrum, NoisyModel start,
                                 std::vector<Parameter> parameters, Workers& workers)
    : spectrum_(spectrum),
      now_(std::move(start)),
      parameters_(std::move(parameters)),
      workers_(workers) {
  for (const Parameter& parameter : parameters_) {
    sensor_ = sensor_ || parameter.places[0].kind == Kind::kSensor;
  }
  for (Index col = 0; col < now_.model.channels(); ++col) {
    for (Index row = 0; row <= col; ++row) parameters_.push_back({{{Kind::kCovariance, row, col}}});
  }
}

// The sensor noise is a parameter by its variance.
Vector JointLikelihood::values() const {
  Vector result(parameters_.size());
  for (Index p = 0; p < result.size(); ++p) {
    const Parameter::Place& place = parameters_[p].places[0];
    result[p] = std::pow(element(now_, place), place.kind == Kind::kSensor ? 2 : 1);
  }
  return result;
}

void JointLikelihood::set(const Vector& values) {
  for (Index p = 0; p < values.size(); ++p) {
    for (const Parameter::Place& place : parameters_[p].places) {
      element(now_, place) = place.kind == Kind::kSensor ? std::sqrt(values[p]) : values[p];
    }
  }
  now_.covariance = Matrix(now_.covariance.selfadjointView<Eigen::Upper>());
}

// With white noise and no sensor noise, g is the real covariance at every frequency. Only the real
// part of the residual's cross-periodogram then counts.
bool JointLikelihood::is_plain() const { return !sensor_ && !now_.model.is_coloured(); }

void JointLikelihood::weigh(AtBin& at, Index bin) const {
  const Model& model = now_.model;
  const Index n = model.channels();
  at.z = std::polar(1.0, -spectrum_.frequency[bin]);
  at.colour = noise_colour(model, at.z);
  at.phi = characteristic(model, at.z);
  at.psi = ComplexMatrix::zero(n, n + model.gain.cols());
  at.psi.real << at.phi.real, -model.gain;
  at.psi.imaginary.leftCols(n) = at.phi.imaginary;
  at.weighed = at.psi * spectrum_.values[bin];
  if (!is_plain()) {
    at.residual = at.weighed * at.psi.adjoint();
    return;
  }
  at.residual.real.setZero(n, n);
  add_outer(at.weighed.real, at.psi.real, at.residual.real);
  add_outer(at.weighed.imaginary, at.psi.imaginary, at.residual.real);
}

void JointLikelihood::differentiate(AtBin& at, Index bin, bool curvature) const {
  const Model& model = now_.model;
  const Index n = model.channels();
  const Index m = model.gain.cols();
  const bool coloured = model.is_coloured();
  const bool plain = is_plain();
  ComplexMatrix shaped, heard, precision;  // N Sigma, Phi diag(sensor_sd^2), and g^-1
  if (!plain || curvature) shaped = as_complex(now_.covariance).rows_scaled(at.colour);
  Eigen::ArrayXd expected = now_.covariance.diagonal().cwiseProduct(at.colour.cwiseAbs2());
  if (sensor_) {
    heard = at.phi.scaled(Vector::Ones(n), model.sensor_sd.cwiseAbs2());
    precision = shaped.adjoint().rows_scaled(at.colour);
    precision += heard * at.phi.adjoint();
    expected = precision.real.diagonal();
    at.deviance = invert(precision).real();
  } else {
    const ComplexVector inverse = at.colour.conjugate().cwiseInverse();
    precision = as_complex(precision_);
    if (coloured) precision = precision.rows_scaled(inverse).adjoint().rows_scaled(inverse);
    at.deviance = at.colour.cwiseAbs2().array().log().sum();
  }
  at.misfit = (at.residual.real.diagonal().array() / expected - 1).square().mean();
  ComplexMatrix response = at.phi;
  at.deviance += precision.real.cwiseProduct(at.residual.real).sum() - 2 * invert(response).real();
  if (!plain) at.deviance += precision.imaginary.cwiseProduct(at.residual.imaginary).sum();

  // The derivative in psi, and `excess`, that in g.
  ComplexMatrix slope = plain ? ComplexMatrix{product(precision_, at.weighed.real),
                                              product(precision_, at.weighed.imaginary)}
                              : precision * at.weighed;
  slope.real.leftCols(n) -= response.real.transpose();
  slope.imaginary.leftCols(n) += response.imaginary.transpose();
  ComplexMatrix excess, in_colour, in_sensor;
  if (sensor_ || coloured) {
    excess = (precision * at.residual * precision).scaled(-Vector::Ones(n), Vector::Ones(n));
    excess += precision;
    if (coloured) in_colour = excess * shaped;
  }
  if (sensor_) {
    const ComplexMatrix through = excess * at.phi;
    in_sensor = at.phi.adjoint() * through;
    slope.real.leftCols(n) += through.real * model.sensor_sd.cwiseAbs2().asDiagonal();
    slope.imaginary.leftCols(n) += through.imaginary * model.sensor_sd.cwiseAbs2().asDiagonal();
  }

  ComplexVector powers(std::max({model.lags(), model.ar.cols(), model.ma.cols()}));
  powers[0] = at.z;
  for (Index k = 1; k < powers.size(); ++k) powers[k] = powers[k - 1] * at.z;
  const Complex difference = std::log(1.0 - at.z);
  std::vector<Complex> factors;
  at.gradient.setZero(static_cast<Index>(parameters_.size()));
  for (Index p = 0; p < at.gradient.size(); ++p) {
    for (const auto [kind, i, j] : parameters_[p].places) {
      Complex h = 1;
      Complex along = 0;
      if (kind == Kind::kOrder || kind == Kind::kCoupling || kind == Kind::kGain) {
        if (kind == Kind::kOrder) h = -difference * std::exp(model.alpha[i] * difference);
        if (kind == Kind::kCoupling) h = powers[j / n];
        along = -slope(i, kind == Kind::kOrder ? i : kind == Kind::kGain ? n + j : j % n);
      } else if (kind == Kind::kSensor) {
        h = 0.5;
        along = in_sensor(i, i);
      } else if (kind == Kind::kCovariance) {
        h = at.colour[i] * std::conj(at.colour[j]) * (i == j ? 0.5 : 1.0);
        if (sensor_) along = excess(i, j);
      } else {
        h = powers[j] * (kind == Kind::kAr ? at.colour[i] : 1.0) /
            (1.0 - lag_polynomial(model.ar, i, at.z));
        along = in_colour(i, i);
      }
      at.gradient[p] += 2 * (h.real() * along.real() + h.imag() * along.imag());
      if (curvature) factors.push_back(h);
    }
  }
  if (!curvature) return;

  at.factors = Eigen::Map<const ComplexVector>(factors.data(), static_cast<Index>(factors.size()));
  ComplexMatrix dictionary = ComplexMatrix::zero(n, m + n * (sensor_ ? 4 : coloured ? 3 : 2));
  dictionary.real.leftCols(n).setIdentity();
  dictionary.set(0, n, shaped.adjoint().rows_scaled(at.colour) * response.adjoint());
  if (sensor_ || coloured) dictionary.set(0, 2 * n + m, shaped);
  if (sensor_) dictionary.set(0, 3 * n + m, at.phi);
  at.gram = dictionary.adjoint() * (precision * dictionary);
  if (m == 0) return;
  // The inputs move the mean of y, which informs as in a regression.
  ComplexMatrix means = ComplexMatrix::zero(n + m, m);
  means.set(0, 0, response * as_complex(model.gain));
  means.real.bottomRows(m).setIdentity();
  const ComplexMatrix& all = spectrum_.values[bin];
  const ComplexMatrix inputs{all.real.bottomRightCorner(m, m),
                             all.imaginary.bottomRightCorner(m, m)};
  const ComplexMatrix driven = means * inputs * means.adjoint();
  at.gram.real.block(n, n, n + m, n + m) += driven.real;
  at.gram.imaginary.block(n, n, n + m, n + m) += driven.imaginary;
}

// With Q for the dictionary's inner products, the information between two places is
//   2 Re(h h' Q(b, a') Q(b', a) + h conj(h') Q(b, b') Q(a', a)).
Matrix JointLikelihood::information(const std::vector<AtBin>& bins) const {
  const auto count = static_cast<Index>(bins.size());
  const Index size = bins[0].gram.real.rows();
  const Index places = bins[0].factors.size();
  // The bins run down the columns of these.
  ComplexMatrix gram = ComplexMatrix::zero(count, size * size);
  ComplexMatrix factors = ComplexMatrix::zero(count, places);
  for (Index b = 0; b < count; ++b) {
    gram.real.row(b) = Eigen::Map<const Vector>(bins[b].gram.real.data(), size * size);
    gram.imaginary.row(b) = Eigen::Map<const Vector>(bins[b].gram.imaginary.data(), size * size);
    factors.real.row(b) = bins[b].factors.real();
    factors.imaginary.row(b) = bins[b].factors.imag();
  }
  struct Entry {
    Index parameter, a, b;
  };
  std::vector<Entry> entries;
  for (std::size_t p = 0; p < parameters_.size(); ++p) {
    for (const Parameter::Place& place : parameters_[p].places) {
      const auto [a, b] = columns_of(place, now_.model.channels(), now_.model.gain.cols());
      entries.push_back({static_cast<Index>(p), a, b});
    }
  }
  Matrix between(places, places);
  workers_.for_each(places, static_cast<double>(40 * count * places * places), [&](Index k) {
    const Entry& one = entries[k];
    // On the left stands h Q(b, .), and on the right Q(., a).
    const Eigen::ArrayXd re = 4 * spectrum_.count.array() * factors.real.col(k).array();
    const Eigen::ArrayXd im = 4 * spectrum_.count.array() * factors.imaginary.col(k).array();
    const auto column_re = gram.real.middleCols(one.b * size, size).array();
    const auto column_im = gram.imaginary.middleCols(one.b * size, size).array();
    const Eigen::ArrayXXd left_re = column_re.colwise() * re + column_im.colwise() * im;
    const Eigen::ArrayXXd left_im = column_re.colwise() * im - column_im.colwise() * re;
    const auto right_re = gram.real.middleCols(one.a * size, size).array();
    const auto right_im = gram.imaginary.middleCols(one.a * size, size).array();
    for (Index j = 0; j <= k; ++j) {
      const Index a = entries[j].a;
      const Index b = entries[j].b;
      const auto first_re = left_re.col(a) * right_re.col(b) - left_im.col(a) * right_im.col(b);
      const auto first_im = left_re.col(a) * right_im.col(b) + left_im.col(a) * right_re.col(b);
      const auto second_re = left_re.col(b) * right_re.col(a) - left_im.col(b) * right_im.col(a);
      const auto second_im = left_re.col(b) * right_im.col(a) + left_im.col(b) * right_re.col(a);
      between(j, k) = (factors.real.col(j).array() * (first_re + second_re) +
                       factors.imaginary.col(j).array() * (second_im - first_im))
                          .sum();
    }
  });
  const auto total = static_cast<Index>(parameters_.size());
  Matrix result = Matrix::Zero(total, total);
  for (Index k = 0; k < places; ++k) {
    for (Index j = 0; j < places; ++j) {
      result(entries[j].parameter, entries[k].parameter) += between(std::min(j, k), std::max(j, k));
    }
  }
  return result;
}

Evaluation JointLikelihood::evaluate(bool curvature) {
  const Model& model = now_.model;
  const Index n = model.channels();
  for (Index i = 0; i < n; ++i) {
    if (model.ar.cols() > 0 && !is_stationary(model.ar.row(i))) return {};
    if (model.ma.cols() > 0 && !is_stationary(-model.ma.row(i))) return {};
  }
  const Index count = spectrum_.frequency.size();
  const auto work = static_cast<double>(count * n * n * (n + 10) * 30);
  const double total = spectrum_.count.sum();
  std::vector<AtBin> bins(count);
  workers_.for_each(count, work / 2, [&](Index b) { weigh(bins[b], b); });
  // Without sensor noise, the best covariance is that of the whitened residual.
  if (!sensor_) {
    now_.covariance.setZero();
    for (Index b = 0; b < count; ++b) {
      const ComplexVector inverse = bins[b].colour.cwiseInverse();
      const ComplexMatrix& residual = bins[b].residual;
      now_.covariance +=
          spectrum_.count[b] / total *
          (is_plain() ? residual.real
                      : residual.rows_scaled(inverse).adjoint().rows_scaled(inverse).real);
    }
  }
  Matrix root = now_.covariance;
  if (!cholesky(root) || !(root.diagonal().minCoeff() > 0)) return {};
  Evaluation result{0, Vector::Zero(static_cast<Index>(parameters_.size())), {}};
  if (!sensor_) {
    Matrix inverse = Matrix::Identity(n, n);
    solve_transposed(root, inverse);
    precision_ = cross(inverse, inverse);
    result.deviance = 4 * total * root.diagonal().array().log().sum();
  }
  workers_.for_each(count, work, [&](Index b) { differentiate(bins[b], b, curvature); });
  misfit_ = 0;
  for (Index b = 0; b < count; ++b) {
    misfit_ += spectrum_.count[b] * bins[b].misfit / static_cast<double>(count);
    result.deviance += 2 * spectrum_.count[b] * bins[b].deviance;
    result.gradient += 2 * spectrum_.count[b] * bins[b].gradient;
  }
  if (!std::isfinite(result.deviance + result.gradient.sum())) return {};
  if (curvature) result.curvature = information(bins);
  const Vector now = values();
  for (Index p = 0; p < now.size(); ++p) {
    const double distance = now[p] - parameters_[p].centre;
    const double share = parameters_[p].ridge * distance * distance / parameters_[p].degrees;
    const double weight = 2 * parameters_[p].ridge / (1 + share);
    result.deviance += parameters_[p].degrees * std::log1p(share);
    result.gradient[p] += weight * distance;
    if (curvature) result.curvature(p, p) += weight;
  }
  return result;
}

}  // namespace fogs
