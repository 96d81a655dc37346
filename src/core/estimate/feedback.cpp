#include "estimate/feedback.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <vector>

#include "estimate/constants.h"
#include "estimate/plant.h"
#include "estimate/subsets.h"

namespace fogs {
namespace {

// The BIC of a column's regression on those of the candidates that pay. They enter one by one, and
// then each is dropped if the others have made it needless.
double least_bic(const Subsets& all, Index target, const std::vector<Index>& candidates,
                 double count) {
  const auto given = [&](const std::vector<Index>& taken) {
    Subsets rest = all;
    for (const Index column : taken) rest.take(column);
    return rest;
  };
  const auto bic = [count](double squares, std::size_t size) {
    return count * std::log(squares) + static_cast<double>(size) * std::log(count);
  };
  std::vector<Index> taken;
  Subsets rest = all;
  double least = bic(rest.left(target), 0);
  for (bool improved = true; improved;) {
    const Index best = *std::min_element(
        candidates.begin(), candidates.end(),
        [&](Index a, Index b) { return rest.left(target, a) < rest.left(target, b); });
    const double longer = bic(rest.left(target, best), taken.size() + 1);
    improved = longer < least;
    if (improved) {
      least = longer;
      taken.push_back(best);
      rest.take(best);
    }
  }
  for (std::size_t k = taken.size(); k-- > 0;) {
    std::vector<Index> fewer;
    std::remove_copy(taken.begin(), taken.end(), std::back_inserter(fewer), taken[k]);
    const double shorter = bic(given(fewer).left(target), fewer.size());
    if (shorter < least) {
      least = shorter;
      taken = fewer;
    }
  }
  return least;
}

}  // namespace

bool reacts_to_channels(const Record& record, Index input) {
  const Index n = record.channels();
  const Index width = n + record.inputs.cols();
  Matrix present(record.values.rows(), width);
  present << record.values, record.inputs;
  const Vector origin = first_values(present, record.trials);
  // The columns are the present values, their lags, and a constant.
  Matrix columns = Matrix::Ones(present.rows(), width * (kFeedbackLags + 1) + 1);
  for (Index lag = 0; lag <= kFeedbackLags; ++lag) {
    columns.middleCols(lag * width, width) =
        delayed(present, record.trials, lag, origin).rowwise() - origin.transpose();
  }
  Vector counted = present.rowwise().sum().array().isFinite().cast<double>();
  for (const auto [begin, rows] : record.trials) {
    counted.segment(begin, std::min(rows, kFeedbackLags)).setZero();
  }
  const double count = counted.sum();
  if (count < kLeastAskedValues) return true;
  Subsets all(counted.asDiagonal() * columns);
  all.take(columns.cols() - 1);

  const Index own = n + input;
  // The BIC of all the row's values, if they arise in this sequence.
  const auto bic_of = [&](Index place) {
    std::vector<Index> known;
    for (Index column = width; column + 1 < columns.cols(); ++column) known.push_back(column);
    double sum = 0;
    for (Index k = 0; k <= n; ++k) {
      const Index target = k == place ? own : k - (k > place ? 1 : 0);
      sum += least_bic(all, target, known, count);
      known.push_back(target);
    }
    return sum;
  };
  // A tie goes to the input as the cause, as in a regression. But an input that is an exact
  // function of the channels is a controller.
  Subsets law = all;
  for (Index i = 0; i < n; ++i) law.take(i);
  if (law.is_explained(own) || bic_of(n) < bic_of(0) - std::log(count) / 2) return true;

  // Under a strong test signal that comparison is close. A controller then shows in that the
  // channels' past predicts the input, and their present takes over most of that part.
  const auto take = [width](Subsets& rest, Index first_lag, Index last_lag, Index first,
                            Index last) {
    for (Index lag = first_lag; lag <= last_lag; ++lag) {
      for (Index k = first; k < last; ++k) rest.take(lag * width + k);
    }
  };
  const auto gain_of_past = [&](Subsets rest) {
    const double before = rest.left(own);
    take(rest, 1, kFeedbackLags, 0, n);
    return count * std::log(before / rest.left(own)) - static_cast<double>(n * kFeedbackLags);
  };
  take(all, 1, kFeedbackLags, n, width);
  take(law, 1, kFeedbackLags, n, width);
  const double past = gain_of_past(all);
  return past > 2 * std::max(gain_of_past(law), std::log(count));
}

}  // namespace fogs
