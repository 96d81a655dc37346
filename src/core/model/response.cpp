#include "model/response.h"

namespace fogs {

Complex lag_polynomial(const Matrix& coefficients, Index row, Complex z) {
  Complex sum = 0;
  for (Index k = coefficients.cols() - 1; k >= 0; --k) sum = (sum + coefficients(row, k)) * z;
  return sum;
}

ComplexVector noise_colour(const Model& model, Complex z) {
  ComplexVector colour(model.channels());
  for (Index i = 0; i < colour.size(); ++i) {
    colour[i] = (1.0 + lag_polynomial(model.ma, i, z)) / (1.0 - lag_polynomial(model.ar, i, z));
  }
  return colour;
}

ComplexMatrix characteristic(const Model& model, Complex z) {
  const Index n = model.channels();
  ComplexMatrix result = ComplexMatrix::zero(n, n);
  Complex power = z;
  for (Index first = 0; first < model.coupling.cols(); first += n, power *= z) {
    result.real -= power.real() * model.coupling.middleCols(first, n);
    result.imaginary -= power.imag() * model.coupling.middleCols(first, n);
  }
  const Complex difference = std::log(1.0 - z);
  for (Index i = 0; i < n; ++i) result.add(i, i, std::exp(model.alpha[i] * difference));
  return result;
}

ComplexMatrix frequency_response(const Model& model, double frequency, const ComplexMatrix& entry) {
  const Index n = model.channels();
  const Index size = n + model.gain.cols();
  ComplexMatrix driven = ComplexMatrix::zero(n, size);
  driven.real.leftCols(n) = entry.real;
  driven.real.rightCols(size - n) = model.gain;
  driven.imaginary.leftCols(n) = entry.imaginary;
  ComplexMatrix inverse = characteristic(model, std::polar(1.0, -frequency));
  if (model.is_coupled()) {
    invert(inverse);
    driven = inverse * driven;
  } else {
    driven = driven.rows_scaled(inverse.diagonal().cwiseInverse());
  }
  ComplexMatrix result{Matrix::Identity(size, size), Matrix::Zero(size, size)};
  result.real.topRows(n) = driven.real;
  result.imaginary.topRows(n) = driven.imaginary;
  return result;
}

ComplexMatrix frequency_response(const Model& model, double frequency) {
  const ComplexVector colour = noise_colour(model, std::polar(1.0, -frequency));
  return frequency_response(model, frequency,
                            {colour.real().asDiagonal(), colour.imag().asDiagonal()});
}

}  // namespace fogs
