#include "likelihood/channel_likelihood.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "likelihood/autoregression.h"

namespace fogs {
namespace {

// a b, without the checks for infinities that slow the library's product.
Complex times(Complex a, Complex b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

// The real part of a conj(b).
double inner(Complex a, Complex b) { return a.real() * b.real() + a.imag() * b.imag(); }

}  // namespace

ChannelLayout::ChannelLayout(const ChannelSpectrum& spectrum, Index lags, Index ar_terms,
                             Index ma_terms)
    : drivers(own + lags),
      levels(drivers + spectrum.drivers),
      sensor(levels + spectrum.levels),
      ar(sensor + 1),
      ma(ar + ar_terms),
      size(ma + ma_terms) {}

ChannelLikelihood::ChannelLikelihood(ChannelSpectrum spectrum, const ChannelLayout& layout)
    : spectrum_(std::move(spectrum)),
      layout_(layout),
      powers_(
          std::max({layout.drivers - layout.own, layout.ma - layout.ar, layout.size - layout.ma}),
          spectrum_.frequency.size()),
      differences_(powers_.cols()) {
  for (Index b = 0; b < powers_.cols(); ++b) {
    const double omega = spectrum_.frequency[b];
    powers_(0, b) = std::polar(1.0, -omega);
    for (Index k = 1; k < powers_.rows(); ++k) powers_(k, b) = powers_(k - 1, b) * powers_(0, b);
    differences_[b] = {std::log(2 * std::sin(omega / 2)), (kPi - omega) / 2};
  }
}

struct ChannelLikelihood::AtBin {
  Complex memory, phi, ar, ma;
  double colour;  // |ma / ar|^2
  const Complex* root;
  Index signals;

