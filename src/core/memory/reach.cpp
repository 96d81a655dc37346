#include "memory/reach.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace fogs {

Matrix reachable_pasts(const Memory& memory, double horizon) {
  // A bin spans this share of its age. Bins overlap by half, so that no error hides between them.
  constexpr double kBinWidth = 0.35;
  const Index lags = memory.lags();
  const Index modes = memory.rates().size();
  std::vector<double> ages{0};
  while (modes > 0 && ages.back() < std::min(horizon, 1e18)) {
    ages.push_back(ages.back() + std::max(1.0, std::floor(kBinWidth / 2 * ages.back())));
  }
  Matrix pasts = Matrix::Identity(lags + modes, lags + static_cast<Index>(ages.size()));
  pasts.bottomRows(modes).setZero();
  for (Index bin = 0; lags + bin < pasts.cols(); ++bin) {
    const double age = std::min(ages[bin], horizon);
    pasts.col(lags + bin).tail(modes) =
        std::max(1.0, kBinWidth * age) * (-age * memory.rates()).array().exp();
  }
  return pasts;
}

}  // namespace fogs
