// Runs the core on each instruction set of this processor, with one thread and with two, and
// compares the results with those of another platform. platforms.sh builds it.
//   platforms write FILE    stores the results of the baseline set, then compares
//   platforms read FILE     compares
#include <chrono>
#include <cstdio>
#include <fstream>
#include <functional>
#include <iomanip>
#include <random>
#include <string>
#include <vector>

#include "estimate/refine.h"
#include "estimate/windows.h"
#include "model/simulator.h"

using namespace fogs;

namespace {

const Source kNoInputs(nullptr, 0, 0, 0);

// Uniform on [-1, 1]. The standard fixes this generator's numbers, but not its distributions'.
Matrix noise(Index rows, Index cols, unsigned seed) {
  std::mt19937 generator(seed);
  Matrix values(rows, cols);
  for (Index k = 0; k < values.size(); ++k) {
    values(k) = static_cast<double>(generator()) / 2147483648.0 - 1;
  }
  return values;
}

// A ring of channels, each of which drives the next.
Matrix simulated(Index rows, Index n, Workers& workers) {
  Model model;
  model.alpha = Vector::LinSpaced(n, 0.3, 0.8);
  model.coupling = -0.3 * Matrix::Identity(n, n);
  for (Index i = 0; i < n; ++i) model.coupling((i + 1) % n, i) += 0.1;
  model.mean = model.drift = model.sensor_sd = Vector::Zero(n);
  model.gain = model.ar = model.ma = Matrix(n, 0);
  Matrix x(rows, n);
  simulate(model, Vector::Zero(n), noise(rows - 1, n, 1), Matrix::Ones(n, 1), kNoInputs, x,
           workers);
  return x;
}

Matrix with_gaps(const Matrix& x) {
  return (noise(x.rows(), x.cols(), 2).array() > 0.98).select(kMissing, x);
}

Settings paper(Index n) {
  Settings settings;
  settings.design.channels = n;
  settings.intervals.assign(n, {0.05, 0.95, 50});
  settings.ridge = 1e-6;
  return settings;
}

Settings one_pass(Index n) {
  Settings settings;
  settings.design.channels = n;
  settings.intervals.assign(n, {0, 2, 0});
  settings.design.include_mean = settings.prior = settings.sparse = true;
  settings.shrink = kMissing;
  return settings;
}

Settings refined(Index n) {
  Settings settings = one_pass(n);
  Refining& terms = settings.refining.emplace();
  terms.sensor_noise = Choice::kYes;
  terms.trend = terms.spikes = terms.season = terms.band = Choice::kAuto;
  terms.ar = terms.ma = -1;
  terms.lower = 0;
  terms.upper = kPi;
  terms.least_orders = Vector::Constant(n, -0.5);
  return settings;
}

Matrix fit(const Matrix& x, const Settings& settings, Workers& workers) {
  const Refinement found = refine({{x, kNoInputs}}, settings, Wanted::kEstimate, workers);
  Matrix numbers(x.cols(), 2 * x.cols() + 2);
  numbers << found.model().alpha, found.model().sensor_sd, found.model().coupling,
      found.first_correlation;
  return numbers;
}

struct Case {
  const char* name;
  double tolerance;  // a search stops where rounding lets it, so it agrees less closely
  std::function<Matrix(Workers&)> run;
};

const std::vector<Case> kCases = {
    {"paper, 2 channels", 1e-9,
     [](Workers& w) { return fit(simulated(40000, 2, w), paper(2), w); }},
    {"paper, 19 channels", 1e-9,
     [](Workers& w) { return fit(simulated(6000, 19, w), paper(19), w); }},
    {"windows", 1e-9,
     [](Workers& w) {
       std::atomic<Index> done{0};
       const WindowFits fits =
           fit_windows(simulated(1500, 7, w), kNoInputs, {150, 150, 105}, paper(7), w, done);
       Matrix numbers(fits.coupling.rows() + fits.nmse.rows(), fits.nmse.cols());
       numbers << fits.coupling, fits.nmse;
       return numbers;
     }},
    {"one-pass, gaps", 1e-6,
     [](Workers& w) { return fit(with_gaps(simulated(1500, 30, w)), one_pass(30), w); }},
    {"refined, gaps", 1e-3,
     [](Workers& w) {
       return fit(with_gaps(simulated(4000, 3, w) + noise(4000, 3, 3) / 2), refined(3), w);
     }},
};

// An exception on any thread must reach the caller.
bool failures_arrive() {
  Workers workers(2);
  try {
    workers.for_each(2, 1e9, [](Index) { throw Failure("test"); });
  } catch (const Failure&) {
    return true;
  }
  return false;
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 3) return 2;
  Workers one(1), two(2);
  if (std::string(arguments[1]) == "write") {
    use_instruction_set("baseline");
    std::ofstream file(arguments[2]);
    for (const Case& test : kCases) file << std::setprecision(17) << test.run(one) << '\n';
  }
  bool passed = failures_arrive();
  for (const std::string& set : instruction_sets()) {
    use_instruction_set(set);
    std::ifstream file(arguments[2]);
    for (const Case& test : kCases) {
      const Matrix threaded = test.run(two);
      const auto start = std::chrono::steady_clock::now();
      const Matrix found = test.run(one);
      const std::chrono::duration<double, std::milli> time =
          std::chrono::steady_clock::now() - start;
      Matrix expected(found.rows(), found.cols());
      for (Index i = 0; i < found.rows(); ++i) {
        for (Index j = 0; j < found.cols(); ++j) file >> expected(i, j);
      }
      const double error = (found - expected).norm();
      const bool agrees = file && error <= test.tolerance && threaded == found;
      std::printf("%-9s %-19s differs by %7.1e, %7.1f ms  %s\n", set.c_str(), test.name, error,
                  time.count(), agrees ? "ok" : "FAILED");
      passed = passed && agrees;
    }
  }
  return passed ? 0 : 1;
}