  Complex signal(Index row, Index column) const { return root[row + column * signals]; }
};

ChannelLikelihood::AtBin ChannelLikelihood::at_bin(const Vector& parameters, Index bin) const {
  const auto polynomial = [&](Index first, Index last) {
    Complex sum = 0;
    for (Index p = first; p < last; ++p) sum += parameters[p] * powers_(p - first, bin);
    return sum;
  };
  AtBin at;
  const Complex exponent = parameters[0] * differences_[bin];
  at.memory = std::polar(std::exp(exponent.real()), exponent.imag());
  at.phi = at.memory - polynomial(layout_.own, layout_.drivers);
  at.ar = 1.0 - polynomial(layout_.ar, layout_.ma);
  at.ma = 1.0 + polynomial(layout_.ma, layout_.size);
  at.colour = inner(at.ma, at.ma) / inner(at.ar, at.ar);
  at.signals = spectrum_.signals();
  at.root = spectrum_.roots.data() + bin * at.signals * at.signals;
  return at;
}

namespace {

// The residual in one row of a bin's triangle, and the part of it that the drivers give.
template <class AtBin>
std::pair<Complex, Complex> residual(const AtBin& at, const ChannelLayout& layout,
                                     const Vector& parameters, Index row) {
  Complex driven = 0;
  Complex y = at.signal(row, 0);
  for (Index p = layout.drivers; p < layout.sensor; ++p) {
    const Complex term = parameters[p] * at.signal(row, 1 + p - layout.drivers);
    p < layout.levels ? driven += term : y -= term;
  }
  return {times(at.phi, y) - driven, driven};
}

}  // namespace

// With psi = d log phi and gamma = d log g, the derivative of r is psi r + m, where m holds the
// drivers and levels. The curvature is the information in the spectrum's shape, the sum of u u' for
// u = gamma - 2 Re psi, plus that of a regression on m.
Evaluation ChannelLikelihood::evaluate(const Vector& parameters,
                                       const std::vector<Index>& free) const {
  const ChannelLayout& in = layout_;
  double at_nyquist = std::pow(2, parameters[0]);
  for (Index p = in.own; p < in.drivers; ++p) at_nyquist += (p % 2 == 1 ? 1 : -1) * parameters[p];
  if (!(at_nyquist > 0) || !is_stationary(parameters.segment(in.ar, in.ma - in.ar)) ||
      !is_stationary(-parameters.tail(in.size - in.ma))) {
    return {};
  }
  const auto size = static_cast<Index>(free.size());
  const Index regressors = std::lower_bound(free.begin(), free.end(), in.sensor) - free.begin();
  const double sensor = std::expm1(parameters[in.sensor]);
  Vector gamma(size), u(size), u_sum = Vector::Zero(size), squares_slope = u_sum;
  Eigen::VectorXcd psi(size), m(size), along(size);
  Matrix shape = Matrix::Zero(size, size);
  Matrix regression = shape;
  double squares = 0, logs = 0;
  for (Index b = 0; b < powers_.cols(); ++b) {
    const AtBin at = at_bin(parameters, b);
    const double power = inner(at.phi, at.phi);
    const double g = at.colour + sensor * power;
    const double count = spectrum_.count[b];
    const double weight = count / g;
    const Complex inverse = std::conj(at.phi) / power;
    for (Index k = 0; k < size; ++k) {
      const Index p = free[k];
      Complex slope = 0;
      double change = 0;
      if (p < in.drivers) {
        slope =
            times(p == 0 ? times(at.memory, differences_[b]) : -powers_(p - in.own, b), inverse);
        change = 2 * sensor * power * slope.real();
      } else if (p == in.sensor) {
        change = (1 + sensor) * power;
      } else if (p >= in.ma) {
        change = 2 * inner(powers_(p - in.ma, b), at.ma) / inner(at.ar, at.ar);
      } else if (p >= in.ar) {
        change = 2 * at.colour * inner(powers_(p - in.ar, b), at.ar) / inner(at.ar, at.ar);
      }
      psi[k] = slope;
      gamma[k] = change / g;
      u[k] = gamma[k] - 2 * slope.real();
      along[k] = 0;
    }
    double square = 0;
    for (Index row = 0; row < at.signals; ++row) {
      const auto [r, driven] = residual(at, in, parameters, row);
      square += inner(r, r);
      for (Index k = 0; k < regressors; ++k) {
        const Index p = free[k];
        if (p < in.drivers && in.levels == in.drivers) {
          m[k] = 0;
          continue;
        }
        m[k] = p < in.drivers ? times(psi[k], driven) : -at.signal(row, 1 + p - in.drivers);
        if (p >= in.levels) m[k] = times(m[k], at.phi);
        along[k] += times(m[k], std::conj(r));
        for (Index j = 0; j <= k; ++j) regression(j, k) += 2 * weight * inner(m[j], m[k]);
      }
    }
    squares += weight * square;
    logs += count * std::log(g / power);
    for (Index k = 0; k < size; ++k) {
      u_sum[k] += count * u[k];
      squares_slope[k] += weight * (2 * along[k].real() - u[k] * square);
      for (Index j = 0; j <= k; ++j) shape(j, k) += count * u[j] * u[k];
      for (Index j = 0; j <= k && in.levels > in.drivers; ++j) {
        regression(j, k) +=
            2 * weight * (inner(psi[j] - gamma[j], along[k]) + inner(psi[k] - gamma[k], along[j]));
      }
    }
  }
  const double total = spectrum_.count.sum();
  const double variance = squares / total;
  if (!(variance > 0 && std::isfinite(variance + logs))) return {};
  shape += regression / variance - u_sum * u_sum.transpose() / total;
  Evaluation result{2 * (total * std::log(variance) + logs), 2 * (squares_slope / variance + u_sum),
                    shape.selfadjointView<Eigen::Upper>()};
  result.curvature *= 2;
  charge_growth(parameters, free, result);
  return result;
}

// A root of phi at z < 1 makes the channel grow as z^-s, yet gives the spectrum of a stable one.
// The likelihood given the first rows tells them apart: it is lower by log(1 / z) for each row.
void ChannelLikelihood::charge_growth(const Vector& parameters, const std::vector<Index>& free,
                                      Evaluation& result) const {
  const auto phi = [&](double z) {
    double sum = 0;
    for (Index p = layout_.drivers - 1; p >= layout_.own; --p) sum = (sum + parameters[p]) * z;
    return std::pow(1 - z, parameters[0]) - sum;
  };
  const double edge = 1 - 1 / spectrum_.rows;
  if (phi(edge) >= 0) return;
  double low = 0, high = edge;
  for (int round = 0; round < 52; ++round) {
    const double middle = (low + high) / 2;
    (phi(middle) > 0 ? low : high) = middle;
  }
  // A band has fewer frequencies than half the rows, yet every row shows that there is no growth.
  const double scale = std::max(4 * spectrum_.count.sum(), 2 * spectrum_.rows);
  const double step = 1e-4 * (1 - high);
  const double slope = (phi(high + step) - phi(high - step)) / (2 * step);
  result.deviance += scale * std::log(edge / high);
  for (std::size_t k = 0; k < free.size() && free[k] < layout_.drivers; ++k) {
    const double change = free[k] == 0 ? std::pow(1 - high, parameters[0]) * std::log(1 - high)
                                       : -std::pow(high, static_cast<double>(free[k]));
    result.gradient[static_cast<Index>(k)] += scale * change / (high * slope);
  }
}

ChannelLikelihood::Adequacy ChannelLikelihood::adequacy(const Vector& parameters) const {
  Eigen::ArrayXd ratios = Eigen::ArrayXd::Zero(powers_.cols());
  for (Index b = 0; b < ratios.size(); ++b) {
    const AtBin at = at_bin(parameters, b);
    for (Index row = 0; row < at.signals; ++row) {
      ratios[b] += std::norm(residual(at, layout_, parameters, row).first);
    }
    ratios[b] /= at.colour + std::expm1(parameters[layout_.sensor]) * std::norm(at.phi);
  }
  const auto count = spectrum_.count.array();
  const double variance = (count * ratios).sum() / count.sum();
  return {variance, (count * (ratios / variance - 1).square()).sum()};
}

}  // namespace fogs
