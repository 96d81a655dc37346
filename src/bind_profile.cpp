// Bindings that read a fit's moments at any orders.
#include "estimate/constants.h"
#include "estimate/criterion.h"
#include "profile/channels.h"
#include "profile/covariance.h"
#include "stored.h"

using namespace fogs;

namespace {

// `problem` holds the moments, and the penalty without the prior.
struct Problem {
  Moments moments;
  Interpolant interpolant;
  Penalty penalty;

  explicit Problem(const Rcpp::List& problem)
      : moments(as_moments(list_in(problem, "moments"))),
        interpolant(as_interpolant(list_in(problem, "moments"))),
        penalty{count_in(problem, "lags", 1, moments.design.lags),
                number_in(problem, "ridge"),
                as_vector(field(problem, "shrinkage")),
                kStartRule,
                {}} {
    require_intact(!penalty.shrinks() || penalty.shrinkage.size() == moments.design.channels);
    if (Rf_xlength(field(problem, "selected")) == 0) return;
    const Design& design = moments.design;
    penalty.selected =
        read(shaped(field(problem, "selected"), design.regressors(penalty.lags) - design.free(),
                    design.channels));
    require_intact(penalty.shrinks() && (penalty.selected.array() >= 0).all());
  }

  Matrix orders(SEXP values) const {
    Matrix alpha = as_matrix(values);
    require_intact(alpha.cols() == moments.design.channels && alpha.rows() > 0);
    return alpha;
  }
};

}  // namespace

// NULL if the problem can be read, and otherwise the failure.
// [[Rcpp::export(rng = false)]]
SEXP core_check_problem(const Rcpp::List& stored) {
  return with_workers(1, [&](Workers&) {
    const Problem problem(stored);
    return R_NilValue;
  });
}

// The loss at the orders in each channel's column of `orders`.
// [[Rcpp::export(rng = false)]]
SEXP core_profile(const Rcpp::List& stored, SEXP orders, int threads) {
  return with_workers(threads, [&](Workers& workers) {
    const Problem problem(stored);
    Matrix values = problem.orders(orders);
    for_each_channel(problem.moments, problem.penalty, workers,
                     [&](Index i, const ChannelProfile& profile) {
                       values.col(i) = profile.objective(problem.interpolant.at(values.col(i)));
                     });
    return to_r(values);
  });
}

// For each channel: the order with the least loss, then the ends of its level set.
// [[Rcpp::export(rng = false)]]
SEXP core_level_sets(const Rcpp::List& stored, const Rcpp::List& settings, SEXP ratios,
                     int threads) {
  return with_workers(threads, [&](Workers& workers) {
    const Problem problem(stored);
    Settings wanted = as_settings(settings);
    const Vector levels = as_vector(ratios);
    const Index n = problem.moments.design.channels;
    require_intact(static_cast<Index>(wanted.intervals.size()) == n && levels.size() == n &&
                   (levels.array() >= 1).all());
    for (Interval& interval : wanted.intervals) interval.grid = 0;
    std::vector<LevelSet> sets = level_sets(problem.moments, problem.interpolant, problem.penalty,
                                            wanted.intervals, levels, wanted.commensurate, workers);
    Rcpp::List result(n);
    for (Index i = 0; i < n; ++i) {
      sets[i].ends.insert(sets[i].ends.begin(), sets[i].best);
      result[i] = sets[i].ends;
    }
    return result;
  });
}

// Each channel's regression at the orders, and its covariance at the first of them.
// [[Rcpp::export(rng = false)]]
SEXP core_regressions(const Rcpp::List& stored, SEXP orders, bool full, int threads) {
  return with_workers(threads, [&](Workers& workers) {
    const Problem problem(stored);
    Matrix loss = problem.orders(orders);
    const Index n = loss.cols();
    const Index size = n * problem.penalty.lags + problem.moments.design.inputs;
    Matrix coefficients(size, loss.size());
    Matrix covariance(size, full ? size * n : n);
    for_each_channel(
        problem.moments, problem.penalty, workers, [&](Index i, const ChannelProfile& profile) {
          const Matrix weights = problem.interpolant.at(loss.col(i));
          const ChannelRegression& regression = profile.regression();
          const std::vector<ProfilePoint> points = profile.points(weights);
          Matrix combinations(regression.responses.cols(), loss.rows());
          for (Index g = 0; g < loss.rows(); ++g) {
            combinations.col(g) =
                response_weights(regression.design(), weights.col(g), points[g].start);
            loss(g, i) = points[g].loss;
          }
          const Matrix found = regression.coefficients(combinations);
          for (Index g = 0; g < loss.rows(); ++g) {
            coefficients.col(i * loss.rows() + g) =
                regression.in_model_order(found.col(g)).head(size);
          }
          if (full) {
            const Matrix root = covariance_root(profile, weights.col(0)).topRows(size).transpose();
            covariance.middleCols(i * size, size) = cross(root, root);
          } else {
            covariance.col(i) = coefficient_variances(profile, weights.col(0)).head(size);
          }
        });
    return Fields()
        .add("coefficients", coefficients)
        .add("covariance", covariance)
        .add("loss", loss)
        .list();
  });
}

// The coefficients of one channel's equation without shrinkage, with the constant.
// [[Rcpp::export(rng = false)]]
double core_coefficient_count(const Rcpp::List& design, int lags, bool coupled) {
  return static_cast<double>(as_design(design).coefficients(lags, coupled));
}

// [[Rcpp::export(rng = false)]]
SEXP core_criterion(SEXP variances, SEXP counts, SEXP parameters, double log_determinant) {
  const Index m = Rf_xlength(variances);
  require_intact(Rf_xlength(counts) == m && Rf_xlength(parameters) == m);
  const Criterion found(as_vector(variances), as_vector(counts), as_vector(parameters),
                        log_determinant);
  return Fields().add("value", found.log_likelihood).add("df", found.parameters).list();
}
