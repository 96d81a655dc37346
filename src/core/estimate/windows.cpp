#include "estimate/windows.h"

#include <string_view>

#include "estimate/nmse.h"

namespace fogs {
namespace {

Source rows_of(const Source& values, Index first, Index count) {
  return {values.cols > 0 ? values.data + first : nullptr, count, values.cols, values.stride};
}

}  // namespace

WindowFits fit_windows(const Source& values, const Source& inputs, const Windows& windows,
                       Settings settings, Workers& workers, std::atomic<Index>& done) {
  const Index n = values.cols;
  const Index count =
      values.rows < windows.width ? 0 : (values.rows - windows.width) / windows.stride + 1;
  const auto missing = [count](Index rows) { return Matrix::Constant(rows, count, kMissing); };
  WindowFits fits{missing(n), missing(n * n), missing(n), missing(3), missing(1).transpose(), {}};
  fits.failures.resize(count);
  settings.name_dependent = false;
  const FullMemory full(windows.width, 1e-12);
  const double work = static_cast<double>(count * windows.width * n) * 2000;
  workers.for_each(count, work, [&](Index w) {
    const Index first = w * windows.stride;
    try {
      const Refinement fit =
          refine({{rows_of(values, first, windows.train), rows_of(inputs, first, windows.train)}},
                 settings, Wanted::kCoefficients, workers);
      fits.nmse.col(w) =
          window_nmse(fit, rows_of(values, first, windows.width),
                      rows_of(inputs, first, windows.width), windows.train, full, workers);
      fits.alpha.col(w) = fit.model().alpha;
      fits.coupling.col(w) = Eigen::Map<const Vector>(fit.model().coupling.data(), n * n);
      fits.sigma.col(w) = fit.refined
                              ? Vector(fit.refined->system.covariance.diagonal().cwiseSqrt())
                              : fit.first.sigma;
      fits.shrink[w] = fit.first.shrink;
    } catch (Failure& failure) {
      if (std::string_view(failure.what()).substr(0, 8) == "infinite") failure.row += first;
      fits.failures[w] = failure;
    }
    ++done;
  });
  return fits;
}

}  // namespace fogs
